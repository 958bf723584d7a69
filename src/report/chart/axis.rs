//! Axes: their ranges, their ticks, and where a value falls on one.

use crate::report::number::significant;

/// A label is given this many times its own width before the next may start.
const LABEL_SPACING: f64 = 1.15;
const STEPS_WANTED: f64 = 7.0;

#[derive(Default)]
pub(crate) struct Axis {
    pub label: String,
    pub scale: Scale,
}

#[derive(Default, PartialEq, Debug)]
pub(crate) enum Scale {
    #[default]
    Linear,
    Log,
    Categories(Vec<String>),
}

impl Scale {
    /// Logarithmic where the rising `values` are spaced by ratios rather than by differences.
    pub fn for_sweep(values: &[f64]) -> Self {
        let unevenness = |gap: fn(&[f64]) -> f64| {
            let [least, most] = extent(values.windows(2).map(gap));
            most / least
        };
        let is_geometric = values.len() >= 3
            && values[0] > 0.0
            && values[values.len() - 1] >= 4.0 * values[0]
            && unevenness(|pair| pair[1] - pair[0])
                > 1.5 * unevenness(|pair| libm::log(pair[1] / pair[0]));
        if is_geometric { Self::Log } else { Self::Linear }
    }

    /// Logarithmic where a linear axis would flatten most of the `values`.
    pub fn for_measurements(values: impl Iterator<Item = f64>) -> Self {
        let [least, most] = extent(values);
        if least > 0.0 && most > 50.0 * least { Self::Log } else { Self::Linear }
    }
}

/// An axis fitted to its values.
pub(super) struct Ruler {
    is_log: bool,
    /// As logarithms, on a log axis.
    range: [f64; 2],
    pub ticks: Vec<Tick>,
}

pub(super) struct Tick {
    pub value: f64,
    /// Empty where there is no room for it.
    pub label: String,
}

impl Ruler {
    /// Covers `values` with a margin at each end, for an x axis.
    pub fn around(scale: &Scale, values: &[f64], margin: f64) -> Self {
        let [least, most] = extent(values.iter().copied());
        let widened = |[low, high]: [f64; 2]| {
            let margin = if high > low { 0.04 * (high - low) } else { 0.1 * high.abs().max(1.0) };
            [low - margin, high + margin]
        };
        match scale {
            Scale::Categories(names) => {
                let tick =
                    |(at, name): (_, &String)| Tick { value: at as f64, label: name.clone() };
                let ticks = names.iter().enumerate().map(tick).collect();
                Self { is_log: false, range: [-0.5, names.len() as f64 - 0.5], ticks }
            }
            Scale::Log => {
                let range = widened([least, most].map(libm::log10));
                let is_binary = values.iter().all(|&value| libm::log2(value).fract() == 0.0);
                let ticks = if is_binary { binary_ticks(least, most) } else { log_ticks(range) };
                Self { is_log: true, range, ticks }
            }
            Scale::Linear => {
                let range = widened([least - margin, most + margin]);
                let step =
                    round_step((range[1] - range[0]) / (STEPS_WANTED + 3.0), all_whole(values));
                Self { is_log: false, range, ticks: linear_ticks(range, step) }
            }
        }
    }

    /// Covers `values` from one tick to another, for a y axis. Zero is included unless that would
    /// squeeze them into the top half.
    pub fn spanning(scale: &Scale, values: &[f64]) -> Self {
        if *scale == Scale::Log {
            let positive: Vec<_> = values.iter().copied().filter(|&value| value > 0.0).collect();
            let ruler = Self::around(scale, &positive, 0.0);
            return Self { ticks: log_ticks(ruler.range), ..ruler };
        }
        let [least, most] = extent(values.iter().copied());
        let low = if least <= most / 2.0 || least == most { least.min(0.0) } else { least };
        let high = if most > low { most + 0.02 * (most - low) } else { low + 1.0 };
        let step = round_step((high - low) / STEPS_WANTED, most > 1.0 && all_whole(values));
        let range = [(low / step).floor() * step, (high / step).ceil() * step];
        Self { is_log: false, range, ticks: linear_ticks(range, step) }
    }

    /// How far along the axis `value` is, from 0 to 1. One that is off the axis stops at its end.
    pub fn share(&self, value: f64) -> f64 {
        let [low, high] = self.range;
        let value = if self.is_log { libm::log10(value.max(f64::MIN_POSITIVE)) } else { value };
        ((value - low) / (high - low)).clamp(0.0, 1.0)
    }

    /// Blanks the labels that would run into the one before. `width` is a share of the axis.
    pub fn thin_labels(&mut self, width: impl Fn(&str) -> f64) {
        let widest = self.ticks.iter().map(|tick| width(&tick.label)).fold(0.0, f64::max);
        let mut free_from = 0.0;
        for position in 0..self.ticks.len() {
            let share = self.share(self.ticks[position].value);
            if share < free_from {
                self.ticks[position].label.clear();
            } else {
                free_from = share + widest * LABEL_SPACING;
            }
        }
    }
}

