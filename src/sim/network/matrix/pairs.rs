//! A row for each pair of hosts, as the King and Meridian data sets have.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::{MAX_HOSTS, MISSING, check_hosts, delay_in, is_word};
use crate::delimited::{Row, Sheet};
use crate::error::Result;

/// Enough rows to see past a title.
const ROWS_SAMPLED: usize = 50;
/// A grid of three hosts has three columns too, and with a header this many rows.
const MOST_ROWS_OF_A_NARROW_GRID: usize = 4;

const NOT_A_PAIR: &str = "expected two hosts and their delay";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// p2psim's: a `topology` line, `node` lines, and then `from,to delay`.
    King,
    /// `from to delay`. Hosts are numbered or named.
    Triples,
}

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

    /// The number of hosts, and the cells row by row. A pair that is listed once holds both ways.
    pub fn read(self, sheet: &Sheet) -> Result<(usize, Vec<f32>)> {
        let rows = || sheet.table(move |row| self.starts_at(row)).1;
        // Shorter names come first, which puts numbers in order.
        let mut names = BTreeSet::new();
        for row in rows() {
            names.extend(self.split(&row)?.0.map(|name| (name.len(), name.into_owned())));
            if names.len() > MAX_HOSTS {
                break;
            }
        }
        // A first row that has gone wrong would pass for a header, but for the hosts that it names.
        let is_host = |cell: &str| names.contains(&(cell.len(), cell.to_owned()));
        let (above, _) = sheet.table(|row| self.starts_at(row));
        if let Some(row) = above.filter(|row| row.width() <= 3 && self == Self::Triples) {
            match [0, 1].map(|column| is_host(row.cell(column))) {
                [true, true] if is_word(&row, 2) => drop(row.number(2)?),
                [true, _] | [_, true] if row.is_number(2) => return Err(row.error(NOT_A_PAIR)),
                _ => {}
            }
        }
        let (hosts, names) = (names.len(), Vec::from_iter(names));
        check_hosts(hosts, sheet)?;

        let mut listed = vec![None; hosts * hosts];
        for row in rows() {
            let (pair, column) = self.split(&row)?;
            let [from, to] = pair.each_ref().map(|name| {
                names.partition_point(|(length, other)| (*length, &**other) < (name.len(), &**name))
            });
            if listed[from * hosts + to].replace(delay_in(&row, column)?).is_some() {
                return Err(row.error(format!("the pair {}, {} is repeated", pair[0], pair[1])));
            }
        }
        let cell = |at: usize| listed[at].or(listed[at % hosts * hosts + at / hosts]);
        Ok((hosts, (0..hosts * hosts).map(|at| cell(at).unwrap_or(MISSING)).collect()))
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

    /// The two hosts, and the column of their delay.
    fn split<'a>(self, row: &'a Row<'_>) -> Result<([Cow<'a, str>; 2], usize)> {
        match (self, row.cell(0).split_once(',')) {
            (Self::King, Some((from, to))) if row.width() == 2 => Ok(([from, to].map(host), 1)),
            (Self::King, _) => Err(row.error("expected `from,to delay`")),
            _ if row.cells().len() < 3
                || row.width() > 3
                || row.cells()[..2].contains(&String::new()) =>
            {
                Err(row.error(NOT_A_PAIR))
            }
            _ => Ok(([row.cell(0), row.cell(1)].map(host), 2)),
        }
    }
}

/// One spelling for a numbered host, which some tools write as `1.0e+00`.
fn host(cell: &str) -> Cow<'_, str> {
    let number = cell.contains(['.', 'e', 'E']).then(|| cell.parse::<f64>().ok()).flatten();
    number
        .filter(|number| number.fract() == 0.0)
        .map_or(cell.into(), |whole| whole.to_string().into())
}
