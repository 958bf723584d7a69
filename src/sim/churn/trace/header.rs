//! Which of a trace's columns hold the time, the node and the event, where that is certain.

use super::cells::{event, flag, is_day, spelt_time, state_in, words};
use crate::base::Result;
use crate::base::delimited::{Row, Sheet};

/// What a header may call each column, the surest first.
const HEADINGS: [&[&str]; 3] = [
    &["time", "timestamp", "ts", "t", "at", "when", "datetime", "date", "seconds"],
    &["node", "nodeid", "peer", "host", "machine", "name", "who", "ip", "address", "id"],
    &["event", "action", "state", "status", "type", "kind", "what"],
];
const ROWS_SAMPLED: usize = 100;
const ROLES: [&str; 3] = ["time", "node", "event"];
const HELP: &str = "name the time, the node and the event by their headings or positions, as in \
                    `trace_columns: [\"ts\", \"host\", \"what\"]` or `trace_columns: [2, 3, 4]`";

pub(super) fn is_time(row: &Row<'_>, column: usize) -> bool {
    row.is_number(column) || spelt_time(row.cell(column)).is_some()
}

/// How a file writes its events.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Events {
    Words,
    /// Such as `True` and `False`, or 1 and 0.
    Flags,
}

impl Events {
    /// Any number may be a 1 or a 0, so those are states only in a file with no words for them.
    pub fn of(sheet: &Sheet) -> Self {
        let has = |events: Self| sheet.rows().take(ROWS_SAMPLED).any(|row| events.is_sound(&row));
        if !has(Self::Words) && has(Self::Flags) { Self::Flags } else { Self::Words }
    }

    pub fn is_at(self, row: &Row<'_>, column: usize) -> bool {
        match self {
            Self::Words => event(row.cell(column)).is_some(),
            Self::Flags => flag(row.cell(column)).is_some(),
        }
    }

    fn is_in(self, row: &Row<'_>) -> bool {
        (0..row.width()).any(|column| self.is_at(row, column))
    }

    fn is_sound(self, row: &Row<'_>) -> bool {
        row.width() >= 3 && self.is_in(row) && (0..row.width()).any(|column| is_time(row, column))
    }
}

