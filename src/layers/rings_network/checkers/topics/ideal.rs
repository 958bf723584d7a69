//! Each topic as it would be on one machine that took every operation the moment it was issued.
//! Stale reads and lost writes are measured against this.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::states;
use crate::base::Time;
use crate::layers::rings_network::node::topics::{Carrier, Dot, Rules, Value};
use crate::layers::rings_network::{Key, World};
use crate::protocol::Address;

pub(super) struct Ideal {
    /// Its clock is as fast as any node's, so that it never expects what may have expired.
    largest_skew: Time,
    rules: Rules,
    topics: BTreeMap<Key, Rc<Carrier>>,
    /// What the topic held when each open read began, by reader and ticket.
    reads: FxHashMap<(Address, u64), Rc<Carrier>>,
    tickets: u64,
    /// The writes that have been counted as lost.
    lost: FxHashSet<(Key, Value, Dot)>,
}

/// How a read's result lags behind what was done before the read began.
pub(super) struct Staleness {
    pub misses_a_write: bool,
    pub shows_a_removal: bool,
}

impl Ideal {
    pub fn new(rules: &Rules) -> Self {
        let rules = Rules { collect_after: rules.horizon, ..rules.clone() };
        let (topics, reads, lost) = Default::default();
        Self { largest_skew: Time::ZERO, rules, topics, reads, tickets: 0, lost }
    }

    /// Some node's clock is this far ahead of the simulation's.
    pub fn note_skew(&mut self, skew: Time) {
        self.largest_skew = self.largest_skew.max(skew);
        self.rules.collect_after = self.rules.horizon + self.largest_skew;
    }

    /// No node's clock has ever read later.
    pub fn clock(&self, now: Time) -> Time {
        now + self.largest_skew
    }

    pub fn topic(&self, topic: Key) -> Option<&Carrier> {
        self.topics.get(&topic).map(Rc::as_ref)
    }

    pub fn write(&mut self, now: Time, topic: Key, change: &Carrier) {
        let cap = self.rules.max_elements;
        let held = self.aged(now, topic);
        held.join(change);
        held.keep_newest(cap);
    }

    /// Returns whether the value was there.
    pub fn remove(&mut self, now: Time, topic: Key, value: Value) -> bool {
        let held = self.aged(now, topic);
        let removal = held.removal_of(value);
        held.join(&removal);
        !removal.is_empty()
    }

    /// Returns the read's ticket.
    pub fn begin_read(&mut self, reader: Address, topic: Key) -> u64 {
        self.tickets += 1;
        let before = self.topics.get(&topic).cloned().unwrap_or_default();
        self.reads.insert((reader, self.tickets), before);
        self.tickets
    }

    pub fn end_read(
        &mut self,
        now: Time,
        read: (Address, u64),
        topic: Key,
        result: &Carrier,
    ) -> Staleness {
        let before = self.reads.remove(&read).expect("a read ends once");
        let (clock, rules, shown) = (self.clock(now), &self.rules, result.elements());
        let is_due = |&value: &Value| {
            let holds = |held: &Carrier| held.served(value, clock, rules).is_some();
            holds(&before) && self.topic(topic).is_some_and(holds)
        };
        Staleness {
            misses_a_write: before
                .elements()
                .keys()
                .any(|it| !shown.contains_key(it) && is_due(it)),
            shows_a_removal: shown.iter().any(|(&value, it)| before.covers(value, it.dot)),
        }
    }

    pub fn forget(&mut self, node: Address) {
        self.reads.retain(|&(reader, _), _| reader != node);
    }

    /// Counts the writes `stamped` then, and not counted before, that should be in some store and
    /// are in none.
    pub fn find_lost(&mut self, world: &World, stamped: Range<Time>) -> u64 {
        let now = world.now();
        let mut copies: FxHashMap<Key, Vec<&Carrier>> = FxHashMap::default();
        for (topic, copy) in states(world).flat_map(|(_, _, state)| state.store.iter()) {
            copies.entry(topic).or_default().push(copy);
        }
        let mut lost = Vec::new();
        for topic in Vec::from_iter(self.topics.keys().copied()) {
            let copies = copies.remove(&topic).unwrap_or_default();
            for (&value, written) in self.aged(now, topic).elements() {
                let is_held = |copy: &&Carrier| copy.elements().get(&value) >= Some(written);
                if stamped.contains(&written.dot.at) && !copies.iter().any(is_held) {
                    lost.push((topic, value, written.dot));
                }
            }
        }
        lost.retain(|write| !self.lost.contains(write));
        self.lost.retain(|(_, _, dot)| now < dot.at + self.rules.horizon);
        self.lost.extend(&lost);
        lost.len() as u64
    }

    fn aged(&mut self, now: Time, topic: Key) -> &mut Carrier {
        let clock = self.clock(now);
        let held = Rc::make_mut(self.topics.entry(topic).or_default());
        held.age(clock, &self.rules);
        held
    }
}
