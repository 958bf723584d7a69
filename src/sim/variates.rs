//! Random variates that are the same on every platform.
//!
//! `rand_distr` calls the platform's `log` and `pow`, whose last bits differ between machines. So
//! whatever it would work out with those is worked out here, with `libm`.
#![expect(clippy::disallowed_types, reason = "only this file makes their draws portable")]

use std::convert::Infallible;

use rand::{Rng, RngExt, TryRng};
use rand_distr::{Exp1, StandardNormal};

/// Where the ziggurats' tails start (Marsaglia and Tsang 2000). Only a draw from a tail takes a logarithm.
const EXPONENTIAL_TAIL: f64 = 7.697_117_470_131_05;
const NORMAL_TAIL: f64 = 3.654_152_885_361_009;

/// With a mean of 1.
#[inline]
pub(crate) fn exponential(rng: &mut impl Rng) -> f64 {
    let mut rng = Recorded { rng, last: [0; 2] };
    let drawn: f64 = rng.sample(Exp1);
    if drawn < EXPONENTIAL_TAIL { drawn } else { EXPONENTIAL_TAIL - log_of_share(rng.last[1]) }
}

/// With a mean of 0 and a standard deviation of 1.
pub(crate) fn normal(rng: &mut impl Rng) -> f64 {
    let mut rng = Recorded { rng, last: [0; 2] };
    let drawn: f64 = rng.sample(StandardNormal);
    let from_the_tail = || NORMAL_TAIL - log_of_share(rng.last[0]) / NORMAL_TAIL;
    if drawn.abs() < NORMAL_TAIL { drawn } else { from_the_tail().copysign(drawn) }
}

/// A rank k from 1 to `ranks`, in proportion to 1 / k^`exponent`. It is drawn by rejection under the
/// curve that is 1 up to 1, and x^-`exponent` from there.
pub(crate) fn zipf(rng: &mut impl Rng, ranks: f64, exponent: f64) -> u64 {
    let rise = 1.0 - exponent;
    let area = if rise == 0.0 {
        1.0 + libm::log(ranks)
    } else {
        (libm::pow(ranks, rise) - exponent) / rise
    };
    loop {
        let x = match area * rng.random::<f64>() {
            flat @ ..=1.0 => flat,
            share if rise == 0.0 => libm::exp(share - 1.0),
            share => libm::pow(share * rise + exponent, rise.recip()),
        };
        let rank = x.floor() + 1.0;
        if rng.random::<f64>() < libm::pow(x.max(1.0) / rank, exponent) {
            return rank as u64;
        }
    }
}

#[cold]
fn log_of_share(word: u64) -> f64 {
    libm::log((word >> 11).max(1) as f64 * (f64::EPSILON / 2.0))
}

/// Keeps the last two words that a generator has given.
struct Recorded<'a, R> {
    rng: &'a mut R,
    last: [u64; 2],
}

impl<R: Rng> TryRng for Recorded<'_, R> {
    type Error = Infallible;

    #[inline]
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        self.last = [self.last[1], self.rng.next_u64()];
        Ok(self.last[1])
    }

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        self.rng.try_next_u32()
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.rng.try_fill_bytes(bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sim::random::generator_of;

    #[test]
    fn draws_are_those_of_rand_distr_in_the_tails_too() {
        let (mut ours, mut theirs, mut in_tails) = (generator_of([1]), generator_of([1]), [0, 0]);
        for exponent in [0.5, 1.0, 2.0].into_iter().cycle().take(100_000) {
            let (gap, deviation) = (exponential(&mut ours), normal(&mut ours));
            assert!((gap - theirs.sample::<f64, _>(Exp1)).abs() < 1e-12);
            assert!((deviation - theirs.sample::<f64, _>(StandardNormal)).abs() < 1e-12);
            let rank = theirs.sample(rand_distr::Zipf::new(1e6, exponent).unwrap());
            assert_eq!(zipf(&mut ours, 1e6, exponent) as f64, rank);
            in_tails[0] += u32::from(gap > EXPONENTIAL_TAIL);
            in_tails[1] += u32::from(deviation.abs() > NORMAL_TAIL);
        }
        assert!(!in_tails.contains(&0));
    }
}
