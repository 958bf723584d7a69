//! The inbox's metrics, and the counting of what nodes report.

use crate::base::time::Time;
use crate::layers::rings_network::World;
use crate::layers::rings_network::node::inbox::{Refusal, Report};
use crate::layers::rings_network::node::traffic;
use crate::protocol::Traffic;
use crate::sim::measure::{Kind, Metric, Metrics, Trials, metric};

pub(crate) const METRICS: &[Metric] = {
    use Kind::{Count, Histogram, Ratio};
    &[
        metric("inbox.written", Count, "Messages for offline peers"),
        metric("inbox.acknowledged", Count, "Holds acknowledged"),
        metric("inbox.delivered", Count, "Acknowledged holds delivered"),
        metric("inbox.expired", Count, "Acknowledged holds that expired"),
        metric("inbox.waiting", Count, "Acknowledged holds still kept at the end"),
        metric("inbox.lost", Count, "Acknowledged holds lost"),
        metric("inbox.lost_with_survivor", Count, "Holds lost although a member survived"),
        metric(
            "inbox.loss_rate",
            Kind::Share(Trials::Counted),
            "Acknowledged holds lost (fraction)",
        ),
        metric("inbox.delivered_unacknowledged", Count, "Holds delivered but never acknowledged"),
        metric("inbox.redelivered", Count, "Deliveries of mail delivered before"),
        metric("inbox.abandoned", Count, "Holds that their writer gave up"),
        metric("inbox.refused.holder_unavailable", Count, "Holds refused for want of a holder"),
        metric("inbox.refused.unacknowledged_full", Count, "Holds refused by a full writer"),
        metric("inbox.refused.not_held_here", Count, "Holds and carriers refused by a receiver"),
        metric("inbox.ack_ms", Histogram, "Time to acknowledge a hold (ms)"),
        metric("inbox.chains_compared", Count, "Holds checked against their true chain"),
        metric("inbox.copies", Count, "Copies of holds sent"),
        metric("inbox.bytes", Count, "Bytes of mail sent"),
        metric("inbox.hand_offs", Count, "Carriers handed off"),
        metric("inbox.suspicions", Count, "Chain neighbors suspected"),
        metric("inbox.false_suspicions", Count, "Live chain neighbors suspected"),
        metric("inbox.clearings", Count, "Suspects cleared"),
        metric("inbox.evictions", Count, "Chain neighbors evicted"),
        metric("inbox.notice_s", Histogram, "Time to notice a lost neighbor (s)"),
        metric("inbox.settle_passes", Histogram, "Passes until the holder lists settle"),
        metric("inbox.digests_per_pass", Histogram, "Digest messages per node and pass"),
        metric("inbox.messages_per_node_s", Ratio, "Inbox messages per node per second"),
        metric("inbox.messages.mail", Count, "Messages to write and fetch mail"),
        metric("inbox.messages.repair", Count, "Messages to repair chains"),
        metric("inbox.messages.views", Count, "Messages to learn who holds mail"),
        metric("inbox.messages.probes", Count, "Messages to probe chain neighbors"),
        metric("violations.HeldByEveryMember", Count, "Runs that broke HeldByEveryMember"),
        metric("violations.NoLossWithSurvivor", Count, "Runs that broke NoLossWithSurvivor"),
        metric("violations.TwoDigestsAPass", Count, "Runs that broke TwoDigestsAPass"),
        metric("violations.LossIsNoticed", Count, "Runs that broke LossIsNoticed"),
        metric("violations.HolderListsSettle", Count, "Runs that broke HolderListsSettle"),
    ]
};

const TRAFFIC: [(Traffic, &str); 4] = [
    (traffic::INBOX_MAIL, "mail"),
    (traffic::INBOX_REPAIR, "repair"),
    (traffic::INBOX_VIEWS, "views"),
    (traffic::INBOX_PROBES, "probes"),
];

/// What happened after the warm-up.
#[derive(Default)]
pub(super) struct Counts {
    abandoned: u64,
    holder_unavailable: u64,
    unacknowledged_full: u64,
    not_held_here: u64,
    copies: u64,
    bytes: u64,
    hand_offs: u64,
    suspicions: u64,
    false_suspicions: u64,
    clearings: u64,
    evictions: u64,
    node_seconds: f64,
    /// The time up to which that is summed, and the number of members since.
    census: (Time, usize),
}

impl Counts {
    pub fn new(warmup: Time) -> Self {
        Self { census: (warmup, 0), ..Self::default() }
    }

    /// To be called whenever the number of members has changed, and at the end.
    pub fn take_census(&mut self, world: &World) {
        let (since, members) = self.census;
        self.node_seconds += (world.now() - since).secs() * members as f64;
        self.census = (since.max(world.now()), world.oracle().members().len());
    }

    pub fn note(&mut self, world: &World, report: &Report) {
        match *report {
            _ if !world.is_measuring() => {}
            Report::Abandoned => self.abandoned += 1,
            Report::Refused(Refusal::HolderUnavailable) => self.holder_unavailable += 1,
            Report::Refused(Refusal::UnacknowledgedFull) => self.unacknowledged_full += 1,
            Report::Refused(Refusal::NotHeldHere) => self.not_held_here += 1,
            Report::Shipped { copies, bytes } => {
                self.copies += copies;
                self.bytes = self.bytes.saturating_add(bytes);
            }
            Report::HandedOff { .. } => self.hand_offs += 1,
            Report::Suspected(suspect) => {
                self.suspicions += 1;
                self.false_suspicions += u64::from(world.nodes.get(suspect).is_some());
            }
            Report::Cleared => self.clearings += 1,
            Report::Evicted(_) => self.evictions += 1,
            _ => {}
        }
    }

    pub fn add_to(&self, metrics: &mut Metrics, world: &World) {
        metrics.count("inbox.abandoned", self.abandoned);
        metrics.count("inbox.refused.holder_unavailable", self.holder_unavailable);
        metrics.count("inbox.refused.unacknowledged_full", self.unacknowledged_full);
        metrics.count("inbox.refused.not_held_here", self.not_held_here);
        metrics.count("inbox.copies", self.copies);
        metrics.count("inbox.bytes", self.bytes);
        metrics.count("inbox.hand_offs", self.hand_offs);
        metrics.count("inbox.suspicions", self.suspicions);
        metrics.count("inbox.false_suspicions", self.false_suspicions);
        metrics.count("inbox.clearings", self.clearings);
        metrics.count("inbox.evictions", self.evictions);
        for (traffic, name) in TRAFFIC {
            metrics.count(&format!("inbox.messages.{name}"), world.delivered.of(traffic));
        }
        let messages: u64 = TRAFFIC.iter().map(|&(traffic, _)| world.delivered.of(traffic)).sum();
        metrics.ratio("inbox.messages_per_node_s", messages as f64, self.node_seconds);
    }
}
