//! One point of a sweep, with its repeats pooled.

use std::sync::Arc;

use super::estimate::Estimate;
use crate::base::Time;
use crate::scenario::Param;
use crate::scenario::catalog::{Catalog, Column, TIMELINE_METRICS};
use crate::sim::measure::{Histogram, Metrics, Timeline};
use crate::sim::{Digest, Finding};

/// What was measured at one point of a sweep, over all its repeats.
#[derive(Clone, Debug)]
pub struct Point {
    pub(crate) catalog: Arc<Catalog>,
    pub(crate) params: Vec<Param>,
    pub(crate) repeats: u64,
    pub(crate) values: Values,
    /// By their columns' positions, rising.
    pub(super) estimates: Box<[(usize, Estimate)]>,
    pub(crate) histograms: Box<[(&'static str, Histogram)]>,
    /// Each repeat by itself.
    pub(crate) runs: Vec<Values>,
    pub(crate) digest: Digest,
    /// Only a living ring has one.
    pub(crate) history: Option<History>,
    /// The first of each kind, with the repeat in which it was found.
    pub(crate) findings: Vec<(u64, Finding)>,
}

/// The metrics that are present, by their columns' positions, rising.
#[derive(Clone, Debug)]
pub(crate) struct Values(pub(super) Box<[(usize, f64)]>);

/// The figures of a timeline.
#[derive(Clone, Debug)]
pub(crate) struct History {
    /// Each row's start, and its [`TIMELINE_METRICS`], of which one with no samples is NaN.
    pub(super) rows: Box<[(Time, [f64; TIMELINE_METRICS.len()])]>,
}

impl Point {
    /// The value here of the swept field at `path`, as text.
    pub fn param(&self, path: &str) -> Option<String> {
        self.params
            .iter()
            .find(|param| param.path == path && !param.is_absent())
            .map(Param::to_string)
    }

    /// A metric by its flat name, such as `hops.mean`. One that has no samples is absent.
    pub fn metric(&self, name: &str) -> Option<f64> {
        self.values.get(self.catalog.column(name)?)
    }

    /// Every metric that is present, with its flat name.
    pub fn metrics(&self) -> impl Iterator<Item = (String, f64)> + '_ {
        self.values
            .0
            .iter()
            .map(|&(position, value)| (self.catalog.columns[position].name.clone(), value))
    }

    /// The 95% interval of a mean, a rate or a percentile. It needs two repeats that have the metric.
    pub fn ci95(&self, name: &str) -> Option<[f64; 2]> {
        Some(at(&self.estimates, self.catalog.column(name)?)?.ci95)
    }

    /// A histogram by its name, such as `hops`. One that has no samples is absent.
    pub fn histogram(&self, name: &str) -> Option<&Histogram> {
        self.histograms.iter().find(|(own, _)| *own == name).map(|(_, histogram)| histogram)
    }

    pub(crate) fn estimates(&self) -> impl Iterator<Item = (&str, Estimate)> {
        self.estimates
            .iter()
            .map(|&(position, estimate)| (&*self.catalog.columns[position].name, estimate))
    }
}

impl Values {
    pub(super) fn of<'a>(metrics: &'a Metrics, catalog: &'a Catalog) -> Self {
        let read = |columns: &'a [Column]| {
            let read = metrics.get(columns[0].metric.name)?.reader();
            Some(columns.iter().map(move |column| (column.position, read(column.statistic))))
        };
        Self(catalog.by_metric().filter_map(read).flatten().collect())
    }

    pub fn get(&self, column: &Column) -> Option<f64> {
        at(&self.0, column)
    }
}

impl History {
    pub(super) fn of(timeline: &Timeline) -> Self {
        let rows = timeline.rows().map(|(start, row)| {
            (start, TIMELINE_METRICS.map(|metric| row.read(metric).unwrap_or(f64::NAN)))
        });
        Self { rows: rows.collect() }
    }

    /// Each row's start, and its value for each of the [`TIMELINE_METRICS`].
    pub fn rows(&self) -> impl Iterator<Item = (Time, [Option<f64>; TIMELINE_METRICS.len()])> {
        self.rows.iter().map(|(start, row)| (*start, row.map(|it| (!it.is_nan()).then_some(it))))
    }

    /// The rows that have `metric`.
    pub fn of_metric(&self, metric: &str) -> impl Iterator<Item = (Time, f64)> {
        let column = TIMELINE_METRICS.iter().position(|name| *name == metric);
        self.rows().filter_map(move |(start, row)| Some((start, row[column?]?)))
    }
}

fn at<T: Copy>(entries: &[(usize, T)], column: &Column) -> Option<T> {
    Some(entries[entries.binary_search_by_key(&column.position, |it| it.0).ok()?].1)
}
