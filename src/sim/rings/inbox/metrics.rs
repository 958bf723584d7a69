//! The inbox's metrics, and the counting of what nodes report.

use crate::id::Id;
use crate::node::rings::inbox::{Message, Refusal, Report};
use crate::sim::measure::{Kind, Metric, Tally, Traffic, metric};
use crate::sim::world::World;
use crate::time::Time;

pub(in crate::sim::rings) const METRICS: &[Metric] = {
    use Kind::{Count, Histogram, Ratio};
    &[
        metric("inbox.written", Count, "Messages for offline peers"),
        metric("inbox.acknowledged", Count, "Holds acknowledged"),
        metric("inbox.delivered", Count, "Acknowledged holds delivered"),
        metric("inbox.expired", Count, "Acknowledged holds that expired"),
        metric("inbox.waiting", Count, "Acknowledged holds still kept at the end"),
        metric("inbox.lost", Count, "Acknowledged holds lost"),
        metric("inbox.lost_with_survivor", Count, "Holds lost although a member survived"),
        metric("inbox.loss_rate", Ratio, "Acknowledged holds lost (fraction)"),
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
        metric("inbox.suspicions", Count, "Chain neighbours suspected"),
        metric("inbox.false_suspicions", Count, "Live chain neighbours suspected"),
        metric("inbox.clearings", Count, "Suspects cleared"),
        metric("inbox.evictions", Count, "Chain neighbours evicted"),
        metric("inbox.notice_s", Histogram, "Time to notice a lost neighbour (s)"),
        metric("inbox.settle_passes", Histogram, "Passes until the holder lists settle"),
        metric("inbox.digests_per_pass", Histogram, "Digest messages per node and pass"),
        metric("inbox.messages_per_node_s", Ratio, "Inbox messages per node per second"),
        metric("inbox.messages.mail", Count, "Messages to write and fetch mail"),
        metric("inbox.messages.repair", Count, "Messages to repair chains"),
        metric("inbox.messages.views", Count, "Messages to learn who holds mail"),
        metric("inbox.messages.probes", Count, "Messages to probe chain neighbours"),
        metric("violations.HeldByEveryMember", Count, "Runs that broke HeldByEveryMember"),
        metric("violations.NoLossWithSurvivor", Count, "Runs that broke NoLossWithSurvivor"),
        metric("violations.TwoDigestsAPass", Count, "Runs that broke TwoDigestsAPass"),
        metric("violations.LossIsNoticed", Count, "Runs that broke LossIsNoticed"),
        metric("violations.HolderListsSettle", Count, "Runs that broke HolderListsSettle"),
    ]
};

const TRAFFIC: [(Traffic, &str); 4] = [
    (Traffic::InboxMail, "mail"),
    (Traffic::InboxRepair, "repair"),
    (Traffic::InboxViews, "views"),
    (Traffic::InboxProbes, "probes"),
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

/// Any step can send the inbox's messages, so they are counted by what they are.
pub(in crate::sim::rings) fn traffic_of<I>(message: &Message<I>) -> Traffic {
    use Message::*;
    match message {
        Hold { .. } | Refuse { .. } | Replicate { .. } | Lack(_) | Acknowledge { .. } => {
            Traffic::InboxMail
        }
        Fetch { .. } | Mail { .. } | Remove { .. } => Traffic::InboxMail,
        Digests { .. } | Want { .. } | Carriers { .. } | HandOff(..) | TakeOver(_) => {
            Traffic::InboxRepair
        }
        Greet | Declare(_) | PreviousHolders { .. } | FindHolder { .. } | HolderFound { .. } => {
            Traffic::InboxViews
        }
        Probe { .. } | Echo { .. } | Close => Traffic::InboxProbes,
    }
}

impl Counts {
    pub fn new(warmup: Time) -> Self {
        Self { census: (warmup, 0), ..Self::default() }
    }

    /// Is due whenever the number of members has changed, and at the end.
    pub fn take_census<I: Id>(&mut self, world: &World<I>) {
        let (since, members) = self.census;
        self.node_seconds += (world.now() - since).secs() * members as f64;
        self.census = (since.max(world.now()), world.host.oracle.members().len());
    }

    pub fn note<I: Id>(&mut self, world: &World<I>, report: &Report) {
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

    pub fn add_to<I: Id>(&self, tally: &mut Tally, world: &World<I>) {
        tally.count("inbox.abandoned", self.abandoned);
        tally.count("inbox.refused.holder_unavailable", self.holder_unavailable);
        tally.count("inbox.refused.unacknowledged_full", self.unacknowledged_full);
        tally.count("inbox.refused.not_held_here", self.not_held_here);
        tally.count("inbox.copies", self.copies);
        tally.count("inbox.bytes", self.bytes);
        tally.count("inbox.hand_offs", self.hand_offs);
        tally.count("inbox.suspicions", self.suspicions);
        tally.count("inbox.false_suspicions", self.false_suspicions);
        tally.count("inbox.clearings", self.clearings);
        tally.count("inbox.evictions", self.evictions);
        for (traffic, name) in TRAFFIC {
            tally.count(&format!("inbox.messages.{name}"), world.delivered.of(traffic));
        }
        let messages: u64 = TRAFFIC.iter().map(|&(traffic, _)| world.delivered.of(traffic)).sum();
        tally.ratio("inbox.messages_per_node_s", messages as f64, self.node_seconds);
    }
}
