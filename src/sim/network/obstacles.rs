//! Machines that cannot talk: cut pairs, and those behind a NAT.

use rand::{Rng, RngExt};
use rustc_hash::FxHashMap;

use super::Network;
use crate::base::Time;
use crate::sim::random::{self, RunSeed, Stream, generator_of};

/// Fewer mappings than this are not worth looking through for those that have expired.
const FEWEST_TO_SWEEP: usize = 1_024;

pub(super) struct Obstacles {
    /// Cuts, and which joiners are behind a NAT, are worked out from this and never stored.
    seed: u64,
    cut_pairs: f64,
    undialable: f64,
    nat_timeout: Time,
    /// For each starting machine, whether it is behind a NAT.
    behind_nat: Vec<bool>,
    /// Until when such a machine receives from another.
    mappings: FxHashMap<(u32, u32), Time>,
    sweep_at: usize,
}

impl Obstacles {
    /// `None` if every machine can talk to every other.
    pub fn new(settings: &Network, machines: usize, seed: RunSeed) -> Option<Box<Self>> {
        settings.obstacle()?;
        let (mut rng, mut behind_nat) = (seed.generator(Stream::OBSTACLES), vec![false; machines]);
        let seed = rng.next_u64();
        for machine in random::shuffled(&mut rng, machines).take(settings.undialable.of(machines)) {
            behind_nat[machine] = true;
        }
        Some(Box::new(Self {
            seed,
            cut_pairs: settings.cut_pairs.0,
            undialable: settings.undialable.0,
            nat_timeout: settings.nat_timeout,
            behind_nat,
            mappings: FxHashMap::default(),
            sweep_at: FEWEST_TO_SWEEP,
        }))
    }

    /// A NAT maps whatever leaves through it, whether or not that arrives.
    pub fn on_sent(&mut self, from: u32, to: u32, now: Time) {
        if !self.is_behind_nat(from) {
            return;
        }
        self.mappings.insert((from, to), now + self.nat_timeout);
        if self.mappings.len() >= self.sweep_at {
            self.mappings.retain(|_, until| *until >= now);
            self.sweep_at = FEWEST_TO_SWEEP.max(2 * self.mappings.len());
        }
    }

    pub fn lets_through(&self, from: u32, to: u32, arrival: Time) -> bool {
        let is_mapped = || self.mappings.get(&(to, from)).is_some_and(|&until| arrival <= until);
        from == to || !self.is_cut(from, to) && (!self.is_behind_nat(to) || is_mapped())
    }

    fn is_cut(&self, one: u32, other: u32) -> bool {
        let pair = u64::from(one.min(other)) << 32 | u64::from(one.max(other));
        self.cut_pairs > 0.0 && self.draw(pair) < self.cut_pairs
    }

    fn is_behind_nat(&self, machine: u32) -> bool {
        // No cut is drawn for a machine's pair with itself.
        let of_a_joiner = || self.draw(u64::from(machine) << 32 | u64::from(machine));
        let known = self.behind_nat.get(machine as usize).copied();
        known.unwrap_or_else(|| of_a_joiner() < self.undialable)
    }

    fn draw(&self, pair: u64) -> f64 {
        generator_of([self.seed, pair]).random()
    }
}
