//! Gathers the repeats of one point, and sums them up.

use std::sync::Arc;

use super::estimate::{Estimate, Repeats};
use super::point::{History, Point, Values};
use super::statistics::student_quantile;
use crate::scenario::Param;
use crate::scenario::catalog::{Catalog, Column};
use crate::sim::measure::{Kind, Measurement, Metric, Metrics, Statistic, Timeline, Trials};
use crate::sim::{Digest, Finding, Outputs};

/// Further repeats are dealt onto these, which bounds the memory and hardly widens an interval.
pub(super) const MOST_BATCHES: usize = 128;

#[derive(Clone)]
pub(super) struct Pool {
    catalog: Arc<Catalog>,
    batches: Vec<Metrics>,
    runs: Vec<Values>,
    digest: Digest,
    timeline: Option<Timeline>,
    findings: Vec<(u64, Finding)>,
}

impl Pool {
    pub fn new(catalog: &Arc<Catalog>) -> Self {
        let (batches, runs, digest, timeline, findings) = Default::default();
        Self { catalog: catalog.clone(), batches, runs, digest, timeline, findings }
    }

    pub fn repeats(&self) -> u64 {
        self.runs.len() as u64
    }

    /// Repeats must come in order: sums of floats depend on it.
    pub fn add(&mut self, run: Outputs) {
        debug_assert!(run.metrics.names().all(|name| self.catalog.metric(name).is_some()));
        for finding in run.findings {
            if self.findings.iter().all(|(_, known)| {
                (&known.invariant, &known.fault) != (&finding.invariant, &finding.fault)
            }) {
                self.findings.push((self.repeats(), finding));
            }
        }
        match (&mut self.timeline, run.timeline) {
            (Some(pooled), Some(more)) => pooled.pool(&more),
            (pooled, first) => *pooled = first,
        }
        self.digest.add(run.digest.0);
        let batch = self.runs.len() % MOST_BATCHES;
        self.runs.push(Values::of(&run.metrics, &self.catalog));
        match self.batches.get_mut(batch) {
            Some(batch) => batch.pool(&run.metrics),
            None => self.batches.push(run.metrics),
        }
    }

    pub fn finish(self, params: Vec<Param>) -> Point {
        let mut all = Metrics::default();
        self.batches.iter().for_each(|batch| all.pool(batch));
        let present =
            || self.catalog.by_metric().filter_map(|it| Some((it, all.get(it[0].metric.name)?)));
        let histograms =
            present().filter_map(|(it, all)| Some((it[0].metric.name, all.histogram()?)));
        Point {
            catalog: self.catalog.clone(),
            params,
            repeats: self.repeats(),
            values: Values::of(&all, &self.catalog),
            estimates: present()
                .flat_map(|(columns, it)| self.estimates(columns, it, &all))
                .collect(),
            histograms: histograms.map(|(name, histogram)| (name, histogram.clone())).collect(),
            runs: self.runs,
            digest: self.digest,
            history: self.timeline.as_ref().map(History::of),
            findings: self.findings,
        }
    }

    /// For those `columns` of one metric that have any, each with its position.
    fn estimates(
        &self,
        columns: &[Column],
        pooled: &Measurement,
        all: &Metrics,
    ) -> Vec<(usize, Estimate)> {
        let Metric { name, kind, .. } = columns[0].metric;
        let each: Vec<_> = self.batches.iter().filter_map(|batch| batch.get(name)).collect();
        if each.len() < 2 || kind == Kind::Count {
            return Vec::new();
        }
        let repeats = Repeats { each: &each, t: student_quantile(0.95, each.len() as u64 - 1) };
        let ranks = |it: &Measurement| Some(it.histogram()?.ranks());
        let (of_all, of_each) =
            (ranks(pooled), Vec::from_iter(each.iter().flat_map(|it| ranks(it))));
        let mean = pooled.reader()(Statistic::Mean);
        let estimate = |column: &Column| match (kind, column.statistic) {
            (Kind::Share(over), _) => {
                Some(repeats.share(mean, self.trials(over, pooled, all), over == Trials::Counted))
            }
            (_, Statistic::Value | Statistic::Mean) => {
                Some(repeats.mean(mean, if name == "population.change" { f64::MIN } else { 0.0 }))
            }
            (_, Statistic::Quantile(thousandths)) => {
                Some(repeats.quantile(f64::from(thousandths) / 1e3, of_all.as_ref()?, &of_each))
            }
            _ => None,
        };
        columns.iter().filter_map(|column| Some((column.position, estimate(column)?))).collect()
    }

    fn trials(&self, over: Trials, share: &Measurement, all: &Metrics) -> f64 {
        let members = all.get("population.mean").map_or(1.0, |it| it.reader()(Statistic::Value));
        match over {
            Trials::Counted => share.fraction().1,
            Trials::Members => self.repeats() as f64 * members,
            Trials::Repeats => self.repeats() as f64,
        }
    }
}
