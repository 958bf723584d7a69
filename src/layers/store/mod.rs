//! Values that are stored on the successor list: the use of it that the Chord papers suggest, as
//! CFS built it (Dabek et al. 2001, *Wide-area cooperative storage with CFS*, Section 4.2).

mod checker;
mod last_copy;
mod node;
mod settings;
mod start;

use std::any::Any;
use std::mem;
use std::sync::Arc;

pub(crate) use checker::METRICS;
use serde::{Deserialize, Serialize};
pub(crate) use settings::Store;

use super::stack::{Builder, LayerSettings};
use crate::base::{Id, Invalid, PlainId, Wide};
use crate::overlays::{Usage, chord};
use crate::sim::{self, OverlayAction, Setup};
use checker::StoreChecker;
use start::Placed;

/// What a script can ask of the store.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Action {
    /// A member does one round of repair.
    Repair(PlainId),
}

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
        stack.drive(StoreChecker::new(self, &setup, seed, keys, crashed, unreachable));
        stack.add(self.rules(), move |slot| mem::take(&mut states[slot]));
    }
}

impl OverlayAction for Action {
    fn actor(&self) -> Option<PlainId> {
        let Self::Repair(id) = *self;
        Some(id)
    }

    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }
}

impl From<Action> for sim::Action {
    fn from(action: Action) -> Self {
        Self::Overlay(Arc::new(action))
    }
}
