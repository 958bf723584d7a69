//! The metrics that a scenario can have. Expectations, columns and plots all take their names from here.

use rustc_hash::FxHashMap;

use crate::base::{Error, Invalid, Result, suggest};
use crate::layers::rings_network;
use crate::overlays::{chord, custom, storage};
use crate::sim::measure::{Metric, Statistic, catalog as engine, levels};

/// The metrics that a timeline follows, in the order of its columns.
pub(crate) const TIMELINE_METRICS: [&str; 16] = [
    "population.mean",
    "lookups.total",
    "failure_rate",
    "hops.mean",
    "health.wrong_successors",
    "health.stale_fingers",
    "health.dead_fingers",
    "maintenance.messages_per_node_s",
    "latency_ms.mean",
    "elapsed_ms.mean",
    "elapsed_ms.p99",
    "timeouts.mean",
    "bytes.per_node_s",
    "maintenance.bytes_per_node_s",
    "store.stale_read_rate",
    "store.write_failure_rate",
];

#[derive(Clone, Default)]
pub(crate) struct Catalog {
    /// Those of each metric together.
    pub columns: Vec<Column>,
    positions: FxHashMap<String, usize>,
    metrics: FxHashMap<&'static str, Metric>,
}

/// One number of a result, such as `hops.mean`.
#[derive(Clone)]
pub(crate) struct Column {
    pub name: String,
    pub metric: Metric,
    pub statistic: Statistic,
    /// Among [`Catalog::columns`].
    pub position: usize,
}

impl Catalog {
    pub(super) fn built_in() -> Self {
        let own = [engine::METRICS, chord::METRICS, custom::METRICS, storage::METRICS];
        let by_level =
            [&levels::HOPS[..], &levels::TIMEOUTS, &chord::STALE_FINGERS, &chord::DEAD_FINGERS];
        let mut catalog = Self::default();
        own.iter()
            .chain(rings_network::METRICS)
            .chain(&by_level)
            .copied()
            .flatten()
            .for_each(|&it| catalog.push(it));
        catalog
    }

    /// Adds a metric of a user's protocol. Two protocols that are to be compared may share one.
    pub(super) fn add(&mut self, metric: Metric, built_in: &Self) -> Result<()> {
        let name = metric.name;
        // A name goes into those of files and of columns.
        let is_plain = name.starts_with(|it: char| it.is_ascii_alphabetic())
            && name.chars().all(|it| it.is_ascii_alphanumeric() || "._".contains(it));
        match self.metric(name) {
            None if is_plain => self.push(metric),
            Some(shared) if shared.kind == metric.kind && built_in.metric(name).is_none() => {}
            _ => {
                let help =
                    "its name is of letters, digits, `.` and `_`, and is not taken".to_owned();
                return Err(Error::new(format!("a metric cannot be called `{name}`")).help(help));
            }
        }
        Ok(())
    }

    /// The metric called `name`, such as `hops` or `failure_rate`.
    pub fn metric(&self, name: &str) -> Option<&Metric> {
        self.metrics.get(name)
    }

    /// The column with a flat `name`, such as `hops.mean`.
    pub fn column(&self, name: &str) -> Option<&Column> {
        Some(&self.columns[*self.positions.get(name)?])
    }

    /// What that column reads off its metric. A histogram's own name reads nothing.
    pub fn statistic(&self, name: &str) -> Statistic {
        self.column(name).map_or(Statistic::Value, |column| column.statistic)
    }

    pub fn by_metric(&self) -> impl Iterator<Item = &[Column]> {
        self.columns.chunk_by(|one, next| one.metric.name == next.metric.name)
    }

    /// The column that a user has named at `path`.
    pub fn require(&self, name: &str, path: &str) -> Result<&Column, Invalid> {
        self.column(name).ok_or_else(|| {
            let help = match self.metric(name) {
                Some(_) => Some(format!("`{name}` is a histogram; did you mean `{name}.mean`?")),
                None => suggest(name, self.columns.iter().map(|column| &column.name)),
            };
            Invalid::new(path, format!("unknown metric `{name}`")).help(help)
        })
    }

    fn push(&mut self, metric: Metric) {
        self.metrics.insert(metric.name, metric);
        for (name, statistic) in metric.statistics() {
            let position = self.columns.len();
            self.positions.insert(name.clone(), position);
            self.columns.push(Column { name, metric, statistic, position });
        }
    }
}

impl std::fmt::Debug for Catalog {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Catalog").finish_non_exhaustive()
    }
}
