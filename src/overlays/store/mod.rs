//! Values that are stored on the successor list: the use of it that the Chord papers suggest, as
//! CFS built it (Dabek et al. 2001, *Wide-area cooperative storage with CFS*, Section 4.2).

mod checker;
mod node;
mod settings;
mod start;

use std::mem;

pub(super) use checker::METRICS;
pub(super) use node::MESSAGE_NAMES;
pub(crate) use settings::Store;

use super::chord::inspect::ChordWorld;
use super::{chord, layered};
use crate::id::with_id_type;
use crate::sim;
use crate::sim::random::RunSeed;
use checker::StoreChecker;
use start::Placed;

/// A world of Chord nodes that hold the `store`'s values, at time zero.
pub(super) fn world(
    setup: &chord::Setup<'_>,
    engine: &sim::Setup<'_>,
    store: &Store,
    seed: RunSeed,
    is_tracing: bool,
) -> Box<dyn ChordWorld> {
    with_id_type!(setup.ids().space(), I => {
        let Placed { keys, mut states, crashed, unreachable } = Placed::<I>::new(setup, store, seed);
        let checker = StoreChecker::new(store, engine, seed, keys, crashed, unreachable);
        let state_at = |slot| mem::take(&mut states[slot]);
        layered::world(setup, engine, seed, is_tracing, store.rules(), state_at, checker)
    })
}
