//! A row for each pair of hosts, or for each ping between them.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::{Cells, MAX_HOSTS, MISSING, check_hosts, delay_in, is_word, median_of};
use crate::base::Result;
use crate::base::delimited::{ColumnName, Row, Sheet};

/// Enough rows to see past a title.
const ROWS_SAMPLED: usize = 50;
/// A grid of three hosts has three columns too, and with a header this many rows.
const MOST_ROWS_OF_A_NARROW_GRID: usize = 4;
const NOT_A_PAIR: &str = "expected two hosts and their delay";

/// The forms that can be told without being named.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// p2psim's: a `topology` line, `node` lines, and then `from,to delay`.
    King,
    /// `from to delay`, as the Meridian data set has. Hosts are numbered or named.
    Triples,
}

/// The two hosts of a row, and the column of their delay.
type Pair<'a> = ([&'a str; 2], usize);

impl Form {
    /// `None` for a grid.
    pub fn of(sheet: &Sheet) -> Option<Self> {
        let rows: Vec<_> = sheet.rows().take(ROWS_SAMPLED).collect();
        let starts = |word| rows.iter().any(|row| row.cell(0).split(' ').next() == Some(word));
        if starts("topology") && starts("node") {
            return Some(Self::King);
        }
        let triples: Vec<_> = rows.iter().skip_while(|row| !Self::Triples.starts_at(row)).collect();
        let usual = |test: fn(&Row<'_>) -> bool| {
            2 * triples.iter().filter(|row| test(row)).count() > triples.len()
        };
        let rises = |row: &&Row<'_>| {
            !row.is_number(0)
                || matches!((row.number(0), row.number(1)), (Ok(from), Ok(to)) if from < to)
        };
        let is_no_grid = triples.len() > MOST_ROWS_OF_A_NARROW_GRID || triples.iter().all(rises);
        let is_triple = |row: &Row<'_>| row.width() == 3 && Self::Triples.starts_at(row);
        (usual(is_triple) && is_no_grid).then_some(Self::Triples)
    }

    pub fn read(self, sheet: &Sheet) -> Result<Cells> {
        let rows = || sheet.table(move |row| self.starts_at(row)).1;
        let hosts = Hosts::of(rows(), |row| self.split(row))?;
        // A first row that has gone wrong would pass for a header, but for the hosts that it names.
        let (above, _) = sheet.table(|row| self.starts_at(row));
        if let Some(row) = above.filter(|row| row.width() <= 3 && self == Self::Triples) {
            match [0, 1].map(|column| hosts.find(row.cell(column)).is_ok()) {
                [true, true] if is_word(&row, 2) => drop(row.number(2)?),
                [true, _] | [_, true] if row.is_number(2) => return Err(row.error(NOT_A_PAIR)),
                _ => {}
            }
        }
        hosts.cells(sheet, rows(), |row| self.split(row))
    }

    /// Whether the title and the header are over.
    fn starts_at(self, row: &Row<'_>) -> bool {
        match self {
            Self::King => row.cell(0).starts_with(|first: char| first.is_ascii_digit()),
            Self::Triples => {
                let are_named =
                    is_word(row, 0) && is_word(row, 1) && !is_word(row, 2) && row.width() > 2;
                are_named || row.is_number(0) && row.is_number(1)
            }
        }
    }

    fn split<'a>(self, row: &'a Row<'_>) -> Result<Pair<'a>> {
        match (self, row.cell(0).split_once(',')) {
            (Self::King, Some(hosts)) if row.width() == 2 => Ok((hosts.into(), 1)),
            (Self::King, _) => Err(row.error("expected `from,to delay`")),
            _ if row.width() > 3 => Err(row.error(NOT_A_PAIR)),
            _ => pair_in(row, [0, 1, 2]),
        }
    }
}

/// `names` are the columns of the two hosts and of their delay.
pub(super) fn read_named(sheet: &Sheet, names: &[ColumnName]) -> Result<Cells> {
    let found = sheet.find_columns(names)?;
    let columns = [0, 1, 2].map(|role| found.columns[role]);
    let is_data = |row: &Row<'_>| pair_in(row, columns).is_ok() && !is_word(row, columns[2]);
    let rows = || sheet.rows_under(found.header.as_ref(), is_data).map(|(_, row)| row);
    Hosts::of(rows(), |row| pair_in(row, columns))?
        .cells(sheet, rows(), |row| pair_in(row, columns))
}

fn pair_in<'a>(row: &'a Row<'_>, [from, to, delay]: [usize; 3]) -> Result<Pair<'a>> {
    let hosts = [row.cell(from), row.cell(to)];
    if hosts.contains(&"") || delay >= row.len() {
        return Err(row.error(NOT_A_PAIR));
    }
    Ok((hosts, delay))
}

/// Their names in order. Shorter ones come first, which puts numbers in order.
struct Hosts(Vec<(usize, String)>);

impl Hosts {
    fn of<'s>(
        rows: impl Iterator<Item = Row<'s>>,
        split: impl for<'a> Fn(&'a Row<'s>) -> Result<Pair<'a>>,
    ) -> Result<Self> {
        let mut names = BTreeSet::new();
        for row in rows {
            names.extend(split(&row)?.0.map(spelling).map(|name| (name.len(), name.into_owned())));
            if names.len() > MAX_HOSTS {
                break;
            }
        }
        Ok(Self(Vec::from_iter(names)))
    }

    fn find(&self, cell: &str) -> Result<usize, usize> {
        let name = spelling(cell);
        self.0.binary_search_by(|(length, other)| (*length, &**other).cmp(&(name.len(), &name)))
    }

    /// A pair that is listed one way holds both ways. One on several rows takes their median.
    fn cells<'s>(
        &self,
        sheet: &Sheet,
        rows: impl Iterator<Item = Row<'s>>,
        split: impl for<'a> Fn(&'a Row<'s>) -> Result<Pair<'a>>,
    ) -> Result<Cells> {
        let (hosts, mut pings) = (self.0.len(), Vec::new());
        check_hosts(hosts, sheet)?;
        for row in rows {
            let (pair, column) = split(&row)?;
            let [from, to] = pair.map(|name| self.find(name).expect("every host has been noted"));
            pings.push(((from * hosts + to) as u32, delay_in(&row, column)?));
        }
        pings.sort_by_key(|&(at, _)| at);
        let (mut listed, mut repeated) = (vec![None; hosts * hosts], 0);
        for of_pair in pings.chunk_by(|a, b| a.0 == b.0) {
            let mut answered: Vec<_> =
                of_pair.iter().map(|it| it.1).filter(|&it| it > 0.0).collect();
            let delay = if answered.is_empty() { of_pair[0].1 } else { median_of(&mut answered) };
            listed[of_pair[0].0 as usize] = Some(delay);
            repeated += usize::from(of_pair.len() > 1);
        }
        let cell = |at: usize| listed[at].or(listed[at % hosts * hosts + at / hosts]);
        let delays = (0..hosts * hosts).map(|at| cell(at).unwrap_or(MISSING)).collect();
        Ok(Cells { hosts, delays, repeated, one_sided: Vec::new() })
    }
}

/// One for each host, in any letter case. Some tools write a numbered one as `1.0e+00`.
fn spelling(cell: &str) -> Cow<'_, str> {
    let number = cell.contains(['.', 'e', 'E']).then(|| cell.parse::<f64>().ok()).flatten();
    match number.filter(|number| number.fract() == 0.0) {
        Some(whole) => whole.to_string().into(),
        None if cell.contains(char::is_uppercase) => cell.to_lowercase().into(),
        None => cell.into(),
    }
}
