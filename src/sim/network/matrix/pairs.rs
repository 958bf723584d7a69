//! A row for each pair of hosts, as the King and Meridian data sets have.

use std::collections::BTreeSet;

use super::{MAX_HOSTS, MISSING, check_hosts, delay_in, is_blank};
use crate::delimited::{Row, Sheet};
use crate::error::Result;

/// Enough rows to see past a title.
const ROWS_SAMPLED: usize = 50;
/// A grid of three hosts has three columns too, and with a header this many rows.
const MOST_ROWS_OF_A_NARROW_GRID: usize = 4;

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
        let rises = |row: &&Row<'_>| numbered_pair(row).is_none_or(|(from, to)| from < to);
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
            names.extend(self.split(&row)?.0.map(|name| (name.len(), name.to_owned())));
            if names.len() > MAX_HOSTS {
                break;
            }
        }
        let (hosts, names) = (names.len(), Vec::from_iter(names));
        check_hosts(hosts, sheet)?;

        let mut listed = vec![None; hosts * hosts];
        for row in rows() {
            let (pair, column) = self.split(&row)?;
            let [from, to] = pair.map(|name| {
                names.partition_point(|(length, other)| (*length, &**other) < (name.len(), name))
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
        let is_name = |column| !row.is_number(column) && !is_blank(row.cell(column));
        match self {
            Self::King => row.cell(0).starts_with(|first: char| first.is_ascii_digit()),
            Self::Triples => {
                numbered_pair(row).is_some() || is_name(0) && is_name(1) && row.is_number(2)
            }
        }
    }

    /// The two hosts, and the column of their delay.
    fn split<'a>(self, row: &'a Row<'_>) -> Result<([&'a str; 2], usize)> {
        match (self, row.cell(0).split_once(',')) {
            (Self::King, Some((from, to))) if row.width() == 2 => Ok(([from, to], 1)),
            (Self::King, _) => Err(row.error("expected `from,to delay`")),
            _ if row.cells().len() < 3
                || row.width() > 3
                || row.cells()[..2].contains(&String::new()) =>
            {
                Err(row.error("expected two hosts and their delay"))
            }
            _ => Ok(([row.cell(0), row.cell(1)], 2)),
        }
    }
}

fn numbered_pair(row: &Row<'_>) -> Option<(u64, u64)> {
    row.cell(0).parse().ok().zip(row.cell(1).parse().ok())
}
