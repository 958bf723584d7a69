//! Distributions of durations.

use std::f64::consts::{LN_2, SQRT_2};

use rand::{Rng, RngExt};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::residual::Residual;
use super::variates::{exponential, normal};
use crate::base::{Invalid, Positive, Time, require};

/// Below this, the scale that goes with a median or a mean is out of a float's range.
const SMALLEST_SHAPE: f64 = 0.01;

/// Draws above a `max` are cut to it. A `median` or a `mean` is that before the cut.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, remote = "Self")]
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
        #[serde(default, skip_serializing_if = "Option::is_none")]
        scale: Option<Time>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        median: Option<Time>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        mean: Option<Time>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        max: Option<Time>,
    },
    Pareto {
        shape: Positive,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        scale: Option<Time>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        median: Option<Time>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        mean: Option<Time>,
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

    #[inline(always)]
    pub fn sample(&self, rng: &mut impl Rng) -> Time {
        match *self {
            Self::Constant(time) => time,
            Self::Exponential { mean, max } => {
                let micros = mean.micros() as i64 as f64 * exponential(rng);
                Time::rounded(micros).min(max.unwrap_or(Time::LIMIT))
            }
            _ => self.sample_rarer(rng),
        }
    }

    /// Heavy tails go through `libm`: the platform's maths would differ between machines.
    #[inline(never)]
    fn sample_rarer(&self, rng: &mut impl Rng) -> Time {
        let factor = match *self {
            Self::Constant(_) | Self::Exponential { .. } => return self.sample(rng),
            Self::Uniform { min, max } => {
                return Time::from_micros(rng.random_range(min.micros()..=max.micros()));
            }
            Self::LogNormal { sigma, .. } => libm::exp(sigma.0 * normal(rng)),
            Self::Weibull { shape, .. } => libm::pow(exponential(rng), shape.0.recip()),
            Self::Pareto { shape, .. } => libm::exp(exponential(rng) / shape.0),
        };
        Time::rounded(self.scale_us() * factor).min(self.longest())
    }

    /// What a draw of the distribution's standard form is multiplied by.
    fn scale_us(&self) -> f64 {
        let (given, in_scales) = match *self {
            Self::Constant(scale)
            | Self::Uniform { max: scale, .. }
            | Self::Exponential { mean: scale, .. }
            | Self::LogNormal { median: scale, .. }
            | Self::Weibull { scale: Some(scale), .. }
            | Self::Pareto { scale: Some(scale), .. } => (scale, 1.0),
            Self::Weibull { shape, median: Some(median), .. } => {
                (median, libm::pow(LN_2, shape.0.recip()))
            }
            Self::Weibull { shape, mean: Some(mean), .. } => {
                (mean, libm::tgamma(1.0 + shape.0.recip()))
            }
            Self::Pareto { shape, median: Some(median), .. } => {
                (median, libm::exp2(shape.0.recip()))
            }
            Self::Pareto { shape, mean: Some(mean), .. } => (mean, shape.0 / (shape.0 - 1.0)),
            Self::Weibull { .. } | Self::Pareto { .. } => unreachable!("reading requires one"),
        };
        given.micros() as f64 / in_scales
    }

    /// Why the fields give no scale, if they do not.
    fn lack_of_scale(&self) -> Option<&'static str> {
        let (Self::Weibull { shape, scale, median, mean, .. }
        | Self::Pareto { shape, scale, median, mean, .. }) = *self
        else {
            return None;
        };
        if [scale, median, mean].iter().flatten().count() != 1 {
            Some("give exactly one of `scale`, `median` and `mean`")
        } else if matches!(self, Self::Pareto { .. }) && mean.is_some() && shape.0 <= 1.0 {
            Some("`Pareto` has a mean only where its `shape` is above 1")
        } else if scale.is_none() && shape.0 < SMALLEST_SHAPE {
            Some("a `median` or a `mean` needs a `shape` of at least 0.01")
        } else {
            None
        }
    }

    pub fn mean_secs(&self) -> f64 {
        Residual::of(self).mean_period_us() / 1e6
    }

    /// The same by the textbook's formula, where there is one. That is exact, but for the clock's
    /// limit on a heavy tail.
    pub fn nominal_mean_secs(&self) -> f64 {
        let in_scales = match *self {
            Self::Uniform { min, max } => return (min + max).secs() / 2.0,
            Self::Constant(_) | Self::Exponential { max: None, .. } => 1.0,
            Self::Exponential { mean, max: Some(max) } if mean > Time::ZERO => {
                -libm::expm1(-max.secs() / mean.secs())
            }
            Self::LogNormal { sigma, max: None, .. } => libm::exp(sigma.0 * sigma.0 / 2.0),
            Self::Weibull { shape, max: None, .. } => libm::tgamma(1.0 + shape.0.recip()),
            Self::Pareto { shape, max: None, .. } if shape.0 > 1.0 => shape.0 / (shape.0 - 1.0),
            _ => return self.mean_secs(),
        };
        Time::rounded(self.scale_us() * in_scales).secs()
    }

    /// The chance that a draw is longer than `micros`, which is below the longest.
    pub(super) fn chance_above(&self, micros: f64) -> f64 {
        let scaled = micros / self.scale_us();
        let chance = match *self {
            Self::Constant(_) => 1.0,
            Self::Uniform { min, max } => {
                (max.micros() as f64 - micros) / (max - min).micros() as f64
            }
            Self::Exponential { .. } => libm::exp(-scaled),
            Self::LogNormal { sigma, .. } => {
                libm::erfc(libm::log(scaled) / (sigma.0 * SQRT_2)) / 2.0
            }
            Self::Weibull { shape, .. } => libm::exp(-libm::pow(scaled, shape.0)),
            Self::Pareto { shape, .. } => libm::pow(scaled, -shape.0),
        };
        chance.min(1.0)
    }

    /// A time that a draw exceeds with at most this `chance`, within a tenth of the least such.
    pub(super) fn rarely_exceeded(&self, chance: f64) -> Time {
        let mut micros = 1.0;
        while Time::rounded(micros) < self.longest() && self.chance_above(micros) > chance {
            micros *= 1.1;
        }
        Time::rounded(micros).min(self.longest())
    }

    /// No draw is longer.
    #[inline]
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

