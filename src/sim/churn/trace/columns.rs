//! Finding the time, the node and the event in a trace's rows.

use std::time::UNIX_EPOCH;

use super::Event;
use crate::delimited::{Row, Sheet};
use crate::error::Result;
use crate::time::Time;

/// What a header may call each column, the surest first.
const HEADINGS: [&[&str]; 3] = [
    &["time", "timestamp", "t", "at", "when", "datetime", "date", "seconds"],
    &["node", "nodeid", "peer", "host", "machine", "name", "who", "ip", "address", "id"],
    &["event", "action", "state", "status", "type", "kind", "what"],
];

const EVENTS: [(Event, &[&str]); 4] = [
    (Event::Join, &["join", "joins", "joined", "rejoin", "arrive", "arrival", "up", "online"]),
    (Event::Leave, &["leave", "leaves", "left", "quit"]),
    (Event::Crash, &["crash", "crashes", "crashed", "fail", "fails", "failed", "failure"]),
    (Event::Departure, &["down", "offline", "depart", "departure"]),
];

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Columns {
    pub time: usize,
    pub node: usize,
    event: usize,
    /// What a bare 1 among the times stands for.
    unit: Time,
}

impl Columns {
    const UNNAMED: Self = Self { time: 0, node: 1, event: 2, unit: Time::from_secs(1) };

    /// The columns, and the rows below any title and header, each with its position in the sheet.
    pub fn find(sheet: &Sheet) -> (Self, impl Iterator<Item = (usize, Row<'_>)>) {
        let is_sound = |row: &Row<'_>| {
            let has = |test: fn(&Row<'_>, usize) -> bool| (0..row.width()).any(|at| test(row, at));
            row.width() >= 3 && has(is_time) && has(is_event)
        };
        let above = sheet.rows().take_while(|row| !is_sound(row)).enumerate();
        let header = above.filter_map(|(at, row)| Some((at + 1, Self::named_by(&row)?))).last();
        // With no header, a first row that has gone wrong must not pass for a title.
        let is_meant = |row: &Row<'_>| {
            is_sound(row) || row.width() >= 2 && is_time(row, 0) || is_event(row, 2)
        };
        let (first, columns) = header.unwrap_or_else(|| {
            (sheet.rows().take_while(|row| !is_meant(row)).count(), Self::UNNAMED)
        });
        // Files that were put end to end repeat their header.
        let is_header = move |row: &Row<'_>| {
            !is_event(row, columns.event)
                && !is_time(row, columns.time)
                && Self::named_by(row) == Some(columns)
        };
        (columns, sheet.rows().enumerate().skip(first).filter(move |(_, row)| !is_header(row)))
    }

    pub fn read<'r>(self, row: &'r Row<'_>) -> Result<(Time, &'r str, Event)> {
        let (at, name, word) = (self.time_in(row)?, row.cell(self.node), row.cell(self.event));
        match event(word) {
            _ if name.is_empty() => Err(row.error("the node is missing")),
            _ if word.is_empty() => Err(row.error("the event is missing")),
            Some(event) => Ok((at, name, event)),
            None => Err(row
                .error_in(self.event, format!("`{word}` is not an event"))
                .help("write `join`, `leave` or `crash`, or else `up` or `down`".to_owned())),
        }
    }

    /// Columns that the header calls something else take the places that are left, in order.
    fn named_by(header: &Row<'_>) -> Option<Self> {
        let mut named = [None; 3];
        // In a header of `time`, `event id` and `event`, the exact name is the one that is meant.
        for is_exact in [true, false] {
            for (role, names) in HEADINGS.iter().enumerate() {
                let heads = |name: &str, column: usize| {
                    let words = words(header.cell(column));
                    !named.contains(&Some(column))
                        && words.iter().any(|word| word == name)
                        && (words.len() == 1 || !is_exact)
                };
                let mut found = names.iter().flat_map(|name| {
                    (0..header.width()).filter(move |&column| heads(name, column))
                });
                named[role] = named[role].or(found.next());
            }
        }
        if header.width() < 3 || named == [None; 3] || is_time(header, named[0].unwrap_or(0)) {
            return None;
        }
        let mut left = (0..).filter(|&column| !named.contains(&Some(column)));
        let [time, node, event] = named.map(|column| column.or_else(|| left.next()));
        let unit = words(header.cell(time?)).iter().find_map(|word| unit(word));
        Some(Self {
            time: time?,
            node: node?,
            event: event?,
            unit: unit.unwrap_or(Self::UNNAMED.unit),
        })
    }

    fn time_in(self, row: &Row<'_>) -> Result<Time> {
        let cell = row.cell(self.time);
        let refusal = |what: &str| row.error_in(self.time, format!("`{cell}` {what}"));
        if !row.is_number(self.time) {
            let help = "write seconds, `90 min`, `1:30:00` or `2024-05-17 01:30:00`; without a \
                        header, the columns are time, node and event";
            return match cell {
                "" => Err(row.error("the time is missing")),
                _ => spelt_time(cell).ok_or_else(|| refusal("is not a time").help(help.to_owned())),
            };
        }
        match row.number(self.time)? * self.unit.micros() as f64 {
            ..0.0 => Err(refusal("is before the start of the run")),
            micros if micros > Time::LIMIT.micros() as f64 => {
                Err(refusal("is over the limit of 100 years").help(
                    "times are in seconds, unless the header names a unit, as `time_ms` does"
                        .to_owned(),
                ))
            }
            micros => Ok(Time::rounded(micros)),
        }
    }
}

fn is_time(row: &Row<'_>, column: usize) -> bool {
    row.is_number(column) || spelt_time(row.cell(column)).is_some()
}

fn is_event(row: &Row<'_>, column: usize) -> bool {
    event(row.cell(column)).is_some()
}

fn event(word: &str) -> Option<Event> {
    let is_among = |words: &[&str]| words.iter().any(|known| known.eq_ignore_ascii_case(word));
    EVENTS.into_iter().find(|(_, words)| is_among(words)).map(|(event, _)| event)
}

/// A duration with its unit, a clock's `h:mm:ss`, or a date and time in UTC.
fn spelt_time(cell: &str) -> Option<Time> {
    if let Ok(date) = humantime::parse_rfc3339_weak(cell.trim_end_matches("+00:00")) {
        return Some(Time::from_micros(date.duration_since(UNIX_EPOCH).ok()?.as_micros() as u64));
    }
    let cell = cell.replace(',', ".");
    match cell.split(':').collect::<Vec<_>>()[..] {
        [hours, minutes, seconds] => format!("{hours}h {minutes}min {seconds}s").parse().ok(),
        _ => cell.parse().ok(),
    }
}

fn unit(word: &str) -> Option<Time> {
    let word = match word {
        "µs" | "μs" | "micros" | "microseconds" => "us",
        "milliseconds" => "ms",
        word => word,
    };
    format!("1 {word}").parse().ok()
}

/// In lower case. `Time (ms)`, `time_ms` and `timeMs` all have two.
fn words(heading: &str) -> Vec<String> {
    let (mut spaced, mut follows_lowercase) = (String::new(), false);
    for letter in heading.chars() {
        spaced.extend((follows_lowercase && letter.is_uppercase()).then_some(' '));
        spaced.push(if letter.is_alphabetic() { letter } else { ' ' });
        follows_lowercase = letter.is_lowercase();
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}
