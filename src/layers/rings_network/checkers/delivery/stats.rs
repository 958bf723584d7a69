//! What became of the users' messages.

use crate::base::time::Time;
use crate::layers::rings_network::node::links::Failure;
use crate::sim::measure::Kind::{self, Count};
use crate::sim::measure::{Histogram, Metric, Metrics, Trials, metric};

pub(crate) const METRICS: &[Metric] = &[
    metric("delivery.total", Count, "Messages for live nodes"),
    metric("delivery.delivered", Count, "Messages that arrived"),
    metric("delivery.failed.unreachable", Count, "Messages refused a second crossing"),
    metric("delivery.failed.hop_budget", Count, "Messages out of hops"),
    metric("delivery.failed.no_link", Count, "Messages with no link to take"),
    metric("delivery.failed.lost", Count, "Messages lost on the way"),
    metric(
        "delivery.failure_rate",
        Kind::Share(Trials::Counted),
        "Undelivered messages (fraction)",
    ),
    metric("delivery.hops", Kind::Histogram, "Hops of a message"),
    metric("delivery.crossings", Kind::Histogram, "Crossings of the destination"),
    metric("delivery.latency_ms", Kind::Histogram, "Time to deliver (ms)"),
    metric("delivery.gone.total", Count, "Messages for departed nodes"),
    metric("delivery.gone.lost", Count, "Messages for departed nodes that vanished"),
    metric("delivery.gone.hops", Kind::Histogram, "Hops of a message for a departed node"),
    metric("violations.DistanceFalls", Count, "Runs that broke DistanceFalls"),
    metric("violations.OneCrossing", Count, "Runs that broke OneCrossing"),
    metric("violations.BoundedRoute", Count, "Runs that broke BoundedRoute"),
    metric("violations.ConvergedDelivers", Count, "Runs that broke ConvergedDelivers"),
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    Delivered(Time),
    Failed(Failure),
    /// The network dropped it, or the node that it was passed to is gone.
    Lost,
}

pub(super) struct Stats {
    unreachable: u64,
    hop_budget: u64,
    no_link: u64,
    lost: u64,
    hops: Histogram,
    crossings: Histogram,
    latency: Histogram,
    gone_lost: u64,
    gone_hops: Histogram,
}

impl Stats {
    pub fn new() -> Self {
        let [unreachable, hop_budget, no_link, lost, gone_lost] = [0; 5];
        let [hops, crossings, gone_hops] = [(); 3].map(|()| Histogram::new());
        let latency = Histogram::with_resolution(1_000);
        Self {
            unreachable,
            hop_budget,
            no_link,
            lost,
            hops,
            crossings,
            latency,
            gone_lost,
            gone_hops,
        }
    }

    pub fn record_for_live(&mut self, outcome: Outcome, hops: u32, crossings: u32) {
        self.hops.record(hops.into());
        self.crossings.record(crossings.into());
        match outcome {
            Outcome::Delivered(latency) => self.latency.record(latency.micros()),
            Outcome::Failed(Failure::Unreachable) => self.unreachable += 1,
            Outcome::Failed(Failure::HopBudget) => self.hop_budget += 1,
            Outcome::Failed(Failure::NoLink) => self.no_link += 1,
            Outcome::Lost => self.lost += 1,
        }
    }

    pub fn record_for_gone(&mut self, outcome: Outcome, hops: u32) {
        self.gone_hops.record(hops.into());
        self.gone_lost += u64::from(outcome == Outcome::Lost);
    }

    pub fn add_to(self, metrics: &mut Metrics) {
        let (total, delivered) = (self.hops.samples(), self.latency.samples());
        metrics.count("delivery.total", total);
        metrics.count("delivery.delivered", delivered);
        metrics.count("delivery.failed.unreachable", self.unreachable);
        metrics.count("delivery.failed.hop_budget", self.hop_budget);
        metrics.count("delivery.failed.no_link", self.no_link);
        metrics.count("delivery.failed.lost", self.lost);
        metrics.ratio("delivery.failure_rate", (total - delivered) as f64, total as f64);
        metrics.histogram("delivery.hops", self.hops);
        metrics.histogram("delivery.crossings", self.crossings);
        metrics.histogram("delivery.latency_ms", self.latency);
        metrics.count("delivery.gone.total", self.gone_hops.samples());
        metrics.count("delivery.gone.lost", self.gone_lost);
        metrics.histogram("delivery.gone.hops", self.gone_hops);
    }
}
