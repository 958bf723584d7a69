//! Measures a living ring: its health over time, and what coming and going costs.

use std::mem;

use super::health::{self, Health, Integrals};
use crate::id::Id;
use crate::node::{Address, Peer};
use crate::sim::Setup;
use crate::sim::measure::{Histogram, Tally, Timeline, Traffic, census};
use crate::sim::random::{Concern, Luck, Stream};
use crate::sim::world::World;
use crate::time::Time;

pub(in crate::sim) struct Observer<I> {
    pub health: Health,
    members_at_start: usize,
    /// When the last join began, or the last node went, or the last partition healed.
    last_fault: Option<Time>,
    /// In ring order.
    keys: Vec<I>,
    keys_moved: Histogram,
    join_latency: Histogram,
    /// The time and the count of upkeep messages at the last sample.
    sampled: (Time, u64),
    rng: Stream,
}

impl<I: Id> Observer<I> {
    pub fn new(setup: &Setup<'_>, luck: Luck, world: &World<I>) -> Self {
        let health = Health::new(world, setup.ring.list_length());
        let mut keys: Vec<I> = census::keys(setup, luck).collect();
        keys.sort_unstable();
        Self {
            members_at_start: world.host.oracle.members().len(),
            last_fault: (!health.is_flawless()).then_some(Time::ZERO),
            health,
            keys,
            keys_moved: Histogram::new(),
            join_latency: Histogram::with_resolution(1_000),
            sampled: (setup.warmup, 0),
            rng: luck.stream(Concern::Observer),
        }
    }

    pub fn on_fault(&mut self, now: Time) {
        self.last_fault = Some(now);
    }

    pub fn on_changed(&mut self, world: &World<I>, node: Address) {
        self.health.on_changed(world, node);
    }

    pub fn on_admitted(&mut self, world: &World<I>, node: Peer<I>, joining_since: Time) {
        self.health.on_admitted(world, node);
        self.count_moved_keys(world, node);
        if world.is_measuring() {
            self.join_latency.record((world.now() - joining_since).micros());
        }
    }

    pub fn on_departed(&mut self, world: &World<I>, node: Peer<I>) {
        self.on_fault(world.now());
        self.health.on_departed(world, node.address());
        self.count_moved_keys(world, node);
    }

    /// Adds the time since the last sample to its row of the timeline. A sample at the end of the
    /// warm-up only clears the slate.
    pub fn sample(&mut self, world: &mut World<I>) {
        let Integrals { node_seconds, wrong_seconds } = self.health.take_integrals(world.now());
        let upkeep = world.delivered.upkeep();
        let (since, upkeep_before) = mem::replace(&mut self.sampled, (world.now(), upkeep));
        let seconds = (world.now() - since).secs();
        if seconds == 0.0 {
            self.sampled.1 = upkeep_before;
            return;
        }
        let (stale, dead) = health::sample_fingers(world, &mut self.rng);
        let Some(timeline) = &mut world.host.ledger.timeline else { return };
        let row = timeline.row_at(since);
        row.seconds += seconds;
        row.node_seconds += node_seconds;
        row.wrong_successor_seconds += wrong_seconds;
        row.stale_finger_seconds += stale * seconds;
        row.dead_finger_seconds += dead * seconds;
        row.upkeep_messages += upkeep - upkeep_before;
    }

    /// `timeline` has had its last sample.
    pub fn add_to(self, tally: &mut Tally, world: &World<I>, timeline: &Timeline, is_ideal: bool) {
        let (all, members) = (timeline.total(), world.host.oracle.members().len() as f64);
        tally.ratio("population.mean", all.node_seconds, all.seconds);
        tally.ratio("population.end", members, 1.0);
        tally.ratio("population.change", members - self.members_at_start as f64, 1.0);
        tally.ratio("health.wrong_successors", all.wrong_successor_seconds, all.seconds);
        tally.ratio("health.stale_fingers", all.stale_finger_seconds, all.seconds);
        tally.ratio("health.dead_fingers", all.dead_finger_seconds, all.seconds);
        tally.histogram("keys.moved", self.keys_moved);
        if world.rules.upkeep.is_none() {
            return;
        }
        tally.ratio("health.ideal_at_end", f64::from(u8::from(is_ideal)), 1.0);
        let mut heal = Histogram::with_resolution(1_000_000);
        if let Some(last_fault) = self.last_fault.filter(|_| is_ideal) {
            heal.record((self.health.last_flawed() - last_fault).micros());
        }
        tally.histogram("health.heal_s", heal);

        let upkeep = all.upkeep_messages as f64;
        tally.ratio("maintenance.messages_per_node_s", upkeep, all.node_seconds);
        world.delivered.add_upkeep_to(tally);
        let joins = self.join_latency.samples() as f64;
        tally.ratio("join.messages", world.delivered.of(Traffic::Join) as f64, joins);
        tally.histogram("join.latency_ms", self.join_latency);
    }

    /// The keys that `node` has taken over or left behind are those back to its predecessor.
    fn count_moved_keys(&mut self, world: &World<I>, node: Peer<I>) {
        if self.keys.is_empty() || !world.is_measuring() {
            return;
        }
        let (from, to) = (world.host.oracle.predecessor(node.id()).id(), node.id());
        let up_to = |id| self.keys.partition_point(|&key| key <= id);
        let wrapped = if from < to { 0 } else { self.keys.len() };
        self.keys_moved.record((wrapped + up_to(to) - up_to(from)) as u64);
    }
}
