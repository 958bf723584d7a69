//! How far a pooled value can be trusted, judged by how its repeats differ.

use serde::{Deserialize, Serialize};

use super::statistics::{standard_error, unseen_chance, wilson};
use crate::sim::measure::{Measurement, Ranks};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Estimate {
    /// It holds the pooled value.
    pub ci95: [f64; 2],
    pub noise: Noise,
}

/// What a comparison needs, which a clipped interval no longer tells.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(from = "(f64, f64, u64)", into = "(f64, f64, u64)")]
pub(crate) struct Noise {
    /// The pooled value. For a percentile, which moves in steps, the mean of the repeats' own.
    pub centre: f64,
    pub standard_error: f64,
    pub freedom: u64,
}

/// One metric in each of the two or more repeats that have it.
pub(super) struct Repeats<'a> {
    pub each: &'a [&'a Measurement],
    /// Student's quantile for 95%.
    pub t: f64,
}

impl Repeats<'_> {
    /// Student's interval, cut off at the `least` that the metric can be.
    pub fn mean(&self, pooled: f64, least: f64) -> Estimate {
        let error = self.standard_error();
        let ci95 = [(pooled - self.t * error).max(least), pooled + self.t * error];
        Estimate { ci95, noise: self.noise(pooled, error) }
    }

    /// Wilson's interval, at the number of independent trials that would vary as the repeats do
    /// (Korn and Graubard, 1998). Trials that `are_counted` vary at least by chance.
    pub fn share(&self, pooled: f64, trials: f64, are_counted: bool) -> Estimate {
        let (pooled, observed) = (pooled.clamp(0.0, 1.0), self.standard_error());
        let by_chance =
            |share: f64| (share * (1.0 - share) / trials).sqrt() * f64::from(are_counted);
        let ci95 = match pooled {
            0.0 => [0.0, unseen_chance(trials)],
            1.0 => [1.0 - unseen_chance(trials), 1.0],
            _ => self.wilson(pooled, observed.max(by_chance(pooled))),
        };
        let floor = by_chance((pooled * trials + 1.0) / (trials + 2.0));
        Estimate { ci95, noise: self.noise(pooled, observed.max(floor)) }
    }

    /// Woodruff's interval (1952): that of the share of samples below the quantile, carried back
    /// through the `pooled` histogram. `each` are the repeats' own.
    pub fn quantile(&self, share: f64, pooled: &Ranks, each: &[Ranks]) -> Estimate {
        let value = pooled.quantile(share);
        let error_at = |side: usize| {
            let below = |it: &Ranks| (it.counts_around(value)[side] as f64, it.samples() as f64);
            standard_error(&Vec::from_iter(each.iter().map(below)))
        };
        let by_chance = (share * (1.0 - share) / pooled.samples() as f64).sqrt();
        let shares = self.wilson(share, error_at(0).max(error_at(1)).max(by_chance));

        let own: Vec<_> = each.iter().map(|it| (it.quantile(share), 1.0)).collect();
        let centre = own.iter().map(|it| it.0).sum::<f64>() / own.len() as f64;
        // Repeats can agree on a step by luck, so one is taken to have been on the next.
        let error = standard_error(&own).max(pooled.step_at(share) / own.len() as f64);
        Estimate { ci95: shares.map(|it| pooled.quantile(it)), noise: self.noise(centre, error) }
    }

    fn wilson(&self, share: f64, error: f64) -> [f64; 2] {
        wilson(share, share * (1.0 - share) / (error * error), self.t)
    }

    fn standard_error(&self) -> f64 {
        standard_error(&Vec::from_iter(self.each.iter().map(|it| it.fraction())))
    }

    fn noise(&self, centre: f64, standard_error: f64) -> Noise {
        Noise { centre, standard_error, freedom: self.each.len() as u64 - 1 }
    }
}

impl From<(f64, f64, u64)> for Noise {
    fn from((centre, standard_error, freedom): (f64, f64, u64)) -> Self {
        Self { centre, standard_error, freedom }
    }
}

impl From<Noise> for (f64, f64, u64) {
    fn from(noise: Noise) -> Self {
        (noise.centre, noise.standard_error, noise.freedom)
    }
}
