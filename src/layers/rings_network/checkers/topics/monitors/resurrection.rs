//! Nothing is resurrected: a copy never serves what it has known to be removed, or what is past the
//! horizon, and it forgets a removal only once no node can serve what that covers.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::ObservedCopy;
use crate::base::Time;
use crate::layers::rings_network::Key;
use crate::layers::rings_network::checkers::claim;
use crate::layers::rings_network::checkers::topics::states;
use crate::layers::rings_network::node::topics::{Carrier, Dot, Place, Value};
use crate::protocol::Address;

pub(crate) struct Resurrection {
    memories: FxHashMap<Address, FxHashMap<(Place, Key), Memory>>,
    /// Each write that came back, or was left free to.
    resurrected: FxHashSet<(Key, Value, Dot)>,
    /// Tombstones and overwrites that stores have collected.
    pub collected: u64,
}

/// Every removal that one copy has held, whatever the copy itself remembers.
#[derive(Default)]
struct Memory(BTreeMap<Target, Removal>);

/// A tombstone's value, or `None` for an overwrite.
type Target = Option<Value>;

#[derive(Clone, Copy)]
struct Removal {
    dot: Dot,
    is_held: bool,
}

impl Resurrection {
    pub fn new() -> Self {
        Self { memories: FxHashMap::default(), resurrected: FxHashSet::default(), collected: 0 }
    }

    pub fn count(&self) -> u64 {
        self.resurrected.len() as u64
    }

    pub fn forget(&mut self, node: Address) {
        self.memories.remove(&node);
    }

    /// The copy has just been aged, so it would serve all that it holds.
    pub fn inspect(&mut self, seen: &ObservedCopy<'_>) -> Vec<(&'static str, String)> {
        let &ObservedCopy { world, rules, node, place, topic, copy, clock } = seen;
        let memories = self.memories.entry(node).or_default();
        let memory = memories.entry((place, topic)).or_default();
        let (mut breaches, forgotten) = (Vec::new(), memory.update(copy));
        if place == Place::Store && world.is_measuring() {
            self.collected += forgotten.len() as u64;
        }
        for (value, dot, why) in memory.resurrected_in(copy, clock, rules.horizon) {
            self.resurrected.insert((topic, value, dot));
            breaches.push((claim::NO_RESURRECTION, format!("{seen} serves value {value}, {why}")));
        }
        // No clock is behind the simulation's, so what is past the horizon by that is so for all.
        let may_live = |dot: Dot| world.now() < dot.at + rules.horizon;
        for (target, removal) in forgotten.into_iter().filter(|&(_, dot)| may_live(dot)) {
            for (other, value, dot) in servers(seen, target, removal) {
                self.resurrected.insert((topic, value, dot));
                let what =
                    format!("{seen} forgot a removal of value {value}, which {other} still serves");
                breaches.push((claim::SAFE_COLLECTION, what));
            }
        }
        memory.0.retain(|_, removal| removal.is_held || may_live(removal.dot));
        if memory.0.is_empty() {
            memories.remove(&(place, topic));
        }
        breaches
    }
}

impl Memory {
    /// Takes note of what `copy` holds, and returns the removals that it has let go of.
    fn update(&mut self, copy: &Carrier) -> Vec<(Target, Dot)> {
        let mut forgotten = Vec::new();
        for (&target, removal) in self.0.iter_mut().filter(|(_, removal)| removal.is_held) {
            let tombstone = target.and_then(|value| copy.tombstones().get(&value).copied());
            removal.is_held = tombstone.max(copy.reset()) >= Some(removal.dot);
            forgotten.extend((!removal.is_held).then_some((target, removal.dot)));
        }
        let tombstones = copy.tombstones().iter().map(|(&value, &dot)| (Some(value), dot));
        for (target, dot) in tombstones.chain(copy.reset().map(|dot| (None, dot))) {
            let held = Removal { dot, is_held: true };
            let removal = self.0.entry(target).or_insert(held);
            if removal.dot <= dot {
                *removal = held;
            }
        }
        forgotten
    }

    /// The elements that `copy` must not serve at `clock`, each with the reason.
    fn resurrected_in(
        &self,
        copy: &Carrier,
        clock: Time,
        horizon: Time,
    ) -> Vec<(Value, Dot, &'static str)> {
        let elements = copy.elements().iter().map(|(&value, element)| (value, element.dot));
        let judge = |(value, dot): (Value, Dot)| {
            let was_covered =
                |target| self.0.get(&target).is_some_and(|it| covers(target, it.dot, value, dot));
            if dot.at + horizon <= clock {
                Some((value, dot, "which is past the horizon"))
            } else if was_covered(Some(value)) || was_covered(None) {
                Some((value, dot, "which it had held a removal of"))
            } else {
                None
            }
        };
        elements.filter_map(judge).collect()
    }
}

fn covers(target: Target, removal: Dot, value: Value, dot: Dot) -> bool {
    target.map_or(dot < removal, |removed| removed == value && dot <= removal)
}

/// Each copy of the topic that would now serve a write which the removal covers, with the write.
fn servers<'w>(seen: &ObservedCopy<'w>, target: Target, removal: Dot) -> Vec<(String, Value, Dot)> {
    let mut found = Vec::new();
    for (node, clock, state) in states(seen.world) {
        for (place, name) in [(Place::Store, "store"), (Place::Cache, "cache")] {
            let Some(copy) = state.copy(place, seen.topic) else { continue };
            let values = copy.elements().range(target.unwrap_or(0)..=target.unwrap_or(Value::MAX));
            for (&value, _) in values {
                if let Some(dot) = copy.served(value, clock, seen.rules)
                    && covers(target, removal, value, dot)
                {
                    found.push((format!("the {name} of {}", seen.world.name_of(node)), value, dot));
                }
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    /// No scenario can make a node do this.
    #[test]
    fn an_element_that_is_served_past_the_horizon_is_caught() {
        let (dot, horizon) =
            (Dot { at: Time::ZERO, tick: 0, writer: Address::first(0) }, Time::from_secs(9));
        let unaged = Carrier::written(dot, &[(7, 1)], Time::LIMIT);
        let resurrected =
            |clock_s| Memory::default().resurrected_in(&unaged, Time::from_secs(clock_s), horizon);
        assert_eq!(resurrected(8), []);
        assert_eq!(resurrected(9), [(7, dot, "which is past the horizon")]);
    }
}
