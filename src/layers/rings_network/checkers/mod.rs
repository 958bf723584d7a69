//! The simulator's side of each layer: its settings, its workload, its monitors and its metrics.

mod claim;
pub(super) mod delivery;
mod hosts;
pub(super) mod inbox;
pub(super) mod links;
mod ranges;
pub(super) mod topics;

use super::{Key, Setup};
use crate::layers::stack::Builder;
use crate::sim::measure::Kind::Count;
use crate::sim::measure::{Metric, metric};

mod stream {
    use crate::sim::random::Stream;

    pub const CLOCKS: Stream = Stream(40);
    pub const HANDSHAKES: Stream = Stream(41);
    pub const SENDERS: Stream = Stream(42);
    pub const DESTINATIONS: Stream = Stream(43);
    pub const LIFECYCLES: Stream = Stream(44);
    pub const TOPIC_CLIENTS: Stream = Stream(50);
    pub const TOPIC_REPAIR: Stream = Stream(51);
    pub const MAIL: Stream = Stream(60);
    pub const INBOX_TIMERS: Stream = Stream(61);
    pub const RELAY_STORES: Stream = Stream(62);
}

const MAINTENANCE: &[Metric] = &[
    metric("maintenance.messages.topic_repair", Count, "Messages to repair topics"),
    metric("maintenance.messages.inbox_repair", Count, "Messages to repair the inbox's chains"),
    metric("maintenance.messages.inbox_views", Count, "Messages to keep the inbox's views"),
    metric("maintenance.messages.inbox_probes", Count, "Messages to probe the inbox's chains"),
];

/// Each layer's metrics, in the order of a result's columns.
pub(crate) const METRICS: &[&[Metric]] = &[
    links::METRICS,
    delivery::METRICS,
    ranges::METRICS,
    topics::METRICS,
    inbox::METRICS,
    MAINTENANCE,
];

/// Those of the layers that `setup` switches on.
pub(super) fn add_all(setup: &Setup<'_>, stack: &mut Builder<'_, Key>) {
    let seed = stack.seed;
    stack.drive(hosts::Hosts::new(setup.rings.clock_skew, seed));
    // The links come first, so that they are there when the other layers start.
    if let Some(links) = &setup.rings.links {
        stack.drive(links::LinksChecker::new(links, seed));
        stack.drive(delivery::DeliveryChecker::new(setup, seed));
    }
    if setup.ranges().is_some() {
        stack.drive(ranges::RangesChecker::new(setup, seed));
    }
    if let Some(topics) = &setup.rings.topics {
        stack.drive(topics::TopicsChecker::new(topics, setup, seed));
    }
    if let Some(inbox) = &setup.rings.inbox {
        stack.drive(inbox::InboxChecker::new(inbox, setup, seed));
    }
}