/// The least of 1, 2 or 5 times a power of ten that is at least `rough`.
pub(crate) fn round_step(rough: f64, must_be_whole: bool) -> f64 {
    let power = libm::exp10(libm::log10(rough).floor());
    let step = [1.0, 2.0, 5.0].map(|digit| digit * power).into_iter().find(|&step| step >= rough);
    step.unwrap_or(10.0 * power).max(if must_be_whole { 1.0 } else { 0.0 })
}

fn linear_ticks([low, high]: [f64; 2], step: f64) -> Vec<Tick> {
    const SLACK: f64 = 1e-6;
    let [first, last] = [(low / step - SLACK).ceil(), (high / step + SLACK).floor()];
    let places = (-libm::log10(step) - SLACK).ceil().max(0.0) as usize;
    let tick = |multiple: i64| {
        let value = multiple as f64 * step;
        Tick { value, label: if step >= 1e4 { short(value) } else { format!("{value:.places$}") } }
    };
    (first as i64..=last as i64).map(tick).collect()
}

fn log_ticks([low, high]: [f64; 2]) -> Vec<Tick> {
    let digits: &[f64] = if high - low > 3.5 { &[1.0] } else { &[1.0, 2.0, 5.0] };
    let decades = (low.floor() as i32..=high as i32).map(|power| libm::exp10(power.into()));
    decades
        .flat_map(|decade| digits.iter().map(move |digit| digit * decade))
        .filter(|&value| (low..=high).contains(&libm::log10(value)))
        .map(|value| Tick { value, label: short(value) })
        .collect()
}

fn binary_ticks(least: f64, most: f64) -> Vec<Tick> {
    const RAISED: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    let raise = |digit: char| digit.to_digit(10).map_or('⁻', |digit| RAISED[digit as usize]);
    let tick = |power: i32| {
        let (value, raised) = (libm::exp2(power.into()), power.to_string());
        let as_power = || ['2'].into_iter().chain(raised.chars().map(raise)).collect();
        Tick { value, label: if most > 4096.0 { as_power() } else { short(value) } }
    };
    (libm::log2(least) as i32..=libm::log2(most) as i32).map(tick).collect()
}

/// Such as `200k`.
fn short(value: f64) -> String {
    match value.abs() {
        1e12.. => format!("{:.4e}", value).replace(".0000", ""),
        1e9.. => significant(value / 1e9, 9) + "G",
        1e6.. => significant(value / 1e6, 6) + "M",
        1e4.. => significant(value / 1e3, 6) + "k",
        _ => significant(value, 6),
    }
}

fn all_whole(values: &[f64]) -> bool {
    values.iter().all(|value| value.fract() == 0.0)
}

/// Values that differ only by rounding have no extent, or the axis would magnify that.
fn extent(values: impl Iterator<Item = f64>) -> [f64; 2] {
    const ROUNDING: f64 = 1e-9;
    let widen = |[least, most]: [f64; 2], [value, _]: [f64; 2]| [least.min(value), most.max(value)];
    let [least, most] = values.map(|value| [value; 2]).reduce(widen).unwrap_or([1.0; 2]);
    if most - least > ROUNDING * most.abs() { [least, most] } else { [most; 2] }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(ruler: Ruler) -> String {
        ruler.ticks.into_iter().map(|tick| tick.label).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn only_a_geometric_sweep_gets_a_log_axis() {
        for geometric in [&[8.0, 16.0, 32.0][..], &[1.0, 2.0, 5.0, 10.0, 20.0], &[0.01, 0.1, 1.0]] {
            assert_eq!(Scale::for_sweep(geometric), Scale::Log, "{geometric:?}");
        }
        for other in [&[1.0, 2.0, 3.0, 4.0, 5.0][..], &[0.0, 1.0, 10.0, 100.0], &[1.0, 1000.0]] {
            assert_eq!(Scale::for_sweep(other), Scale::Linear, "{other:?}");
        }
    }

    #[test]
    fn ticks_fall_on_round_numbers() {
        let across = |scale, values: &[f64]| labels(Ruler::around(&scale, values, 0.0));
        assert_eq!(across(Scale::Linear, &[0.0, 0.5]), "0.0 0.1 0.2 0.3 0.4 0.5");
        assert_eq!(across(Scale::Linear, &[1.0, 3.0]), "1 2 3");
        assert_eq!(across(Scale::Log, &[1.0, 20.0]), "1 2 5 10 20");
        assert_eq!(across(Scale::Log, &[2048.0, 8192.0]), "2¹¹ 2¹² 2¹³");
        let up = |values: &[f64]| labels(Ruler::spanning(&Scale::Linear, values));
        assert_eq!(up(&[1e5, 9e5]), "0 200k 400k 600k 800k 1M");
        assert_eq!(up(&[3.8, 5.1]), "3.6 3.8 4.0 4.2 4.4 4.6 4.8 5.0 5.2");
        assert_eq!(up(&[0.0, 0.0]), "0.0 0.2 0.4 0.6 0.8 1.0");
        assert_eq!(up(&[2.0, 2f64.next_up()]), "0.0 0.5 1.0 1.5 2.0 2.5");
    }
}