/// The first row that has a time and an event, and the header above it with its position.
pub(super) fn find(sheet: &Sheet, events: Events) -> (Option<Row<'_>>, Option<(usize, Row<'_>)>) {
    let is_sound = |row: &Row<'_>| events.is_sound(row);
    let sample = sheet.rows().find(is_sound);
    let above = sheet.rows().take_while(|row| !is_sound(row)).enumerate();
    let worded =
        above.filter(|(_, row)| row.width() >= 3 && !is_time(row, 0) && !events.is_in(row));
    // A title has another width than the table, unless it is padded.
    let fits =
        |row: &Row<'_>| sample.iter().all(|it| (it.width()..=it.len()).contains(&row.width()));
    let is_known = |row: &Row<'_>| headed(row).iter().any(|columns| !columns.is_empty());
    let merit = |(_, row): &(usize, Row<'_>)| (is_known(row), fits(row));
    let header = worded.max_by_key(merit).filter(|it| merit(it) != (false, false));
    (sample, header)
}

/// The columns of the time, the node and the event.
pub(super) fn columns(
    sheet: &Sheet,
    written: Events,
    sample: &Row<'_>,
    header: Option<&Row<'_>>,
) -> Result<[usize; 3]> {
    let refusal = |what: String| {
        let shown = header.unwrap_or(sample);
        Err(shown.error(format!("{what} among {}", shown.headings())).help(HELP.to_owned()))
    };
    let mut headed = header.map(headed).unwrap_or_default();
    let events: Vec<_> = (0..sample.width()).filter(|&it| written.is_at(sample, it)).collect();
    if header.is_some_and(|header| events.iter().all(|&column| column >= header.width())) {
        return refusal("the rows have an index or another column that is not".to_owned());
    } else if !headed[2].iter().any(|column| events.contains(column)) {
        headed[2] = match written {
            Events::Words if events.contains(&2) => vec![2],
            Events::Words => events,
            Events::Flags => likeliest_flags(sheet, header, events, &headed.concat()),
        };
    }
    if let Some(role) = headed.iter().position(|columns| columns.len() > 1) {
        return refusal(format!("several columns may be the {}", ROLES[role]));
    }
    let known = headed.map(|columns| columns.first().copied());

    // pandas and R leave an index without a heading, and a day goes with its time of day.
    let is_index = |column| {
        column == 0 && sample.width() > 3 && header.is_some_and(|it| it.cell(0).is_empty())
    };
    let has_clock = sample.cells().iter().any(|cell| cell.contains(':'));
    let is_aside = |&column: &usize| is_index(column) || has_clock && is_day(sample.cell(column));
    let usable: Vec<_> = (0..sample.width()).filter(|column| !is_aside(column)).collect();
    let mut left: Vec<_> =
        usable.iter().copied().filter(|&it| !known.contains(&Some(it))).collect();
    // The roles that no heading names take the columns that are left, if only one way makes sense.
    let follows_the_usual_order = usable.get(2) == known[2].as_ref()
        && (0..2).all(|role| known[role].is_none_or(|column| column == usable[role]));
    let has_one_column_left = left.len() == 1 && usable.len() == 3;
    if let ([None, None, _], 2) = (known, left.len()) {
        // Of the two, the one that holds a time is the time.
        left.sort_by_key(|&it| !is_time(sample, it));
    } else if let Some(role) = known.iter().position(Option::is_none)
        && !follows_the_usual_order
        && !has_one_column_left
    {
        return refusal(format!("it is not certain which column is the {}", ROLES[role]));
    }
    let mut left = left.into_iter();
    Ok(known.map(|column| column.or_else(|| left.next()).unwrap_or(sample.width())))
}

/// Of the `columns` that start with a flag, and that no heading has `taken` for something else: those
/// whose heading names a state, or else those that hold the most flags.
fn likeliest_flags(
    sheet: &Sheet,
    header: Option<&Row<'_>>,
    mut columns: Vec<usize>,
    taken: &[usize],
) -> Vec<usize> {
    columns.retain(|column| !taken.contains(column));
    let merit = |&column: &usize| {
        let is_named = header.is_some_and(|header| state_in(header.cell(column)).is_some());
        (is_named, sheet.rows().filter(|row| Events::Flags.is_at(row, column)).count())
    };
    let merits = Vec::from_iter(columns.iter().map(merit));
    let best = merits.iter().max();
    columns
        .into_iter()
        .zip(&merits)
        .filter(|(_, merit)| Some(*merit) == best)
        .map(|it| it.0)
        .collect()
}

/// For each role, the columns that the surest of its headings names.
fn headed(header: &Row<'_>) -> [Vec<usize>; 3] {
    let mut headed: [Vec<usize>; 3] = Default::default();
    // In a header of `time`, `event id` and `event`, the exact name is the one that is meant.
    for is_exact in [true, false] {
        for (role, names) in HEADINGS.iter().enumerate() {
            let heads = |name: &str, column: usize| {
                let words = words(header.cell(column));
                // A first column of ids numbers the rows.
                (name, column) != ("id", 0)
                    && !headed.iter().any(|taken| taken.contains(&column))
                    && words.iter().any(|word| word == name)
                    && (words.len() == 1 || !is_exact)
            };
            let columns = |name| Vec::from_iter((0..header.width()).filter(|&it| heads(name, it)));
            let found = names.iter().map(|name| columns(name)).find(|found| !found.is_empty());
            if headed[role].is_empty() {
                headed[role] = found.unwrap_or_default();
            }
        }
    }
    headed
}
