//! Virtual time, in whole microseconds.

use std::fmt::{self, Display};
use std::ops::{Add, Sub};
use std::str::FromStr;

use serde::{Serialize, Serializer};

use super::scalar::read_as_scalar;

/// A length of time, or the instant that long after the start of the run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Time(u64);

const MICROS_PER_SECOND: u64 = 1_000_000;
/// Durations are read exactly, to this many decimals of a nanosecond.
const DECIMALS: usize = 18;
const PARTS_PER_MICRO: u128 = 1_000 * 10u128.pow(DECIMALS as u32);
const UNITS: [(&str, u64); 5] = [
    ("d", 86_400 * MICROS_PER_SECOND),
    ("h", 3_600 * MICROS_PER_SECOND),
    ("min", 60 * MICROS_PER_SECOND),
    ("s", MICROS_PER_SECOND),
    ("ms", 1_000),
];

impl Time {
    pub const ZERO: Self = Self(0);
    pub const NEVER: Self = Self(u64::MAX);
    /// The longest time that a scenario may name or draw: 100 years.
    pub const LIMIT: Self = Self::from_secs(36_525 * 86_400);

    pub const fn from_micros(micros: u64) -> Self {
        Self(micros)
    }

    pub const fn from_millis(millis: u64) -> Self {
        Self(millis * 1_000)
    }

    pub const fn from_secs(secs: u64) -> Self {
        Self(secs * MICROS_PER_SECOND)
    }

    /// The nearest whole microsecond, at most [`Time::LIMIT`].
    #[inline]
    pub fn rounded(micros: f64) -> Self {
        // Signed numbers convert in one instruction.
        Self(((micros + 0.5) as i64).max(0) as u64).min(Self::LIMIT)
    }

    pub const fn micros(self) -> u64 {
        self.0
    }

    /// To the microsecond below, and at most the limit.
    pub fn of(duration: std::time::Duration) -> Self {
        Self(duration.as_micros().min(Self::LIMIT.0.into()) as u64)
    }

    pub fn times(self, factor: u32) -> Self {
        Self(self.0.saturating_mul(factor.into())).min(Self::LIMIT)
    }

    pub fn secs(self) -> f64 {
        self.0 as f64 / MICROS_PER_SECOND as f64
    }
}

impl Add for Time {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Sub for Time {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl FromStr for Time {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        if text.parse::<f64>().is_ok_and(f64::is_finite) {
            return Err(format!("`{text}` has no unit; write \"{text}ms\" or \"{text}s\""));
        }
        // To humantime a lone capital M is a month, and to most people a minute.
        if text.split(|c: char| !c.is_alphabetic()).any(|unit| unit == "M") {
            return Err(format!("the M in `{text}` is ambiguous; write `min` for minutes"));
        }
        let parts = terms(&text.to_lowercase())
            .ok_or_else(|| format!("`{text}` is not a duration such as \"50ms\" or \"1.5min\""))?;
        let micros = parts / PARTS_PER_MICRO;
        if micros > Self::LIMIT.0.into() {
            Err(format!("`{text}` is over the limit of 100 years"))
        } else if parts % PARTS_PER_MICRO != 0 {
            Err(format!("`{text}` is finer than the clock, which counts microseconds"))
        } else {
            Ok(Self(micros as u64))
        }
    }
}

/// The nanoseconds in a unit such as `ms` or `hours`, in lower case.
pub(crate) fn nanos_in(unit: &str) -> Option<u64> {
    let unit = match unit {
        "nanosecond" | "nanoseconds" => "ns",
        "μs" | "micros" | "microsecond" | "microseconds" => "us",
        "millisecond" | "milliseconds" => "ms",
        _ if unit.chars().all(char::is_alphabetic) => unit,
        _ => return None,
    };
    Some(humantime::parse_duration(&format!("1{unit}")).ok()?.as_nanos() as u64)
}

/// The sum of terms such as `1.5h`, in [`PARTS_PER_MICRO`]. Only the units are left to humantime,
/// which overflows, joins `1 5s` into 15 s, and refuses most fractions of an hour.
fn terms(mut text: &str) -> Option<u128> {
    let mut sum = 0;
    loop {
        let (number, rest) = text.split_at(text.find(char::is_alphabetic)?);
        text = rest.trim_start_matches(char::is_alphabetic);
        let unit = nanos_in(&rest[..rest.len() - text.len()])?;
        sum = fixed_point(number.trim())?.saturating_mul(unit.into()).saturating_add(sum);
        if text.is_empty() {
            return Some(sum);
        }
    }
}

/// A number times 10 to the [`DECIMALS`].
fn fixed_point(number: &str) -> Option<u128> {
    let (whole, decimals) = number.split_once('.').unwrap_or((number, ""));
    let decimals = decimals.trim_end_matches('0');
    // A space may group thousands.
    let is_grouped = whole.split(' ').skip(1).all(|group| group.len() == 3);
    let digits = format!("{}{decimals:0<DECIMALS$}", whole.replace(' ', ""));
    let is_number = !whole.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    (is_number && is_grouped && decimals.len() <= DECIMALS)
        .then(|| digits.parse().unwrap_or(u128::MAX))
}

/// Exact, in the largest unit that divides it.
impl Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match UNITS.iter().find(|(_, micros)| self.0.is_multiple_of(*micros)) {
            _ if self.0 == 0 => f.write_str("0s"),
            Some((unit, micros)) => write!(f, "{}{unit}", self.0 / micros),
            None => write!(f, "{}us", self.0),
        }
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

read_as_scalar!(Time, "a duration in quotes, with a unit, such as \"50ms\"", Text(it) => it.parse());

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_read_as_people_write_them() {
        for (text, micros) in [
            ("40ms", 40_000),
            (" 40 ms", 40_000),
            ("40MS", 40_000),
            ("0.5s", 500_000),
            ("169.5min", 10_170_000_000),
            ("1h 30m", 5_400_000_000),
            ("1h30m", 5_400_000_000),
            ("0.333h", 1_198_800_000),
            ("0.001d", 86_400_000),
            ("1 500 ms", 1_500_000),
            ("0s", 0),
        ] {
            let time: Time = text.parse().unwrap();
            assert_eq!(time.micros(), micros, "{text}");
            assert_eq!(time.to_string().parse(), Ok(time));
        }
    }

    #[test]
    fn doubtful_durations_name_their_cause() {
        for (text, cause) in [
            ("50", "no unit"),
            ("0", "no unit"),
            ("5M", "ambiguous"),
            ("1500ns", "microseconds"),
            ("101years", "limit"),
            ("18446744073709551615s 1000ms", "limit"),
            ("-1s", "not a duration"),
            ("1 5s", "not a duration"),
            ("1.5 5s", "not a duration"),
            ("1h 30", "not a duration"),
        ] {
            assert!(text.parse::<Time>().unwrap_err().contains(cause), "{text}");
        }
    }
}
