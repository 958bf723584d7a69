//! One point of a sweep, with its repeats pooled.

use std::collections::BTreeMap;

use super::statistics::Moments;
use crate::overlays::catalog::METRICS;
use crate::scenario::Param;
use crate::sim::measure::{Histogram, Kind, Measurement, Metric, Metrics, Statistic, Timeline};
use crate::sim::{Digest, Finding, Outputs};

/// What was measured at one point of a sweep, over all its repeats.
#[derive(Clone, Debug)]
pub struct Point {
    pub(crate) params: Vec<Param>,
    pub(crate) repeats: u64,
    pub(crate) metrics: Metrics,
    pub(crate) digest: Digest,
    pub(crate) timeline: Option<Timeline>,
    /// The first of each kind, with the repeat in which it was found.
    pub(crate) findings: Vec<(u64, Finding)>,
    /// How each mean and rate varies from repeat to repeat, by its metric's name.
    spreads: BTreeMap<&'static str, Moments>,
}

impl Point {
    pub(super) fn new(params: Vec<Param>) -> Self {
        let (metrics, digest, timeline, findings, spreads) = Default::default();
        Self { params, repeats: 0, metrics, digest, timeline, findings, spreads }
    }

    /// Repeats must come in order: sums of floats depend on it.
    pub(super) fn add_repeat(&mut self, run: Outputs) {
        debug_assert!(run.metrics.names().all(|name| Metric::named(name).is_some()));
        for (metric, measurement) in
            in_order(&run.metrics).filter(|(metric, _)| metric.kind != Kind::Count)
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
        self.metrics.pool(run.metrics);
        self.digest.add(run.digest.0);
    }

    /// The value here of the swept field at `path`, as text.
    pub fn param(&self, path: &str) -> Option<String> {
        self.params.iter().find(|param| param.path == path).map(Param::to_string)
    }

    /// A metric by its flat name, such as `hops.mean`. One that has no samples is absent.
    pub fn metric(&self, name: &str) -> Option<f64> {
        let (metric, statistic) = Metric::behind(name)?;
        Some(self.metrics.get(metric.name)?.read(statistic))
    }

    /// Every metric that is present, with its flat name.
    pub fn metrics(&self) -> impl Iterator<Item = (String, f64)> + '_ {
        in_order(&self.metrics).flat_map(|(metric, measurement)| {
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
        match self.metrics.get(name)? {
            Measurement::Histogram(histogram) => Some(histogram),
            _ => None,
        }
    }
}

/// In the catalog's order.
fn in_order(metrics: &Metrics) -> impl Iterator<Item = (&'static Metric, &Measurement)> {
    METRICS.iter().filter_map(|metric| Some((metric, metrics.get(metric.name)?)))
}
