//! Hops and timeouts, by the level of the distance that each spans.

use super::{Kind, Metric, Metrics};
use crate::base::Space;
use crate::sim::{Choice, Step, Trace};

/// The last stands for all deeper ones too.
pub(crate) const LEVELS: usize = 32;

/// The metrics `NAME.level.J`.
macro_rules! by_level {
    ($name:literal, $kind:expr, $label:literal) => {
        by_level!($name, $kind, $label: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31)
    };
    ($name:literal, $kind:expr, $label:literal: $($level:literal)*) => {
        [$(Metric { name: concat!($name, ".level.", $level), kind: $kind, label: $label }),*]
    };
}
pub(crate) use by_level;

pub(crate) const HOPS: [Metric; LEVELS] = by_level!("hops", Kind::Ratio, "Hops per lookup");
pub(crate) const TIMEOUTS: [Metric; LEVELS] =
    by_level!("timeouts", Kind::Ratio, "Timeouts per lookup");

#[derive(Default)]
pub(crate) struct LevelStats {
    lookups: u64,
    answered: u64,
    hops: [u64; LEVELS],
    timeouts: [u64; LEVELS],
}

impl LevelStats {
    pub fn record(&mut self, trace: &Trace) {
        let level = |from, to| (trace.space.level_between(from, to) as usize).min(LEVELS - 1);
        self.lookups += 1;
        if trace.answer.is_ok() {
            self.answered += 1;
            trace.path.array_windows().for_each(|&[from, to]| self.hops[level(from, to)] += 1);
        }
        // Silences come in the order of the steps that led to them.
        let mut steps = trace.steps.iter();
        for &silent in &trace.silent_hops {
            let leads_there = |step: &&Step| step.choice == Choice::Forward(silent);
            let step = steps.find(leads_there).or_else(|| trace.steps.iter().find(leads_there));
            self.timeouts[level(step.map_or(trace.path[0], |step| step.node), silent)] += 1;
        }
    }

    pub fn add_to(&self, metrics: &mut Metrics, space: Space) {
        for level in 0..LEVELS.min(space.bits() as usize) {
            metrics.ratio(HOPS[level].name, self.hops[level] as f64, self.answered as f64);
            metrics.ratio(TIMEOUTS[level].name, self.timeouts[level] as f64, self.lookups as f64);
        }
    }
}
