//! What a spreadsheet or a data frame puts round a table: an index before it, and totals after it.

use std::ops::Range;

use super::{Row, Sheet};

/// pandas calls its totals `All`.
const SUMMARIES: [&str; 9] =
    ["total", "totals", "grand total", "sum", "mean", "average", "avg", "median", "all"];

fn is_summary(cell: &str) -> bool {
    let word = cell.trim_matches([' ', '"', ':']);
    SUMMARIES.iter().any(|summary| summary.eq_ignore_ascii_case(word))
}

impl Sheet {
    /// The same without its last rows, where those are labelled as totals or means.
    pub fn without_totals(mut self) -> Self {
        while let Some((rest, last)) = self.text[..self.end].trim_end().rsplit_once('\n') {
            let mut cells =
                last.split(char::from(self.separator)).filter(|it| !it.trim().is_empty());
            // An index may come before the label.
            let is_label = |cell: &&str| cell.trim_matches([' ', '"']).parse::<f64>().is_err();
            match cells.clone().find(is_label) {
                Some(label) if is_summary(label) => self.totals.insert(0, label.trim().to_owned()),
                None if cells.next().is_none() => {}
                _ => break,
            }
            self.end = rest.len() + 1;
        }
        self
    }

    /// The same without a first column that has no heading, and only numbers the rows of a table whose
    /// own labels come next.
    pub fn without_index(&self) -> Self {
        let is_header =
            |row: &Row<'_>| row.cell(0).is_empty() && !row.cell(1).is_empty() && !row.is_number(1);
        let mut rows = self.rows().skip_while(|row| row.width() < 3);
        let Some(header) = rows.next().filter(is_header) else { return self.clone() };
        let (mut count, mut are_named) = (0, true);
        let is_indexed = rows.all(|row| {
            (count, are_named) = (count + 1, are_named && !row.is_number(1));
            row.is_number(0)
        });
        let has_labels = are_named || header.width() == count + 2;
        self.with_columns(usize::from(is_indexed && has_labels)..usize::MAX)
    }

    /// The same without a last column of totals or means, where that leaves a square grid.
    pub fn without_total_column(&self) -> Self {
        let mut rows = self.rows().skip_while(|row| row.width() < 3);
        let header = rows.next().filter(|header| is_summary(header.cell(header.width() - 1)));
        match header.map(|header| header.width()).filter(|&width| width == rows.count() + 2) {
            Some(width) => self.with_columns(self.columns.start..self.columns.start + width - 1),
            None => self.clone(),
        }
    }

    fn with_columns(&self, columns: Range<usize>) -> Self {
        Self { columns, ..self.clone() }
    }
}
