//! Delays that were measured between real hosts.

mod grid;
mod labels;
mod pairs;

use crate::base::delimited::{ColumnName, Row, Sheet};
use crate::base::{Error, Result};

const MAX_HOSTS: usize = 5_000;
/// What people write for a pair that was not measured.
const BLANKS: [&str; 10] = ["", "-", "?", "*", "na", "n/a", "#n/a", "nan", "null", "inf"];
const MISSING: f32 = -1.0;

/// A delay for each ordered pair of hosts, in the file's unit, with the gaps filled in.
#[derive(PartialEq)]
pub(crate) struct Matrix {
    hosts: usize,
    cells: Vec<f32>,
    /// Of the measured cells between different hosts.
    median: f32,
    flaws: Flaws,
    /// Whether the file's form says that its delays are one-way.
    pub is_one_way: bool,
}

/// What a file holds, row by row, with its gaps.
#[derive(Default)]
struct Cells {
    hosts: usize,
    delays: Vec<f32>,
    repeated: usize,
    one_sided: Vec<String>,
}

#[derive(Default, PartialEq)]
struct Flaws {
    /// On several rows.
    repeated_pairs: usize,
    /// The labels of the hosts that have only a row, or only a column.
    one_sided_hosts: Vec<String>,
    missing_cells: usize,
    zero_cells: usize,
    asymmetric_pairs: usize,
    /// Measured in neither direction.
    unmeasured_pairs: usize,
}

impl Matrix {
    /// Reads a grid, or a list of pairs. With any `columns`, there are three, and it is a list.
    pub fn read(sheet: &Sheet, columns: &[ColumnName]) -> Result<Self> {
        let sheet = &if columns.is_empty() { sheet.without_index() } else { sheet.clone() };
        let form = pairs::Form::of(sheet).filter(|_| columns.is_empty());
        let Cells { hosts, delays: cells, repeated, one_sided } = match form {
            Some(form) => form.read(sheet)?,
            None if columns.is_empty() => grid::read(&sheet.without_total_column())?,
            None => pairs::read_named(sheet, columns)?,
        };
        let flaws =
            Flaws { repeated_pairs: repeated, one_sided_hosts: one_sided, ..Flaws::default() };
        let is_one_way = form == Some(pairs::Form::King);
        let mut matrix = Self { hosts, cells, median: 0.0, flaws, is_one_way };
        matrix.fill_gaps();

        let (measured, all) = (matrix.pairs() - matrix.flaws.unmeasured_pairs, matrix.pairs());
        if 2 * measured < all {
            let file = sheet.origin();
            return Err(Error::new(format!(
                "`{file}` has a delay for only {measured} of the {all} pairs of its {hosts} hosts"
            ))
            .help("at least half are needed; leave out the hosts that have few".to_owned()));
        }
        Ok(matrix)
    }

    pub fn hosts(&self) -> usize {
        self.hosts
    }

    pub fn cell(&self, from: usize, to: usize) -> f64 {
        self.cells[from * self.hosts + to].into()
    }

    pub fn median(&self) -> f64 {
        self.median.into()
    }

    /// Enough to show a poor file.
    pub fn facts(&self, file: &str) -> Vec<String> {
        let Flaws { missing_cells, zero_cells, asymmetric_pairs, repeated_pairs, .. } = self.flaws;
        let flaws = format!(
            "{file}: missing cells {missing_cells}, zero cells {zero_cells} (each takes the \
             reverse delay, or else the median); asymmetric pairs {asymmetric_pairs} (kept)"
        );
        let repeats =
            format!("{file}: repeated pairs {repeated_pairs} (each takes the median of its rows)");
        [flaws].into_iter().chain((repeated_pairs > 0).then_some(repeats)).collect()
    }

    pub fn doubts(&self, file: &str) -> Vec<String> {
        let (unmeasured, all) = (self.flaws.unmeasured_pairs, self.pairs());
        let gaps = (unmeasured > 0).then(|| {
            format!("`{file}` has no delay for {unmeasured} of {all} pairs; they take the median")
        });
        let one_sided = &self.flaws.one_sided_hosts;
        let unmatched = (!one_sided.is_empty()).then(|| {
            let labels = one_sided.join("`, `");
            format!(
                "`{file}` has only a row or only a column for `{labels}`; each is a host of its own"
            )
        });
        gaps.into_iter().chain(unmatched).collect()
    }

    fn pairs(&self) -> usize {
        self.hosts * (self.hosts - 1) / 2
    }

    /// Between different hosts, a zero is a failed measurement too.
    fn fill_gaps(&mut self) {
        let Self { hosts, cells, median, flaws, .. } = self;
        let is_between_two = |&(at, _): &(usize, f32)| at % (*hosts + 1) != 0;
        let between_two = cells.iter().copied().enumerate().filter(is_between_two);
        let mut measured: Vec<_> = between_two.map(|(_, cell)| cell).filter(|&c| c > 0.0).collect();
        *median = median_of(&mut measured);

        for a in 0..*hosts {
            cells[a * *hosts + a] = cells[a * *hosts + a].max(0.0);
            for b in 0..a {
                let places = [a * *hosts + b, b * *hosts + a];
                let both = places.map(|at| cells[at]);
                flaws.missing_cells += both.iter().filter(|&&cell| cell < 0.0).count();
                flaws.zero_cells += both.iter().filter(|&&cell| cell == 0.0).count();
                match both.map(|cell| cell > 0.0) {
                    [true, true] => flaws.asymmetric_pairs += usize::from(both[0] != both[1]),
                    [true, false] => cells[places[1]] = both[0],
                    [false, true] => cells[places[0]] = both[1],
                    [false, false] => {
                        flaws.unmeasured_pairs += 1;
                        places.into_iter().for_each(|at| cells[at] = *median);
                    }
                }
            }
        }
    }
}

pub(super) fn median_of(values: &mut [f32]) -> f32 {
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    let [low, high] = [last / 2, last.div_ceil(2)]
        .map(|rank| *values.select_nth_unstable_by(rank, f32::total_cmp).1);
    low.midpoint(high)
}

fn is_blank(cell: &str) -> bool {
    BLANKS.iter().any(|blank| blank.eq_ignore_ascii_case(cell))
}

fn is_word(row: &Row<'_>, column: usize) -> bool {
    !row.is_number(column) && !is_blank(row.cell(column))
}

fn delay_in(row: &Row<'_>, column: usize) -> Result<f32> {
    let cell = row.cell(column);
    let is_plain = cell.starts_with(|it: char| it.is_ascii_digit());
    Ok(if !is_plain && is_blank(cell) { MISSING } else { row.number(column)? as f32 })
}

fn check_hosts(hosts: usize, sheet: &Sheet) -> Result<()> {
    let file = sheet.origin();
    match hosts {
        ..2 => Err(sheet.error(format!("`{file}` holds no delays between hosts")).help(
            "give a square grid, or rows of `from to delay`; `columns` names them in another order"
                .to_owned(),
        )),
        2..=MAX_HOSTS => Ok(()),
        _ => Err(Error::new(format!("`{file}` is over the limit of {MAX_HOSTS} hosts"))),
    }
}
