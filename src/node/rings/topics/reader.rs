//! Reading a topic: each replica in turn until one has it, through a cache that merges.

use std::rc::Rc;

use super::{Carrier, Errand, Message, News, Place, Replica, Safeguard};
use crate::id::Id;
use crate::node::{Address, Effects, Token, Turn, rings};

/// A read in progress.
pub(crate) struct Reading<I> {
    ticket: u64,
    /// The one whose turn it is.
    replica: Replica<I>,
    /// Its owner, once that has been found.
    asked: Address,
    /// The replicas that answered as absent, with their owners.
    missed: Vec<(Replica<I>, Address)>,
}

impl<I: Id, E: Effects<I>> Turn<'_, I, E> {
    pub(super) fn read_topic(&mut self, topic: I, ticket: u64) {
        let replica = Replica { topic, number: 0 };
        let reading = Reading { ticket, replica, asked: Address::NOWHERE, missed: Vec::new() };
        self.find_replica(replica, Errand::Read(reading));
    }

    pub(super) fn ask_replica(&mut self, owner: Address, reading: Reading<I>) {
        let topic = reading.replica.topic;
        let timer = rings::Timer::Topics(Reading { asked: owner, ..reading });
        let token = self.set_rings_timer(self.rules.routing.timeout, timer);
        self.send_topics(owner, Message::Fetch(token, topic));
    }

    /// Every reply is joined, even one that the read has stopped waiting for.
    pub(super) fn on_topic_fetched(&mut self, token: Token, topic: I, reply: Option<Carrier>) {
        let is_absent = reply.is_none();
        if !is_absent && !self.topics_rules().keeps(Safeguard::MergingCache) {
            self.topics().cache.remove(&topic);
        }
        let reply = self.aged(reply.unwrap_or_default());
        self.join_into_cache(topic, &reply);
        let Some(rings::Timer::Topics(mut reading)) = self.cancel_rings_timer(token) else {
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
    pub(in crate::node::rings) fn read_next_replica(&mut self, mut reading: Reading<I>) {
        reading.replica.number += 1;
        if reading.replica.number < self.topics_rules().replicas {
            self.find_replica(reading.replica, Errand::Read(reading));
        } else {
            self.age_cached(reading.replica.topic);
            self.end_read(reading);
        }
    }

    /// The cache takes a change as an owner does, under the same caps.
    pub(super) fn join_into_cache(&mut self, topic: I, change: &Carrier) {
        let (rules, clock) = (self.topics_rules(), self.clock());
        let cache = &mut self.topics().cache;
        let cached = Rc::make_mut(cache.entry(topic).or_default());
        cached.age(clock, rules);
        // A cache that is full of tombstones goes without the change, and nobody waits to be told.
        cached.admit(change, rules).ok();
        if cached.is_empty() {
            cache.remove(&topic);
        }
        self.report_topic(topic, News::Touched(Place::Cache));
    }

    pub(super) fn age_cached(&mut self, topic: I) {
        self.join_into_cache(topic, &Carrier::EMPTY);
    }

    fn end_read(&mut self, Reading { ticket, replica, missed, .. }: Reading<I>) {
        self.report_topic(replica.topic, News::Read { ticket });
        if !self.topics_rules().keeps(Safeguard::ReadRepair) {
            return;
        }
        for (replica, owner) in missed {
            // Even a copy that has expired may have tombstones to spread.
            let Some(cached) = self.topics().copy(Place::Cache, replica.topic).cloned() else {
                return;
            };
            self.report_topic(replica.topic, News::SentReadRepair);
            self.send_topics(owner, Message::ReadRepair(replica, cached));
        }
    }
}
