//! What is simulated: a folder for each overlay. This file picks the one that a scenario asks for.

pub(crate) mod catalog;
pub(crate) mod chord;
pub(crate) mod custom;
mod kademlia;
mod layered;
pub(crate) mod rings_network;
mod search;
mod selection;
mod setup;
pub(crate) mod store;
mod validate;
pub mod workbench;

pub(crate) use search::SearchSubject;
pub(crate) use selection::{Selection, register};
pub(crate) use setup::Setup;
pub(crate) use validate::validate;

use crate::error::Result;
use crate::id::PlainId;
use crate::sim::random::RunSeed;
use crate::sim::{self, Control, Outputs, Run, Trace, Watcher};
use crate::time::Time;
use chord::Forecast;
use chord::inspect::recorder::{self, Recording};
use chord::inspect::{AnyWorld, Probe};

pub(crate) fn forecast(setup: &Setup<'_>) -> Forecast {
    let mut forecast = setup.in_force().forecast();
    if !setup.runs_chord() {
        forecast.warnings = Vec::from_iter(setup.chord.late_replies());
    }
    let of_layers = setup.memory() + setup.store.map_or(0.0, |it| it.memory(setup));
    let own = setup.custom.map_or(0, |custom| custom.memory(setup)) as u64;
    forecast.memory = match setup.runs_chord() {
        true => (forecast.memory + of_layers as u64).saturating_add(own),
        false => forecast.memory.max(own),
    };
    forecast
}

/// Runs repeat number `repeat` of a valid `setup`. In a search, that is one schedule.
pub(crate) fn run(setup: &Setup<'_>, repeat: u64, watcher: &mut dyn Watcher) -> Result<Outputs> {
    if let Some(search) = setup.search {
        return SearchSubject::new(*setup, search).searcher().run(repeat);
    }
    start::<dyn Control>(setup, repeat, watcher.wants_traces(), |it| it.any()).finish(watcher)
}

/// The first repeat of a valid, living `setup` of Chord's: the very run that gives its results.
pub(crate) fn record(setup: &Setup<'_>) -> Recording {
    recorder::record(&setup.engine(), start(setup, 0, false, AnyWorld::chord))
}

/// The ring that the first repeat of a valid `setup` of Chord's starts from.
pub(crate) fn probe(setup: &Setup<'_>) -> Probe {
    let frozen = frozen(setup).chord;
    Probe::new(chord::world(&frozen, frozen.engine().run_seed(0), true))
}

/// Traces one lookup on that ring, whatever its overlay.
pub(crate) fn trace(setup: &Setup<'_>, from: PlainId, key: PlainId) -> Result<Trace> {
    if setup.custom.is_none() {
        return probe(setup).lookup(from, key);
    }
    let frozen = frozen(setup);
    sim::trace_lookup(&mut *world(&frozen, frozen.engine().run_seed(0), true).any(), from, key)
}

fn frozen<'a>(setup: &Setup<'a>) -> Setup<'a> {
    let (maintenance, churn) = (None, None);
    setup.with(chord::Setup {
        warmup: Time::ZERO,
        maintenance,
        churn,
        script: &[],
        ..setup.in_force()
    })
}

/// `upcast` turns the world into the trait object that the caller needs.
fn start<W: Control + ?Sized>(
    setup: &Setup<'_>,
    repeat: u64,
    is_tracing: bool,
    upcast: fn(AnyWorld) -> Box<W>,
) -> Run<W> {
    let seed = RunSeed { seed: setup.seed, repeat };
    Run::new(&setup.engine(), seed, upcast(world(setup, seed, is_tracing)))
}

fn world(setup: &Setup<'_>, seed: RunSeed, is_tracing: bool) -> AnyWorld {
    AnyWorld::Chord(match (setup.custom, setup.store) {
        (Some(custom), _) => return custom.clone().world(setup, &setup.engine(), seed, is_tracing),
        (_, Some(store)) => store::world(setup, &setup.engine(), store, seed, is_tracing),
        _ if setup.has_layers() => rings_network::world(setup, seed, is_tracing),
        _ => chord::world(setup, seed, is_tracing),
    })
}
