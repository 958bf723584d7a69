//! A grid of delays, with or without a title, a header and a column of labels.

use super::{Cells, check_hosts, delay_in, is_word, labels};
use crate::base::delimited::{Row, Sheet};
use crate::base::{Error, Result};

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
    /// The first cell of each row.
    row_labels: Vec<String>,
}

pub(super) fn read(sheet: &Sheet) -> Result<Cells> {
    let layout = Layout::of(sheet);
    let header = sheet.rows().take(layout.top).last();
    let columns = header.as_ref().map_or(&[][..], |row| column_labels(row, &layout));
    if layout.left > 0 && labels::differ_in_part(&layout.row_labels, columns) {
        return labels::read(sheet, layout.top, columns);
    }
    let cells = by_position(sheet, &layout).map_err(|error| as_pairs(error, sheet, &layout))?;
    let is_confirmed = layout.left > 0 && labels::are_alike(&layout.row_labels, columns);
    match sheet.rows().nth(layout.top.saturating_sub(1)) {
        Some(first) if layout.left == 0 && cells.starts_with_labels() => Err(first
            .error("the first row and column count up like labels, but the corner holds a number")
            .help("empty the corner cell if they are labels".to_owned())),
        Some(row)
            if !is_confirmed
                && is_word(&row, layout.left)
                && columns.len() == cells.hosts
                && cells.lacks_diagonal() =>
        {
            Err(as_pairs(
                row.error("this is no grid: hosts are not nearest to themselves"),
                sheet,
                &layout,
            ))
        }
        _ => Ok(cells),
    }
}

/// Rewords a grid's `error` for what looks like a list of pairs with further columns.
fn as_pairs(error: Error, sheet: &Sheet, layout: &Layout) -> Error {
    let is_wide = |row: &Row<'_>| row.width() >= layout.usual_width.max(4) - 1;
    let Some(first) = sheet.rows().find(is_wide) else { return error };
    let words = |row: &Row<'_>| (1..row.width()).filter(|&column| is_word(row, column)).count();
    let has_header = words(&first) + 1 == first.width();
    let names_hosts = sheet.rows().skip(layout.top.max(1)).take(3).all(|row| words(&row) > 0);
    let is_list = names_hosts
        || layout.hosts > layout.usual_width + 1
        || error.message().starts_with("this is no grid");
    let help = "for a list of pairs, name the from, the to and the delay by their headings or \
                positions, as in `columns: [\"src\", \"dst\", \"mean\"]` or `columns: [2, 3, 4]`";
    if has_header && is_list && layout.usual_width > 3 {
        let headings = first.headings();
        return first
            .error(format!("this is no grid, and has the columns {headings}"))
            .help(help.to_owned());
    }
    if layout.usual_width > 3 { error.help(help.to_owned()) } else { error }
}

fn by_position(sheet: &Sheet, layout: &Layout) -> Result<Cells> {
    let Layout { top, left, hosts, .. } = *layout;
    let is_headed_list =
        hosts == 0 && sheet.rows().any(|row| row.width() > 3 && row.is_number(row.width() - 1));
    if is_headed_list {
        return Err(Error::new(format!("`{}` is no grid", sheet.origin())));
    }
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
    last_misfit.map_or(Ok(Cells { hosts, delays: cells, ..Cells::default() }), |row| {
        Err(row.error(not_square))
    })
}

impl Layout {
    fn of(sheet: &Sheet) -> Self {
        let usual_cells = median(sheet.rows().map(|row| row.len()).collect());
        let is_data = |row: &Row<'_>| {
            let cells = row.len();
            let numbers = (0..cells).filter(|&column| row.is_number(column)).count();
            let words = (1..cells).filter(|&column| is_word(row, column)).count();
            numbers > words && 2 * cells > usual_cells
        };
        let mut top = sheet.rows().take_while(|row| !is_data(row)).count();
        let rows_from = |top| sheet.rows().skip(top);

