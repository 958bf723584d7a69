//! Exponential and normal variates that are the same on every platform.
//!
//! These are Marsaglia and Tsang's ziggurats. They make the same draws as those of `rand_distr`,
//! which call the platform's `exp` and `log` outside the rectangles.

use std::sync::LazyLock;

use rand::distr::Open01;
use rand::{Rng, RngExt};

const LAYERS: usize = 256;

/// A falling density, covered by layers of equal area. The lowest has the tail.
struct Ziggurat {
    /// The width of each layer, from the bottom, and the density there.
    edges: [(f64, f64); LAYERS + 1],
    density: fn(f64) -> f64,
}

static EXPONENTIAL: LazyLock<Ziggurat> = LazyLock::new(|| {
    let (tail_start, area) = (7.697_117_470_131_05, 0.003_949_659_822_581_557);
    Ziggurat::new(tail_start, area, |x| libm::exp(-x), |y| -libm::log(y))
});

static NORMAL: LazyLock<Ziggurat> = LazyLock::new(|| {
    let (tail_start, area) = (3.654_152_885_361_009, 0.004_928_673_233_99);
    Ziggurat::new(tail_start, area, |x| libm::exp(-x * x / 2.0), |y| (-2.0 * libm::log(y)).sqrt())
});

/// With a mean of 1.
#[inline]
pub(crate) fn exponential(rng: &mut impl Rng) -> f64 {
    let ziggurat = &*EXPONENTIAL;
    let drawn = ziggurat.draw(rng, |share| share + f64::EPSILON / 2.0);
    drawn.unwrap_or_else(|_| ziggurat.tail_start() - libm::log(rng.random()))
}

/// With a mean of 0 and a standard deviation of 1.
pub(crate) fn normal(rng: &mut impl Rng) -> f64 {
    NORMAL.draw(rng, |share| 2.0 * share - 1.0).unwrap_or_else(|side| {
        loop {
            let [x, y] = [(); 2].map(|()| -libm::log(rng.sample(Open01)));
            let beyond = x / NORMAL.tail_start();
            if 2.0 * y >= beyond * beyond {
                return (NORMAL.tail_start() + beyond).copysign(side);
            }
        }
    })
}

impl Ziggurat {
    fn new(tail_start: f64, area: f64, density: fn(f64) -> f64, inverse: fn(f64) -> f64) -> Self {
        let edge = |width| (width, density(width));
        let mut edges = [edge(0.0); LAYERS + 1];
        (edges[0], edges[1]) = (edge(area / density(tail_start)), edge(tail_start));
        for layer in 2..LAYERS {
            let (width, height) = edges[layer - 1];
            edges[layer] = edge(inverse(area / width + height));
        }
        Self { edges, density }
    }

    fn tail_start(&self) -> f64 {
        self.edges[1].0
    }

    /// A point under the density, or `Err` with one that fell in the tail. `across` maps a uniform
    /// share to a place in a layer of width 1.
    #[inline]
    fn draw(&self, rng: &mut impl Rng, across: impl Fn(f64) -> f64) -> Result<f64, f64> {
        let word = rng.next_u64();
        let (layer, share) = (word as usize % LAYERS, (word >> 12) as i64 as f64 * f64::EPSILON);
        let x = across(share) * self.edges[layer].0;
        if x.abs() < self.edges[layer + 1].0 { Ok(x) } else { self.judge(layer, x, rng, across) }
    }

    /// The same for the one draw in a hundred that is not under the layer above.
    #[cold]
    fn judge(
        &self,
        layer: usize,
        x: f64,
        rng: &mut impl Rng,
        across: impl Fn(f64) -> f64,
    ) -> Result<f64, f64> {
        let [(_, bottom), (_, top)] = [self.edges[layer], self.edges[layer + 1]];
        if layer == 0 {
            Err(x)
        } else if top + (bottom - top) * rng.random::<f64>() < (self.density)(x) {
            Ok(x)
        } else {
            self.draw(rng, across)
        }
    }
}

#[cfg(test)]
#[allow(clippy::disallowed_types, reason = "they are the reference")]
mod tests {
    use rand_distr::{Exp1, StandardNormal};

    use super::*;
    use crate::sim::random::generator_of;

    #[test]
    fn draws_are_those_of_rand_distr_in_the_tails_too() {
        let (mut ours, mut theirs) = (generator_of([1]), generator_of([1]));
        let mut in_tails = [0, 0];
        for _ in 0..100_000 {
            let (gap, deviation) = (exponential(&mut ours), normal(&mut ours));
            assert!((gap - theirs.sample::<f64, _>(Exp1)).abs() < 1e-12);
            assert!((deviation - theirs.sample::<f64, _>(StandardNormal)).abs() < 1e-12);
            in_tails[0] += u32::from(gap > EXPONENTIAL.tail_start());
            in_tails[1] += u32::from(deviation.abs() > NORMAL.tail_start());
        }
        assert!(!in_tails.contains(&0));
    }
}
