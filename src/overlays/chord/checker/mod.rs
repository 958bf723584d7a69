//! Watches a living Chord ring: its health, its invariants, and the keys that move.

mod finding;
mod fingers;
mod health;
mod invariants;
mod keys;
mod lists;
mod monitor;
mod returns;

use super::node::Report;
use super::ring::{OnChord, RingView};
use super::settings::Setup;
use crate::base::Id;
use crate::sim::measure::{Histogram, Metrics};
use crate::sim::random::RunSeed;
use crate::sim::{Action, Attendant, Checker, CheckerContext, Happening, World};
use fingers::FingerHealth;
use health::Health;
pub(super) use invariants::ring_breaches;
use keys::KeyMoves;
use monitor::Monitor;

pub(crate) struct RingChecker<I> {
    pub(super) monitor: Monitor<I>,
    /// How often a node has joined, or changed its list or its predecessor.
    pub(super) changes: u64,
    health: Health,
    keys: KeyMoves<I>,
    fingers: FingerHealth,
}

impl<I: Id> RingChecker<I> {
    pub fn attend<P: OnChord<Id = I>>(
        setup: &Setup<'_>,
        seed: RunSeed,
        world: &World<P>,
    ) -> Attendant<P> {
        let ring = &RingView::of(world);
        Attendant::Checker(Box::new(Self {
            monitor: Monitor::new(ring, setup),
            changes: 0,
            health: Health::new(ring, setup.ring.list_length()),
            keys: KeyMoves::new(world.keys().collect()),
            fingers: FingerHealth::new(setup, seed),
        }))
    }

    /// Passes on what the monitor has found.
    fn report<P: OnChord<Id = I>>(&mut self, context: &mut CheckerContext<'_, P>) {
        self.monitor.findings.drain(..).for_each(|finding| context.find(finding));
    }
}

impl<I: Id, P: OnChord<Id = I>> Checker<P> for RingChecker<I> {
    fn invariants(&self) -> Vec<&'static str> {
        self.monitor.judged.iter().map(|invariant| invariant.name()).collect()
    }

    fn observe(&mut self, context: &mut CheckerContext<'_, P>, happening: &Happening<'_, P>) {
        let Self { monitor, changes, health, keys, .. } = self;
        let ring = &RingView::of(context.world);
        match *happening {
            Happening::RunStarted => context.set_flawless(health.is_flawless()),
            Happening::Admitted(node) if !health.is_member(node.address()) => {
                *changes += 1;
                monitor.returns.iter_mut().for_each(|it| it.on_admitted(node.address(), ring.now));
                health.on_admitted(ring, node);
                context.set_flawless(health.is_flawless());
                keys.count(ring, node);
            }
            Happening::Departing(node) => monitor.before_departure(ring, node.address()),
            Happening::Departed(node) => {
                if health.is_member(node.address()) {
                    health.on_departed(ring, node.address());
                    context.set_flawless(health.is_flawless());
                    keys.count(ring, node);
                }
                monitor.after_departure(ring, node.address());
            }
            Happening::Report(node, report) if let Some(report) = P::chord_report(report) => {
                if let Report::SuccessorsChanged | Report::PredecessorChanged = report {
                    *changes += 1;
                    if health.is_member(node.address()) {
                        health.on_changed(ring, node.address());
                        context.set_flawless(health.is_flawless());
                    }
                }
                monitor.on_report(ring, node.address(), report);
            }
            Happening::Action(Action::Partition { .. }) => {
                monitor.break_assumption(ring, "the network was partitioned".to_owned())
            }
            Happening::Action(action) => {
                monitor.returns.iter_mut().for_each(|it| it.on_action(action, ring.now))
            }
            Happening::Suspended([_, ..], lasting) if lasting > *ring.rules.routing.timeout => {
                let what = format!(
                    "a node was suspended for over the {} timeout",
                    *ring.rules.routing.timeout
                );
                monitor.break_assumption(ring, what);
            }
            _ => return,
        }
        self.report(context);
    }

    fn sample(
        &mut self,
        context: &mut CheckerContext<'_, P>,
        seconds: f64,
    ) -> Vec<(&'static str, f64)> {
        self.monitor.check(&RingView::of(context.world));
        self.report(context);
        let wrong_seconds = self.health.take_wrong_seconds(context.world.now());
        let [stale, dead] = self.fingers.sample(&RingView::of(context.world), seconds);
        vec![
            ("health.wrong_successors", wrong_seconds),
            ("health.stale_fingers", stale),
            ("health.dead_fingers", dead),
        ]
    }

    fn finish(mut self: Box<Self>, context: &mut CheckerContext<'_, P>, metrics: &mut Metrics) {
        self.monitor.check(&RingView::of(context.world));
        self.report(context);
        if !self.monitor.judged.is_empty() {
            let run = context.world.now().secs();
            metrics.ratio("monitored_share", self.monitor.stopped_at_s.unwrap_or(run), run);
        }
        self.fingers.add_to(metrics);
        let [successors, lists] = self.health.right_since();
        for (name, since) in [
            ("health.successors_heal_s", successors),
            ("health.lists_heal_s", lists),
            ("health.fingers_heal_s", self.fingers.right_since),
        ] {
            if let Some((since, fault)) = since.zip(context.world.last_fault()) {
                let mut heal = Histogram::with_resolution(1_000_000);
                heal.record((since - fault).micros());
                metrics.histogram(name, heal);
            }
        }
        metrics.histogram("keys.moved", self.keys.moved);
    }
}
