//! Delays that were measured between real hosts.

mod grid;
mod pairs;

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::delimited::{Row, Sheet};
use crate::error::{Error, Result};
use crate::time::Time;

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
    is_one_way: bool,
}

#[derive(Default, PartialEq)]
struct Flaws {
    missing_cells: usize,
    zero_cells: usize,
    asymmetric_pairs: usize,
    /// Measured in neither direction.
    unmeasured_pairs: usize,
}

/// What a 1 in the file stands for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Unit(Time);

impl Matrix {
    /// Reads a square grid, or a list of pairs.
    pub fn read(sheet: &Sheet) -> Result<Self> {
        let form = pairs::Form::of(sheet);
        let (hosts, cells) = form.map_or_else(|| grid::read(sheet), |form| form.read(sheet))?;
        let is_one_way = form == Some(pairs::Form::King);
        let mut matrix = Self { hosts, cells, median: 0.0, flaws: Flaws::default(), is_one_way };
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

    /// Enough to show a wrong unit, or a poor file.
    pub fn facts(&self, file: &str, one_way_us: f64) -> Vec<String> {
        let Flaws { missing_cells, zero_cells, asymmetric_pairs, .. } = self.flaws;
        let median_ms = (2.0 * one_way_us * f64::from(self.median)).round() / 1e3;
        vec![
            format!("{file}: {} hosts, median round trip {median_ms} ms", self.hosts),
            format!(
                "{file}: missing cells {missing_cells}, zero cells {zero_cells} (each takes the \
                 reverse delay, or else the median); asymmetric pairs {asymmetric_pairs} (kept)"
            ),
        ]
    }

    pub fn doubts(&self, file: &str, round_trip: bool) -> Vec<String> {
        let (unmeasured, all) = (self.flaws.unmeasured_pairs, self.pairs());
        let gaps = (unmeasured > 0).then(|| {
            format!("`{file}` has no delay for {unmeasured} of {all} pairs; they take the median")
        });
        let halved = (self.is_one_way && round_trip).then(|| {
            format!(
                "`{file}` is in p2psim's form, whose delays are one-way; set `round_trip: false`"
            )
        });
        gaps.into_iter().chain(halved).collect()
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

fn median_of(values: &mut [f32]) -> f32 {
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
    Ok(if is_blank(row.cell(column)) { MISSING } else { row.number(column)? as f32 })
}

fn check_hosts(hosts: usize, sheet: &Sheet) -> Result<()> {
    let file = sheet.origin();
    match hosts {
        ..2 => Err(Error::new(format!("`{file}` holds no delays between hosts"))
            .help("give a square grid, or rows of `from to delay`".to_owned())),
        2..=MAX_HOSTS => Ok(()),
        _ => Err(Error::new(format!("`{file}` is over the limit of {MAX_HOSTS} hosts"))),
    }
}

impl fmt::Debug for Matrix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Matrix").field("hosts", &self.hosts).finish_non_exhaustive()
    }
}

impl Unit {
    /// The one-way delay that a 1 in the file makes, in microseconds.
    pub fn one_way_us(self, round_trip: bool) -> f64 {
        self.0.micros() as f64 / if round_trip { 2.0 } else { 1.0 }
    }
}

impl Default for Unit {
    fn default() -> Self {
        Self(Time::from_millis(1))
    }
}

impl TryFrom<String> for Unit {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        match format!("1 {name}").parse::<Time>() {
            Ok(time) if matches!(time.micros(), 1 | 1_000 | 1_000_000) => Ok(Self(time)),
            _ => Err(format!("`{name}` is not a unit of delay; write \"us\", \"ms\" or \"s\"")),
        }
    }
}

impl From<Unit> for String {
    fn from(unit: Unit) -> Self {
        unit.0.to_string().split_off(1)
    }
}
