//! One point of a sweep, with its repeats pooled.

use std::collections::BTreeMap;

use super::statistics::Moments;
use crate::scenario::Param;
use crate::sim::measure::{Histogram, Kind, Measurement, Metric, Statistic, Tally, Timeline};
use crate::sim::{Digest, Finding, Outputs};

/// What was measured at one point of a sweep, over all its repeats.
#[derive(Clone, Debug)]
pub struct Point {
    pub(crate) params: Vec<Param>,
    pub(crate) repeats: u64,
    pub(crate) tally: Tally,
    pub(crate) digest: Digest,
    pub(crate) timeline: Option<Timeline>,
    /// The first of each kind, with the repeat in which it was found.
    pub(crate) findings: Vec<(u64, Finding)>,
    /// How each mean and rate varies from repeat to repeat, by its metric's name.
    spreads: BTreeMap<&'static str, Moments>,
}

impl Point {
    pub(super) fn new(params: Vec<Param>) -> Self {
        let (tally, digest, timeline, findings, spreads) = Default::default();
        Self { params, repeats: 0, tally, digest, timeline, findings, spreads }
    }

    /// Repeats must come in order: sums of floats depend on it.
    pub(super) fn add_repeat(&mut self, run: Outputs) {
        for (metric, measurement) in
            run.tally.iter().filter(|(metric, _)| metric.kind != Kind::Count)
        {
            self.spreads.entry(metric.name).or_default().add(measurement.read(Statistic::Mean));
        }
        for finding in run.findings {
            if self.findings.iter().all(|(_, known)| known.invariant != finding.invariant) {
                self.findings.push((self.repeats, finding));
            }
        }
        match (&mut self.timeline, run.timeline) {
            (Some(pooled), Some(more)) => pooled.pool(&more),
            (pooled, first) => *pooled = first,
        }
        self.repeats += 1;
        self.tally.pool(run.tally);
        self.digest.add(run.digest.0);
    }

    /// The value here of the swept field at `path`, as text.
    pub fn param(&self, path: &str) -> Option<String> {
        self.params.iter().find(|param| param.path == path).map(Param::to_string)
    }

    /// A metric by its flat name, such as `hops.mean`. One that has no samples is absent.
    pub fn metric(&self, name: &str) -> Option<f64> {
        let (metric, statistic) = Metric::behind(name)?;
        Some(self.tally.get(metric.name)?.read(statistic))
    }

    /// Every metric that is present, with its flat name.
    pub fn metrics(&self) -> impl Iterator<Item = (String, f64)> + '_ {
        self.tally.iter().flat_map(|(metric, measurement)| {
            metric
                .statistics()
                .into_iter()
                .map(|(name, statistic)| (name, measurement.read(statistic)))
        })
    }

    /// Student's 95% interval over the repeats, for a mean or a rate. It needs two repeats.
    pub fn ci95(&self, name: &str) -> Option<[f64; 2]> {
        match Metric::behind(name)? {
            (metric, Statistic::Mean | Statistic::Value) => {
                self.spreads.get(metric.name)?.interval()
            }
            _ => None,
        }
    }

    /// A histogram by its name, such as `hops`. One that has no samples is absent.
    pub fn histogram(&self, name: &str) -> Option<&Histogram> {
        match self.tally.get(name)? {
            Measurement::Histogram(histogram) => Some(histogram),
            _ => None,
        }
    }
}
