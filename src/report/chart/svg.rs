//! Lays a chart out and draws it.

use super::axis::Ruler;
use super::pen::{self, Pen, Px};
use super::{Chart, Mark, Scale, Series, Style, legend};
use crate::report::markup::{Text, put};

pub(super) const WIDTH: f64 = 600.0;
pub(super) const LINE_HEIGHT: f64 = 19.0;
pub(super) const INTERVAL_WIDTH: f64 = 9.0;
const FONT: &str =
    r#"font-family="Helvetica, Arial, 'Liberation Sans', sans-serif" font-size="13""#;
/// The font is the reader's, so widths are a generous guess.
const CHARACTER_WIDTH: f64 = 6.6;
const TOP: f64 = 26.0;
const BOTTOM: f64 = TOP + 300.0;
const RIGHT: f64 = WIDTH - 20.0;
const TICK: f64 = 5.0;
/// How far apart the bars of different series stand.
const DODGE: f64 = 6.0;
const LONGEST_CATEGORY: f64 = 240.0;
const CATEGORY_SLANT: f64 = 30.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Medium {
    /// A file of its own, black on white.
    File,
    /// Part of a page, which colours it and shows the reading of the mark that is pointed at.
    Page,
}

impl Chart {
    pub fn svg(&self, medium: Medium) -> String {
        let mut canvas = Canvas::new(self, medium);
        let below_axes = canvas.axes();
        self.series.iter().for_each(|series| canvas.series(series));
        let height = Px(legend::draw(&mut canvas.svg, self, below_axes));

        let (title, body, readings) = (Text(&self.title), canvas.svg, canvas.readings);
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

    /// The least distance between two columns, or 0 if there are none.
    fn column_pitch(&self) -> f64 {
        let columns = self.series.iter().filter(|series| series.style == Style::Columns);
        let pitch = |series: &Series| {
            series
                .marks
                .windows(2)
                .map(|pair| pair[1].x - pair[0].x)
                .reduce(f64::min)
                .unwrap_or(1.0)
        };
        columns.map(pitch).reduce(f64::min).unwrap_or(0.0)
    }
}

impl Series {
    pub(super) fn pen(&self) -> Pen {
        Pen((self.style != Style::Guide).then_some(self.pen))
    }
}

struct Canvas<'a> {
    chart: &'a Chart,
    medium: Medium,
    x: Ruler,
    y: Ruler,
    left: f64,
    column_pitch: f64,
    /// How many pens stand side by side at each x, so that their bars do not hide each other.
    abreast: usize,
    svg: String,
    /// On a page, an unseen circle over each mark holds its reading.
    readings: String,
}

impl<'a> Canvas<'a> {
    fn new(chart: &'a Chart, medium: Medium) -> Self {
        let column_pitch = chart.column_pitch();
        let xs: Vec<_> = chart.marks().map(|mark| mark.x).collect();
        let mut ys: Vec<_> = chart.marks().map(|mark| mark.y).collect();
        ys.extend(chart.marks().flat_map(|mark| mark.bar).flatten());
        // An interval over few repeats may reach below zero, where the quantity itself cannot.
        let floor = if ys.iter().all(|&y| y >= 0.0) { 0.0 } else { f64::MIN };
        ys.extend(chart.marks().flat_map(|mark| mark.interval).flatten().map(|end| end.max(floor)));
        ys.extend((column_pitch > 0.0).then_some(0.0));

        let x = Ruler::around(&chart.x.scale, &xs, column_pitch / 2.0);
        let y = Ruler::spanning(&chart.y.scale, &ys);
        let labels = y.ticks.iter().map(|tick| text_width(&tick.label)).fold(20.0, f64::max);
        let is_crowded = chart.bars.is_some() || matches!(chart.x.scale, Scale::Categories(_));
        let last_pen = chart.series.iter().map(|series| series.pen).max().filter(|_| is_crowded);
        let abreast = last_pen.unwrap_or(0) + 1;
        let (svg, readings) = Default::default();
        Self { chart, medium, x, y, left: labels + 42.0, column_pitch, abreast, svg, readings }
    }

    fn across(&self, x: f64) -> f64 {
        self.left + self.x.share(x) * (RIGHT - self.left)
    }

    fn up(&self, y: f64) -> f64 {
        BOTTOM - self.y.share(y) * (BOTTOM - TOP)
    }

