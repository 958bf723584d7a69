//! The inbox's metrics, and the counting of what nodes report.

use crate::layers::rings_network::World;
use crate::layers::rings_network::node::inbox::{Refusal, Report};
use crate::layers::rings_network::node::traffic;
use crate::protocol::Traffic;
use crate::sim::measure::{Kind, Metric, Metrics, Tally, Trials, metric};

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

/// Counts a `report`, once the warm-up is over.
pub(super) fn note(tally: &mut Tally, world: &World, report: &Report) {
    let (name, count) = match *report {
        _ if !world.is_measuring() => return,
        Report::Abandoned => ("inbox.abandoned", 1),
        Report::Refused(Refusal::HolderUnavailable) => ("inbox.refused.holder_unavailable", 1),
        Report::Refused(Refusal::UnacknowledgedFull) => ("inbox.refused.unacknowledged_full", 1),
        Report::Refused(Refusal::NotHeldHere) => ("inbox.refused.not_held_here", 1),
        Report::Shipped { copies, bytes } => {
            tally.add("inbox.bytes", bytes);
            ("inbox.copies", copies)
        }
        Report::HandedOff { .. } => ("inbox.hand_offs", 1),
        Report::Suspected(suspect) => {
            tally.add("inbox.false_suspicions", world.nodes.get(suspect).is_some().into());
            ("inbox.suspicions", 1)
        }
        Report::Cleared => ("inbox.clearings", 1),
        Report::Evicted(_) => ("inbox.evictions", 1),
        _ => return,
    };
    tally.add(name, count);
}

pub(super) fn add_messages(metrics: &mut Metrics, world: &World) {
    for (traffic, name) in TRAFFIC {
        metrics.count(&format!("inbox.messages.{name}"), world.delivered.of(traffic));
    }
    let messages = world.delivered.of_each(TRAFFIC.into_iter().map(|it| it.0));
    metrics.ratio("inbox.messages_per_node_s", messages as f64, world.node_seconds());
}
