//! Reading the time, the node and the event from a trace's rows.

use super::Event;
use super::cells::{self, TimeUnit, spelt_time};
use super::header::{self, Events, is_time};
use crate::base::delimited::{ColumnName, Row, Sheet};
use crate::base::{Result, Time};

/// These say when time starts, and not in what it is counted.
const EPOCHS: [&str; 4] = ["", "utc", "unix", "epoch"];

pub(super) struct Columns<'a> {
    pub time: usize,
    pub node: usize,
    event: usize,
    events: Events,
    /// The state that a true flag stands for. Under a heading such as `down`, that is not up.
    is_true_up: bool,
    /// The date, where the time is one of day.
    day: Option<usize>,
    /// What a bare 1 among the times stands for.
    unit_us: f64,
    /// With its position among the sheet's rows.
    header: Option<(usize, Row<'a>)>,
    /// Whether the times are bare numbers, and nothing gives their unit.
    pub assumes_seconds: bool,
    pub doubt: Option<String>,
}

impl<'a> Columns<'a> {
    /// There are three `names` or none.
    pub fn find(sheet: &'a Sheet, names: &[ColumnName], unit: Option<&TimeUnit>) -> Result<Self> {
        let events = Events::of(sheet);
        let (sample, mut header) = header::find(sheet, events);
        let [time, node, event] = match (names, &sample) {
            ([], None) => [0, 1, 2],
            ([], Some(sample)) => {
                header::columns(sheet, events, sample, header.as_ref().map(|it| &it.1))?
            }
            _ => {
                let named = sheet.find_columns(names)?;
                header = named.header.or(header);
                [0, 1, 2].map(|role| named.columns[role])
            }
        };
        let heading = |column| header.as_ref().map_or("", |(_, row)| row.cell(column));
        let day = sample.as_ref().and_then(|row| {
            let is_day =
                |&it: &usize| cells::is_day(row.cell(it)) || cells::words(heading(it)) == ["date"];
            let is_of_day = row.cell(time).get(1..3).is_some_and(|start| start.contains(':'));
            (0..row.width()).filter(|&it| is_of_day && it != time && it != node).find(is_day)
        });

        let has_numbers = unit.is_none() && sample.is_some_and(|row| row.is_number(time));
        let (units, bracketed) = (cells::units_in(heading(time)), cells::bracketed(heading(time)));
        let (file, advice) = (sheet.origin(), "say which, as in `trace_unit: \"ms\"`");
        if let Some((_, row)) = header.as_ref().filter(|_| has_numbers && units.len() > 1) {
            return Err(row
                .error_in(time, "this heading names several units")
                .help(advice.to_owned()));
        }
        let is_unknown = units.is_empty() && !EPOCHS.contains(&&*bracketed.to_lowercase());
        let file = file.rsplit(['/', '\\']).next().unwrap_or(file);
        let doubt = (has_numbers && is_unknown).then(|| {
            format!("`{bracketed}` is no known unit, so the times of `{file}` are taken as seconds; {advice}")
        });
        let unit_us = unit.or(units.first()).map_or(1e6, TimeUnit::micros);
        let is_true_up = cells::state_in(heading(event)).unwrap_or(true);
        let assumes_seconds = has_numbers && units.is_empty();
        Ok(Self {
            time,
            node,
            event,
            events,
            is_true_up,
            day,
            unit_us,
            header,
            assumes_seconds,
            doubt,
        })
    }

    /// Those below any title and header, each with its position in the sheet.
    pub fn rows(&'a self, sheet: &'a Sheet) -> impl Iterator<Item = (usize, Row<'a>)> {
        // With no header, a first row that has gone wrong must not pass for a title.
        let is_data = |row: &Row<'_>| {
            row.width() >= 2 && is_time(row, self.time) || self.events.is_at(row, self.event)
        };
        sheet.rows_under(self.header.as_ref(), is_data)
    }

    pub fn read<'r>(&self, row: &'r Row<'_>) -> Result<(Time, &'r str, Event)> {
        let (at, name, word) = (self.time_in(row)?, row.cell(self.node), row.cell(self.event));
        let flag = cells::flag(word).filter(|_| self.events == Events::Flags);
        let state = flag.map(|flag| if flag == self.is_true_up { Event::Up } else { Event::Down });
        match state.or_else(|| cells::event(word)) {
            _ if name.is_empty() => Err(row.error("the node is missing")),
            _ if word.is_empty() => Err(row.error("the event is missing")),
            Some(event) => Ok((at, name, event)),
            None => Err(row
                .error_in(self.event, format!("`{word}` is not an event"))
                .help("write `join`, `leave` or `crash`, or else `up` or `down`".to_owned())),
        }
    }

    fn time_in(&self, row: &Row<'_>) -> Result<Time> {
        let with_day = self.day.map(|day| format!("{} {}", row.cell(day), row.cell(self.time)));
        let cell = with_day.as_deref().unwrap_or(row.cell(self.time));
        let refusal = |what: &str| row.error_in(self.time, format!("`{cell}` {what}"));
        if cell.is_empty() {
            return Err(row.error("the time is missing"));
        } else if self.day.is_some() || !row.is_number(self.time) {
            let help = "write seconds, `90 min`, `1:30:00` or `2024-05-17 01:30:00+02:00`; \
                        `trace_columns` says which column is the time";
            return spelt_time(cell).ok_or_else(|| refusal("is not a time").help(help.to_owned()));
        }
        match row.number(self.time)? * self.unit_us {
            ..0.0 => Err(refusal("is before the start of the run")),
            micros if micros > Time::LIMIT.micros() as f64 => Err(refusal(
                "is over the limit of 100 years",
            )
            .help(
                "times are in seconds, unless `trace_unit` or a heading such as `time_ms` says \
                     otherwise"
                    .to_owned(),
            )),
            micros => Ok(Time::rounded(micros)),
        }
    }
}
