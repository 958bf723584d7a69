//! The legend, which goes under the plot so that it never hides a point.

use super::pen::{self, Pen, Px};
use super::svg::{INTERVAL_WIDTH, LINE_HEIGHT, WIDTH, shortened, text_width};
use super::{Chart, Style};
use crate::report::markup::{Text, put};

const MARGIN: f64 = 16.0;
const SAMPLE_WIDTH: f64 = 30.0;
const GAP: f64 = 6.0;

struct Entry<'a> {
    label: &'a str,
    pen: Pen,
    sample: Sample,
}

#[derive(Clone, Copy, PartialEq)]
enum Sample {
    Series(Style),
    Bar,
    Interval,
}

/// Draws the legend and the notes from `top` down, and returns where they end.
pub(super) fn draw(svg: &mut String, chart: &Chart, top: f64) -> f64 {
    let (mut x, mut y) = (MARGIN, top);
    for Entry { label, pen, sample } in entries(chart) {
        let label = shortened(label, WIDTH - 2.0 * MARGIN - SAMPLE_WIDTH - GAP);
        let width = SAMPLE_WIDTH + GAP + text_width(&label);
        if x > MARGIN && x + width > WIDTH - MARGIN {
            (x, y) = (MARGIN, y + LINE_HEIGHT);
        }
        let (middle, upright) = (x + SAMPLE_WIDTH / 2.0, [y - 6.0, y + 6.0]);
        let sample = match sample {
            Sample::Bar => pen::whisker(middle, upright),
            Sample::Interval => pen::tint(middle, INTERVAL_WIDTH, upright),
            Sample::Series(Style::Columns) => pen::tint(middle, SAMPLE_WIDTH / 2.0, upright),
            Sample::Series(style) => {
                pen.line(style, &[[x, y], [x + SAMPLE_WIDTH, y]]) + &pen.marker(style, [middle, y])
            }
        };
        put!(svg, "{}{sample}</g>", pen.group());
        write(svg, x + SAMPLE_WIDTH + GAP, y, &label);
        x += width + 2.0 * GAP;
    }
    for note in &chart.notes {
        y += LINE_HEIGHT;
        write(svg, MARGIN, y, &shortened(note, WIDTH - 2.0 * MARGIN));
    }
    y + LINE_HEIGHT
}

fn write(svg: &mut String, x: f64, middle: f64, text: &str) {
    put!(svg, r#"<text x="{}" y="{}">{}</text>"#, Px(x), Px(middle + 4.5), Text(text));
}

fn entries(chart: &Chart) -> Vec<Entry<'_>> {
    let mut entries: Vec<Entry<'_>> = Vec::new();
    for series in chart.series.iter().filter(|series| !series.marks.is_empty()) {
        let (label, pen, sample) = (&*series.label, series.pen(), Sample::Series(series.style));
        match entries.iter_mut().find(|entry| entry.label == label && entry.sample == sample) {
            Some(shared) if shared.pen != pen => shared.pen = Pen(None),
            Some(_) => {}
            None => entries.push(Entry { label, pen, sample }),
        }
    }
    let is_alone = chart.series.iter().all(|series| series.pen == 0);
    let pen = Pen(is_alone.then_some(0));
    if let Some(label) =
        chart.bars.as_ref().filter(|_| chart.marks().any(|mark| mark.bar.is_some()))
    {
        entries.push(Entry { label, pen, sample: Sample::Bar });
    }
    if chart.marks().any(|mark| mark.interval.is_some()) {
        entries.push(Entry { label: "95% confidence interval", pen, sample: Sample::Interval });
    }
    entries
}
