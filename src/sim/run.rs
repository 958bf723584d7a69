//! One run: a world, and what happens to it by the scenario.

use std::mem;

use serde::{Deserialize, Serialize};

use super::driver::{Driver, Held, Holding};
use super::measure::{Metrics, Timeline};
use super::random::RunSeed;
use super::{Action, Control, Digest, Finding, Findings, Heard, Plan, Setup, Trace};
use crate::base::{Error, PlainId, Result, Time};

/// Few enough for the traces of their lookups to stay in the cache.
const EVENTS_BETWEEN_CHECKS: u64 = 1 << 12;

/// What a run leaves behind. It must come back from JSON exactly, for resuming and for shards.
#[derive(Serialize, Deserialize)]
pub(crate) struct Outputs {
    pub metrics: Metrics,
    pub digest: Digest,
    /// Only a living ring has one.
    pub timeline: Option<Timeline>,
    pub findings: Vec<Finding>,
}

/// Looks on while a run goes.
pub(crate) trait Watcher {
    /// Whether [`Watcher::lookup_ended`] is wanted. Tracing costs time.
    fn wants_traces(&self) -> bool {
        false
    }

    fn lookup_ended(&mut self, _trace: Trace) {}

    /// Now and then, the share of the run that is done.
    fn progressed(&mut self, _share: f64) {}
}

/// Watches nothing.
impl Watcher for () {}

/// `W` is a trait object: [`Control`], or one that adds an overlay's own ways to look at its nodes.
pub(crate) struct Run<W: ?Sized> {
    pub world: Box<W>,
    /// `None` on a frozen ring, and after the end, while the last lookups finish.
    driver: Option<Driver>,
    /// The origin and the key of each entry of `lookups.list`.
    exact_lookups: Vec<(PlainId, PlainId)>,
    expected_secs: f64,
    metrics: Metrics,
    events: u64,
}

impl<W: Control + ?Sized> Run<W> {
    /// `world` is new, and was made from the same `setup` and `seed`.
    pub fn new(setup: &Setup<'_>, seed: RunSeed, mut world: Box<W>) -> Self {
        let driver = setup.is_living().then(|| Driver::new(setup, seed, world.erased()));
        for (position, lookup) in setup.lookups.list.iter().enumerate() {
            world.appoint(lookup.at.unwrap_or(setup.warmup), Plan::ExactLookup(position));
        }
        if let Some(end) = setup.fixed_end() {
            world.appoint(end, Plan::End);
        }
        world.start_random_lookups();
        let exact_lookups = setup.lookups.list.iter().map(|it| (it.from, it.key)).collect();
        Self {
            world,
            driver,
            exact_lookups,
            expected_secs: setup.expected_secs(),
            metrics: Metrics::default(),
            events: 0,
        }
    }

    /// The held message that `action` would deliver.
    pub fn held_for(&self, action: &Action) -> Option<Heard> {
        let holding = self.driver.as_ref()?.holding();
        let Held::Message(at) = holding.find(action)? else { return None };
        Some(self.world.read(&holding.messages[at]))
    }

    /// Applies up to this many `events`, and returns whether more may follow. `before` is shown the
    /// world just before each plan is carried out.
    fn advance(&mut self, events: u64, before: &mut dyn FnMut(&W, Plan)) -> bool {
        let mut left = events;
        let is_paused = self.spend(&mut left, before);
        self.events += events - left;
        is_paused || left == 0
    }

    /// Returns whether it stopped at a pause.
    fn spend(&mut self, events: &mut u64, before: &mut dyn FnMut(&W, Plan)) -> bool {
        while let Some(plan) = self.world.advance(events) {
            before(&self.world, plan);
            if plan == Plan::Pause {
                return true;
            }
            self.carry_out(plan);
        }
        false
    }

    /// Does what the world has said is due.
    pub fn carry_out(&mut self, plan: Plan) {
        match (plan, &mut self.driver) {
            (Plan::ExactLookup(position), _) => {
                let (from, key) = self.exact_lookups[position];
                self.world.start_lookup(from, key);
            }
            (Plan::End, driver) => {
                let ended = driver.take().map(|it| it.end(self.world.erased(), &mut self.metrics));
                self.world.end(ended.unwrap_or_default(), &mut self.metrics);
            }
            (Plan::Resume(machine), None) => self.world.resume(machine),
            (_, None) => {}
            (plan, Some(driver)) => driver.carry_out(self.world.erased(), plan),
        }
    }

    /// Runs to the end, and until the last lookup has ended.
    pub fn finish(&mut self, watcher: &mut dyn Watcher) -> Result<Outputs> {
        while self.advance_with_checks(&mut |_, _| {})? && !self.world.has_nothing_to_wait_for() {
            self.inform(watcher);
        }
        let timeline = self.world.finish(&mut self.metrics);
        self.inform(watcher);
        let (digest, Findings { found, faults, .. }) = (self.world.digest(), self.world.findings());
        let findings = [&found[..], faults].concat();
        Ok(Outputs { metrics: mem::take(&mut self.metrics), digest, timeline, findings })
    }

    pub fn wait(&mut self, span: Time) -> Result<()> {
        self.world.appoint(span, Plan::Pause);
        let mut is_over = false;
        while self.advance_with_checks(&mut |_, plan| is_over |= plan == Plan::Pause)? && !is_over {
        }
        Ok(())
    }

    /// Whether the ring is living, and its run has not ended.
    pub fn is_living(&self) -> bool {
        self.driver.is_some()
    }

    /// Does now what a step of the script would.
    pub(super) fn play(&mut self, action: &Action) {
        self.driver.iter_mut().for_each(|driver| driver.play(self.world.erased(), action));
    }

    /// Of a living ring, before the end.
    pub(super) fn holding(&self) -> &Holding {
        self.driver.as_ref().expect("only a living ring holds messages").holding()
    }

    fn advance_with_checks(&mut self, before: &mut dyn FnMut(&W, Plan)) -> Result<bool> {
        let goes_on = self.advance(EVENTS_BETWEEN_CHECKS, before);
        self.world.check_progress(self.events).map(|()| goes_on)
    }

    fn inform(&mut self, watcher: &mut dyn Watcher) {
        self.world.take_traces().into_iter().for_each(|trace| watcher.lookup_ended(trace));
        watcher.progressed((self.world.now().secs() / self.expected_secs).min(1.0));
    }
}

/// Runs one lookup to its end. No timer ticks meanwhile, and the script and the churn stand still.
pub(crate) fn trace_lookup(world: &mut dyn Control, from: PlainId, key: PlainId) -> Result<Trace> {
    let [from, key] = [from, key].map(|id| id.on_ring(world.space().bits().into()));
    if let Some(outside) = [from, key].into_iter().find(|&id| !world.space().contains(id)) {
        let bits = world.space().bits();
        return Err(Error::new(format!("{outside} is past the end of a ring of {bits} bits")));
    }
    if world.running(from).is_none() {
        let error = Error::new(format!("a lookup cannot start at {from}: no live node is there"));
        return Err(error.help(format!("the member that owns that id is {}", world.owner_of(from))));
    }
    let start = world.now();
    world.trace_every_lookup();
    world.start_lookup(from, key);
    let is_it = |trace: &Trace| (trace.started, trace.key) == (start, key);
    let mut events = 0;
    loop {
        if let Some(trace) = world.take_traces().into_iter().rfind(is_it) {
            return Ok(trace);
        }
        world.check_progress(events)?;
        events += 1;
        world.advance_once().expect("every lookup has a deadline");
    }
}
