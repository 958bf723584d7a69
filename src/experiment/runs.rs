//! One run of a valid point: to its end, or held still to be looked at.

use crate::base::{Error, PlainId, Result, Time};
use crate::overlays::Watch;
use crate::overlays::chord::inspect::recorder::{self, Recording};
use crate::overlays::chord::inspect::{AnyWorld, Flaw, Probe, flaws_of};
use crate::scenario::{Document, SearchSubject};
use crate::sim::{self, Control, Outputs, Trace, Watcher};

/// In a search, a `repeat` is one schedule.
pub(super) fn run(settings: &Document, repeat: u64, watcher: &mut dyn Watcher) -> Result<Outputs> {
    let (simulation, watch) = (
        settings.simulation(),
        if watcher.wants_traces() { Watch::Lookups } else { Watch::Metrics },
    );
    let outputs = match &settings.search {
        Some(search) => SearchSubject::new(settings, search).searcher().run(repeat),
        None => simulation.start::<dyn Control>(repeat, watch, |it| it.any()).finish(watcher),
    };
    // Some of a program's faults show only once its run is over.
    simulation.overlay.check_at_hand().map_err(|invalid| invalid.error).and(outputs)
}

/// The same on a Chord ring, with each measured lookup traced. Returns the pointers that are wrong
/// when the warm-up ends, or else at the end.
pub(super) fn examine(
    settings: &Document,
    repeat: u64,
    watcher: &mut dyn Watcher,
) -> Result<Vec<Flaw>> {
    if settings.search.is_some() {
        return run(settings, repeat, watcher).map(|_| Vec::new());
    }
    let (mut run, list_length) = (
        settings.simulation().start(repeat, Watch::Lookups, AnyWorld::chord),
        settings.ring.list_length(),
    );
    run.wait(settings.warmup)?;
    let early = flaws_of(&*run.world, list_length);
    run.finish(watcher)?;
    Ok(if early.is_empty() { flaws_of(&*run.world, list_length) } else { early })
}

/// The first repeat on a Chord ring, if that is living: the very run that gives its results.
pub(crate) fn record(settings: &Document) -> Option<Recording> {
    let simulation = settings.simulation();
    let start = || simulation.start(0, Watch::Metrics, AnyWorld::chord);
    simulation.setup.is_living().then(|| recorder::record(&simulation.setup, start()))
}

/// The Chord ring of the first repeat: as it starts, or as it stands `at` a time.
pub(super) fn probe(settings: &Document, at: Option<Time>) -> Result<Probe> {
    held_still(settings, at, AnyWorld::chord).map(Probe::new)
}

/// Traces one lookup on that ring, whatever its overlay.
pub(super) fn trace(
    settings: &Document,
    at: Option<Time>,
    from: PlainId,
    key: PlainId,
) -> Result<Trace> {
    sim::trace_lookup(&mut *held_still(settings, at, AnyWorld::any)?, from, key)
}

fn held_still<W: Control + ?Sized>(
    settings: &Document,
    at: Option<Time>,
    upcast: fn(AnyWorld) -> Box<W>,
) -> Result<Box<W>> {
    let simulation = settings.simulation();
    let Some(at) = at.filter(|_| simulation.setup.is_living() && settings.search.is_none()) else {
        let frozen = frozen(settings);
        let frozen = frozen.simulation();
        return Ok(upcast(frozen.overlay.world(
            &frozen.setup,
            frozen.setup.run_seed(0),
            Watch::Pointers,
        )));
    };
    let mut run = simulation.start(0, Watch::Pointers, upcast);
    // What is due at that very time has happened.
    run.wait(at + Time::from_micros(1))?;
    if !run.is_living() {
        let error = Error::new(format!("the run has ended before {at}"));
        return Err(error.help("make it longer, as with `--set duration=1h`".to_owned()));
    }
    Ok(run.world)
}

/// With nothing that could change the ring, and no bundled layer, since none takes part in a lookup.
fn frozen(settings: &Document) -> Document {
    let (warmup, maintenance, churn, script, store, rings) = Default::default();
    let routing = settings.chord_in_force().routing;
    Document { routing, warmup, maintenance, churn, script, store, rings, ..settings.clone() }
}
