//! Reading a topic: each replica in turn until one has it, through a cache that merges.

use std::rc::Rc;

use super::{Carrier, Event, Message, PendingLookup, Place, Replica, Safeguard};
use crate::layers::rings_network::Key;
use crate::layers::rings_network::node::{self, Step};
use crate::protocol::{Address, Token};

/// A read in progress.
pub(crate) struct Reading {
    ticket: u64,
    /// The one whose turn it is.
    replica: Replica,
    /// Its owner, once that has been found.
    asked: Address,
    /// The replicas that answered as absent, with their owners.
    missed: Vec<(Replica, Address)>,
}

impl Step<'_> {
    pub(super) fn read_topic(&mut self, topic: Key, ticket: u64) {
        let replica = Replica { topic, number: 0 };
        let reading = Reading { ticket, replica, asked: Address::NOWHERE, missed: Vec::new() };
        self.find_replica(replica, PendingLookup::Read(reading));
    }

    pub(super) fn ask_replica(&mut self, owner: Address, reading: Reading) {
        let topic = reading.replica.topic;
        let timer = node::Timer::Topics(Reading { asked: owner, ..reading });
        let token = self.set_timer(*self.routing().timeout, timer);
        self.send_topics(owner, Message::Fetch(token, topic));
    }

    /// Every reply is joined, even one that the read has stopped waiting for.
    pub(super) fn on_topic_fetched(&mut self, token: Token, topic: Key, reply: Option<Carrier>) {
        let is_absent = reply.is_none();
        if !is_absent && !self.topics_rules().keeps(Safeguard::MergingCache) {
            self.topics().cache.remove(&topic);
        }
        let reply = self.aged(reply.unwrap_or_default());
        self.join_into_cache(topic, &reply);
        let Some(node::Timer::Topics(mut reading)) = self.cancel_timer(token) else {
            return;
        };
        if is_absent {
            reading.missed.push((reading.replica, reading.asked));
        } else if self.topics().cache.get(&topic).is_some_and(|cached| cached.is_live()) {
            return self.end_read(reading);
        }
        self.read_next_replica(reading);
    }

    /// The replica whose turn it was is absent, silent or not to be found.
    pub(crate) fn read_next_replica(&mut self, mut reading: Reading) {
        reading.replica.number += 1;
        if reading.replica.number < self.topics_rules().replicas {
            self.find_replica(reading.replica, PendingLookup::Read(reading));
        } else {
            self.age_cached(reading.replica.topic);
            self.end_read(reading);
        }
    }

    /// The cache takes a change as an owner does, under the same caps.
    pub(super) fn join_into_cache(&mut self, topic: Key, change: &Carrier) {
        let (rules, clock) = (self.topics_rules(), self.clock());
        let cache = &mut self.topics().cache;
        let cached = Rc::make_mut(cache.entry(topic).or_default());
        cached.age(clock, rules);
        // A cache that is full of tombstones goes without the change, and nobody waits to be told.
        cached.admit(change, rules).ok();
        if cached.is_empty() {
            cache.remove(&topic);
        }
        self.report_topic(topic, Event::Touched(Place::Cache));
    }

    pub(super) fn age_cached(&mut self, topic: Key) {
        self.join_into_cache(topic, &Carrier::EMPTY);
    }

    fn end_read(&mut self, Reading { ticket, replica, missed, .. }: Reading) {
        self.report_topic(replica.topic, Event::Read { ticket });
        if !self.topics_rules().keeps(Safeguard::ReadRepair) {
            return;
        }
        for (replica, owner) in missed {
            // Even a copy that has expired may have tombstones to spread.
            let Some(cached) = self.topics().copy(Place::Cache, replica.topic).cloned() else {
                return;
            };
            self.report_topic(replica.topic, Event::SentReadRepair);
            self.send_topics(owner, Message::ReadRepair(replica, cached));
        }
    }
}
