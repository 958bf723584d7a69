//! Rows of cells, as people and spreadsheets really save them.
//!
//! Tabs, semicolons, bars, commas or spaces separate the cells, which may be quoted. Blank rows and
//! `#` comments are passed over, and numbers may have decimal commas.

mod cells;
mod columns;
mod margins;
mod markdown;

use std::cell::OnceCell;
use std::iter;
use std::ops::Range;
use std::rc::Rc;

use serde::de::IgnoredAny;

use crate::base::error::{Error, Result};
use cells::Cells;
pub(crate) use columns::{ColumnName, three};

/// The separator is judged from this many lines at the end, well clear of any title.
const LINES_SAMPLED: usize = 25;
const MOST_HEADINGS_SHOWN: usize = 30;
const DIGIT_MARKS: [char; 2] = ['.', ','];

#[derive(Clone)]
pub(crate) struct Sheet {
    /// The file's name, for errors.
    origin: String,
    text: Rc<str>,
    cells: Rc<Cells>,
    /// The table is the text up to this byte, and these columns of it.
    end: usize,
    columns: Range<usize>,
    /// The labels of the rows after that.
    totals: Vec<String>,
    separator: u8,
    comments: usize,
    /// As shown by the first number that can be read in only one way.
    decimal_mark: Rc<OnceCell<Option<char>>>,
}

/// A row with something in it.
pub(crate) struct Row<'a> {
    sheet: &'a Sheet,
    /// Its bytes in the text.
    span: Range<usize>,
    /// Its cells, by their numbers among all of the sheet's.
    numbers: Range<usize>,
    /// Few rows are asked for all their cells at once.
    cells: OnceCell<Vec<String>>,
}

impl Sheet {
    pub fn new(origin: &str, text: &str) -> Result<Self> {
        let mut json = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
        if text.trim_start().starts_with(['[', '{']) && json.next().is_some_and(|it| it.is_ok()) {
            return Err(Error::io("read", origin.as_ref(), "this is JSON; save it as CSV"));
        }
        let lines = || text.lines().flat_map(|line| line.split('\r'));
        let comments = lines().filter(|line| is_comment(line)).count();
        let lines = || lines().map(|line| if is_comment(line) { "" } else { line });
        let text: String = match lines().any(markdown::is_rule) {
            true => lines().map(|line| markdown::plain(line) + "\n").collect(),
            false => lines().flat_map(|line| [line, "\n"]).collect(),
        };
        let sample = text.lines().rev().map(str::trim).filter(|line| !line.is_empty());
        let votes: Vec<u8> = sample.take(LINES_SAMPLED).filter_map(separator_in).collect();
        let support = |separator: &u8| votes.iter().filter(|vote| *vote == separator).count();
        let separator = votes.iter().copied().rev().max_by_key(support).unwrap_or(b',');
        Ok(Self {
            origin: origin.to_owned(),
            end: text.len(),
            cells: Cells::of(&text, separator).into(),
            text: text.into(),
            columns: 0..usize::MAX,
            totals: Vec::new(),
            separator,
            comments,
            decimal_mark: Rc::default(),
        })
    }

    /// A row that is passed over may have been meant as data.
    pub fn facts(&self, file: &str) -> impl Iterator<Item = String> + use<> {
        let Self { comments, totals, .. } = self;
        let comments = (*comments > 0)
            .then(|| format!("{file}: rows that start with # and are passed over {comments}"));
        let totals = (!totals.is_empty())
            .then(|| format!("{file}: passed over as no host: `{}`", totals.join("`, `")));
        comments.into_iter().chain(totals)
    }

    /// Semicolons often go with points between thousands. The sheet has been read.
    pub fn doubt(&self, file: &str) -> Option<String> {
        (self.separator == b';' && self.decimal_mark.get() == Some(&None)).then(|| {
            format!("`{file}` has numbers such as 1.234, which are taken to have decimals; save it without thousands separators, or with commas between its cells")
        })
    }

    /// An error about the whole file. It shows the first row, by which a web page or the like is known.
    pub fn error(&self, message: String) -> Error {
        self.rows().next().map_or(Error::new(&message), |first| first.error(&message))
    }

