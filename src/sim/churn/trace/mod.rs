//! A churn trace: who came and went, and when, as a file records it.
//!
//! Where `ring.members` fixes the ids, the file's nodes are ids too. Otherwise they are only names,
//! and each gets random ids. Those that join at time zero are machines of the starting ring.

mod cells;
mod columns;
mod header;
mod states;

use std::{fmt, mem};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::delimited::{ColumnName, Sheet};
use crate::base::{Error, PlainId, Result, Time};
use crate::sim::start::{Failures, Ids};
pub(crate) use cells::TimeUnit;
use columns::Columns;
use states::Reading;

/// A spreadsheet counts days from 1900, and these are the years 2000 to 2049.
const SPREADSHEET_DAYS: std::ops::Range<f64> = 36_526.0..54_789.0;
/// Times past this, which is late in 1985, are dates. They count from the earliest.
const EARLIEST_DATE: Time = Time::from_secs(500_000_000);

#[derive(Clone, PartialEq)]
pub(crate) struct ChurnTrace {
    /// In order of time, and then as in the file.
    pub entries: Vec<Entry>,
    /// For each node, the id that its name spells, if it does.
    pub ids: Vec<Option<PlainId>>,
    node_column: usize,
    /// The rows that were read.
    events: usize,
    /// How its `up` and `down` were read, if it has any.
    reading: Option<Reading>,
    pub doubt: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Entry {
    pub at: Time,
    pub node: usize,
    pub event: Event,
    /// Its position among the sheet's rows.
    row: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Event {
    Join,
    Leave,
    Crash,
    /// This and the next are states, as a monitor logs them, and so may be repeated.
    Up,
    /// The file does not say how, so `churn.graceful` decides.
    Down,
}

impl Event {
    pub fn is_join(self) -> bool {
        matches!(self, Self::Join | Self::Up)
    }
}

impl ChurnTrace {
    pub fn read(sheet: &Sheet, names: &[ColumnName], unit: Option<&TimeUnit>) -> Result<Self> {
        let columns = Columns::find(sheet, names, unit)?;
        let (mut entries, mut ids, mut nodes) = (Vec::new(), Vec::new(), FxHashMap::default());
        let mut spellings = FxHashMap::<String, usize>::default();
        for (position, row) in columns.rows(sheet) {
            let (at, name, event) = columns.read(&row)?;
            let node = spellings.get(name).copied().unwrap_or_else(|| {
                let id = name.parse::<PlainId>().ok();
                let node = *nodes.entry(id.ok_or_else(|| name.to_lowercase())).or_insert(ids.len());
                ids.resize(nodes.len(), id);
                spellings.insert(name.to_owned(), node);
                node
            });
            entries.push(Entry { at, node, event, row: position });
        }
        entries.sort_by_key(|entry| entry.at);
        let Some(first) = entries.first().map(|first| first.at) else {
            return Err(sheet
                .error(format!("`{}` holds no events", sheet.origin()))
                .help("give rows of time, node and event, such as `12.5,alice,join`".to_owned()));
        };
        if first > EARLIEST_DATE {
            entries.iter_mut().for_each(|entry| entry.at = entry.at - first);
        } else if let Some(dated) = entries.iter().find(|entry| entry.at > EARLIEST_DATE) {
            return Err(dated.refusal(sheet, columns.time, "is a date, and other times are not"));
        }
        let are_days = columns.assumes_seconds
            && entries.iter().all(|entry| SPREADSHEET_DAYS.contains(&entry.at.secs()));
        let days = are_days.then(|| {
            "the trace's times may be a spreadsheet's days, and are taken as seconds; say which, as in `trace_unit: \"d\"`".to_owned()
        });
        let (events, node_column, doubt) =
            (entries.len(), columns.node, columns.doubt.clone().or(days));
        let reading = states::keep_changes(&mut entries, ids.len());
        if entries.is_empty() {
            return Err(Error::new(format!("no machine of `{}` is ever up", sheet.origin())));
        }
        Ok(Self { entries, ids, node_column, events, reading, doubt })
    }

    /// The same with each `sha1:NAME` put on a ring of so many `bits`, if there are any.
    pub fn on_ring(&self, bits: u64) -> Option<Self> {
        let ids = Vec::from_iter(self.ids.iter().map(|id| id.map(|id| id.on_ring(bits))));
        (ids != self.ids).then(|| Self { ids, ..self.clone() })
    }

    /// Refuses the first row that cannot happen to this starting ring. With `others_join`, the trace
    /// may take all the nodes that it knows of.
    pub fn check(
        &self,
        sheet: &Sheet,
        ids: &Ids<'_>,
        failures: &Failures<'_>,
        others_join: bool,
    ) -> Result<()> {
        let refusal = |entry: &Entry, what: &str| entry.refusal(sheet, self.node_column, what);
        let members = ids.members.map(FxHashSet::from_iter);
        let is_member = |id: &Option<PlainId>| {
            members.as_ref().zip(id.as_ref()).is_some_and(|(members, id)| members.contains(id))
        };
        let crashed = FxHashSet::from_iter(failures.crashed_ids);
        let is_up =
            |id: &Option<PlainId>| is_member(id) && !id.iter().any(|id| crashed.contains(id));
        let mut is_present: Vec<_> = self.ids.iter().map(is_up).collect();
        let mut is_mentioned = vec![false; self.ids.len()];
        let mut running = ids.machines();
        let mut unnamed = if members.is_some() { 0 } else { running };
        for entry in &self.entries {
            let (node, is_join) = (entry.node, entry.event.is_join());
            let is_first = !mem::replace(&mut is_mentioned[node], true);
            if members.is_some() && !self.ids[node].is_some_and(|id| ids.space().contains(id)) {
                let what = format!("is not an id on a ring of {} bits", ids.bits.0);
                let help =
                    "with `ring.members` a trace's nodes are ids; with `ring.nodes`, any names";
                return Err(refusal(entry, &what).help(help.to_owned()));
            }
            let is_starting = is_join && is_first && entry.at == Time::ZERO;
            match (is_join, mem::replace(&mut is_present[node], is_join)) {
                (true, true) if is_starting => {}
                (true, true) => {
                    return Err(refusal(entry, "cannot join: it is already in the ring"));
                }
                (true, false) if is_starting && unnamed > 0 => unnamed -= 1,
                (true, false) => running += 1,
                (false, true) if running == 1 && !others_join => {
                    let help = "a higher `ring.nodes` adds machines that stay throughout";
                    return Err(refusal(entry, "cannot depart: that empties the ring")
                        .help(help.to_owned()));
                }
                (false, true) => running = running.saturating_sub(1),
                (false, false) if is_first => {
                    let help = "a node that is there from the start needs a `join` at time 0, \
                                a `down` as its first row, or a place in `ring.members`";
                    return Err(
                        refusal(entry, "cannot depart: it has not joined").help(help.to_owned())
                    );
                }
                (false, false) => return Err(refusal(entry, "cannot depart: it is gone by then")),
            }
        }
        Ok(())
    }

    /// Enough to show a wrong unit, a wrong reading, or a ring of the wrong size.
    pub fn facts(&self, file: &str, ids: &Ids<'_>) -> Vec<String> {
        let (events, nodes, end) = (self.events, self.ids.len(), self.end().secs());
        let mut size = format!("{file}: events {events}, nodes {nodes}, the last at {end} s");
        let (machines, starting) = (ids.machines(), self.starting_nodes().count());
        if ids.members.is_none() && machines > starting {
            size += &format!(
                "; {} of the {machines} starting machines are not in it, and stay",
                machines - starting
            );
        }
        let reading =
            self.reading.map(|reading| format!("{file}: read as {}", reading.description()));
        [size].into_iter().chain(reading).collect()
    }

    pub(crate) fn end(&self) -> Time {
        self.entries.last().map_or(Time::ZERO, |last| last.at)
    }

    /// The most by which its joins ever outnumber its departures.
    pub(crate) fn peak(&self) -> usize {
        let levels = self.entries.iter().scan(0isize, |level, entry| {
            *level += if entry.event.is_join() { 1 } else { -1 };
            Some(*level)
        });
        levels.fold(0, isize::max) as usize
    }

    /// The most machines that it adds to its starting ones.
    pub fn growth(&self) -> usize {
        self.peak().saturating_sub(self.starting_nodes().count())
    }

    pub fn named_ids(&self) -> impl Iterator<Item = PlainId> {
        self.ids.iter().flatten().copied()
    }

    /// The nodes whose first event is a join at time zero.
    pub fn starting_nodes(&self) -> impl Iterator<Item = usize> {
        let mut seen = FxHashSet::default();
        let at_zero = self.entries.iter().take_while(|entry| entry.at == Time::ZERO);
        let starts = move |entry: &&Entry| seen.insert(entry.node) && entry.event.is_join();
        at_zero.filter(starts).map(|entry| entry.node)
    }
}

impl Entry {
    /// Says `what` of one cell of its row.
    fn refusal(&self, sheet: &Sheet, column: usize, what: &str) -> Error {
        let row = sheet.rows().nth(self.row).expect("the entry came from this sheet");
        row.error_in(column, format!("`{}` {what}", row.cell(column)))
    }
}

impl fmt::Debug for ChurnTrace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ChurnTrace").field("events", &self.entries.len()).finish_non_exhaustive()
    }
}
