//! Winds each node's periodic timers.

use rand::Rng;

use super::Maintenance;
use crate::node::Address;
use crate::node::upkeep::Chore;
use crate::sim::Distribution;
use crate::sim::host::{Event, Host};
use crate::sim::random::{Concern, Luck, Stream};
use crate::sim::residual::Residual;

pub(super) struct Metronome {
    beats: Vec<Beat>,
    rng: Stream,
}

struct Beat {
    chore: Chore,
    period: Distribution,
    /// The wait for a first tick, which puts each timer at a random phase.
    phase: Residual,
}

impl Metronome {
    pub fn new(maintenance: &Maintenance, luck: Luck) -> Self {
        let beat = |(chore, period)| Beat { chore, period, phase: Residual::of(&period) };
        let beats = maintenance.periods().into_iter().map(beat).collect();
        Self { beats, rng: luck.stream(Concern::Timers) }
    }

    pub fn start<I>(&mut self, host: &mut Host<I>, node: Address) {
        for (beat, Beat { phase, .. }) in (0..).zip(&self.beats) {
            host.queue.post(phase.sample(&mut self.rng), Event::Tick { node, beat });
        }
    }

    /// Winds the timer again, and returns its chore with a random word.
    #[inline]
    pub fn tick<I>(&mut self, host: &mut Host<I>, node: Address, beat: u8) -> (Chore, u64) {
        let Beat { chore, period, .. } = &self.beats[usize::from(beat)];
        host.queue.post(period.sample(&mut self.rng), Event::Tick { node, beat });
        (*chore, self.rng.next_u64())
    }
}
