//! Sites at random points of a cube, with delay in proportion to distance.

use rand::RngExt;

use crate::base::Time;
use crate::sim::random::generator_of;

/// Between two random points of the unit cube, by its dimensions.
const MEAN_DISTANCES: [f64; 8] =
    [0.333333, 0.521405, 0.661707, 0.777666, 0.878531, 0.968942, 1.051584, 1.128165];
pub(super) const MAX_DIMENSIONS: usize = MEAN_DISTANCES.len();

pub(super) struct Cube {
    dimensions: usize,
    side_us: f64,
    /// With a site's number, this fixes its point.
    seed: u64,
}

impl Cube {
    pub fn new(dimensions: usize, mean: Time, seed: u64) -> Self {
        Self { dimensions, side_us: mean.micros() as f64 / MEAN_DISTANCES[dimensions - 1], seed }
    }

    pub fn diagonal(&self) -> Time {
        Time::rounded(self.side_us * (self.dimensions as f64).sqrt())
    }

    pub fn delay(&self, from: usize, to: usize) -> Time {
        let [mut from, mut to] = [from, to].map(|site| generator_of([self.seed ^ site as u64]));
        let gaps = (0..self.dimensions).map(|_| from.random::<f64>() - to.random::<f64>());
        Time::rounded(self.side_us * gaps.map(|gap| gap * gap).sum::<f64>().sqrt())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mean_delay_is_as_asked_in_every_dimension() {
        for dimensions in 1..=MAX_DIMENSIONS {
            let cube = Cube::new(dimensions, Time::from_secs(1), 1);
            let total: f64 =
                (0..100_000).map(|pair| cube.delay(2 * pair, 2 * pair + 1).secs()).sum();
            assert!((total / 100_000.0 - 1.0).abs() < 0.008, "{dimensions}");
        }
    }

    #[test]
    fn no_detour_is_shorter_than_the_straight_way() {
        let cube = Cube::new(3, Time::from_secs(1), 1);
        for site in 0..1_000 {
            let detour = cube.delay(site + 1, site) + cube.delay(site + 2, site + 1);
            assert!(cube.delay(site, site + 2) <= detour + Time::from_micros(1));
        }
    }
}
