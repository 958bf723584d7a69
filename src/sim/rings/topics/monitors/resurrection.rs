//! Nothing is resurrected: a copy never serves what it has known to be removed, or what is past the
//! horizon, and it forgets a removal only once no node can serve what that covers.

use std::collections::{BTreeMap, BTreeSet};

use super::Sighting;
use crate::id::Id;
use crate::node::Address;
use crate::node::rings::topics::{Carrier, Dot, Place, Value};
use crate::sim::rings::Claim;
use crate::sim::rings::topics::states;
use crate::time::Time;

pub(in crate::sim::rings::topics) struct Resurrection<I> {
    memories: BTreeMap<Address, BTreeMap<(Place, I), Memory>>,
    /// Each write that came back, or was left free to.
    risen: BTreeSet<(I, Value, Dot)>,
    /// Tombstones and overwrites that stores have collected.
    pub collected: u64,
}

/// Every removal that one copy has held, whatever the copy itself remembers.
#[derive(Default)]
struct Memory(BTreeMap<Target, Grave>);

/// A tombstone's value, or `None` for an overwrite.
type Target = Option<Value>;

#[derive(Clone, Copy)]
struct Grave {
    dot: Dot,
    is_held: bool,
}

impl<I: Id> Resurrection<I> {
    pub fn new() -> Self {
        Self { memories: BTreeMap::new(), risen: BTreeSet::new(), collected: 0 }
    }

    pub fn count(&self) -> u64 {
        self.risen.len() as u64
    }

    pub fn forget(&mut self, node: Address) {
        self.memories.remove(&node);
    }

    /// The copy has just been aged, so it would serve all that it holds.
    pub fn inspect(&mut self, seen: &Sighting<'_, I>) -> Vec<(Claim, String)> {
        let &Sighting { world, rules, node, place, topic, copy, clock } = seen;
        let memories = self.memories.entry(node).or_default();
        let memory = memories.entry((place, topic)).or_default();
        let (mut breaches, forgotten) = (Vec::new(), memory.update(copy));
        if place == Place::Store && world.is_measuring() {
            self.collected += forgotten.len() as u64;
        }
        for (value, dot, why) in memory.risen_in(copy, clock, rules.horizon) {
            self.risen.insert((topic, value, dot));
            breaches.push((Claim::NoResurrection, format!("{seen} serves value {value}, {why}")));
        }
        // No clock is behind the simulation's, so what is past the horizon by that is so for all.
        let may_live = |dot: Dot| world.now() < dot.at + rules.horizon;
        for (target, grave) in forgotten.into_iter().filter(|&(_, dot)| may_live(dot)) {
            for (other, value, dot) in servers(seen, target, grave) {
                self.risen.insert((topic, value, dot));
                let what =
                    format!("{seen} forgot a removal of value {value}, which {other} still serves");
                breaches.push((Claim::SafeCollection, what));
            }
        }
        memory.0.retain(|_, grave| grave.is_held || may_live(grave.dot));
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
        for (&target, grave) in self.0.iter_mut().filter(|(_, grave)| grave.is_held) {
            let tombstone = target.and_then(|value| copy.tombstones().get(&value).copied());
            grave.is_held = tombstone.max(copy.reset()) >= Some(grave.dot);
            forgotten.extend((!grave.is_held).then_some((target, grave.dot)));
        }
        let tombstones = copy.tombstones().iter().map(|(&value, &dot)| (Some(value), dot));
        for (target, dot) in tombstones.chain(copy.reset().map(|dot| (None, dot))) {
            let held = Grave { dot, is_held: true };
            let grave = self.0.entry(target).or_insert(held);
            if grave.dot <= dot {
                *grave = held;
            }
        }
        forgotten
    }

    /// The elements that `copy` must not serve at `clock`, each with the reason.
    fn risen_in(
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

fn covers(target: Target, grave: Dot, value: Value, dot: Dot) -> bool {
    target.map_or(dot < grave, |removed| removed == value && dot <= grave)
}

/// Each copy of the topic that would now serve a write which the removal covers, with the write.
fn servers<'w, I: Id>(
    seen: &Sighting<'w, I>,
    target: Target,
    grave: Dot,
) -> Vec<(String, Value, Dot)> {
    let mut found = Vec::new();
    for (node, clock, state) in states(seen.world) {
        for (place, name) in [(Place::Store, "store"), (Place::Cache, "cache")] {
            let Some(copy) = state.copy(place, seen.topic) else { continue };
            let values = copy.elements().range(target.unwrap_or(0)..=target.unwrap_or(Value::MAX));
            for (&value, _) in values {
                if let Some(dot) = copy.served(value, clock, seen.rules)
                    && covers(target, grave, value, dot)
                {
                    found.push((format!("the {name} of {}", seen.world.spell(node)), value, dot));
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
        let risen =
            |clock_s| Memory::default().risen_in(&unaged, Time::from_secs(clock_s), horizon);
        assert_eq!(risen(8), []);
        assert_eq!(risen(9), [(7, dot, "which is past the horizon")]);
    }
}