impl Serialize for Distribution {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Distribution {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let read = Self::deserialize(deserializer)?;
        read.lack_of_scale().map_or(Ok(read), |cause| Err(de::Error::custom(cause)))
    }
}

#[cfg(test)]
pub(super) mod tests {
    use ron::extensions::Extensions;

    use super::*;
    use crate::sim::random::generator_of;

    pub fn read(text: &str) -> ron::error::SpannedResult<Distribution> {
        ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME).from_str(text)
    }

    #[test]
    fn draws_have_the_textbook_medians_and_respect_their_cap() {
        for (start, median_s) in [
            (r#"Uniform(min: "10s""#, 30.0),
            (r#"Exponential(mean: "10s""#, 10.0 * LN_2),
            (r#"LogNormal(median: "10s", sigma: 0.5"#, 10.0),
            (r#"Weibull(shape: 0.5, scale: "10s""#, 10.0 * LN_2 * LN_2),
            (r#"Weibull(shape: 0.5, median: "10s""#, 10.0),
            (r#"Pareto(shape: 0.5, scale: "10s""#, 40.0),
            (r#"Pareto(shape: 0.5, median: "10s""#, 10.0),
        ] {
            let distribution = read(&format!(r#"{start}, max: "50s")"#)).unwrap();
            let mut rng = generator_of([1]);
            let mut draws: Vec<_> = (0..100_000).map(|_| distribution.sample(&mut rng)).collect();
            draws.sort();
            assert!((draws[50_000].secs() / median_s - 1.0).abs() < 0.03, "{distribution:?}");
            assert!(draws[99_999] <= Time::from_secs(50), "{distribution:?}");
        }
    }

    #[test]
    fn fields_that_give_no_scale_are_refused() {
        for (text, cause) in [
            ("Weibull(shape: 1)", "exactly one"),
            (r#"Weibull(shape: 1, scale: "1s", median: "1s")"#, "exactly one"),
            (r#"Weibull(shape: 0.001, mean: "1s")"#, "at least 0.01"),
            (r#"Pareto(shape: 1, mean: "1s")"#, "above 1"),
        ] {
            assert!(read(text).unwrap_err().to_string().contains(cause), "{text}");
        }
    }
}