    pub fn origin(&self) -> &str {
        &self.origin
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        let rows = self.cells.rows().take_while(|(span, _)| span.end < self.end);
        let rows = rows.map(|(span, all)| {
            let [start, end] =
                [self.columns.start, self.columns.end].map(|it| all.start + it.min(all.len()));
            Row { sheet: self, span, numbers: start..end, cells: OnceCell::new() }
        });
        rows.filter(|row| row.width() > 0)
    }

    /// The rows from the first that `is_data` on, and the one just above them: a header, the last
    /// line of a title, or a first row gone wrong. The caller can tell which.
    pub fn table(
        &self,
        is_data: impl Fn(&Row<'_>) -> bool,
    ) -> (Option<Row<'_>>, impl Iterator<Item = Row<'_>>) {
        let mut rows = self.rows().peekable();
        let above = iter::from_fn(|| rows.next_if(|row| !is_data(row))).last();
        (above, rows)
    }

    fn decimal_mark(&self) -> Option<char> {
        *self.decimal_mark.get_or_init(|| {
            let shown_by = |cell: &str| match DIGIT_MARKS.map(|mark| number(cell, mark).is_some()) {
                [true, false] => Some('.'),
                [false, true] => Some(','),
                _ => None,
            };
            self.rows().find_map(|row| (0..row.len()).find_map(|column| shown_by(row.cell(column))))
        })
    }
}

impl Row<'_> {
    /// Trimmed, and with any empty ones that trailing separators make.
    pub fn cells(&self) -> &[String] {
        self.cells
            .get_or_init(|| (0..self.len()).map(|column| self.cell(column).to_owned()).collect())
    }

    /// How many those are.
    pub fn len(&self) -> usize {
        self.numbers.len()
    }

    /// Empty past the end of the row.
    pub fn cell(&self, column: usize) -> &str {
        self.numbers.clone().nth(column).map_or("", |number| self.sheet.cells.get(number))
    }

    /// Its cells as a header, for a message.
    pub fn headings(&self) -> String {
        let quoted =
            |cell: &String| if cell.is_empty() { "an index".into() } else { format!("`{cell}`") };
        let shown = self.cells()[..self.width()].iter().take(MOST_HEADINGS_SHOWN);
        shown.map(quoted).collect::<Vec<_>>().join(", ")
    }

    /// The number of cells up to the last that is not empty.
    pub fn width(&self) -> usize {
        (0..self.len()).rfind(|&column| !self.cell(column).is_empty()).map_or(0, |last| last + 1)
    }

    pub fn is_number(&self, column: usize) -> bool {
        DIGIT_MARKS.into_iter().any(|mark| number(self.cell(column), mark).is_some())
    }

    /// A finite number. The rest of the file settles whether `1,234` is about one or a thousand.
    pub fn number(&self, column: usize) -> Result<f64> {
        let cell = self.cell(column);
        // Once the mark is known, most cells need only one reading.
        if self.sheet.decimal_mark.get().is_some_and(|&mark| mark != Some(','))
            && let Ok(number) = cell.parse::<f64>()
            && number.is_finite()
        {
            return Ok(number);
        }
        match DIGIT_MARKS.map(|mark| number(cell, mark)) {
            [Some(with_point), Some(with_comma)] if with_point != with_comma => {
                match self.sheet.decimal_mark() {
                    Some(',') => Ok(with_comma),
                    None if cell.contains(',') => Err(self
                        .error_in(column, format!("`{cell}` may be {with_comma} or {with_point}"))
                        .help("save the file without thousands separators".to_owned())),
                    _ => Ok(with_point),
                }
            }
            [Some(number), _] | [_, Some(number)] => Ok(number),
            _ if cell.is_empty() => Err(self.error_in(column, "a number is missing")),
            _ => Err(self.error_in(column, format!("`{cell}` is not a number"))),
        }
    }

    /// An error that names this row's line and shows it.
    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::new(message).at(&self.sheet.origin, &self.sheet.text, self.span.clone())
    }

    /// The same, pointing at one cell.
    pub fn error_in(&self, column: usize, message: impl Into<String>) -> Error {
        let Sheet { origin, text, .. } = self.sheet;
        let mut span = self.span.start..self.span.start;
        for cell in self.cells().iter().take(column + 1) {
            if let Some(gap) = text[span.end..self.span.end].find(cell) {
                span = span.end + gap..span.end + gap + cell.len();
            }
        }
        Error::new(message).at(origin, text, span)
    }
}

