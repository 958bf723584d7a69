//! A checker's counts and histograms, by the names of their metrics.

use rustc_hash::FxHashMap;

use super::{Histogram, Kind, Metric, Metrics};

pub(crate) struct Tally {
    counts: FxHashMap<&'static str, u64>,
    histograms: FxHashMap<&'static str, Histogram>,
}

impl Tally {
    /// For those of `metrics` that start with `prefix`. A histogram of times takes microseconds.
    pub fn new(metrics: &[Metric], prefix: &str) -> Self {
        let own =
            |kind| metrics.iter().filter(move |it| it.kind == kind && it.name.starts_with(prefix));
        let resolution = |it: &Metric| it.per_second().map_or(1, |units| (1e6 / units) as u32);
        Self {
            counts: own(Kind::Count).map(|it| (it.name, 0)).collect(),
            histograms: own(Kind::Histogram)
                .map(|it| (it.name, Histogram::with_resolution(resolution(it))))
                .collect(),
        }
    }

    /// Adds to a count, or gives a histogram a sample.
    pub fn add(&mut self, name: &str, number: u64) {
        match self.counts.get_mut(name) {
            Some(count) => *count = count.saturating_add(number),
            None => self.histograms.get_mut(name).expect("it is among the metrics").record(number),
        }
    }

    pub fn count(&self, name: &str) -> f64 {
        self.counts[name] as f64
    }

    /// With `ratios` of the counts: each one's name, its part and its whole.
    pub fn add_to(self, metrics: &mut Metrics, ratios: &[[&str; 3]]) {
        ratios.iter().for_each(|[name, part, whole]| {
            metrics.ratio(name, self.count(part), self.count(whole))
        });
        self.counts.into_iter().for_each(|(name, count)| metrics.count(name, count));
        self.histograms
            .into_iter()
            .for_each(|(name, histogram)| metrics.histogram(name, histogram));
    }
}
