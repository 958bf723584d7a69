//! Student's distribution, and the textbook estimates that intervals are made of.

use std::f64::consts::FRAC_PI_2;

/// The jackknife's standard error of the pooled ratio of several parts and wholes. With equal
/// wholes it is the usual standard error of their mean.
pub(super) fn standard_error(fractions: &[(f64, f64)]) -> f64 {
    let sum = |of: fn(&(f64, f64)) -> f64| fractions.iter().map(of).sum::<f64>();
    let (parts, wholes, count) = (sum(|it| it.0), sum(|it| it.1), fractions.len() as f64);
    let pooled = parts / wholes;
    // What leaving one out does to the pooled ratio.
    let shift = |&(part, whole): &(f64, f64)| (whole * pooled - part) / (wholes - whole);
    let mean = fractions.iter().map(shift).sum::<f64>() / count;
    let squares: f64 = fractions.iter().map(|it| (shift(it) - mean) * (shift(it) - mean)).sum();
    let error = (squares * (count - 1.0) / count).sqrt();
    // Repeats that agree are still summed in floating point.
    if error > pooled.abs() * 1e-12 && error.is_finite() { error } else { 0.0 }
}

/// Wilson's interval for a `share` of so many `trials`, `t` standard errors wide on each side.
pub(super) fn wilson(share: f64, trials: f64, t: f64) -> [f64; 2] {
    let pull = t * t / trials;
    let margin = (pull * (share * (1.0 - share) + pull / 4.0)).sqrt();
    let end = |margin: f64| (share + pull / 2.0 + margin) / (1.0 + pull);
    [end(-margin).clamp(0.0, share), end(margin).clamp(share, 1.0)]
}

/// The greatest chance that has one in twenty of never showing in so many `trials`: about 3 over
/// their number.
pub(super) fn unseen_chance(trials: f64) -> f64 {
    -libm::expm1(libm::log(0.05) / trials)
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
    fn the_jackknife_of_equal_weights_is_the_usual_standard_error() {
        let error = standard_error(&[(2.0, 2.0), (6.0, 2.0), (16.0, 2.0)]);
        assert!((error - (13f64 / 3.0).sqrt()).abs() < 1e-12);
        assert_eq!(standard_error(&[(0.1, 1.0), (0.3, 3.0), (0.7, 7.0)]), 0.0);
    }

    /// Newcombe, Statistics in Medicine 17 (1998), Table I.
    #[test]
    fn wilsons_interval_is_the_published_one() {
        let [low, high] = wilson(81.0 / 263.0, 263.0, 1.96);
        assert!((low - 0.2553).abs() < 1e-4 && (high - 0.3662).abs() < 1e-4);
    }
}
