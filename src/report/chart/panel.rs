//! Draws one panel: its axes, and its series.

use super::axis::Ruler;
use super::pen::{self, INTERVAL_WIDTH, Pen, Px};
use super::svg::{MARGIN, WIDTH};
use super::text::{self, LINE_HEIGHT};
use super::{Chart, Mark, Panel, Scale, Series, Style};
use crate::report::markup::{Text, put};

const RIGHT: f64 = WIDTH - 16.0;
const TICK: f64 = 4.0;
/// How far apart the bars of different series stand.
const DODGE: f64 = 6.0;
const MOST_LINES_OF_A_CATEGORY: usize = 5;

pub(super) struct Canvas<'a> {
    pub chart: &'a Chart,
    pub panel: &'a Panel,
    pub x: &'a Ruler,
    pub y: &'a Ruler,
    pub left: f64,
    pub top: f64,
    pub height: f64,
    pub column_pitch: f64,
}

impl Series {
    pub(super) fn pen(&self) -> Pen {
        Pen((self.style != Style::Guide).then_some(self.pen))
    }
}

impl Canvas<'_> {
    /// The room that a y axis needs.
    pub fn left_margin(label: &str, y: &Ruler, height: f64) -> f64 {
        let ticks = y.ticks.iter().map(|tick| text::width_of(&tick.label)).fold(12.0, f64::max);
        let label = text::wrapped(label, height).len() as f64 * LINE_HEIGHT;
        (MARGIN + label + ticks + 2.0 * TICK + 2.0).min(WIDTH / 2.0)
    }

    /// Returns where it ends. On a page, an unseen circle over each mark holds its reading.
    pub fn draw(mut self, svg: &mut String, readings: &mut String) -> f64 {
        self.top = self.events(svg) + LINE_HEIGHT / 2.0;
        let bottom = self.axes(svg);
        // An inner picture is cut off at its edges.
        let is_cut = self.chart.x.has_limits() || self.panel.y.has_limits();
        if is_cut {
            let [x, y, width, height] =
                [self.left, self.top, RIGHT - self.left, self.height].map(Px);
            put!(
                svg,
                r#"<svg x="{x}" y="{y}" width="{width}" height="{height}" viewBox="{x} {y} {width} {height}">"#
            );
        }
        self.panel.series.iter().for_each(|series| self.series(series, svg, readings));
        if is_cut {
            put!(svg, "</svg>");
        }
        bottom
    }

    fn across(&self, x: f64) -> f64 {
        self.left + self.x.share(x) * (RIGHT - self.left)
    }

    fn up(&self, y: f64) -> f64 {
        self.top + (1.0 - self.y.share(y)) * self.height
    }

    /// The end of a bar, which stops at the edge.
    fn up_within(&self, y: f64) -> f64 {
        self.up(y).clamp(self.top, self.top + self.height)
    }

    /// Draws each with its label above the panel, in as many rows as they need. Returns where those end.
    fn events(&self, svg: &mut String) -> f64 {
        let (mut rows, mut lines) = (Vec::<f64>::new(), Vec::new());
        for (ends, label) in self.chart.events.iter().filter(|(ends, _)| self.x.covers(ends[0])) {
            let ([x, last], width) =
                (ends.map(|x| self.across(x).min(RIGHT)), text::width_of(label));
            let start = ((x + last - width) / 2.0).min(WIDTH - width).max(MARGIN);
            let row = rows.iter().position(|&end| end + TICK < start).unwrap_or(rows.len());
            rows.resize(rows.len().max(row + 1), 0.0);
            rows[row] = start + width;
            let top = self.top + row as f64 * LINE_HEIGHT;
            text::write(svg, [start, top], std::slice::from_ref(label));
            lines.push((Px(x), last - x));
        }
        let end = self.top + rows.len() as f64 * LINE_HEIGHT;
        for (x, width) in lines {
            let [from, length] = [end, self.height + LINE_HEIGHT / 2.0].map(Px);
            if width > 0.0 {
                let width = Px(width);
                put!(
                    svg,
                    r#"<rect x="{x}" y="{from}" width="{width}" height="{length}" opacity="0.12"/>"#
                );
            }
            put!(
                svg,
                r#"<path d="M{x} {from}v{length}" stroke="currentColor" stroke-dasharray="4 3" opacity="0.6"/>"#
            );
        }
        end
    }

    /// Returns where their labels end.
    fn axes(&self, svg: &mut String) -> f64 {
        let ([left, top, bottom], mut grid, mut ticks) =
            ([self.left, self.top, self.top + self.height].map(Px), String::new(), String::new());
        put!(svg, r#"<g text-anchor="end">"#);
        for tick in &self.y.ticks {
            let y = self.up(tick.value);
            grid += &format!("M{left} {}H{RIGHT}", Px(y));
            ticks += &format!("M{left} {}h-{TICK}", Px(y));
            let place = [self.left - TICK - 3.0, y - LINE_HEIGHT / 2.0];
            text::write(svg, place, std::slice::from_ref(&tick.label));
        }
        put!(svg, r#"</g><g text-anchor="middle">"#);
        for tick in &self.x.ticks {
            ticks += &format!("M{} {bottom}v{TICK}", Px(self.across(tick.value)));
        }
        let below = self.x_labels(svg, bottom.0 + TICK);
        let label = text::wrapped(&self.chart.x.label, RIGHT - self.left);
        let end = text::write(svg, [(self.left + RIGHT) / 2.0, below], &label);
        let label = text::wrapped(&self.panel.y.label, self.height);
        text::write_upward(svg, [MARGIN / 2.0, self.top + self.height / 2.0], &label);
        put!(svg, r#"</g><g fill="none" stroke="currentColor"><path d="{grid}" opacity="0.13"/>"#);
        put!(svg, r#"<path d="M{left} {top}V{bottom}H{RIGHT}{ticks}"/></g>"#);
        end + TICK
    }

    /// Returns where they end. Numbers that do not fit are left out, and names are wrapped or turned.
    fn x_labels(&self, svg: &mut String, top: f64) -> f64 {
        let (length, ticks) = (RIGHT - self.left, &self.x.ticks);
        let widest = ticks.iter().map(|tick| text::width_of(&tick.label)).fold(0.0, f64::max);
        let is_named = matches!(self.chart.x.scale, Scale::Categories(_));
        let room = if is_named { length / ticks.len() as f64 - TICK } else { widest };
        let fits = |label: &str| {
            label.split(' ').all(|word| text::width_of(word) <= room)
                && text::wrapped(label, room).len() <= MOST_LINES_OF_A_CATEGORY
        };
        if ticks.iter().all(|tick| fits(&tick.label)) {
            let shown =
                self.x.spaced_ticks(if is_named { 0.0 } else { (widest + 2.0 * TICK) / length });
            let write = |tick: &&super::axis::Tick| {
                text::write(
                    svg,
                    [self.across(tick.value), top],
                    &text::wrapped(&tick.label, room + 1.0),
                )
            };
            return shown.iter().map(write).fold(top, f64::max);
        }
        put!(svg, r#"<g text-anchor="end">"#);
        for tick in self.x.spaced_ticks(0.8 * LINE_HEIGHT / length) {
            let left = self.across(tick.value) - LINE_HEIGHT / 2.0;
            text::write_upward(svg, [left, top + 2.0], std::slice::from_ref(&tick.label));
        }
        put!(svg, "</g>");
        top + widest + TICK
    }

    fn series(&self, series: &Series, svg: &mut String, readings: &mut String) {
        let pen = series.pen();
        let last_pen = self.panel.series.iter().map(|series| series.pen).max().unwrap_or(0);
        let shift = pen
            .0
            .filter(|_| self.chart.is_dodged)
            .map_or(0.0, |pen| (pen as f64 - last_pen as f64 / 2.0) * DODGE);
        let marks = Vec::from_iter(
            series
                .marks
                .iter()
                .filter(|it| self.x.has_a_place_for(it.x) && self.y.has_a_place_for(it.y)),
        );
        let places =
            Vec::from_iter(marks.iter().map(|mark| [self.across(mark.x) + shift, self.up(mark.y)]));
        put!(svg, "{}{}", pen.group(), pen.line(series.style, &places));
        for (mark, place) in marks.into_iter().zip(places) {
            *svg += &self.shapes(series, mark, place);
            if !mark.reading.is_empty() && self.x.covers(mark.x) && self.y.covers(mark.y) {
                let ([x, y], reading) = (place.map(Px), Text(&mark.reading));
                put!(
                    readings,
                    r#"<circle cx="{x}" cy="{y}" r="8"><title>{reading}</title></circle>"#
                );
            }
        }
        put!(svg, "</g>");
    }

    fn shapes(&self, series: &Series, mark: &Mark, [x, y]: [f64; 2]) -> String {
        let upright = |ends: [f64; 2]| ends.map(|end| self.up_within(end));
        let mut shapes = String::new();
        if series.style == Style::Columns {
            let half = self.column_pitch / 2.0;
            let pitch = self.across(mark.x + half) - self.across(mark.x - half);
            shapes += &pen::tint(x, (pitch * 0.85).clamp(2.0, 60.0), [self.top + self.height, y]);
        }
        shapes.extend(mark.interval.map(|ends| pen::tint(x, INTERVAL_WIDTH, upright(ends))));
        shapes.extend(mark.bar.map(|ends| pen::whisker(x, upright(ends))));
        shapes + &series.pen().marker(series.style, [x, y])
    }
}
