//! Every metric's name. Expectations, columns and plots all take their names from here.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::chord::metrics as chord;
use super::{rings_network, store};
use crate::sim::measure::{Metric, Statistic, catalog as engine};

/// In the order of a result's columns, which is a promise.
pub(crate) static METRICS: LazyLock<Vec<Metric>> = LazyLock::new(|| {
    let of_chord = [
        engine::LOOKUPS,
        chord::TASKS,
        engine::JOIN_AND_LEAVE,
        chord::REPAIRS,
        engine::JOINS,
        chord::KEYS,
        engine::MEMBERSHIP,
        chord::HEALTH,
        engine::HEALING,
        chord::SEARCH,
        engine::FINDINGS,
        chord::INVARIANTS,
    ];
    [&of_chord, rings_network::METRICS, &[engine::BYTES, store::METRICS]].concat().concat()
});

/// One number of a result, such as `hops.mean`.
pub(crate) struct Column {
    pub name: String,
    pub metric: &'static Metric,
    pub statistic: Statistic,
    /// Among [`COLUMNS`].
    pub position: usize,
}

pub(crate) static COLUMNS: LazyLock<Vec<Column>> = LazyLock::new(|| {
    let of = |metric: &'static Metric| metric.statistics().into_iter().map(move |it| (metric, it));
    let column =
        |(position, (metric, (name, statistic)))| Column { name, metric, statistic, position };
    METRICS.iter().flat_map(of).enumerate().map(column).collect()
});

/// The metrics that a timeline follows, in the order of its columns.
pub(crate) const TIMELINE_METRICS: [&str; 14] = [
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
];

impl Metric {
    /// The metric called `name`, such as `hops` or `failure_rate`.
    pub fn named(name: &str) -> Option<&'static Self> {
        METRICS.iter().find(|metric| metric.name == name)
    }

    /// What the flat name `name` reads, and from which metric.
    pub fn behind(name: &str) -> Option<(&'static Self, Statistic)> {
        Column::named(name).map(|column| (column.metric, column.statistic))
    }
}

impl Column {
    pub fn named(name: &str) -> Option<&'static Self> {
        static BY_NAME: LazyLock<FxHashMap<&str, &Column>> =
            LazyLock::new(|| COLUMNS.iter().map(|column| (&*column.name, column)).collect());
        BY_NAME.get(name).copied()
    }

    /// Those of each metric together.
    pub fn by_metric() -> impl Iterator<Item = &'static [Self]> {
        COLUMNS.chunk_by(|one, next| one.metric.name == next.metric.name)
    }
}
