//! What is simulated: a folder for each overlay. This file picks the one that a scenario asks for.

pub(crate) mod catalog;
pub(crate) mod chord;
pub(crate) mod custom;
mod external;
mod kademlia;
mod layered;
pub(crate) mod rings_network;
mod search;
mod selection;
mod setup;
pub(crate) mod store;
mod validate;
pub mod workbench;

pub(crate) use external::Program;
pub(crate) use search::SearchSubject;
pub(crate) use selection::{Selection, register};
pub(crate) use setup::Setup;
pub(crate) use validate::validate;

use crate::error::{Error, Result};
use crate::id::PlainId;
use crate::sim::random::RunSeed;
use crate::sim::{self, Control, Outputs, RoundTrips, Run, Trace, Watcher};
use crate::time::Time;
use chord::Forecast;
use chord::inspect::recorder::{self, Recording};
use chord::inspect::{AnyWorld, Flaw, Probe, flaws_of};

pub(crate) fn forecast(setup: &Setup<'_>, round_trips: &RoundTrips) -> Forecast {
    let mut forecast = setup.in_force().forecast(round_trips);
    if !setup.runs_chord() || setup.is_program {
        forecast.warnings = Vec::from_iter(setup.chord.late_replies(round_trips));
        forecast.warnings.extend(external::ignored_fields(setup).filter(|_| setup.is_program));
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
    let outputs = match setup.search {
        Some(search) => SearchSubject::new(*setup, search).searcher().run(repeat),
        None => start::<dyn Control>(setup, repeat, watcher.wants_traces(), |it| it.any())
            .finish(watcher),
    };
    // Some of a program's faults show only once its run is over.
    Program::check().and(outputs)
}

/// The same for a `setup` of Chord's, with each measured lookup traced. Returns the pointers that are
/// wrong when the warm-up ends, or else at the end.
pub(crate) fn examine(
    setup: &Setup<'_>,
    repeat: u64,
    watcher: &mut dyn Watcher,
) -> Result<Vec<Flaw>> {
    Program::stop_sharing();
    if setup.search.is_some() {
        return run(setup, repeat, watcher).map(|_| Vec::new());
    }
    let mut run = start(setup, repeat, true, AnyWorld::chord);
    run.wait(setup.warmup)?;
    let early = flaws_of(&*run.world, setup.ring.list_length());
    run.finish(watcher)?;
    Ok(if early.is_empty() { flaws_of(&*run.world, setup.ring.list_length()) } else { early })
}

/// The first repeat of a valid, living `setup` of Chord's: the very run that gives its results.
pub(crate) fn record(setup: &Setup<'_>) -> Recording {
    recorder::record(&setup.engine(), start(setup, 0, false, AnyWorld::chord))
}

/// The ring of the first repeat of a valid `setup` of Chord's: as it starts, or as it stands `at` a time.
pub(crate) fn probe(setup: &Setup<'_>, at: Option<Time>) -> Result<Probe> {
    let setup = &setup.with(chord::Setup { keeps_predecessors: true, ..setup.chord });
    held_still(setup, at, AnyWorld::chord).map(Probe::new)
}

/// Traces one lookup on that ring, whatever its overlay.
pub(crate) fn trace(
    setup: &Setup<'_>,
    at: Option<Time>,
    from: PlainId,
    key: PlainId,
) -> Result<Trace> {
    sim::trace_lookup(&mut *held_still(setup, at, AnyWorld::any)?, from, key)
}

fn held_still<W: Control + ?Sized>(
    setup: &Setup<'_>,
    at: Option<Time>,
    upcast: fn(AnyWorld) -> Box<W>,
) -> Result<Box<W>> {
    let Some(at) = at.filter(|_| setup.engine().is_living() && setup.search.is_none()) else {
        let frozen = frozen(setup);
        let (plain, seed) =
            (setup.custom.is_none() && !setup.is_program, frozen.engine().run_seed(0));
        // No layer takes part in a lookup on a frozen ring.
        return Ok(upcast(if plain {
            AnyWorld::Chord(chord::world(&frozen, seed, true))
        } else {
            world(&frozen, seed, true)
        }));
    };
    let mut run = start(setup, 0, false, upcast);
    // What is due at that very time has happened.
    run.wait(at + Time::from_micros(1))?;
    if !run.is_living() {
        let error = Error::new(format!("the run has ended before {at}"));
        return Err(error.help("make it longer, as with `--set duration=1h`".to_owned()));
    }
    Ok(run.world)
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
        _ if setup.is_program => external::world(setup, seed, is_tracing),
        _ if setup.has_layers() => rings_network::world(setup, seed, is_tracing),
        _ => chord::world(setup, seed, is_tracing),
    })
}
