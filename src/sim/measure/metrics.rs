//! What one run measured, or several runs pooled.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Histogram, Statistic};

/// Measurements by their metric's name. One with no samples is left out, never zero.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Metrics(BTreeMap<String, Measurement>);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[expect(clippy::large_enum_variant, reason = "a run has few, and a point keeps only histograms")]
pub(crate) enum Measurement {
    Count(u64),
    Ratio { part: f64, whole: f64 },
    Histogram(#[serde(with = "super::histogram::Stored")] Histogram),
}

impl Metrics {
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
    pub fn pool(&mut self, other: &Self) {
        use Measurement::{Count, Histogram, Ratio};
        for (name, addition) in &other.0 {
            match (self.0.get_mut(name), addition) {
                (Some(Count(count)), Count(more)) => *count = count.saturating_add(*more),
                (Some(Histogram(histogram)), Histogram(more)) => histogram.merge(more),
                (Some(Ratio { part, whole }), Ratio { part: more_part, whole: more_whole }) => {
                    *part += more_part;
                    *whole += more_whole;
                }
                (_, first) => self.insert(name, first.clone()),
            }
        }
    }

    /// With its levels.
    pub fn remove(&mut self, name: &str) {
        self.0.retain(|other, _| other.split(".level.").next() != Some(name));
    }

    pub fn get(&self, name: &str) -> Option<&Measurement> {
        self.0.get(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    fn insert(&mut self, name: &str, measurement: Measurement) {
        self.0.insert(name.to_owned(), measurement);
    }
}

impl Measurement {
    /// A ratio's part and whole, or the sum and the number of a histogram's samples.
    pub fn fraction(&self) -> (f64, f64) {
        match self {
            Self::Count(count) => (*count as f64, 1.0),
            Self::Ratio { part, whole } => (*part, *whole),
            Self::Histogram(all) => (all.mean() * all.samples() as f64, all.samples() as f64),
        }
    }

    pub fn histogram(&self) -> Option<&Histogram> {
        if let Self::Histogram(histogram) = self { Some(histogram) } else { None }
    }

    /// What reads any of its statistics.
    pub fn reader(&self) -> impl Fn(Statistic) -> f64 {
        let ranked = self.histogram().map(|histogram| (histogram, histogram.ranks()));
        move |statistic| match (&ranked, statistic) {
            (None, _) => self.fraction().0 / self.fraction().1,
            (Some((all, _)), Statistic::Value | Statistic::Mean) => all.mean(),
            (Some((all, _)), Statistic::StandardDeviation) => all.standard_deviation(),
            (Some((all, _)), Statistic::Min) => all.min(),
            (Some((_, ranks)), Statistic::Quantile(it)) => ranks.quantile(f64::from(it) / 1e3),
            (Some((all, _)), Statistic::Max) => all.max(),
            (Some((all, _)), Statistic::Share(sample)) => all.share_of(sample),
        }
    }
}
