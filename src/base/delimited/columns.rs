//! Columns that a scenario names, by their headings or by their positions.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, de};

use super::{Row, Sheet};
use crate::base::error::{Error, Result};
use crate::base::scalar::read_as_scalar;

/// Enough to see past a title.
const ROWS_SEARCHED: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub(crate) enum ColumnName {
    Heading(String),
    /// From 1.
    Position(u16),
}

/// Where some named columns are.
pub(crate) struct Named<'a> {
    /// From 0.
    pub columns: Vec<usize>,
    /// With its position among the rows, if any name was a heading.
    pub header: Option<(usize, Row<'a>)>,
}

impl Sheet {
    pub fn find_columns(&self, names: &[ColumnName]) -> Result<Named<'_>> {
        let found_in = |row: &Row<'_>| names.iter().filter(|it| it.find(row).is_some()).count();
        let rows = self.rows().take(ROWS_SEARCHED).enumerate();
        // Where no row has any of them, the first of the widest is most likely the header.
        let best =
            rows.min_by_key(|(_, row)| (names.len() - found_in(row), usize::MAX - row.len()));
        let Some((at, row)) = best else {
            return Err(Error::new(format!("`{}` is empty", self.origin)));
        };
        let mut columns = Vec::new();
        for name in names {
            let error = |what| row.error(what).help(format!("this row has {}", row.headings()));
            let column =
                name.find(&row).ok_or_else(|| error(format!("there is no column {name}")))?;
            if columns.contains(&column) || (column + 1..row.width()).any(|it| name.heads(&row, it))
            {
                return Err(error(format!("the column {name} comes twice")));
            }
            columns.push(column);
        }
        if names.iter().all(|name| matches!(name, ColumnName::Position(_))) {
            return Ok(Named { columns, header: None });
        }
        if self.rows().nth(at + 1).is_some_and(|next| next.width() > row.len()) {
            return Err(row
                .error("the rows have more cells than this header, as with R's index column")
                .help("name the columns by their positions, counting from 1".to_owned()));
        }
        Ok(Named { columns, header: Some((at, row)) })
    }

    /// The rows under the header. With none, those from the first that `is_data`. Files that were
    /// put end to end repeat their header, which is passed over.
    pub fn rows_under<'a>(
        &'a self,
        header: Option<&'a (usize, Row<'a>)>,
        is_data: impl Fn(&Row<'_>) -> bool,
    ) -> impl Iterator<Item = (usize, Row<'a>)> {
        let above =
            header.map_or_else(|| self.rows().take_while(|it| !is_data(it)).count(), |it| it.0 + 1);
        let is_header = move |row: &Row<'_>| {
            header.is_some_and(|it| it.1.cell(0) == row.cell(0) && it.1.cells() == row.cells())
        };
        self.rows().enumerate().skip(above).filter(move |(_, row)| !is_header(row))
    }
}

/// Reads a list of exactly three.
pub(crate) fn three<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<ColumnName>, D::Error> {
    let names = Vec::deserialize(from)?;
    match names.len() {
        0 | 3 => Ok(names),
        count => Err(de::Error::custom(format!("expected three columns, found {count}"))),
    }
}

impl ColumnName {
    fn find(&self, row: &Row<'_>) -> Option<usize> {
        (0..row.len()).find(|&column| self.heads(row, column))
    }

    fn heads(&self, row: &Row<'_>, column: usize) -> bool {
        match self {
            Self::Heading(heading) => {
                heading.trim().to_lowercase() == row.cell(column).to_lowercase()
            }
            Self::Position(position) => usize::from(*position) == column + 1,
        }
    }
}

impl fmt::Display for ColumnName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Heading(heading) => write!(f, "`{heading}`"),
            Self::Position(position) => write!(f, "{position}"),
        }
    }
}

read_as_scalar!(
    ColumnName,
    "a heading in quotes, or a position from 1",
    Whole(position @ 1..=0xffff) => Ok(ColumnName::Position(position as u16)),
    Text(heading) => Ok(ColumnName::Heading(heading.to_owned())),
);
