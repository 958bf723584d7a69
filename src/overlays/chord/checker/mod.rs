//! Watches a living Chord ring: its health, its invariants, and the keys that move.

mod finding;
mod health;
mod invariants;
mod keys;
mod lists;
mod monitor;
mod returns;

use super::node::Report;
use super::ring::{OnChord, RingView};
use super::settings::Setup;
use crate::base::id::Id;
use crate::base::time::Time;
use crate::protocol::{Address, Peer};
use crate::sim::measure::Metrics;
use crate::sim::random::{Generator, RunSeed, Stream};
use crate::sim::{Action, Checker, CheckerContext, World};
use health::Health;
pub(super) use invariants::ring_breaches;
use keys::KeyMoves;
use monitor::Monitor;

const FINGER_SAMPLES: Stream = Stream(25);

pub(crate) struct RingChecker<I> {
    pub(super) monitor: Monitor<I>,
    /// How often a node has joined, or changed its list or its predecessor.
    pub(super) changes: u64,
    health: Health,
    keys: KeyMoves<I>,
    rng: Generator,
}

impl<I: Id> RingChecker<I> {
    pub fn new<P: OnChord<Id = I>>(setup: &Setup<'_>, seed: RunSeed, world: &World<P>) -> Self {
        let ring = &RingView::of(world);
        Self {
            monitor: Monitor::new(ring, setup),
            changes: 0,
            health: Health::new(ring, setup.ring.list_length()),
            keys: KeyMoves::new(world.keys().collect()),
            rng: seed.generator(FINGER_SAMPLES),
        }
    }

    /// Lets the monitor look at the ring, and passes on what it finds.
    fn monitor<P: OnChord<Id = I>>(
        &mut self,
        context: &mut CheckerContext<'_, P>,
        look: impl FnOnce(&mut Monitor<I>, &RingView<'_, I>),
    ) {
        look(&mut self.monitor, &RingView::of(context.world));
        self.monitor.findings.drain(..).for_each(|finding| context.world.findings.add(finding));
    }

    /// The same for the ring's health.
    fn health<P: OnChord<Id = I>>(
        &mut self,
        context: &mut CheckerContext<'_, P>,
        look: impl FnOnce(&mut Health, &RingView<'_, I>),
    ) {
        look(&mut self.health, &RingView::of(context.world));
        context.set_flawless(self.health.is_flawless());
    }
}

impl<I: Id, P: OnChord<Id = I>> Checker<P> for RingChecker<I> {
    fn invariants(&self) -> Vec<&'static str> {
        self.monitor.judged.iter().map(|invariant| invariant.name()).collect()
    }

    /// Passes on how the starting ring was found.
    fn start(&mut self, context: &mut CheckerContext<'_, P>) {
        self.health(context, |_, _| {});
        self.monitor(context, |_, _| {});
    }

    fn on_admitted(&mut self, context: &mut CheckerContext<'_, P>, node: Peer<I>) {
        if !self.health.is_member(node.address()) {
            self.changes += 1;
            self.monitor
                .returns
                .iter_mut()
                .for_each(|it| it.on_admitted(node.address(), context.world.now()));
            self.health(context, |health, ring| health.on_admitted(ring, node));
            self.keys.count(&RingView::of(context.world), node);
        }
    }

    fn before_departure(&mut self, context: &mut CheckerContext<'_, P>, node: Peer<I>) {
        self.monitor(context, |monitor, ring| monitor.before_departure(ring, node.address()));
    }

    fn after_departure(&mut self, context: &mut CheckerContext<'_, P>, node: Peer<I>) {
        if self.health.is_member(node.address()) {
            self.health(context, |health, ring| health.on_departed(ring, node.address()));
            self.keys.count(&RingView::of(context.world), node);
        }
        self.monitor(context, |monitor, ring| monitor.after_departure(ring, node.address()));
    }

    fn on_report(
        &mut self,
        context: &mut CheckerContext<'_, P>,
        node: Peer<I>,
        report: &P::Report,
    ) {
        let Some(report) = P::chord_report(report) else { return };
        if let Report::SuccessorsChanged | Report::PredecessorChanged = report {
            self.changes += 1;
            if self.health.is_member(node.address()) {
                self.health(context, |health, ring| health.on_changed(ring, node.address()));
            }
        }
        self.monitor(context, |monitor, ring| monitor.on_report(ring, node.address(), report));
    }

    fn on_action(&mut self, context: &mut CheckerContext<'_, P>, action: &Action) {
        self.monitor.returns.iter_mut().for_each(|it| it.on_action(action, context.world.now()));
        if let Action::Partition { .. } = action {
            let what = "the network was partitioned".to_owned();
            self.monitor(context, |monitor, ring| monitor.break_assumption(ring, what));
        }
    }

    fn on_suspend(
        &mut self,
        context: &mut CheckerContext<'_, P>,
        nodes: &[Address],
        lasting: Time,
    ) {
        let timeout = *context.world.protocol.chord_rules().routing.timeout;
        if lasting > timeout && !nodes.is_empty() {
            let what = format!("a node was suspended for over the {timeout} timeout");
            self.monitor(context, |monitor, ring| monitor.break_assumption(ring, what));
        }
    }

    fn sample(
        &mut self,
        context: &mut CheckerContext<'_, P>,
        seconds: f64,
    ) -> Vec<(&'static str, f64)> {
        self.monitor(context, Monitor::check);
        let wrong_seconds = self.health.take_wrong_seconds(context.world.now());
        if seconds == 0.0 {
            return Vec::new();
        }
        let (stale, dead) = health::sample_fingers(&RingView::of(context.world), &mut self.rng);
        vec![
            ("health.wrong_successors", wrong_seconds),
            ("health.stale_fingers", stale * seconds),
            ("health.dead_fingers", dead * seconds),
        ]
    }

    fn finish(mut self: Box<Self>, context: &mut CheckerContext<'_, P>, metrics: &mut Metrics) {
        self.monitor(context, Monitor::check);
        if !self.monitor.judged.is_empty() {
            let run = context.world.now().secs();
            metrics.ratio("monitored_share", self.monitor.stopped_at_s.unwrap_or(run), run);
        }
        metrics.histogram("keys.moved", self.keys.moved);
    }
}
