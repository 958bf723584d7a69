//! The gaps of a Poisson process.

use rand::Rng;

use super::variates;
use crate::base::{Positive, Time};

pub(crate) struct Poisson {
    mean_gap_us: f64,
    /// What rounding to microseconds has left over, so that high rates stay exact.
    carry_us: f64,
}

impl Poisson {
    pub fn new(per_second: Positive) -> Self {
        Self { mean_gap_us: 1e6 / per_second.0, carry_us: 0.0 }
    }

    #[inline(always)]
    pub fn gap(&mut self, rng: &mut impl Rng) -> Time {
        let exact_us = self.carry_us + self.mean_gap_us * variates::exponential(rng);
        // Signed numbers convert in one instruction.
        let whole_us = exact_us as i64;
        self.carry_us = exact_us - whole_us as f64;
        Time::from_micros(whole_us as u64).min(Time::LIMIT)
    }
}
