//! What is measured of topics.

use crate::sim::measure::{Kind, Metric, Trials, metric};

pub(crate) const METRICS: &[Metric] = {
    use Kind::{Count, Histogram};
    &[
        metric("topics.diverged", Count, "Topics whose replicas differed"),
        metric("topics.resurrected", Count, "Removed writes that came back, or could"),
        metric("topics.own_writes_missed", Count, "Own writes missed or out of order"),
        metric("topics.elements_compared", Count, "Elements compared between replicas"),
        metric("topics.unsettled", Count, "Topics that had not settled at the end"),
        metric("topics.writes", Count, "Values written"),
        metric("topics.overwrites", Count, "Overwrites"),
        metric("topics.removals", Count, "Removals of a live value"),
        metric("topics.collected", Count, "Removals collected by stores"),
        metric("topics.lost_writes", Count, "Lost writes"),
        metric("topics.lost_write_rate", Kind::Share(Trials::Counted), "Lost writes (fraction)"),
        metric("topics.reads", Count, "Reads"),
        metric("topics.reads.absent", Count, "Reads that found no topic"),
        metric("topics.read_elements", Histogram, "Elements per read"),
        metric("topics.stale_reads", Count, "Stale reads"),
        metric("topics.stale_reads.missing", Count, "Reads that missed a write"),
        metric("topics.stale_reads.removed", Count, "Reads that showed a removed value"),
        metric("topics.stale_read_rate", Kind::Share(Trials::Counted), "Stale reads (fraction)"),
        metric("topics.hand_offs", Count, "Replicas handed off"),
        metric("topics.read_repairs", Count, "Read repairs"),
        metric("topics.capped", Count, "Elements dropped by the cap"),
        metric("topics.evicted", Count, "Topics emptied by the byte budget"),
        metric("topics.refused.topic_full", Count, "Changes refused by the tombstone cap"),
        metric("topics.refused.share_full", Count, "Changes refused by a tombstone share"),
        metric("topics.messages.write", Count, "Messages to write and remove"),
        metric("topics.messages.read", Count, "Messages to read"),
        metric("topics.messages.repair", Count, "Messages to repair topics"),
        metric("violations.ReplicasAgree", Count, "Runs that broke ReplicasAgree"),
        metric("violations.NoResurrection", Count, "Runs that broke NoResurrection"),
        metric("violations.SafeCollection", Count, "Runs that broke SafeCollection"),
        metric("violations.OwnWritesInOrder", Count, "Runs that broke OwnWritesInOrder"),
        metric("violations.TopicCaps", Count, "Runs that broke TopicCaps"),
    ]
};

pub(super) const RATES: &[[&str; 3]] = &[
    ["topics.lost_write_rate", "topics.lost_writes", "topics.writes"],
    ["topics.stale_read_rate", "topics.stale_reads", "topics.reads"],
];
