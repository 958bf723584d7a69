//! The metrics that the engine records for any protocol.

use Kind::{Count, Histogram, Ratio, Share};

/// One thing that is measured.
#[derive(Clone, Copy)]
pub(crate) struct Metric {
    pub name: &'static str,
    pub kind: Kind,
    /// For an axis.
    pub label: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Count,
    Ratio,
    /// A ratio from 0 to 1.
    Share(Trials),
    Histogram,
}

/// What a share is taken over. Their number bounds the chance of something that was never seen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Trials {
    /// The things that its whole counts, such as lookups.
    Counted,
    /// The members, for a share of their time.
    Members,
    /// The repeats, for a share of a run's time.
    Repeats,
}

/// One number read off a measurement.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Statistic {
    /// The count or the ratio itself.
    Value,
    Mean,
    StandardDeviation,
    Min,
    /// In thousandths.
    Quantile(u16),
    Max,
    /// The share of samples with this value.
    Share(u8),
}

const PERCENTILES: [(&str, u16); 8] = [
    ("p1", 10),
    ("p5", 50),
    ("p10", 100),
    ("p50", 500),
    ("p90", 900),
    ("p95", 950),
    ("p99", 990),
    ("p999", 999),
];
const MOST_HOPS_WITH_A_SHARE: u8 = 15;

pub(crate) const fn metric(name: &'static str, kind: Kind, label: &'static str) -> Metric {
    Metric { name, kind, label }
}

pub(crate) const METRICS: &[Metric] = &[
    metric("lookups.total", Count, "Lookups"),
    metric("lookups.correct", Count, "Correct lookups"),
    metric("lookups.wrong", Count, "Wrong answers"),
    metric("lookups.unknown", Count, "Unanswered lookups"),
    metric("lookups.unknown.unreachable", Count, "Lookups that met a silent node"),
    metric("lookups.unknown.hop_budget", Count, "Lookups out of hops"),
    metric("lookups.unknown.dead_end", Count, "Lookups at a dead end"),
    metric("lookups.unknown.deadline", Count, "Lookups out of time"),
    metric("lookups.unknown.origin_left", Count, "Lookups whose origin left"),
    metric("failure_rate", Share(Trials::Counted), "Failed lookups (fraction)"),
    metric("hops", Histogram, "Path length (hops)"),
    metric("latency_ms", Histogram, "Lookup latency (ms)"),
    metric("elapsed_ms", Histogram, "Time until a lookup ends (ms)"),
    metric("timeouts", Histogram, "Timeouts per lookup"),
    metric("owner_timeouts", Histogram, "Silent owners per lookup"),
    metric("failure_ppm", Histogram, "Failure rate of 100 lookups (ppm)"),
    metric("stretch", Histogram, "Stretch (latency / direct round trip)"),
    metric("load", Histogram, "Keys per machine"),
    metric("lookups.handled", Histogram, "Lookups routed per machine"),
    metric("table_entries", Histogram, "Distinct nodes known per machine"),
    metric("messages.total", Count, "Messages delivered"),
    metric("maintenance.messages_per_node_s", Ratio, "Maintenance (messages per node per second)"),
    metric("maintenance.messages.join", Count, "Messages to join"),
    metric("maintenance.messages.leave", Count, "Messages to leave"),
    metric("join.messages", Ratio, "Messages per join"),
    metric("join.latency_ms", Histogram, "Time to become a member (ms)"),
    metric("churn.joins", Count, "Joins"),
    metric("churn.leaves", Count, "Graceful leaves"),
    metric("churn.crashes", Count, "Crashes"),
    metric("churn.refused", Count, "Events that could not happen"),
    metric("population.mean", Ratio, "Members"),
    metric("population.end", Ratio, "Members at the end"),
    metric("population.change", Ratio, "Change in members"),
    metric("health.ideal_at_end", Share(Trials::Counted), "Runs that end ideal (fraction)"),
    metric("health.heal_s", Histogram, "Time to heal (s)"),
    metric("search.steps", Count, "Steps of the schedules"),
    metric("search.unhealed", Count, "Schedules that broke EventuallyIdeal"),
    metric("search.met.failure_mid_join", Count, "Schedules with a failure in a join"),
    metric("search.met.overtaking", Count, "Schedules with messages out of order"),
    metric("search.met.abandoned_request", Count, "Schedules with a request given up early"),
    metric(
        "monitored_share",
        Share(Trials::Repeats),
        "Time in which invariants were judged (fraction)",
    ),
    metric("assumptions_broken", Count, "Runs whose faults broke an assumption"),
    metric("violations.total", Count, "Runs that broke an invariant"),
    metric("queue_ms", Histogram, "Wait for the uplink (ms)"),
    metric("processing_wait_ms", Histogram, "Wait to be handled (ms)"),
    metric("uplink.utilization", Histogram, "Time spent sending, per machine (%)"),
    metric("messages.overflowed", Count, "Messages dropped at a full queue"),
    metric("machines.overloaded", Count, "Overloaded machines"),
    metric("bytes.total", Count, "Bytes sent"),
    metric("bytes.per_node_s", Ratio, "Traffic (bytes per node per second)"),
    metric("maintenance.bytes_per_node_s", Ratio, "Maintenance (bytes per node per second)"),
];

impl Metric {
    /// How many of its units make a second, if it is a time.
    pub fn per_second(&self) -> Option<f64> {
        let unit = self.name.rsplit_once('_').filter(|_| self.kind == Kind::Histogram)?.1;
        [("ms", 1e3), ("s", 1.0)].into_iter().find(|it| it.0 == unit).map(|it| it.1)
    }

    /// The flat names that this gives rise to, such as `hops.mean`.
    pub fn statistics(&self) -> Vec<(String, Statistic)> {
        let name = self.name;
        if self.kind != Kind::Histogram {
            return vec![(name.to_owned(), Statistic::Value)];
        }
        let moments = [("mean", Statistic::Mean), ("sd", Statistic::StandardDeviation)];
        let percentiles = PERCENTILES.map(|(ending, it)| (ending, Statistic::Quantile(it)));
        let all =
            [&moments[..], &[("min", Statistic::Min)], &percentiles, &[("max", Statistic::Max)]];
        let named = |(ending, statistic)| (format!("{name}.{ending}"), statistic);
        let mut all: Vec<_> = all.concat().into_iter().map(named).collect();
        if name == "hops" {
            let share = |hops| (format!("{name}.share.{hops}"), Statistic::Share(hops));
            all.extend((0..=MOST_HOPS_WITH_A_SHARE).map(share));
        }
        all
    }
}
