//! What a trace's cells may hold: events, times and their units.

use std::sync::LazyLock;

use chrono::NaiveDate;
use chrono::format::{Item, Parsed, StrftimeItems, parse_and_remainder};
use serde::{Deserialize, Serialize};

use super::Event;
use crate::base::{Time, nanos_in};

const EVENTS: [(Event, &[&str]); 5] = [
    (Event::Join, &["join", "joins", "joined", "rejoin", "arrive", "arrival", "add", "added"]),
    (Event::Up, &["up", "online"]),
    (Event::Leave, &["leave", "leaves", "left", "quit"]),
    (Event::Crash, &["crash", "crashes", "crashed", "fail", "fails", "failed", "failure"]),
    (Event::Down, &["down", "offline", "depart", "departure", "remove", "removed"]),
];

/// What a bare 1 among the times stands for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct TimeUnit(String);

impl TimeUnit {
    pub(super) fn micros(&self) -> f64 {
        nanos_in(&self.0).expect("it was checked as it was read") as f64 / 1e3
    }
}

impl TryFrom<String> for TimeUnit {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let unit = name.trim().to_lowercase();
        match nanos_in(&unit) {
            Some(nanos) if nanos <= 86_400_000_000_000 => Ok(Self(unit)),
            _ => Err(format!(
                "`{name}` is not a unit of time; write \"ns\", \"us\", \"ms\", \"s\", \"min\", \"h\" or \"d\""
            )),
        }
    }
}

impl From<TimeUnit> for String {
    fn from(unit: TimeUnit) -> Self {
        unit.0
    }
}

pub(super) fn event(word: &str) -> Option<Event> {
    let is_among = |words: &[&str]| words.iter().any(|known| known.eq_ignore_ascii_case(word));
    EVENTS.into_iter().find(|(_, words)| is_among(words)).map(|(event, _)| event)
}

/// A state that is written as a truth value.
pub(super) fn flag(cell: &str) -> Option<bool> {
    let is_among = |words: [&str; 4]| words.iter().any(|known| known.eq_ignore_ascii_case(cell));
    let values = [(true, ["true", "yes", "1", "1.0"]), (false, ["false", "no", "0", "0.0"])];
    values.into_iter().find(|(_, words)| is_among(*words)).map(|(value, _)| value)
}

/// If a `heading` names a state, as `is_online` and `failed` do, whether that is up.
pub(super) fn state_in(heading: &str) -> Option<bool> {
    words(heading).iter().find_map(|word| match &**word {
        "alive" | "reachable" | "available" => Some(true),
        "dead" | "unreachable" | "unavailable" | "outage" => Some(false),
        _ => event(word).map(Event::is_join),
    })
}

/// A duration with its unit, a clock's `h:mm:ss`, or a date.
pub(super) fn spelt_time(cell: &str) -> Option<Time> {
    let cell = if cell.contains(',') { &cell.replace(',', ".") } else { cell };
    if cell.get(4..5) == Some("-") {
        return date(cell);
    }
    match cell.split(':').collect::<Vec<_>>()[..] {
        [hours, minutes, seconds] => format!("{hours}h {minutes}min {seconds}s").parse().ok(),
        _ => cell.parse().ok(),
    }
}

/// Whether this is a date with no time of day.
pub(super) fn is_day(cell: &str) -> bool {
    cell.parse::<NaiveDate>().is_ok()
}

/// Since 1970. It is in UTC, unless it gives its offset.
fn date(cell: &str) -> Option<Time> {
    /// Each is read from where the one before has stopped, and any but the first may be absent.
    static PARTS: LazyLock<[Vec<Item<'_>>; 4]> = LazyLock::new(|| {
        ["%F", "%R", ":%S%.f", " %#z"].map(|format| StrftimeItems::new(format).collect())
    });
    let ([day, clock, seconds, offset], mut parsed) = (&*PARTS, Parsed::new());
    let mut read =
        |text, part: &[Item<'_>]| parse_and_remainder(&mut parsed, text, part.iter()).ok();
    let rest = read(cell, day)?;
    let rest = rest.strip_suffix("UTC").or(rest.strip_suffix("utc")).unwrap_or(rest).trim_end();
    let mut rest = match rest.strip_prefix(['T', 't', ' ']) {
        Some(time) => read(time, clock)?,
        None if rest.is_empty() => read("00:00", clock)?,
        None => return None,
    };
    if rest.starts_with(':') {
        rest = read(rest, seconds)?;
    }
    if !rest.is_empty() {
        read(rest, offset).filter(|rest| rest.is_empty())?;
    }
    let local = parsed.to_naive_date().ok()?.and_time(parsed.to_naive_time().ok()?);
    let offset = i64::from(parsed.offset().unwrap_or(0)) * 1_000_000;
    (local.and_utc().timestamp_micros() - offset).try_into().ok().map(Time::from_micros)
}

/// The units that a `heading` names. Those in brackets hide the others, as in `time of day (s)`.
pub(super) fn units_in(heading: &str) -> Vec<TimeUnit> {
    let units = |text: &str| {
        let words = words(text);
        let is_free = |&at: &usize| at == 0 || words[at - 1] != "of";
        let mut units: Vec<TimeUnit> =
            (0..words.len()).filter(is_free).flat_map(|at| words[at].clone().try_into()).collect();
        units.dedup_by(|a, b| a.micros() == b.micros());
        units
    };
    Some(units(bracketed(heading)))
        .filter(|units| !units.is_empty())
        .unwrap_or_else(|| units(heading))
}

/// What follows a heading's first bracket.
pub(super) fn bracketed(heading: &str) -> &str {
    heading.split_once(['(', '[']).map_or("", |(_, rest)| rest.trim_end_matches([')', ']']))
}

/// In lower case. `Time (ms)`, `time_ms` and `timeMs` all have two.
pub(super) fn words(heading: &str) -> Vec<String> {
    let (mut spaced, mut follows_lowercase) = (String::new(), false);
    for letter in heading.chars() {
        spaced.extend((follows_lowercase && letter.is_uppercase()).then_some(' '));
        spaced.push(if letter.is_alphanumeric() { letter } else { ' ' });
        follows_lowercase = letter.is_lowercase();
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_is_one_instant_in_every_zone_and_spelling() {
        for date in [
            "2024-03-31 01:59:00.000+01:00",
            "2024-03-30T19:59:00-05:00",
            "2024-03-31 00:59:00 +0000",
            "2024-03-31 00:59:00 UTC",
            "2024-03-31t00:59:00,0z",
            "2024-03-31 00:59",
            "2024-03-31T02:59+02",
        ] {
            assert_eq!(spelt_time(date), Some(Time::from_secs(1_711_846_740)), "{date}");
        }
        assert_eq!(spelt_time("2024-03-31 00:59:00 CET"), None);
    }

    #[test]
    fn a_heading_names_its_unit() {
        for (heading, micros) in [
            ("Zeit (min)", &[6e7][..]),
            ("time_ns", &[1e-3]),
            ("time of day (s)", &[1e6]),
            ("time of day", &[]),
            ("days and hours", &[8.64e10, 3.6e9]),
        ] {
            assert_eq!(Vec::from_iter(units_in(heading).iter().map(TimeUnit::micros)), micros);
        }
    }
}
