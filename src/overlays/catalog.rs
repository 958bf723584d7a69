//! Every metric's name. Expectations, columns and plots all take their names from here.

use std::sync::{LazyLock, OnceLock};

use rustc_hash::FxHashMap;

use super::chord::metrics as chord;
use super::{custom, rings_network, store};
use crate::error::{Error, Result};
use crate::sim::measure::{Kind, Metric, Statistic, catalog as engine, metric};

/// Those of the protocol that this program adds.
static ADDED: OnceLock<Vec<Metric>> = OnceLock::new();

/// In the order of a result's columns, which is a promise.
pub(crate) static METRICS: LazyLock<Vec<Metric>> =
    LazyLock::new(|| [&built_in()[..], ADDED.get_or_init(Vec::new)].concat());

fn built_in() -> Vec<Metric> {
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
    [&of_chord, rings_network::METRICS, &[engine::BYTES, store::METRICS, custom::METRICS]]
        .concat()
        .concat()
}

/// Adds `histograms`, each with its label, and a count for each of `invariants`. It must come before
/// any metric is looked up.
pub(super) fn add(histograms: &[(&'static str, &'static str)], invariants: &[&str]) -> Result<()> {
    let count = |invariant| {
        let [name, label] =
            [format!("violations.{invariant}"), format!("Runs that broke {invariant}")];
        metric(name.leak(), Kind::Count, label.leak())
    };
    let histograms = histograms.iter().map(|&(name, label)| metric(name, Kind::Histogram, label));
    let added = Vec::from_iter(histograms.chain(invariants.iter().map(count)));
    let mut taken: Vec<_> = built_in().iter().map(|it| it.name).collect();
    for Metric { name, .. } in &added {
        // A name goes into those of files and of columns.
        let is_plain = name.starts_with(|it: char| it.is_ascii_alphabetic())
            && name.chars().all(|it| it.is_ascii_alphanumeric() || "._".contains(it));
        if !is_plain || taken.contains(name) {
            let help = "its name is of letters, digits, `.` and `_`, and is not taken".to_owned();
            return Err(Error::new(format!("a metric cannot be called `{name}`")).help(help));
        }
        taken.push(name);
    }
    ADDED.set(added).map_err(|_| Error::new("a protocol must be added before any scenario is read"))
}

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
