//! Writing to a topic. A write leaves for each replica, and waits for none.

use super::{Carrier, Dot, Event, Message, PendingLookup, Replica, Safeguard, Value};
use crate::base::Time;
use crate::layers::rings_network::Key;
use crate::layers::rings_network::node::Step;

/// A plain write, an extend or an overwrite.
pub(crate) struct Write {
    /// Each with its size in bytes.
    pub values: Vec<(Value, u32)>,
    /// How long it asks the topic to be kept.
    pub lifetime: Time,
    pub overwrites: bool,
}

impl Step<'_> {
    pub(super) fn write_topic(&mut self, topic: Key, write: &Write) {
        let (rules, writer, clock) = (self.topics_rules(), self.me().address(), self.clock());
        let state = self.topics();
        let read = state.cache.get(&topic).and_then(|cached| cached.newest_dot());
        let dot = Dot::stamp(writer, clock, state.last_stamp.into_iter().chain(read), rules);
        state.last_stamp = Some(dot);
        let issue = if write.overwrites { Carrier::overwritten } else { Carrier::written };
        let change = issue(dot, &write.values, write.lifetime);
        let own = self.aged(change.clone());
        self.write_through(topic, &own);
        self.report_topic(topic, Event::Wrote(change.clone()));
        self.send_to_replicas(topic, |replica| Message::Write(replica, change.clone()));
    }

    pub(super) fn remove_from_topic(&mut self, topic: Key, value: Value) {
        let removal = self.topics().cache.get(&topic).map(|cached| cached.removal_of(value));
        self.write_through(topic, &removal.unwrap_or_default());
        self.report_topic(topic, Event::Removed(value));
        self.send_to_replicas(topic, |replica| Message::Remove(replica, value));
    }

    fn write_through(&mut self, topic: Key, change: &Carrier) {
        if self.topics_rules().keeps(Safeguard::WriteThrough) {
            self.join_into_cache(topic, change);
        } else {
            self.age_cached(topic);
        }
    }

    fn send_to_replicas(&mut self, topic: Key, message: impl Fn(Replica) -> Message) {
        for replica in self.replicas_of(topic) {
            self.find_replica(replica, PendingLookup::Send(message(replica)));
        }
    }
}
