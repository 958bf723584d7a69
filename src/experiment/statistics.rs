//! Student's confidence interval.

use std::f64::consts::FRAC_PI_2;

/// The mean and spread of a stream of values, by Welford's method.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Moments {
    count: u64,
    mean: f64,
    squared_deviations: f64,
}

impl Moments {
    pub fn add(&mut self, value: f64) {
        self.count += 1;
        let deviation = value - self.mean;
        self.mean += deviation / self.count as f64;
        self.squared_deviations += deviation * (value - self.mean);
    }

    /// The 95% interval of the mean. One value has none.
    pub fn interval(&self) -> Option<[f64; 2]> {
        let freedom = self.count.checked_sub(1).filter(|&freedom| freedom > 0)?;
        let standard_error = (self.squared_deviations / (freedom * self.count) as f64).sqrt();
        let margin = student_quantile(0.95, freedom) * standard_error;
        Some([self.mean - margin, self.mean + margin])
    }
}

/// The t for which Student's distribution has `coverage` between -t and t.
pub(super) fn student_quantile(coverage: f64, freedom: u64) -> f64 {
    let (mut low, mut high) = (0.0, FRAC_PI_2);
    for _ in 0..f64::MANTISSA_DIGITS {
        let middle = (low + high) / 2.0;
        if student_coverage(middle, freedom) < coverage { low = middle } else { high = middle }
    }
    (freedom as f64).sqrt() * libm::tan(low)
}

/// The chance that |T| is below sqrt(`freedom`) tan(`angle`). For whole degrees of freedom it is a
/// finite series: Abramowitz and Stegun, 26.7.3 and 26.7.4.
fn student_coverage(angle: f64, freedom: u64) -> f64 {
    let (sin, cos) = libm::sincos(angle);
    let is_odd = freedom % 2 == 1;
    let (mut sum, mut term) = (0.0, if is_odd { cos } else { 1.0 });
    for power in (freedom % 2..freedom - 1).step_by(2) {
        sum += term;
        term *= cos * cos * (power + 1) as f64 / (power + 2) as f64;
    }
    if is_odd { (angle + sin * sum) / FRAC_PI_2 } else { sin * sum }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_match_the_printed_table() {
        for (freedom, t) in
            [(1, 12.706), (2, 4.303), (3, 3.182), (9, 2.262), (30, 2.042), (1000, 1.962)]
        {
            assert!((student_quantile(0.95, freedom) - t).abs() < 0.001, "{freedom}");
        }
    }

    #[test]
    fn an_interval_needs_two_values() {
        let mut moments = Moments::default();
        moments.add(1.0);
        assert_eq!(moments.interval(), None);
        moments.add(3.0);
        let [low, high] = moments.interval().unwrap();
        assert!((low + 10.706).abs() < 0.001 && (high - 14.706).abs() < 0.001);
    }
}
