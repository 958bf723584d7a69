//! What is simulated: a folder for each overlay. This file picks the one that a scenario asks for.

pub(crate) mod catalog;
pub(crate) mod chord;
mod layered;
pub(crate) mod rings_network;
mod search;
mod setup;
pub(crate) mod store;
pub mod workbench;

pub(crate) use search::SearchSubject;
pub(crate) use setup::Setup;

use crate::error::{Error, Invalid, require, suggest};
use crate::sim::random::RunSeed;
use crate::sim::{Action, Control, Outputs, Run, Watcher};
use crate::time::Time;
use chord::Forecast;
use chord::inspect::recorder::{self, Recording};
use chord::inspect::{ChordWorld, Probe};

/// Whether each of the first `repeats` runs can go ahead.
pub(crate) fn validate(setup: &Setup<'_>, repeats: u64) -> Result<(), Invalid> {
    setup.validate_sections()?;
    setup.validate_layers()?;
    validate_message_names(setup)?;
    require!(
        setup.store.is_none() || !setup.has_layers(),
        "store",
        "`store` cannot go with the Rings layers, whose own store is `rings.topics`"
    );
    let Some(search) = setup.search else {
        setup.validate_runs(repeats, setup.rings.named_nodes().collect())?;
        return setup.store.map_or(Ok(()), |store| store.validate(setup, repeats));
    };
    require!(setup.store.is_none(), "store", "a search judges the ring, and takes no `store`");
    setup.validate_search(search)?;
    SearchSubject::new(*setup, search).validate()
}

pub(crate) fn forecast(setup: &Setup<'_>) -> Forecast {
    let mut forecast = setup.in_force().forecast();
    forecast.memory += (setup.memory() + setup.store.map_or(0.0, |it| it.memory(setup))) as u64;
    forecast
}

/// Runs repeat number `repeat` of a valid `setup`. In a search, that is one schedule.
pub(crate) fn run(
    setup: &Setup<'_>,
    repeat: u64,
    watcher: &mut dyn Watcher,
) -> Result<Outputs, Error> {
    if let Some(search) = setup.search {
        return Ok(SearchSubject::new(*setup, search).searcher().run(repeat));
    }
    start::<dyn Control>(setup, repeat, watcher.wants_traces(), |world| world).finish(watcher)
}

/// The first repeat of a valid, living `setup`: the very run that gives its results.
pub(crate) fn record(setup: &Setup<'_>) -> Recording {
    recorder::record(&setup.engine(), start(setup, 0, false, |world| world))
}

/// The ring that the first repeat of a valid `setup` starts from.
pub(crate) fn probe(setup: &Setup<'_>) -> Probe {
    let frozen = chord::Setup {
        warmup: Time::ZERO,
        maintenance: None,
        churn: None,
        has_workload: false,
        script: &[],
        ..setup.in_force()
    };
    Probe::new(chord::world(&frozen, frozen.engine().run_seed(0), true))
}

/// `upcast` turns the world into the trait object that the caller needs.
fn start<W: Control + ?Sized>(
    setup: &Setup<'_>,
    repeat: u64,
    is_tracing: bool,
    upcast: fn(Box<dyn ChordWorld>) -> Box<W>,
) -> Run<W> {
    let (engine, seed) = (setup.in_force().engine(), RunSeed { seed: setup.seed, repeat });
    let world = if let Some(store) = setup.store {
        store::world(setup, store, seed, is_tracing)
    } else if setup.has_layers() {
        rings_network::world(setup, seed, is_tracing)
    } else {
        chord::world(setup, seed, is_tracing)
    };
    Run::new(&engine, seed, upcast(world))
}

fn validate_message_names(setup: &Setup<'_>) -> Result<(), Invalid> {
    let known = [&[chord::MESSAGE_NAMES, store::MESSAGE_NAMES], rings_network::MESSAGE_NAMES]
        .concat()
        .concat();
    for (position, step) in setup.script.iter().enumerate() {
        if let Action::Deliver { message, .. } | Action::TimeOut { message, .. } = &step.action
            && !known.contains(&&*message.0)
        {
            let help = suggest(&message.0, &known)
                .unwrap_or_else(|| format!("expected one of `{}`", known.join("`, `")));
            let path = format!("script.{position}.action.message");
            return Err(Invalid::new(path, format!("unknown message `{}`", message.0)).help(help));
        }
    }
    Ok(())
}
