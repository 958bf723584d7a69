//! Charts of points and lines, drawn as SVG. Nothing here knows about Chord.

mod axis;
mod legend;
mod pen;
mod svg;

pub(crate) use axis::{Axis, Scale, round_step};
pub(crate) use svg::Medium;

/// How many series can be told apart without colour.
pub(crate) const MOST_SERIES: usize = 12;

#[derive(Default)]
pub(crate) struct Chart {
    /// For a caption or a screen reader. It is not drawn, since a paper brings its own.
    pub title: String,
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
    /// What the ends of the marks' bars are.
    pub bars: Option<String>,
    /// Lines of small print under the legend.
    pub notes: Vec<String>,
}

pub(crate) struct Series {
    /// Series with one label share one entry in the legend.
    pub label: String,
    pub style: Style,
    /// Series with one pen share a colour, a marker and a dash, as ours and the published do.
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

#[derive(Default)]
pub(crate) struct Mark {
    /// On a categorical axis, the category's position.
    pub x: f64,
    pub y: f64,
    /// The ends of a whisker, such as two percentiles.
    pub bar: Option<[f64; 2]>,
    /// The 95% confidence interval.
    pub interval: Option<[f64; 2]>,
    /// Shown on hover.
    pub reading: String,
}

impl Mark {
    pub fn new(x: f64, y: f64, reading: String) -> Self {
        Self { x, y, reading, ..Self::default() }
    }
}

impl Chart {
    pub fn marks(&self) -> impl Iterator<Item = &Mark> + Clone {
        self.series.iter().flat_map(|series| &series.marks)
    }
}
