//! The speed of a link.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Serialize, Serializer};

use crate::base::scalar::read_as_scalar;

const PREFIXES: [(&str, u64); 8] = [
    ("T", 1_000_000_000_000),
    ("G", 1_000_000_000),
    ("M", 1_000_000),
    ("k", 1_000),
    ("", 1),
    ("Gi", 1 << 30),
    ("Mi", 1 << 20),
    ("Ki", 1 << 10),
];
const FASTEST: f64 = 1e15;

/// In bits a second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rate(u64);

impl Rate {
    pub fn nanos_per_byte(self) -> f64 {
        8e9 / self.0 as f64
    }
}

impl FromStr for Rate {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let unclear = || format!("`{text}` is not a rate such as \"1Mbit/s\" or \"128 kB/s\"");
        let end = text.rfind(|it: char| it.is_ascii_digit()).ok_or_else(unclear)? + 1;
        let number: f64 = text[..end].parse().map_err(|_| unclear())?;
        let unit = text[end..].replace(' ', "");
        if unit.is_empty() {
            return Err(without_a_unit(text));
        }
        // Whoever writes one of these does not mind the case, which is all that tells the two apart.
        if ["mb/s", "gb/s"].contains(&&*unit) || unit.ends_with("BPS") || unit.ends_with("B/S") {
            return Err(format!("`{text}` could be bits or bytes; write `bit/s` or `B/s`"));
        }
        let bits = (number * bits_in(&unit).ok_or_else(unclear)? as f64).round();
        match bits {
            1.0..=FASTEST => Ok(Self(bits as u64)),
            ..1.0 => Err(format!("at `{text}` nothing is ever sent; the least rate is 1bit/s")),
            _ => Err(format!("`{text}` is over the limit of {}", Self(FASTEST as u64))),
        }
    }
}

fn bits_in(unit: &str) -> Option<u64> {
    let lower = unit.to_ascii_lowercase();
    let amount = ["/s", "/sec", "ps"].iter().find_map(|it| lower.strip_suffix(it))?;
    let (prefix, _) = amount.split_once('b')?;
    let bits = match &amount[prefix.len()..] {
        "b" if unit[prefix.len()..].starts_with('B') => 8,
        "byte" | "bytes" => 8,
        "b" | "bit" | "bits" => 1,
        _ => return None,
    };
    Some(bits * PREFIXES.iter().find(|it| it.0.eq_ignore_ascii_case(prefix))?.1)
}

fn without_a_unit(number: impl Display) -> String {
    format!("the rate `{number}` has no unit; write \"{number}kbit/s\" or \"{number}kB/s\", say")
}

/// Exact, with the largest decimal prefix that divides it.
impl Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fitting = PREFIXES.into_iter().find(|it| self.0.is_multiple_of(it.1));
        let (prefix, size) = fitting.unwrap_or(("", 1));
        write!(f, "{}{prefix}bit/s", self.0 / size)
    }
}

impl Serialize for Rate {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

read_as_scalar!(
    Rate,
    "a rate such as \"1Mbit/s\"",
    Text(text) => text.parse(),
    Whole(number) => Err(without_a_unit(number)),
    Float(number) if number.is_finite() => Err(without_a_unit(number)),
);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rate_is_read_as_people_write_it() {
        let megabit = ["1Mbit/s", " 1 mbps ", "1e6 bit/s", "125 kB/s", "125KBps", "0.001 Gb/s"];
        for text in megabit.into_iter().chain(["1000 kbits / sec", "125000 Bytes/s"]) {
            assert_eq!(text.parse(), Ok(Rate(1_000_000)), "{text}");
        }
        assert_eq!("1 KiB/s".parse::<Rate>().unwrap().to_string(), "8192bit/s");
        assert_eq!(Rate(1_500_000).to_string(), "1500kbit/s");
    }

    #[test]
    fn a_rate_that_is_in_doubt_is_refused_with_the_cause() {
        for (text, cause) in [
            ("100", "has no unit"),
            ("0 kB/s", "nothing is ever sent"),
            ("-1Mbit/s", "nothing is ever sent"),
            ("1mb/s", "bits or bytes"),
            ("1 MBPS", "bits or bytes"),
            ("1e30bit/s", "over the limit"),
            ("1MB", "is not a rate"),
            ("1,5 Mbit/s", "is not a rate"),
            ("1 \u{b5}b/s", "is not a rate"),
        ] {
            assert!(text.parse::<Rate>().unwrap_err().contains(cause), "{text}");
        }
    }
}
