//! A text, cut into cells once. Working out a table's form takes many passes over its rows.

use std::iter;
use std::ops::Range;

/// Places are 32 bits wide, which the limit on a file's size allows.
pub(super) struct Cells {
    /// Trimmed, and end to end.
    joined: String,
    /// Where each starts in that, and where the last ends.
    starts: Vec<u32>,
    /// For each row, its bytes in the text, and the number of cells up to its end.
    rows: Vec<(Range<u32>, u32)>,
}

impl Cells {
    /// Each line of `text` ends in a newline.
    pub fn of(text: &str, separator: u8) -> Self {
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        let (mut joined, mut starts, mut rows) = (String::new(), vec![0], Vec::new());
        let (mut record, mut from) = (csv::StringRecord::new(), 0);
        while reader.read_record(&mut record).expect("the text is in memory") {
            for cell in
                record.iter().map(str::trim).filter(|it| separator != b' ' || !it.is_empty())
            {
                joined += cell;
                starts.push(joined.len() as u32);
            }
            // The reader passes over empty lines before a row.
            let end = reader.position().byte() as usize;
            let start = end - text[from..end].trim_start_matches('\n').len();
            rows.push((start as u32..end as u32 - 1, starts.len() as u32 - 1));
            from = end;
        }
        Self { joined, starts, rows }
    }

    #[inline]
    pub fn get(&self, number: usize) -> &str {
        &self.joined[self.starts[number] as usize..self.starts[number + 1] as usize]
    }

    /// The bytes of each row in the text, and the numbers of its cells.
    pub fn rows(&self) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
        let firsts = iter::once(0).chain(self.rows.iter().map(|(_, end)| *end));
        iter::zip(&self.rows, firsts).map(|((span, end), first)| {
            (span.start as usize..span.end as usize, first as usize..*end as usize)
        })
    }
}
