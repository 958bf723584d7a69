//! Values that are stored on the successor list: the use of it that the Chord papers suggest, as
//! CFS built it (Dabek et al. 2001, *Wide-area cooperative storage with CFS*, Section 4.2).

mod checker;
mod last_copy;
mod node;
mod start;

use std::marker::PhantomData;
use std::mem;

use super::stack::{Builder, LayerSettings};
use crate::base::{Id, Invalid, Wide};
use crate::overlays::storage::{Action, Clients, Safeguard, Store};
use crate::overlays::{Usage, chord};
use crate::sim::{self, Setup};
use checker::StoreChecker;
use node::Rules;
use start::Placed;

impl LayerSettings for Store {
    fn usage(&self, path: &str) -> Option<Usage> {
        (path == "store").then_some(Usage::Taken)
    }

    fn message_names(&self) -> Vec<&'static str> {
        node::MESSAGE_NAMES.to_vec()
    }

    fn complete(&self, setup: &mut Setup<'_>) {
        setup.has_workload = true;
    }

    fn validate(&self, setup: &chord::Setup<'_>, repeats: u64) -> Result<(), Invalid> {
        self.validate(setup, repeats)
    }

    fn takes(&self, action: &sim::Action) -> bool {
        action.of_overlay::<Action>().is_some()
    }

    fn memory(&self, setup: &chord::Setup<'_>) -> f64 {
        self.memory(setup)
    }

    fn describe_to(&self, profile: &mut sim::search::Profile) {
        profile.has_moves = true;
        profile.harmless_to_the_ring.push(last_copy::INVARIANT);
    }

    fn add_to_wide(&self, stack: &mut Builder<'_, Wide>) {
        self.add_to(stack);
    }

    fn add_to_narrow(&self, stack: &mut Builder<'_, u64>) -> bool {
        self.add_to(stack);
        true
    }
}

impl Store {
    fn add_to<I: Id>(&self, stack: &mut Builder<'_, I>) {
        let (setup, seed) = (stack.setup, stack.seed);
        let Placed { keys, mut states, crashed, unreachable } =
            Placed::<I>::new(&setup, self, seed);
        if self.repair.is_none() && setup.maintenance.is_some_and(|it| !it.timers) {
            stack.watch(last_copy::LastCopy::new(keys.len()));
        }
        let away = self.keep_on_return.then(|| crashed.into_iter().collect());
        stack.drive(StoreChecker {
            clients: Clients::new(self, &setup, seed, keys),
            away,
            unreachable,
        });
        let rules = Rules {
            replicas: self.replicas.0 as usize,
            write_copies: self.write_copies() as usize,
            read_copies: self.read_copies(setup.script) as usize,
            is_written: self.is_written(setup.script),
            value_bytes: self.value_bytes.0,
            waits_for_acknowledgement: !self.without.contains(&Safeguard::AcknowledgedHandOver),
            id: PhantomData,
        };
        stack.add(rules, move |slot| mem::take(&mut states[slot]));
    }
}
