//! Lays a chart out from the top down: its title, its panels, its legend and its notes.

use std::collections::BTreeMap;

use super::axis::Ruler;
use super::panel::Canvas;
use super::pen::Px;
use super::text::{self, FONT, LINE_HEIGHT};
use super::{Chart, Panel, Series, Style, legend};
use crate::report::markup::{Text, put};

/// At the 85 mm of a paper's column, the text is then over 7 points.
pub(super) const WIDTH: f64 = 420.0;
pub(super) const MARGIN: f64 = 8.0;
const HEIGHT_OF_A_LONE_PANEL: f64 = 240.0;
const HEIGHT_AMONG_SEVERAL: f64 = 170.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Medium {
    /// A file of its own, black on white.
    File,
    /// Part of a page, which colours it and shows the reading of the mark that is pointed at.
    Page,
}

impl Chart {
    pub fn svg(&self, medium: Medium) -> String {
        let (mut body, mut readings) = (String::new(), String::new());
        let height = Px(self.draw(&mut body, &mut readings) + MARGIN);
        let title = Text(&self.title);
        let frame = format!(r#"viewBox="0 0 {WIDTH} {height}" {FONT} fill="currentColor""#);
        match medium {
            Medium::Page => format!(
                "<svg {frame} role=\"img\" aria-label=\"{title}\">\n{body}\
                 <g class=\"readings\" fill=\"transparent\">\n{readings}</g></svg>\n"
            ),
            Medium::File => format!(
                "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{height}\" \
                 {frame} color=\"#000\">\n<title>{title}</title>\n\
                 <rect width=\"{WIDTH}\" height=\"{height}\" fill=\"#fff\"/>\n{body}</svg>\n"
            ),
        }
    }

    /// Returns where it ends.
    fn draw(&self, svg: &mut String, readings: &mut String) -> f64 {
        let column_pitch = self.column_pitch();
        let xs = Vec::from_iter(self.marks().map(|mark| mark.x));
        let (x, ys) =
            (Ruler::across(&self.x, &xs, column_pitch / 2.0), self.rulers_up(column_pitch > 0.0));
        let height =
            if self.panels.len() > 1 { HEIGHT_AMONG_SEVERAL } else { HEIGHT_OF_A_LONE_PANEL };
        let margin = |(label, y): (&&str, _)| Canvas::left_margin(label, y, height);
        let left = ys.iter().map(margin).fold(0.0, f64::max);

        let mut legends = Vec::from_iter(self.panels.iter().map(legend::of_series));
        let is_shared = legends.iter().all(|own| *own == legends[0]);
        let mut last = if is_shared { legends.pop().unwrap_or_default() } else { Vec::new() };
        last.extend(legend::of_ranges(self));

        let mut top = heading(svg, if self.draws_title { &self.title } else { "" }, MARGIN);
        for (position, panel) in self.panels.iter().enumerate() {
            top = heading(
                svg,
                &panel.title,
                top + if position > 0 { LINE_HEIGHT / 2.0 } else { 0.0 },
            );
            let y = &ys[&*panel.y.label];
            let canvas = Canvas { chart: self, panel, x: &x, y, left, top, height, column_pitch };
            top = canvas.draw(svg, readings);
            if !is_shared {
                top = legend::draw(svg, &legends[position], top);
            }
        }
        top = legend::draw(svg, &last, top);
        let note = |top, note: &String| {
            text::write(svg, [MARGIN, top], &text::wrapped(note, WIDTH - 2.0 * MARGIN))
        };
        self.notes.iter().fold(top, note)
    }

    /// By their labels.
    fn rulers_up(&self, starts_at_zero: bool) -> BTreeMap<&str, Ruler> {
        let mut alike = BTreeMap::<&str, Vec<&Panel>>::new();
        self.panels.iter().for_each(|panel| alike.entry(&panel.y.label).or_default().push(panel));
        let ruler = |panels: Vec<&Panel>| {
            let marks = panels.iter().flat_map(|panel| panel.marks());
            let ranges =
                marks.clone().flat_map(|mark| [mark.bar, mark.interval]).flatten().flatten();
            let ys = marks.map(|mark| mark.y).chain(ranges).chain(starts_at_zero.then_some(0.0));
            Ruler::up(&panels[0].y, &Vec::from_iter(ys))
        };
        alike.into_iter().map(|(label, panels)| (label, ruler(panels))).collect()
    }

    /// The least distance between two columns, or 0 if there are none.
    fn column_pitch(&self) -> f64 {
        let columns =
            self.panels.iter().flat_map(|it| &it.series).filter(|it| it.style == Style::Columns);
        let gaps = |series: &Series| {
            series.marks.windows(2).map(|pair| pair[1].x - pair[0].x).reduce(f64::min)
        };
        columns.map(|series| gaps(series).unwrap_or(1.0)).reduce(f64::min).unwrap_or(0.0)
    }
}

/// Returns where it ends.
fn heading(svg: &mut String, words: &str, top: f64) -> f64 {
    if words.is_empty() {
        return top;
    }
    put!(svg, r#"<g text-anchor="middle" font-weight="bold">"#);
    let bottom = text::write(svg, [WIDTH / 2.0, top], &text::wrapped(words, 0.9 * WIDTH));
    put!(svg, "</g>");
    bottom
}
