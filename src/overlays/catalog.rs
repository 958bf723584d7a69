//! Every metric's name. Expectations, columns and plots all take their names from here.

use std::sync::LazyLock;

use super::chord::metrics as chord;
use super::rings_network;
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
    [&of_chord, rings_network::METRICS].concat().concat()
});

/// The metrics that a timeline follows, in the order of its columns.
pub(crate) const TIMELINE_METRICS: [&str; 8] = [
    "population.mean",
    "lookups.total",
    "failure_rate",
    "hops.mean",
    "health.wrong_successors",
    "health.stale_fingers",
    "health.dead_fingers",
    "maintenance.messages_per_node_s",
];

impl Metric {
    /// The metric called `name`, such as `hops` or `failure_rate`.
    pub fn named(name: &str) -> Option<&'static Self> {
        METRICS.iter().find(|metric| metric.name == name)
    }

    /// What the flat name `name` reads, and from which metric.
    pub fn behind(name: &str) -> Option<(&'static Self, Statistic)> {
        METRICS.iter().filter(|metric| name.starts_with(metric.name)).find_map(|metric| {
            let (_, statistic) = metric.statistics().into_iter().find(|(flat, _)| flat == name)?;
            Some((metric, statistic))
        })
    }

    /// Every flat name, in order.
    pub fn flat_names() -> impl Iterator<Item = String> {
        METRICS.iter().flat_map(Self::statistics).map(|(name, _)| name)
    }
}
