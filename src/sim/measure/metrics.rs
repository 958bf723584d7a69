//! What one run measured, or several runs pooled.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Histogram, Statistic};

/// Measurements by their metric's name. One with no samples is left out, never zero.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Metrics(BTreeMap<String, Measurement>);

#[derive(Clone, Debug, Serialize, Deserialize)]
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
    pub fn pool(&mut self, other: Self) {
        use Measurement::{Count, Histogram, Ratio};
        for (name, addition) in other.0 {
            match (self.0.get_mut(&name), addition) {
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

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    fn insert(&mut self, name: &str, measurement: Measurement) {
        self.0.insert(name.to_owned(), measurement);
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