fn is_comment(line: &str) -> bool {
    const SPREADSHEET_ERRORS: [&str; 6] =
        ["#N/A", "#REF!", "#DIV/0!", "#VALUE!", "#NUM!", "#NAME?"];
    line.starts_with('#') && !SPREADSHEET_ERRORS.iter().any(|error| line.starts_with(error))
}

/// Labels hold spaces and numbers hold commas, so those two are the last resort.
fn separator_in(line: &str) -> Option<u8> {
    let unquoted = line.split('"').step_by(2).collect::<Vec<_>>().join("_");
    let has_words = unquoted.contains(' ');
    let mut with_commas = unquoted.split(' ').filter(|word| word.contains(','));
    let has_decimals =
        has_words && with_commas.all(|word| !word.ends_with(',') && number(word, ',').is_some());
    let candidates: &[u8] = if has_decimals { b"\t;| " } else { b"\t;|," };
    candidates.iter().copied().find(|&separator| unquoted.contains(char::from(separator)))
}

/// `text` as a number, if `mark` starts its decimals and any other mark groups its thousands.
fn number(text: &str, mark: char) -> Option<f64> {
    let grouping = [if mark == '.' { ',' } else { '.' }, '\'', '\u{a0}', '\u{202f}'];
    let plain = if mark == '.'
        && let Ok(number) = text.parse()
    {
        Ok(number)
    } else if text.contains(grouping) {
        let whole = text.split(mark).next()?.trim_start_matches('-');
        let (first, rest) = whole.split_once(grouping)?;
        let is_grouped = (1..=3).contains(&first.len())
            && !first.starts_with('0')
            && rest.split(grouping).all(|group| group.len() == 3);
        let mut plain = is_grouped.then(|| String::with_capacity(text.len()))?;
        plain.extend(
            text.chars()
                .filter(|it| !grouping.contains(it))
                .map(|it| if it == ',' { '.' } else { it }),
        );
        plain.parse()
    } else {
        text.replace(',', ".").parse()
    };
    plain.ok().filter(|number: &f64| number.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each row's label and two numbers.
    fn read(text: &str) -> Result<Vec<(String, f64, f64)>> {
        let sheet = Sheet::new("a.csv", text)?;
        let (_, rows) = sheet.table(|row| row.is_number(1));
        rows.map(|row| Ok((row.cell(0).to_owned(), row.number(1)?, row.number(2)?))).collect()
    }

    #[test]
    fn every_way_of_saving_gives_the_same_cells() {
        let clean = [("São Paulo".to_owned(), 1.5, 2.0), ("Oslo".to_owned(), 1234.0, 0.25)];
        for text in [
            "São Paulo,1.5,2\nOslo,1234,0.25",
            "São Paulo, 1.5, 2,\r\n\r\n,,\r\nOslo, 1234, 0.25,\r\n",
            "São Paulo\t1.5\t2\t\rOslo\t1,234\t0.25\t\r",
            "Delays, in ms\n\nsite;a;b\nSão Paulo;1,5;2\nOslo;1.234;0,25\n",
            "\"São Paulo\",\"1,5\",2\nOslo,1234,\"0,25\"\n",
            "# a \"comment\n  \"São Paulo\"   1,5  2\n  Oslo  1234  0,25 \n# the end",
            "Delays\n\n| site | a | b |\n|:--|--:|--:|\n| **São Paulo** | 1.5 | 2 |\n| `Oslo` | 1234 | 0.25 |\n\nIn ms.",
            "São Paulo|1.5|2\nOslo|1.234e3|.25\n",
        ] {
            assert_eq!(read(text).unwrap(), clean, "{text}");
        }
    }

    #[test]
    fn an_error_names_the_line_and_the_cell() {
        let text = "\"A\ntitle\"\r\n\r\na,1,2\r\n# note\r\n\r\nb,1,1x\r\n";
        let error = read(text).unwrap_err().to_string();
        assert!(error.contains("`1x` is not a number") && error.contains("a.csv:7:5"), "{error}");
    }

    #[test]
    fn a_number_that_nothing_settles_is_refused() {
        assert_eq!(read("a;1,234;5").unwrap_err().message(), "`1,234` may be 1.234 or 1234");
        assert_eq!(read("a;1,234;0,5").unwrap()[0].1, 1.234);
        assert_eq!(read("a;1.234;5").unwrap()[0].1, 1.234);
    }
}
