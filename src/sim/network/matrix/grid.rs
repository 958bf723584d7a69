//! A square grid of delays, with or without a title, a header and a column of labels.

use std::collections::BTreeSet;

use super::{check_hosts, delay_in, is_word};
use crate::delimited::{Row, Sheet};
use crate::error::Result;

/// Where the delays are in a sheet.
struct Layout {
    /// The rows above them.
    top: usize,
    /// The columns before them.
    left: usize,
    hosts: usize,
    usual_width: usize,
    /// With the empty ones at the end.
    usual_cells: usize,
    widest: usize,
}

/// The number of hosts, and the cells row by row.
pub(super) fn read(sheet: &Sheet) -> Result<(usize, Vec<f32>)> {
    let layout = Layout::of(sheet)?;
    let Layout { top, left, hosts, .. } = layout;
    check_hosts(hosts, sheet)?;
    let (mut cells, mut last_misfit) = (Vec::new(), None);
    let usual = layout.usual_width.saturating_sub(left);
    for row in sheet.rows().skip(top) {
        for column in left..row.width().max(left + hosts) {
            cells.push(delay_in(&row, column)?);
        }
        let found = row.width().saturating_sub(left);
        if layout.fits(&row) {
            continue;
        } else if found != usual {
            return Err(row.error(format!("this row has {found} delays, and most have {usual}")));
        }
        last_misfit = Some(row);
    }
    let not_square = format!("the grid is not square: it has {hosts} rows of {usual} delays");
    last_misfit.map_or(Ok((hosts, cells)), |row| Err(row.error(not_square)))
}

impl Layout {
    fn of(sheet: &Sheet) -> Result<Self> {
        let usual_cells = median(sheet.rows().map(|row| row.cells().len()).collect());
        let is_data = |row: &Row<'_>| {
            let cells = row.cells().len();
            let numbers = (0..cells).filter(|&column| row.is_number(column)).count();
            let words = (1..cells).filter(|&column| is_word(row, column)).count();
            numbers > words && 2 * cells > usual_cells
        };
        let mut top = sheet.rows().take_while(|row| !is_data(row)).count();
        let rows_from = |top| sheet.rows().skip(top);

        // Numbered hosts make a header look like a row of delays.
        if let Some((first, second)) = rows_from(top).zip(rows_from(top + 1)).next() {
            let below: Vec<_> = rows_from(top + 1).map(|row| row.cell(0).to_owned()).collect();
            let labels = labels(&first);
            let has_corner = first.cell(0).is_empty() || is_word(&first, 0);
            let are_whole = labels.iter().all(|label| label.parse::<u64>().is_ok());
            let names_the_rows = has_corner && are_whole && labels == below && second.is_number(1);
            let numbers_them = labels.len() == below.len() && below.len() > 1 && counts_up(labels);
            top += usize::from(names_the_rows || numbers_them);
        }

        let outline = |row: Row<'_>| (row.cell(0).to_owned(), is_word(&row, 0), row.width());
        let (firsts, are_words, widths): (Vec<_>, Vec<_>, Vec<_>) =
            rows_from(top).map(outline).collect();
        let (hosts, widest) = (firsts.len(), widths.iter().copied().max().unwrap_or(0));
        let header = rows_from(0).take(top).last();
        header.iter().try_for_each(|header| check_order(header, &firsts))?;
        let are_numbered = counts_up(&firsts) || header.is_some_and(|row| labels(&row) == firsts);
        let left = usize::from(median(are_words) || are_numbered && widest > hosts);
        Ok(Self { top, left, hosts, usual_width: median(widths), usual_cells, widest })
    }

    fn fits(&self, row: &Row<'_>) -> bool {
        let right = self.left + self.hosts;
        // Empty cells at the end are gaps, unless they are the separators that every row trails.
        let may_end_in_gaps =
            row.cells().len() >= self.usual_cells.max(right) && self.widest >= right;
        row.width() == right || row.width() < right && may_end_in_gaps
    }
}

/// Sorting a spreadsheet moves its rows, and leaves its columns.
fn check_order(header: &Row<'_>, rows: &[String]) -> Result<()> {
    let columns = labels(header);
    let are_the_same_hosts = BTreeSet::from_iter(columns) == BTreeSet::from_iter(rows);
    match columns.iter().zip(rows).find(|(column, row)| column != row) {
        Some((column, row)) if are_the_same_hosts => Err(header.error(format!(
            "the columns are not in the order of the rows: `{column}` is in the place of `{row}`"
        ))),
        _ => Ok(()),
    }
}

/// A header's cells, without the corner above the rows' labels.
fn labels<'a>(header: &'a Row<'_>) -> &'a [String] {
    &header.cells()[usize::from(!header.is_number(0))..header.width()]
}

/// From 0 or from 1.
fn counts_up(labels: &[String]) -> bool {
    (0..=1).any(|first| labels.iter().zip(first..).all(|(label, n)| label.parse() == Ok(n)))
}

fn median<T: Ord + Copy + Default>(mut values: Vec<T>) -> T {
    values.sort_unstable();
    values.get(values.len() / 2).copied().unwrap_or_default()
}
