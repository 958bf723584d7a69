//! The topics that a node keeps for the ring: values under a byte budget, and tombstones, which
//! are never evicted.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::quota::Quota;
use super::{Account, Carrier, Refusal, Rules, Safeguard, Value};
use crate::base::Time;
use crate::layers::rings_network::Key;

#[derive(Clone)]
pub(crate) struct Store<K = Key> {
    topics: BTreeMap<K, Stored>,
    quota: Quota,
    bytes: u64,
    /// How many changes it has taken.
    revision: u64,
}

#[derive(Clone, Default)]
struct Stored {
    carrier: Carrier,
    /// Who pays for each of its tombstones.
    charges: FxHashMap<Value, Account>,
    /// A bit for each replica that this copy stands for, until that has been handed off.
    replicas: u64,
    /// The store's revision when this last took a change.
    revision: u64,
}

/// What had to go, to make room for a change.
#[derive(Debug, PartialEq)]
pub(crate) struct Losses<K> {
    /// The oldest elements of the topic itself.
    pub capped: usize,
    /// The topics whose values the byte budget dropped.
    pub evicted: Vec<K>,
}

impl<K: Ord + Copy> Store<K> {
    pub fn new() -> Self {
        Self { topics: BTreeMap::new(), quota: Quota::default(), bytes: 0, revision: 0 }
    }

    pub fn get(&self, topic: K) -> Option<&Carrier> {
        self.topics.get(&topic).map(|stored| &stored.carrier)
    }

    pub fn iter(&self) -> impl Iterator<Item = (K, &Carrier)> {
        self.topics.iter().map(|(&topic, stored)| (topic, &stored.carrier))
    }

    /// Who pays for each tombstone, in no particular order.
    pub fn charges(&self) -> impl Iterator<Item = Account> {
        self.topics.values().flat_map(|stored| stored.charges.values().copied())
    }

    pub fn stands_for(&self, topic: K, replica: u8) -> bool {
        self.topics.get(&topic).is_some_and(|stored| stored.replicas >> replica & 1 == 1)
    }

    pub fn stand_for(&mut self, topic: K, replica: u8) {
        self.topics.entry(topic).and_modify(|stored| stored.replicas |= 1 << replica);
    }

    /// Moves on whenever `topic` takes a change.
    pub fn revision(&self, topic: K) -> u64 {
        self.topics.get(&topic).map_or(0, |stored| stored.revision)
    }

    pub fn age(&mut self, topic: K, clock: Time, rules: &Rules) {
        self.edit(topic, |carrier| carrier.age(clock, rules));
    }

    /// Joins `change` into `topic`, or changes nothing. Both have been aged.
    pub fn admit(
        &mut self,
        topic: K,
        change: &Carrier,
        account: Account,
        rules: &Rules,
    ) -> Result<Losses<K>, Refusal> {
        let (is_capped, unknown) = (rules.keeps(Safeguard::Caps), Stored::default());
        let stored = self.topics.get(&topic).unwrap_or(&unknown);
        let is_unpaid = |value: &Value| stored.charges.get(value) != Some(&account);
        let unpaid: Vec<_> = stored.carrier.newer_tombstones_in(change).filter(is_unpaid).collect();
        if is_capped && !self.quota.has_room(account, unpaid.len() as u64, &rules.shares) {
            return Err(Refusal::ShareFull);
        }
        let capped = self.edit(topic, |carrier| carrier.admit(change, rules))?;
        if let Some(stored) = self.topics.get_mut(&topic) {
            self.revision += 1;
            stored.revision = self.revision;
            for value in unpaid {
                self.quota.charge(account);
                stored.charges.insert(value, account).inspect(|&old| self.quota.refund(old));
            }
        }
        let evicted = if is_capped { self.make_room(topic, rules.byte_budget) } else { Vec::new() };
        Ok(Losses { capped, evicted })
    }

    /// Another node has taken over `replica`, as it was at `revision`. With the last replica the
    /// values go, and the tombstones stay until they are collected.
    pub fn release(&mut self, topic: K, replica: u8, revision: u64) {
        if let Some(stored) = self.topics.get_mut(&topic).filter(|it| it.revision == revision) {
            stored.replicas &= !(1 << replica);
            if stored.replicas == 0 {
                self.edit(topic, Carrier::drop_values);
            }
        }
    }

    /// Drops the values of the topics that have gone longest without a change, or those of
    /// `changed` if it could not fit alone.
    fn make_room(&mut self, changed: K, budget: u64) -> Vec<K> {
        let mut evicted = Vec::new();
        while self.bytes > budget {
            let is_too_big = self.get(changed).is_some_and(|carrier| carrier.bytes() > budget);
            let holding = self.topics.iter().filter(|(_, it)| !it.carrier.elements().is_empty());
            let stalest = holding.min_by_key(|(_, stored)| stored.revision);
            let victim = stalest.filter(|_| !is_too_big).map_or(changed, |(&topic, _)| topic);
            self.edit(victim, Carrier::drop_values);
            evicted.push(victim);
        }
        evicted
    }

    /// Every change to a carrier goes through here, which keeps `bytes` and the quota right.
    fn edit<T>(&mut self, topic: K, change: impl FnOnce(&mut Carrier) -> T) -> T {
        let Stored { carrier, charges, .. } = self.topics.entry(topic).or_default();
        self.bytes -= carrier.bytes();
        let outcome = change(carrier);
        self.bytes += carrier.bytes();
        let gone = charges.extract_if(|value, _| !carrier.tombstones().contains_key(value));
        gone.for_each(|(_, account)| self.quota.refund(account));
        if carrier.is_empty() {
            self.topics.remove(&topic);
        }
        outcome
    }
}
