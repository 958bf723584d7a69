//! What became of the users' messages.

use crate::base::Time;
use crate::layers::rings_network::node::links::Failure;
use crate::sim::measure::Kind::{self, Count};
use crate::sim::measure::{Metric, Tally, Trials, metric};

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

impl Outcome {
    pub fn add_to(self, tally: &mut Tally) {
        tally.add("delivery.total", 1);
        let count = match self {
            Self::Delivered(latency) => {
                tally.add("delivery.latency_ms", latency.micros());
                "delivery.delivered"
            }
            Self::Failed(Failure::Unreachable) => "delivery.failed.unreachable",
            Self::Failed(Failure::HopBudget) => "delivery.failed.hop_budget",
            Self::Failed(Failure::NoLink) => "delivery.failed.no_link",
            Self::Lost => "delivery.failed.lost",
        };
        tally.add(count, 1);
    }
}
