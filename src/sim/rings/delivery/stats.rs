//! What became of the users' messages.

use crate::node::rings::links::Failure;
use crate::sim::measure::Kind::{self, Count, Ratio};
use crate::sim::measure::{Histogram, Metric, Tally, metric};
use crate::time::Time;

pub(in crate::sim::rings) const METRICS: &[Metric] = &[
    metric("delivery.total", Count, "Messages for live nodes"),
    metric("delivery.delivered", Count, "Messages that arrived"),
    metric("delivery.failed.unreachable", Count, "Messages refused a second crossing"),
    metric("delivery.failed.hop_budget", Count, "Messages out of hops"),
    metric("delivery.failed.no_link", Count, "Messages with no link to take"),
    metric("delivery.failed.lost", Count, "Messages lost on the way"),
    metric("delivery.failure_rate", Ratio, "Undelivered messages (fraction)"),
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
pub(super) enum Fate {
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

    pub fn record_for_live(&mut self, fate: Fate, hops: u32, crossings: u32) {
        self.hops.record(hops.into());
        self.crossings.record(crossings.into());
        match fate {
            Fate::Delivered(latency) => self.latency.record(latency.micros()),
            Fate::Failed(Failure::Unreachable) => self.unreachable += 1,
            Fate::Failed(Failure::HopBudget) => self.hop_budget += 1,
            Fate::Failed(Failure::NoLink) => self.no_link += 1,
            Fate::Lost => self.lost += 1,
        }
    }

    pub fn record_for_gone(&mut self, fate: Fate, hops: u32) {
        self.gone_hops.record(hops.into());
        self.gone_lost += u64::from(fate == Fate::Lost);
    }

    pub fn add_to(self, tally: &mut Tally) {
        let (total, delivered) = (self.hops.samples(), self.latency.samples());
        tally.count("delivery.total", total);
        tally.count("delivery.delivered", delivered);
        tally.count("delivery.failed.unreachable", self.unreachable);
        tally.count("delivery.failed.hop_budget", self.hop_budget);
        tally.count("delivery.failed.no_link", self.no_link);
        tally.count("delivery.failed.lost", self.lost);
        tally.ratio("delivery.failure_rate", (total - delivered) as f64, total as f64);
        tally.histogram("delivery.hops", self.hops);
        tally.histogram("delivery.crossings", self.crossings);
        tally.histogram("delivery.latency_ms", self.latency);
        tally.count("delivery.gone.total", self.gone_hops.samples());
        tally.count("delivery.gone.lost", self.gone_lost);
        tally.histogram("delivery.gone.hops", self.gone_hops);
    }
}
