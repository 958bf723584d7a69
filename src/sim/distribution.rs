//! Distributions of durations.

use rand::{Rng, RngExt};
use rand_distr::{Exp1, StandardNormal};
use serde::{Deserialize, Serialize};

use super::residual::Residual;
use crate::error::{Invalid, require};
use crate::time::Time;
use crate::value::Positive;

/// Draws above a `max` are cut to it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Distribution {
    Constant(Time),
    Uniform {
        min: Time,
        max: Time,
    },
    Exponential {
        mean: Time,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        max: Option<Time>,
    },
    LogNormal {
        median: Time,
        sigma: Positive,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        max: Option<Time>,
    },
    Weibull {
        shape: Positive,
        scale: Time,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        max: Option<Time>,
    },
    Pareto {
        shape: Positive,
        scale: Time,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        max: Option<Time>,
    },
}

impl Distribution {
    pub fn validate(&self, path: &str) -> Result<(), Invalid> {
        if let Self::Uniform { min, max } = self {
            require!(min <= max, path, "`min` is {min}, which is above the `max` of {max}");
        }
        Ok(())
    }

    /// For the time between events that recur.
    pub fn validate_period(&self, path: &str) -> Result<(), Invalid> {
        self.validate(path)?;
        require!(self.mean_secs() > 0.9e-6, path, "a period of zero would stop the clock");
        Ok(())
    }

    /// Heavy tails go through `libm`: the platform's maths would differ between machines.
    #[inline]
    pub fn sample(&self, rng: &mut impl Rng) -> Time {
        let (scale, factor) = match *self {
            Self::Constant(time) => return time,
            Self::Uniform { min, max } => {
                return Time::from_micros(rng.random_range(min.micros()..=max.micros()));
            }
            Self::Exponential { mean, .. } => (mean, rng.sample(Exp1)),
            Self::LogNormal { median, sigma, .. } => {
                (median, libm::exp(sigma.0 * rng.sample::<f64, _>(StandardNormal)))
            }
            Self::Weibull { shape, scale, .. } => {
                (scale, libm::pow(rng.sample(Exp1), shape.0.recip()))
            }
            Self::Pareto { shape, scale, .. } => {
                (scale, libm::exp(rng.sample::<f64, _>(Exp1) / shape.0))
            }
        };
        Time::rounded(scale.micros() as f64 * factor).min(self.longest())
    }

    pub fn mean_secs(&self) -> f64 {
        Residual::of(self).mean_period_us() / 1e6
    }

    /// The chance that a draw is longer than `micros`, which is below the longest.
    pub(super) fn chance_above(&self, micros: f64) -> f64 {
        let over = |scale: Time| micros / scale.micros() as f64;
        let chance = match *self {
            Self::Constant(_) => 1.0,
            Self::Uniform { min, max } => {
                (max.micros() as f64 - micros) / (max - min).micros() as f64
            }
            Self::Exponential { mean, .. } => libm::exp(-over(mean)),
            Self::LogNormal { median, sigma, .. } => {
                libm::erfc(libm::log(over(median)) / (sigma.0 * std::f64::consts::SQRT_2)) / 2.0
            }
            Self::Weibull { shape, scale, .. } => libm::exp(-libm::pow(over(scale), shape.0)),
            Self::Pareto { shape, scale, .. } => libm::pow(over(scale), -shape.0),
        };
        chance.min(1.0)
    }

    /// No draw is longer.
    #[inline(always)]
    pub fn longest(&self) -> Time {
        match *self {
            Self::Constant(max) | Self::Uniform { max, .. } => max,
            Self::Exponential { max, .. }
            | Self::LogNormal { max, .. }
            | Self::Weibull { max, .. }
            | Self::Pareto { max, .. } => max.unwrap_or(Time::LIMIT),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sim::random::generator_of;

    #[test]
    fn draws_have_the_textbook_medians_and_respect_their_cap() {
        let (scale, shape, max) = (Time::from_secs(10), Positive(0.5), Some(Time::from_secs(50)));
        let ln2 = std::f64::consts::LN_2;
        for (distribution, median_s) in [
            (Distribution::Uniform { min: scale, max: Time::from_secs(50) }, 30.0),
            (Distribution::Exponential { mean: scale, max }, 10.0 * ln2),
            (Distribution::LogNormal { median: scale, sigma: shape, max }, 10.0),
            (Distribution::Weibull { shape, scale, max }, 10.0 * ln2 * ln2),
            (Distribution::Pareto { shape, scale, max }, 40.0),
        ] {
            let mut rng = generator_of([1]);
            let mut draws: Vec<_> = (0..100_000).map(|_| distribution.sample(&mut rng)).collect();
            draws.sort();
            assert!((draws[50_000].secs() / median_s - 1.0).abs() < 0.03, "{distribution:?}");
            assert!(draws.last() <= max.as_ref(), "{distribution:?}");
        }
    }
}