    /// Returns where the legend can start.
    fn axes(&mut self) -> f64 {
        let (left, mut grid, mut ticks) = (Px(self.left), String::new(), String::new());
        put!(self.svg, r#"<g text-anchor="end">"#);
        for tick in &self.y.ticks {
            let y = self.up(tick.value);
            grid += &format!("M{left} {}H{RIGHT}", Px(y));
            ticks += &format!("M{left} {}h-{TICK}", Px(y));
            let [x, y] = [self.left - TICK - 3.0, y + 4.5].map(Px);
            put!(self.svg, r#"<text x="{x}" y="{y}">{}</text>"#, tick.label);
        }
        put!(self.svg, r#"</g><g text-anchor="middle">"#);
        for tick in &self.x.ticks {
            ticks += &format!("M{} {BOTTOM}v{TICK}", Px(self.across(tick.value)));
        }
        let below = self.x_labels() + LINE_HEIGHT + 2.0;

        let Chart { x, y, .. } = self.chart;
        let middle = Px((self.left + RIGHT) / 2.0);
        put!(self.svg, r#"<text x="{middle}" y="{}">{}</text>"#, Px(below), Text(&x.label));
        let turned = format!("translate(20 {})rotate(-90)", (TOP + BOTTOM) / 2.0);
        let label = shortened(&y.label, BOTTOM + TOP);
        put!(self.svg, r#"<text transform="{turned}">{}</text></g>"#, Text(&label));
        put!(self.svg, r#"<g fill="none" stroke="currentColor"><path d="{grid}" opacity="0.13"/>"#);
        put!(self.svg, r#"<path d="M{left} {TOP}V{BOTTOM}H{RIGHT}{ticks}"/></g>"#);
        below + LINE_HEIGHT + 4.0
    }

    /// Returns where they end. Numbers that do not fit are left out, and names are slanted.
    fn x_labels(&mut self) -> f64 {
        let (length, baseline) = (RIGHT - self.left, BOTTOM + LINE_HEIGHT);
        let widest = self.x.ticks.iter().map(|tick| text_width(&tick.label)).fold(0.0, f64::max);
        let slants = matches!(self.chart.x.scale, Scale::Categories(_))
            && (widest + 2.0 * CHARACTER_WIDTH) * self.x.ticks.len() as f64 > length;
        if !slants {
            let is_numeric = !matches!(self.chart.x.scale, Scale::Categories(_));
            self.x.thin_labels(|label| if is_numeric { text_width(label) / length } else { 0.0 });
            for tick in self.x.ticks.iter().filter(|tick| !tick.label.is_empty()) {
                let (x, label) = (Px(self.across(tick.value)), Text(&tick.label));
                put!(self.svg, r#"<text x="{x}" y="{baseline}">{label}</text>"#);
            }
            return baseline;
        }
        self.x.thin_labels(|_| LINE_HEIGHT / length);
        for tick in self.x.ticks.iter().filter(|tick| !tick.label.is_empty()) {
            let x = self.across(tick.value);
            let label = shortened(&tick.label, LONGEST_CATEGORY.min(x * 1.1));
            let place = format!("translate({} {baseline})rotate(-{CATEGORY_SLANT})", Px(x));
            put!(
                self.svg,
                r#"<text transform="{place}" text-anchor="end">{}</text>"#,
                Text(&label)
            );
        }
        baseline + widest.min(LONGEST_CATEGORY) * libm::sin(CATEGORY_SLANT.to_radians())
    }

    fn series(&mut self, series: &Series) {
        let pen = series.pen();
        let dodge = DODGE.min(30.0 / self.abreast as f64);
        let shift = match pen {
            Pen(Some(pen)) if self.abreast > 1 => {
                (pen as f64 - (self.abreast - 1) as f64 / 2.0) * dodge
            }
            _ => 0.0,
        };
        let place = |mark: &Mark| [self.across(mark.x) + shift, self.up(mark.y)];
        let places: Vec<_> = series.marks.iter().map(place).collect();
        put!(self.svg, "{}{}", pen.group(), pen.line(series.style, &places));
        for (mark, place) in series.marks.iter().zip(places) {
            self.mark(series, mark, place);
        }
        put!(self.svg, "</g>");
    }

    fn mark(&mut self, series: &Series, mark: &Mark, [x, y]: [f64; 2]) {
        let upright = |ends: [f64; 2]| ends.map(|end| self.up(end));
        let mut shapes = String::new();
        if series.style == Style::Columns {
            let half = self.column_pitch / 2.0;
            let pitch = self.across(mark.x + half) - self.across(mark.x - half);
            shapes += &pen::tint(x, (pitch * 0.85).clamp(2.0, 60.0), [BOTTOM, y]);
        }
        shapes.extend(mark.interval.map(|ends| pen::tint(x, INTERVAL_WIDTH, upright(ends))));
        shapes.extend(mark.bar.map(|ends| pen::whisker(x, upright(ends))));
        shapes += &series.pen().marker(series.style, [x, y]);
        if !shapes.is_empty() {
            put!(self.svg, "{shapes}");
        }
        if self.medium == Medium::Page && !mark.reading.is_empty() {
            let (x, y, reading) = (Px(x), Px(y), Text(&mark.reading));
            put!(
                self.readings,
                r#"<circle cx="{x}" cy="{y}" r="8"><title>{reading}</title></circle>"#
            );
        }
    }
}

pub(super) fn text_width(text: &str) -> f64 {
    text.chars().count() as f64 * CHARACTER_WIDTH
}

/// `text`, with its middle cut out if it is wider than `room`. Long labels tend to differ at the end.
pub(super) fn shortened(text: &str, room: f64) -> String {
    let (characters, fitting): (Vec<_>, _) =
        (text.chars().collect(), (room / CHARACTER_WIDTH) as usize);
    if characters.len() <= fitting {
        return text.to_owned();
    }
    let (start, end) = (&characters[..fitting / 2], &characters[characters.len() - fitting / 2..]);
    start.iter().chain(&['…']).chain(end).collect()
}
