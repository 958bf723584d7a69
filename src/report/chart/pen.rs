//! How each series looks. Shape and dash say as much as colour does.

use std::fmt::{self, Display};

use super::Style;

pub(super) const INTERVAL_WIDTH: f64 = 8.0;
/// From Okabe and Ito's palette, which the colour-blind can tell apart.
const COLOURS: [&str; 6] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#b87f00", "#555555"];
const DASHES: [&str; 6] = ["none", "7 3", "2 3", "9 3 2 3", "13 4", "7 2 2 2 2 2"];
/// Polygons round the origin, of about equal weight. The first pen draws a circle.
const SHAPES: [&[[f64; 2]]; 6] = [
    &[],
    &[[-0.9, -0.9], [0.9, -0.9], [0.9, 0.9], [-0.9, 0.9]],
    &[[0.0, -1.35], [1.2, 0.8], [-1.2, 0.8]],
    &[[0.0, -1.3], [1.3, 0.0], [0.0, 1.3], [-1.3, 0.0]],
    &[[0.0, 1.35], [1.2, -0.8], [-1.2, -0.8]],
    &[[1.35, 0.0], [-0.8, 1.2], [-0.8, -1.2]],
];

/// A coordinate, to a tenth of a pixel.
#[derive(Clone, Copy)]
pub(super) struct Px(pub f64);

impl Display for Px {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", (self.0 * 10.0).round() / 10.0)
    }
}

/// `None` draws in the colour of the text.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Pen(pub Option<usize>);

impl Pen {
    /// Opens a group in this colour. A page recolours it by its class.
    pub fn group(self) -> String {
        let colour = self.0.map_or(String::new(), |pen| {
            let pen = pen % COLOURS.len();
            format!(r#" class="pen{pen}" color="{}""#, COLOURS[pen])
        });
        format!(r#"<g{colour} stroke="currentColor" fill="none">"#)
    }

    pub fn line(self, style: Style, points: &[[f64; 2]]) -> String {
        let (width, dash) = match style {
            Style::Joined | Style::Line => (1.6, DASHES[self.0.unwrap_or(0) % DASHES.len()]),
            Style::Guide => (1.0, "1 3"),
            _ => return String::new(),
        };
        let points = coordinates(points.iter().copied());
        format!(r#"<polyline points="{points}" stroke-width="{width}" stroke-dasharray="{dash}"/>"#)
    }

    pub fn marker(self, style: Style, [x, y]: [f64; 2]) -> String {
        let (radius, paint) = match style {
            Style::Joined | Style::Dots => (2.8, r#"fill="currentColor""#),
            Style::Faint => (2.0, r#"fill="currentColor" opacity="0.4""#),
            Style::Open => (5.5, r#"stroke-width="1.2""#),
            Style::Crosses => {
                let [x, y] = [x - 4.0, y - 4.0].map(Px);
                return format!(r#"<path d="M{x} {y}l8 8m0-8l-8 8" stroke-width="1.2"/>"#);
            }
            Style::Line | Style::Columns | Style::Guide => return String::new(),
        };
        match SHAPES[self.0.unwrap_or(0) % SHAPES.len()] {
            [] => format!(r#"<circle cx="{}" cy="{}" r="{radius}" {paint}/>"#, Px(x), Px(y)),
            corners => {
                let corners = corners.iter().map(|[dx, dy]| [x + radius * dx, y + radius * dy]);
                format!(r#"<polygon points="{}" {paint}/>"#, coordinates(corners))
            }
        }
    }
}

/// A thin upright line with a cap at each end.
pub(super) fn whisker(x: f64, [from, to]: [f64; 2]) -> String {
    let [x, from, to] = [x, from, to].map(Px);
    format!(r#"<path d="M{x} {from}m-4 0h8m-4 0V{to}m-4 0h8"/>"#)
}

/// A tinted box, for a column or a confidence interval.
pub(super) fn tint(x: f64, width: f64, [from, to]: [f64; 2]) -> String {
    let [left, width, from, to] = [x - width / 2.0, width, from, to].map(Px);
    let paint = r#"fill="currentColor" fill-opacity="0.35" stroke="none""#;
    format!(r#"<path d="M{left} {from}h{width}V{to}H{left}z" {paint}/>"#)
}

fn coordinates(points: impl Iterator<Item = [f64; 2]>) -> String {
    points.map(|[x, y]| format!("{},{}", Px(x), Px(y))).collect::<Vec<_>>().join(" ")
}
