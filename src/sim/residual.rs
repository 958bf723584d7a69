//! What is left of a period that is caught at a random moment.
//!
//! Long periods are the likelier to be caught, so the residual's density follows the chance that a
//! period is longer. Integrating that numerically serves every distribution, capped or not.

use rand::{Rng, RngExt};

use super::Distribution;
use crate::base::Time;

const STEPS: usize = 1024;

pub(crate) struct Residual {
    /// Times in microseconds, spaced geometrically, each with the integral up to it.
    integral: Vec<(f64, f64)>,
}

impl Residual {
    pub fn of(period: &Distribution) -> Self {
        let longest = period.longest().micros() as f64;
        if let Distribution::Constant(_) = period {
            // One step is exact, and a search winds new timers for every schedule.
            return Self { integral: vec![(0.0, 0.0), (longest, longest)] };
        }
        let mut integral = vec![(0.0, 0.0)];
        for step in 0..=STEPS {
            let (from, area) = integral[step];
            let to = libm::pow(longest, step as f64 / STEPS as f64).min(longest);
            integral.push((to, area + (to - from) * period.chance_above((from + to) / 2.0)));
        }
        Self { integral }
    }

    /// The mean of the whole period, which is the whole integral.
    pub fn mean_period_us(&self) -> f64 {
        self.integral[self.integral.len() - 1].1
    }

    pub fn sample(&self, rng: &mut impl Rng) -> Time {
        let target = rng.random::<f64>() * self.mean_period_us();
        let step = self.integral.partition_point(|&(_, area)| area <= target);
        let Some(&[(from, below), (to, above)]) = self.integral.get(step - 1..=step) else {
            return Time::ZERO;
        };
        Time::rounded(from + (to - from) * (target - below) / (above - below))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sim::distribution::tests::read;
    use crate::sim::random::generator_of;

    /// Renewal theory gives the residual a mean of E[X^2] / 2E[X].
    #[test]
    fn means_match_the_moments_of_each_distribution() {
        let e = std::f64::consts::E;
        for (period, mean, second_moment) in [
            (r#"Constant("10s")"#, 10.0, 100.0),
            (r#"Uniform(min: "10s", max: "40s")"#, 25.0, 700.0),
            (r#"Exponential(mean: "10s")"#, 10.0, 200.0),
            (r#"Weibull(shape: 0.5, scale: "10s")"#, 20.0, 2400.0),
            (r#"Weibull(shape: 0.5, mean: "20s")"#, 20.0, 2400.0),
            (r#"Pareto(shape: 5, scale: "10s")"#, 12.5, 500.0 / 3.0),
            (r#"Pareto(shape: 5, mean: "12.5s")"#, 12.5, 500.0 / 3.0),
            (r#"LogNormal(median: "10s", sigma: 1)"#, 10.0 * e.sqrt(), 100.0 * e * e),
        ] {
            let period = read(period).unwrap();
            assert!((period.mean_secs() / mean - 1.0).abs() < 0.001, "{period:?}");
            let (residual, mut rng) = (Residual::of(&period), generator_of([1]));
            let drawn = (0..200_000).map(|_| residual.sample(&mut rng).secs()).sum::<f64>() / 2e5;
            assert!((drawn * 2.0 * mean / second_moment - 1.0).abs() < 0.02, "{period:?}");
        }
    }
}
