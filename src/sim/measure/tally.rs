//! What one run measured, or several runs pooled.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize, de};

use super::{Histogram, METRICS, Metric, Statistic};

/// Measurements by their metric's name. One with no samples is left out, never zero.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Tally(BTreeMap<&'static str, Measurement>);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Measurement {
    Count(u64),
    Ratio { part: f64, whole: f64 },
    Histogram(#[serde(with = "super::histogram::Stored")] Histogram),
}

impl Tally {
    pub fn count(&mut self, name: &str, count: u64) {
        self.insert(name, Measurement::Count(count));
    }

    pub fn ratio(&mut self, name: &str, part: f64, whole: f64) {
        if whole > 0.0 {
            self.insert(name, Measurement::Ratio { part, whole });
        }
    }

    pub fn histogram(&mut self, name: &str, histogram: Histogram) {
        if histogram.samples() > 0 {
            self.insert(name, Measurement::Histogram(histogram));
        }
    }

    /// Counts add up, ratios pool their parts and their wholes, and histograms merge.
    pub fn pool(&mut self, other: Self) {
        use Measurement::{Count, Histogram, Ratio};
        for (name, addition) in other.0 {
            match (self.0.get_mut(name), addition) {
                (Some(Count(count)), Count(more)) => *count += more,
                (Some(Histogram(histogram)), Histogram(more)) => histogram.merge(&more),
                (Some(Ratio { part, whole }), Ratio { part: more_part, whole: more_whole }) => {
                    *part += more_part;
                    *whole += more_whole;
                }
                (_, first) => drop(self.0.insert(name, first)),
            }
        }
    }

    pub fn get(&self, name: &str) -> Option<&Measurement> {
        self.0.get(name)
    }

    /// In the catalog's order.
    pub fn iter(&self) -> impl Iterator<Item = (&'static Metric, &Measurement)> {
        METRICS.iter().filter_map(|metric| Some((metric, self.0.get(metric.name)?)))
    }

    fn insert(&mut self, name: &str, measurement: Measurement) {
        let metric = Metric::named(name).expect("every metric is in the catalog");
        self.0.insert(metric.name, measurement);
    }
}

impl<'de> Deserialize<'de> for Tally {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let in_catalog = |(name, measurement): (String, _)| match Metric::named(&name) {
            Some(metric) => Ok((metric.name, measurement)),
            None => Err(de::Error::custom(format!("unknown metric `{name}`"))),
        };
        let all = BTreeMap::deserialize(deserializer)?;
        all.into_iter().map(in_catalog).collect::<Result<_, _>>().map(Self)
    }
}

impl Measurement {
    pub fn read(&self, statistic: Statistic) -> f64 {
        match (self, statistic) {
            (Self::Count(count), _) => *count as f64,
            (Self::Ratio { part, whole }, _) => part / whole,
            (Self::Histogram(all), Statistic::Value | Statistic::Mean) => all.mean(),
            (Self::Histogram(all), Statistic::Min) => all.min(),
            (Self::Histogram(all), Statistic::Percentile(percent)) => {
                all.percentile(percent.into())
            }
            (Self::Histogram(all), Statistic::Max) => all.max(),
            (Self::Histogram(all), Statistic::Share(sample)) => all.share_of(sample.into()),
        }
    }
}
