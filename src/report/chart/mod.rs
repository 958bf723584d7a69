//! Charts of points and lines, drawn as SVG. Nothing here knows about Chord.

mod axis;
mod legend;
mod panel;
mod pen;
mod svg;
mod text;

pub(crate) use axis::{Axis, Scale, round_step};
pub(crate) use svg::Medium;

/// How many series one panel can tell apart without colour.
pub(crate) const MOST_SERIES: usize = 6;

#[derive(Default)]
pub(crate) struct Chart {
    /// For a caption or a screen reader.
    pub title: String,
    /// A paper brings its own caption, so the title is drawn only if it was asked for.
    pub draws_title: bool,
    pub x: Axis,
    /// What the table of its numbers calls x.
    pub x_name: String,
    /// From the top down. Those whose y axes have one label share one range.
    pub panels: Vec<Panel>,
    /// What the ends of the marks' bars are.
    pub bars: Option<String>,
    /// Whether series stand side by side at each x, so that their bars do not hide each other.
    pub is_dodged: bool,
    /// Upright lines or bands, each with its first and last x and its label, from left to right.
    pub events: Vec<([f64; 2], String)>,
    /// Small print under the legend.
    pub notes: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Panel {
    /// What its series have in common, and those of the other panels do not.
    pub title: String,
    pub y: Axis,
    pub series: Vec<Series>,
}

pub(crate) struct Series {
    /// Series with one label share one entry in the legend. One with none has no entry.
    pub label: String,
    /// What the table of numbers calls y.
    pub metric: String,
    pub style: Style,
    /// Series with one pen share a colour, a marker and a dash, as ours and its references do.
    pub pen: usize,
    /// From left to right.
    pub marks: Vec<Mark>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    /// Solid markers, joined by a line.
    Joined,
    /// Solid markers alone.
    Dots,
    /// The same, paler, for a background of many.
    Faint,
    /// A line alone, for many close marks.
    Line,
    Columns,
    /// Open markers, large enough to show one of ours inside.
    Open,
    Crosses,
    /// A thin dotted line, for a formula.
    Guide,
}

#[derive(Clone, Default)]
pub(crate) struct Mark {
    /// On a categorical axis, the category's position.
    pub x: f64,
    /// What the table of numbers has in place of that.
    pub written_x: Option<String>,
    pub y: f64,
    /// The ends of a whisker, such as two percentiles.
    pub bar: Option<[f64; 2]>,
    /// The 95% confidence interval.
    pub interval: Option<[f64; 2]>,
    /// Whose value it is, unless it is our own.
    pub source: Option<String>,
    /// What the table of numbers says of it besides, each under its heading.
    pub settings: Vec<(String, String)>,
    /// Shown on hover.
    pub reading: String,
}

impl Mark {
    pub fn new(x: f64, y: f64, reading: String) -> Self {
        Self { x, y, reading, ..Self::default() }
    }
}

impl Series {
    pub fn new(label: impl Into<String>, metric: &str, style: Style, marks: Vec<Mark>) -> Self {
        Self { label: label.into(), metric: metric.to_owned(), style, pen: 0, marks }
    }
}

impl Panel {
    pub fn marks(&self) -> impl Iterator<Item = &Mark> + Clone {
        self.series.iter().flat_map(|series| &series.marks)
    }
}

impl Chart {
    pub fn marks(&self) -> impl Iterator<Item = &Mark> + Clone {
        self.panels.iter().flat_map(Panel::marks)
    }
}
