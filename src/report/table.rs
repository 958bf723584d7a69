//! A table of text, which a terminal or a page can show.

use anstyle::{AnsiColor, Style};
use console::{Alignment, measure_text_width, pad_str};

#[derive(Default)]
pub(crate) struct Table {
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<Cell>>,
}

pub(crate) struct Column {
    pub heading: String,
    /// Numbers are set to the right.
    pub is_numeric: bool,
}

pub(crate) struct Cell {
    pub text: String,
    pub tone: Tone,
}

/// Emphasis. It never says anything that the words do not.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tone {
    Plain,
    Strong,
    Good,
    Bad,
    Faint,
}

impl Table {
    pub fn text_column(&mut self, heading: impl Into<String>) -> &mut Self {
        self.columns.push(Column { heading: heading.into(), is_numeric: false });
        self
    }

    pub fn number_column(&mut self, heading: impl Into<String>) -> &mut Self {
        self.columns.push(Column { heading: heading.into(), is_numeric: true });
        self
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = impl Into<Cell>>) {
        self.rows.push(cells.into_iter().map(Into::into).collect());
    }

    /// Leaves out the columns in which no row has anything to say.
    pub fn without_blank_columns(mut self) -> Self {
        for column in (0..self.columns.len()).rev() {
            if self.rows.iter().all(|row| row[column].text.is_empty()) {
                self.columns.remove(column);
                self.rows.iter_mut().for_each(|row| drop(row.remove(column)));
            }
        }
        self
    }

    /// Indented and aligned, with ANSI styles. Each line ends in a newline.
    pub fn aligned(&self) -> String {
        let headings = self.columns.iter().map(|column| Tone::Strong.paint(&column.heading));
        let painted =
            |row: &Vec<Cell>| row.iter().map(|cell| cell.tone.paint(&cell.text)).collect();
        let lines: Vec<Vec<_>> =
            [headings.collect()].into_iter().chain(self.rows.iter().map(painted)).collect();
        let width =
            |at: usize| lines.iter().map(|line| measure_text_width(&line[at])).fold(1, usize::max);
        let widths: Vec<_> = (0..self.columns.len()).map(width).collect();
        let pad = |(at, text): (usize, &String)| {
            let side = if self.columns[at].is_numeric { Alignment::Right } else { Alignment::Left };
            format!("  {}", pad_str(text, widths[at], side, None))
        };
        let line = |cells: &Vec<String>| {
            String::from_iter(cells.iter().enumerate().map(pad)).trim_end().to_owned() + "\n"
        };
        lines.iter().map(line).collect()
    }
}

impl Tone {
    pub fn cell(self, text: impl Into<String>) -> Cell {
        Cell { text: text.into(), tone: self }
    }

    /// `text` on one line in this tone's ANSI style, and with no escape codes of its own.
    pub fn paint(self, text: &str) -> String {
        let style = match self {
            _ if text.is_empty() => Style::new(),
            Self::Plain => Style::new(),
            Self::Strong => Style::new().bold(),
            Self::Good => AnsiColor::Green.on_default(),
            Self::Bad => AnsiColor::Red.on_default().bold(),
            Self::Faint => Style::new().dimmed(),
        };
        format!("{style}{}{style:#}", text.replace(char::is_control, " "))
    }
}

impl<T: Into<String>> From<T> for Cell {
    fn from(text: T) -> Self {
        Tone::Plain.cell(text)
    }
}
