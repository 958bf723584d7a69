//! Hosts as points, such as Vivaldi gives them, with delay as distance.

use super::matrix::median_of;
use crate::base::delimited::{ColumnName, Row, Sheet};
use crate::base::{Error, Result};

const MAX_HOSTS: usize = 1_000_000;
/// The median is over the pairs of about this many.
const HOSTS_SAMPLED: usize = 1_000;

#[derive(PartialEq)]
pub(crate) struct Coordinates {
    dimensions: usize,
    /// Host by host.
    numbers: Vec<f64>,
}

impl Coordinates {
    /// With no `columns`, they are `x`, `y` and any `z`.
    pub fn read(sheet: &Sheet, columns: &[ColumnName]) -> Result<Self> {
        let usual = ["x", "y", "z"].map(|heading| ColumnName::Heading(heading.to_owned()));
        let found = match columns {
            [] => sheet.find_columns(&usual).or_else(|_| sheet.find_columns(&usual[..2])).map_err(
                |error| {
                    error.note(
                        "name the coordinates by heading or position, as in `columns: [2, 3]`",
                    )
                },
            )?,
            named => sheet.find_columns(named)?,
        };
        let is_data = |row: &Row<'_>| found.columns.iter().any(|&column| row.is_number(column));
        let mut read = Self { dimensions: found.columns.len(), numbers: Vec::new() };
        for (_, row) in sheet.rows_under(found.header.as_ref(), is_data).take(MAX_HOSTS + 1) {
            for &column in &found.columns {
                read.numbers.push(row.number(column)?);
            }
        }
        let file = sheet.origin();
        match read.hosts() {
            ..2 => Err(Error::new(format!("`{file}` holds fewer than two hosts"))),
            2..=MAX_HOSTS => Ok(read),
            _ => Err(Error::new(format!("`{file}` is over the limit of {MAX_HOSTS} hosts"))),
        }
    }

    pub fn hosts(&self) -> usize {
        self.numbers.len() / self.dimensions
    }

    pub fn distance(&self, from: usize, to: usize) -> f64 {
        let [from, to] =
            [from, to].map(|host| &self.numbers[host * self.dimensions..][..self.dimensions]);
        from.iter().zip(to).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt()
    }

    pub fn median(&self) -> f64 {
        let below = |end: usize| (0..end).step_by(self.hosts().div_ceil(HOSTS_SAMPLED));
        let pairs = below(self.hosts()).flat_map(|from| below(from).map(move |to| (from, to)));
        median_of(&mut Vec::from_iter(pairs.map(|(from, to)| self.distance(from, to) as f32)))
            .into()
    }
}
