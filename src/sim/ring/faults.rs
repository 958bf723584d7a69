//! A scenario's `faults` section: damage done to the ring before the run starts.

use serde::{Deserialize, Serialize};

use super::{Placement, Ring};
use crate::id::{Id, PlainId};
use crate::sim::random::{self, Concern, Luck};
use crate::value::Fraction;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Faults {
    pub crashed: Fraction,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub crashed_ids: Vec<PlainId>,
    /// Still members, but silent.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unreachable_ids: Vec<PlainId>,
    /// Lists skip the crashed, so that only fingers point at them.
    pub successors_repaired: bool,
    pub missing_fingers: Fraction,
    /// The share of machines that joined after the fingers were built.
    pub newcomers: Fraction,
}

/// What has become of one machine, and so of all its ids.
#[derive(Clone, Copy, Default)]
pub(crate) struct Fate {
    pub crashed: bool,
    pub unreachable: bool,
    pub newcomer: bool,
}

impl Fate {
    pub fn answers(self) -> bool {
        !self.crashed && !self.unreachable
    }
}

impl Faults {
    /// The fate of each machine.
    pub fn deal<I: Id>(&self, ring: &Ring, placement: &Placement<I>, luck: Luck) -> Vec<Fate> {
        let mut fates = vec![Fate::default(); ring.machines()];
        let machine_of = |&id| {
            let slot = placement.slot_of(ring.space().place(id))?;
            Some(placement.machines[slot] as usize)
        };
        for machine in self.crashed_ids.iter().filter_map(machine_of) {
            fates[machine].crashed = true;
        }
        for machine in self.unreachable_ids.iter().filter_map(machine_of) {
            fates[machine].unreachable = true;
        }

        let mut strike =
            |share: Fraction, concern, eligible: fn(Fate) -> bool, mark: fn(&mut Fate)| {
                let count = share.of(fates.len());
                if count > 0 {
                    let mut pool: Vec<_> =
                        (0..fates.len()).filter(|&at| eligible(fates[at])).collect();
                    let count = count.min(pool.len());
                    for &machine in random::choose(&mut luck.stream(concern), &mut pool, count) {
                        mark(&mut fates[machine]);
                    }
                }
            };
        strike(self.crashed, Concern::Crashes, Fate::answers, |fate| fate.crashed = true);
        strike(self.newcomers, Concern::Newcomers, |_| true, |fate| fate.newcomer = true);
        fates
    }

    /// Every id that is named, with its path.
    pub fn named_nodes(&self) -> impl Iterator<Item = (String, PlainId)> {
        [("crashed_ids", &self.crashed_ids), ("unreachable_ids", &self.unreachable_ids)]
            .into_iter()
            .flat_map(|(field, ids)| {
                let named = move |(position, &id)| (format!("faults.{field}.{position}"), id);
                ids.iter().enumerate().map(named)
            })
    }
}
