//! The timers that set each node's maintenance tasks off.

use rand::Rng;

use crate::base::Time;
use crate::protocol::TaskId;
use crate::sim::random::{Generator, RunSeed, Stream};
use crate::sim::residual::Residual;
use crate::sim::{Distribution, Maintenance};

pub(super) struct PeriodicTimers {
    timers: Vec<PeriodicTimer>,
    rng: Generator,
}

struct PeriodicTimer {
    task: TaskId,
    period: Distribution,
    /// The wait for a first tick, which puts each timer at a random phase.
    phase: Residual,
}

impl PeriodicTimers {
    pub fn new(maintenance: &Maintenance, seed: RunSeed) -> Self {
        let timer = |&(task, period)| PeriodicTimer { task, period, phase: Residual::of(&period) };
        Self {
            timers: maintenance.periods.iter().map(timer).collect(),
            rng: seed.generator(Stream::TIMERS),
        }
    }

    /// Each of a node's timers, with the wait for its first tick.
    pub fn first_ticks(&mut self) -> impl Iterator<Item = (u8, Time)> {
        (0..).zip(self.timers.iter().map(|timer| timer.phase.sample(&mut self.rng)))
    }

    /// The timer's task, the wait for its next tick, and a random word for the task.
    #[inline]
    pub fn tick(&mut self, timer: u8) -> (TaskId, Time, u64) {
        let PeriodicTimer { task, period, .. } = &self.timers[usize::from(timer)];
        (*task, period.sample(&mut self.rng), self.rng.next_u64())
    }
}
