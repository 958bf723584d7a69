//! Data topics: replicated sets, each kept by the nodes that store its replicas' keys.
//!
//! Where the Rings Network's documentation is silent, these rules are ours:
//!
//! - A repair round sends whole topics.
//! - A node that owns several replicas keeps one copy.
//! - A node stores a write that it does not own, and hands it off in its next round.
//! - After an acknowledged hand-off, the sender drops its values but keeps its tombstones.
//! - Peers that use the `pool` get equal parts of it, and `custody` is for hand-offs from the predecessor.
//!   Whoever renews a tombstone pays for it, and an overwrite uses no quota.
//! - A later write does not revive elements in a copy that has seen its topic expire.

mod carrier;
mod dot;
mod message;
mod quota;
mod reader;
mod repair;
mod replica;
mod rules;
mod store;
#[cfg(test)]
mod tests;
mod writer;

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashSet;

pub(crate) use carrier::{Carrier, Refusal, Value};
pub(crate) use dot::Dot;
pub(crate) use message::{MESSAGE_NAMES, Message};
pub(crate) use quota::Account;
pub(crate) use reader::Reading;
pub(crate) use rules::{Rules, Safeguard, Shares};
pub(crate) use store::Store;
pub(crate) use writer::Write;

use crate::layers::rings_network::node::{self, Step};
use crate::layers::rings_network::{Key, Peer};
use crate::protocol::Address;

pub(crate) struct State {
    pub store: Store,
    /// All that the node has read or written itself.
    pub cache: BTreeMap<Key, Rc<Carrier>>,
    last_stamp: Option<Dot>,
    /// The replicas whose owners this repair round has yet to find.
    unfound: FxHashSet<Replica>,
}

/// The two places where a node keeps topics.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Place {
    Store,
    Cache,
}

/// One of the copies of a topic that the ring keeps.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Replica {
    topic: Key,
    number: u8,
}

pub(crate) enum Command {
    Write(Key, Write),
    Remove(Key, Value),
    /// The ticket comes back in the report of the read's end.
    Read {
        topic: Key,
        ticket: u64,
    },
    Repair,
}

/// What follows once the owner of a replica is known.
pub(crate) enum PendingLookup {
    Send(Message),
    Read(Reading),
    Repair(Replica),
}

/// What has happened to a topic at a node.
pub(crate) struct Report {
    pub topic: Key,
    pub event: Event,
    /// The node's cached copy at that moment. A node that wakes does many things in one step.
    pub cached: Option<Rc<Carrier>>,
}

pub(crate) enum Event {
    /// The copy has been aged by the node's clock, and may have been changed or served.
    Touched(Place),
    /// The node has issued this write.
    Wrote(Carrier),
    /// The node has issued a removal.
    Removed(Value),
    /// The read is over, and its result is what the cache holds.
    Read {
        ticket: u64,
    },
    /// A write, a removal or a read repair has reached the store.
    Changed,
    SentReadRepair,
    HandedOff,
    /// A repair round could not find one of the topic's owners before the next round.
    RepairFailed,
    /// The store dropped this many of the oldest elements.
    Capped(usize),
    /// The byte budget dropped the topic's values.
    Evicted,
    /// The store turned a change away.
    Refused(Refusal),
}

impl State {
    pub fn new() -> Self {
        let (cache, unfound) = Default::default();
        Self { store: Store::new(), cache, last_stamp: None, unfound }
    }

    pub fn copy(&self, place: Place, topic: Key) -> Option<&Carrier> {
        match place {
            Place::Store => self.store.get(topic),
            Place::Cache => self.cache.get(&topic).map(Rc::as_ref),
        }
    }
}

impl<'a> Step<'a> {
    pub(super) fn on_topics_command(&mut self, command: Command) {
        match command {
            Command::Write(topic, write) => self.write_topic(topic, &write),
            Command::Remove(topic, value) => self.remove_from_topic(topic, value),
            Command::Read { topic, ticket } => self.read_topic(topic, ticket),
            Command::Repair => self.repair_topics(),
        }
    }

    pub(super) fn on_topics_message(&mut self, from: Address, message: Message) {
        match message {
            Message::Write(replica, change) | Message::ReadRepair(replica, change) => {
                let change = self.aged(change);
                self.on_topic_change(from, replica, &change);
            }
            Message::Remove(replica, value) => self.on_topic_removal(from, replica, value),
            Message::Fetch(token, topic) => self.on_topic_fetch(from, token, topic),
            Message::Fetched(token, topic, carrier) => self.on_topic_fetched(token, topic, carrier),
            Message::Republish(replica, carrier) => self.on_republished(from, replica, carrier),
            Message::HandOff { replica, carrier, revision } => {
                self.on_topic_hand_off(from, replica, carrier, revision);
            }
            Message::TakenOver { replica, revision } => self.on_topic_taken_over(replica, revision),
        }
    }

    /// `owner` is `None` if the lookup failed.
    pub(super) fn on_replica_found(&mut self, pending: PendingLookup, owner: Option<Peer>) {
        match (pending, owner.map(Peer::address)) {
            (PendingLookup::Send(message), Some(owner)) => self.send_topics(owner, message),
            (PendingLookup::Read(reading), Some(owner)) => self.ask_replica(owner, reading),
            (PendingLookup::Read(reading), None) => self.read_next_replica(reading),
            (PendingLookup::Repair(replica), Some(owner)) => self.repair_replica(owner, replica),
            (PendingLookup::Send(_) | PendingLookup::Repair(_), None) => {}
        }
    }

    fn replicas_of(&self, topic: Key) -> impl Iterator<Item = Replica> + use<> {
        (0..self.topics_rules().replicas).map(move |number| Replica { topic, number })
    }

    fn find_replica(&mut self, Replica { topic, number }: Replica, pending: PendingLookup) {
        let key = self.topics_rules().replica_key(topic, number);
        self.find_storer(key, node::PendingLookup::Topics(pending));
    }

    /// What is for this node itself is applied at once.
    fn send_topics(&mut self, to: Address, message: Message) {
        if to == self.me().address() {
            self.on_topics_message(to, message);
        } else {
            self.send(to, node::OwnMessage::Topics(Box::new(message)));
        }
    }

    /// What arrives is judged by this node's clock, whatever the sender's made of it.
    fn aged(&mut self, carrier: Carrier) -> Carrier {
        carrier.aged(self.clock(), self.topics_rules())
    }

    fn report_topic(&mut self, topic: Key, event: Event) {
        let cached = self.topics().cache.get(&topic).cloned();
        self.report(node::Report::Topics(Report { topic, event, cached }));
    }

    fn topics(&mut self) -> &mut State {
        self.state().topics.as_mut().expect("every node has topics if the layer is on")
    }

    fn topics_rules(&self) -> &'a Rules {
        self.protocol.topics.as_ref().expect("only a ring with topics takes their steps")
    }
}
