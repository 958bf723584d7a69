//! Axes: their ranges, their ticks, and where a value falls on one.

use crate::report::number::significant;

const STEPS_WANTED: f64 = 7.0;
/// For rounding, at the ends of an axis.
const SLACK: f64 = 1e-6;

#[derive(Default)]
pub(crate) struct Axis {
    pub label: String,
    pub scale: Scale,
    /// Where it starts and ends, if that is not left to the values.
    pub limits: [Option<f64>; 2],
}

impl Axis {
    pub fn new(label: impl Into<String>, scale: Scale) -> Self {
        Self { label: label.into(), scale, limits: [None; 2] }
    }

    pub(super) fn has_limits(&self) -> bool {
        self.limits != [None; 2]
    }
}

#[derive(Clone, Default, PartialEq, Debug)]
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
    pub label: String,
}

impl Ruler {
    /// For an x axis, with this `margin` at each end.
    pub fn across(axis: &Axis, values: &[f64], margin: f64) -> Self {
        Self::around(&axis.scale, values, margin).within(axis.limits)
    }

    /// For a y axis.
    pub fn up(axis: &Axis, values: &[f64]) -> Self {
        Self::spanning(&axis.scale, values).within(axis.limits)
    }

    fn within(self, limits: [Option<f64>; 2]) -> Self {
        let [low, high] =
            limits.map(|limit| limit.map(|it| if self.is_log { libm::log10(it) } else { it }));
        let ([least, most], span) = (self.range, self.range[1] - self.range[0]);
        let range = match (low, high) {
            (None, None) => return self,
            (Some(low), Some(high)) => [low, high],
            (Some(low), None) => [low, if most > low { most } else { low + span.max(low.abs()) }],
            (None, Some(high)) => {
                [if least < high { least } else { high - span.max(high.abs()) }, high]
            }
        };
        let step = round_step((range[1] - range[0]) / STEPS_WANTED, false);
        Self {
            range,
            ticks: if self.is_log { log_ticks(range) } else { linear_ticks(range, step) },
            ..self
        }
    }

    /// Covers `values` with a margin at each end.
    fn around(scale: &Scale, values: &[f64], margin: f64) -> Self {
        let [least, most] =
            extent(values.iter().copied().filter(|&it| it > 0.0 || *scale != Scale::Log));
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
                let is_binary = most >= 4.0 * least
                    && [least, most].iter().all(|&it| libm::log2(it).fract() == 0.0);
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

    /// Covers `values` from one tick to another. Zero is included unless that would
    /// squeeze them into the top half.
    fn spanning(scale: &Scale, values: &[f64]) -> Self {
        if *scale == Scale::Log {
            let ruler = Self::around(scale, values, 0.0);
            return Self { ticks: log_ticks(ruler.range), ..ruler };
        }
        let [least, most] = extent(values.iter().copied());
        let low = if least <= most / 2.0 || least == most { least.min(0.0) } else { least };
        let high = if most > low { most + 0.02 * (most - low) } else { low + 1.0 };
        let step = round_step((high - low) / STEPS_WANTED, most > 1.0 && all_whole(values));
        let range = [(low / step).floor() * step, (high / step).ceil() * step];
        Self { is_log: false, range, ticks: linear_ticks(range, step) }
    }

    /// How far along the axis `value` is. It is from 0 to 1 unless that is past a limit.
    pub fn share(&self, value: f64) -> f64 {
        const FAR_OFF: f64 = 1e3;
        let [low, high] = self.range;
        let value = if self.is_log { libm::log10(value.max(f64::MIN_POSITIVE)) } else { value };
        ((value - low) / (high - low)).clamp(-FAR_OFF, FAR_OFF)
    }

    pub fn covers(&self, value: f64) -> bool {
        (-SLACK..=1.0 + SLACK).contains(&self.share(value))
    }

    pub fn has_a_place_for(&self, value: f64) -> bool {
        value > 0.0 || !self.is_log
    }

    /// Those that are at least this share of the axis apart.
    pub fn spaced_ticks(&self, gap: f64) -> Vec<&Tick> {
        let mut free_from = f64::MIN;
        let has_room = |tick: &&Tick| {
            let share = self.share(tick.value);
            (share >= free_from).then(|| free_from = share + gap).is_some()
        };
        self.ticks.iter().filter(has_room).collect()
    }
}

/// The least of 1, 2 or 5 times a power of ten that is at least `rough`.
pub(crate) fn round_step(rough: f64, must_be_whole: bool) -> f64 {
    let power = libm::exp10(libm::log10(rough).floor());
    let step = [1.0, 2.0, 5.0].map(|digit| digit * power).into_iter().find(|&step| step >= rough);
    step.unwrap_or(10.0 * power).max(if must_be_whole { 1.0 } else { 0.0 })
}

fn linear_ticks([low, high]: [f64; 2], step: f64) -> Vec<Tick> {
    let [first, last] = [(low / step - SLACK).ceil(), (high / step + SLACK).floor()];
    let places = (-libm::log10(step) - SLACK).ceil().max(0.0) as usize;
    let tick = |multiple: i64| {
        let value = multiple as f64 * step;
        Tick { value, label: if step >= 1e4 { short(value) } else { format!("{value:.places$}") } }
    };
    (first as i64..=last as i64).map(tick).collect()
}

fn log_ticks([low, high]: [f64; 2]) -> Vec<Tick> {
    let digits: &[f64] = match high - low {
        3.5.. => &[1.0],
        0.7.. => &[1.0, 2.0, 5.0],
        _ => {
            let range = [low, high].map(libm::exp10);
            return linear_ticks(range, round_step((range[1] - range[0]) / STEPS_WANTED, false));
        }
    };
    let powers = (low.floor() as i32..=high.ceil() as i32).step_by(1 + (high - low) as usize / 12);
    powers
        .flat_map(|power| digits.iter().map(move |digit| digit * libm::exp10(power.into())))
        .filter(|&value| (low - SLACK..=high + SLACK).contains(&libm::log10(value)))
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
