//! Places the values on the starting ring, as it was before any fault.

use std::{iter, mem};

use super::node::{Arc, Holdings, State};
use crate::base::Id;
use crate::overlays::chord::Setup;
use crate::overlays::storage::{Store, Value, holders};
use crate::sim::random::RunSeed;
use crate::sim::start::{Start, Status};

pub(super) struct Placed<I> {
    /// By the value's number, rising.
    pub keys: Vec<I>,
    /// By slot.
    pub states: Vec<State<I>>,
    /// What the nodes that do not run were given, each with its id.
    pub crashed: Vec<(I, Holdings<I>)>,
    pub unreachable: Vec<(I, Holdings<I>)>,
}

impl<I: Id> Placed<I> {
    pub fn new(setup: &Setup<'_>, store: &Store, seed: RunSeed) -> Self {
        let start = Start::<I>::new(&setup.ids, &setup.failures, seed);
        let (ids, keys) = (&start.placement.ids, store.keys::<I>(setup, seed));
        let mut all = Holdings::default();
        all.add(iter::zip(&keys, 0..).map(|(&key, number)| Value { key, number, version: 0 }));

        let mut states = Vec::from_iter(start.slots().map(|_| State::default()));
        for slot in start.slots() {
            let arc = Arc { after: ids[(slot + ids.len() - 1) % ids.len()], until: ids[slot] };
            let holders = holders(&start.placement, slot, store.replicas.0 as usize);
            for (rank, (_, holder)) in holders.enumerate() {
                states[holder].holdings.add(all.within(arc));
                if rank > 0 {
                    states[holder].renew_lease(arc, rank);
                }
            }
        }

        // A frozen ring keeps no predecessors, so its nodes go by these throughout.
        let is_known = |&slot: &usize| {
            !setup.faults.successors_repaired || start.status(slot) != Status::Crashed
        };
        let known = start.slots().filter(is_known);
        for (before, slot) in known.clone().next_back().into_iter().chain(known.clone()).zip(known)
        {
            states[slot].predecessor = Some(ids[before]);
        }

        let mut take = |status| {
            let slots = start.slots().filter(|&slot| start.status(slot) == status);
            slots.map(|slot| (ids[slot], mem::take(&mut states[slot].holdings))).collect()
        };
        let (crashed, unreachable) = (take(Status::Crashed), take(Status::Unreachable));
        Self { keys, states, crashed, unreachable }
    }
}
