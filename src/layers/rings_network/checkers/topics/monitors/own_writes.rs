//! A writer reads its own writes at once, in the order in which it issued them.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::ObservedCopy;
use crate::base::Time;
use crate::layers::rings_network::Key;
use crate::layers::rings_network::node::topics::{Carrier, Dot, Value};
use crate::protocol::Address;

/// The writes that each node must find in its own cache, by topic and value. A node that reissued
/// has a new address, and so starts with none.
pub(crate) struct OwnWrites {
    expected: FxHashMap<Address, FxHashMap<Key, BTreeMap<Value, Written>>>,
    issued: u64,
}

struct Written {
    dot: Dot,
    /// Rises in the order of issue.
    serial: u64,
    /// When the write itself lets the topic expire.
    bound: Time,
}

impl OwnWrites {
    pub fn new() -> Self {
        Self { expected: FxHashMap::default(), issued: 0 }
    }

    pub fn forget(&mut self, node: Address) {
        self.expected.remove(&node);
    }

    /// `cache` is the writer's, just after it issued `change`.
    pub fn on_write(&mut self, cache: &ObservedCopy<'_>, change: &Carrier) -> Option<String> {
        self.issued += 1;
        let (serial, bound) = (self.issued, change.bound());
        let expected = self.expected.entry(cache.node).or_default().entry(cache.topic).or_default();
        let written = change.elements().iter();
        expected
            .extend(written.map(|(&value, it)| (value, Written { dot: it.dot, serial, bound })));
        let is_own =
            |(dot, value): &(Dot, Value)| expected.get(value).is_some_and(|it| it.dot == *dot);
        let own: Vec<_> = cache.copy.listing().into_iter().filter(is_own).collect();
        let swapped =
            own.array_windows().find(|[(_, a), (_, b)]| expected[a].serial > expected[b].serial);
        let [(_, later), (_, earlier)] = swapped?;
        // Each pair is counted once.
        expected.remove(earlier);
        Some(format!("{cache} lists value {later} before {earlier}, which that node wrote first"))
    }

    /// `cache` is the remover's, just after the removal.
    pub fn on_removal(cache: &ObservedCopy<'_>, value: Value) -> Option<String> {
        let is_full = cache.copy.tombstones().len() >= cache.rules.max_tombstones;
        (cache.copy.elements().contains_key(&value) && !is_full)
            .then(|| format!("{cache} lists value {value}, which that node has just removed"))
    }

    /// `cache` has just been aged or changed, so whatever took a write out of it still shows.
    pub fn inspect(&mut self, cache: &ObservedCopy<'_>) -> Vec<String> {
        let &ObservedCopy { rules, node, topic, copy, clock, .. } = cache;
        let Some(expected) = self.expected.get_mut(&node).and_then(|all| all.get_mut(&topic))
        else {
            return Vec::new();
        };
        let listed = copy.elements();
        let is_excused = |value: Value, &Written { dot, bound, .. }: &Written| {
            let was_capped = listed.len() >= rules.max_elements
                && listed.iter().all(|(&other, it)| (it.dot, other) > (dot, value));
            clock >= bound || copy.covers(value, dot) || was_capped
        };
        expected
            .extract_if(.., |value, own| listed.get(value).is_none_or(|it| it.dot < own.dot))
            .filter(|(value, own)| !is_excused(*value, own))
            .map(|(value, _)| format!("{cache} lacks value {value}, which that node wrote"))
            .collect()
    }
}