        // Numbered hosts make a header look like a row of delays.
        if let Some((first, second)) = rows_from(top).zip(rows_from(top + 1)).next() {
            let below: Vec<_> = rows_from(top + 1).map(|row| row.cell(0).to_owned()).collect();
            let labels = numbers_in(&first);
            let has_corner = first.cell(0).is_empty() || is_word(&first, 0);
            let are_whole = labels.iter().all(|label| label.parse::<u64>().is_ok());
            let names_the_rows =
                has_corner && are_whole && sorted(labels) == sorted(&below) && second.is_number(1);
            let numbers_them = labels.len() == below.len() && below.len() > 1 && counts_up(labels);
            top += usize::from(names_the_rows || numbers_them);
        }

        let outline = |row: Row<'_>| (row.cell(0).to_owned(), is_word(&row, 0), row.width());
        let (firsts, are_words, widths): (Vec<_>, Vec<_>, Vec<_>) =
            rows_from(top).map(outline).collect();
        let (hosts, widest) = (firsts.len(), widths.iter().copied().max().unwrap_or(0));
        let header = rows_from(0).take(top).last();
        let are_numbered = counts_up(&firsts)
            || header
                .is_some_and(|row| labels::are_alike(&sorted(numbers_in(&row)), &sorted(&firsts)));
        let left = usize::from(median(are_words) || are_numbered && widest > hosts);
        let usual_width = if hosts == 0 { usual_cells } else { median(widths) };
        Self { top, left, hosts, usual_width, usual_cells, widest, row_labels: firsts }
    }

    fn fits(&self, row: &Row<'_>) -> bool {
        let right = self.left + self.hosts;
        // Empty cells at the end are gaps, unless they are the separators that every row trails.
        let may_end_in_gaps = row.len() >= self.usual_cells.max(right) && self.widest >= right;
        row.width() == right || row.width() < right && may_end_in_gaps
    }
}

/// The cells of a `header` that stand over delays. It may have no corner.
fn column_labels<'a>(header: &'a Row<'_>, layout: &Layout) -> &'a [String] {
    let has_corner = header.width() >= layout.widest;
    &header.cells()[if has_corner { layout.left } else { 0 }..header.width()]
}

/// A header's cells, without a corner that is no number.
fn numbers_in<'a>(header: &'a Row<'_>) -> &'a [String] {
    &header.cells()[usize::from(!header.is_number(0))..header.width()]
}

fn sorted(labels: &[String]) -> Vec<String> {
    let mut sorted = labels.to_vec();
    sorted.sort();
    sorted
}

impl Cells {
    /// Whether the first row and column count up, and cannot be distances from one more host.
    fn starts_with_labels(&self) -> bool {
        let (cell, rest) = (|from, to| self.delays[from * self.hosts + to], || 1..self.hosts);
        let counts = |at: usize| [cell(0, at), cell(at, 0)] == [cell(0, 1) + at as f32 - 1.0; 2];
        let fits = |a, b| {
            ((cell(0, a) - cell(0, b)).abs()..=cell(0, a) + cell(0, b)).contains(&cell(a, b))
        };
        self.hosts > 2 && rest().all(counts) && rest().any(|a| (1..a).any(|b| !fits(a, b)))
    }

    /// Whether most rows have a delay that is shorter than the one on the diagonal.
    fn lacks_diagonal(&self) -> bool {
        let rows = self.delays.chunks(self.hosts).enumerate();
        let odd = rows.filter(|(own, row)| row.iter().any(|&it| it > 0.0 && it < row[*own]));
        self.hosts > 2 && 2 * odd.count() >= self.hosts
    }
}

/// From 0 or from 1.
fn counts_up(labels: &[String]) -> bool {
    (0..=1).any(|first| labels.iter().zip(first..).all(|(label, n)| label.parse() == Ok(n)))
}

fn median<T: Ord + Copy + Default>(mut values: Vec<T>) -> T {
    values.sort_unstable();
    values.get(values.len() / 2).copied().unwrap_or_default()
}
