//! The legend, which goes under the plot so that it never hides a point.

use super::pen::{self, INTERVAL_WIDTH, Pen};
use super::svg::{MARGIN, WIDTH};
use super::text::{self, LINE_HEIGHT};
use super::{Chart, Panel, Style};
use crate::report::markup::put;

const SAMPLE_WIDTH: f64 = 30.0;
/// For each of the markers that share an entry.
const MARKER_WIDTH: f64 = 17.0;
const GAP: f64 = 6.0;

#[derive(PartialEq)]
pub(super) struct Entry<'a> {
    label: &'a str,
    /// Each one's marker is shown.
    pens: Vec<Pen>,
    sample: Sample,
}

#[derive(Clone, Copy, PartialEq)]
enum Sample {
    Series(Style),
    Bar,
    Interval,
}

pub(super) fn of_series(panel: &Panel) -> Vec<Entry<'_>> {
    let mut entries: Vec<Entry<'_>> = Vec::new();
    for series in panel.series.iter().filter(|it| !it.marks.is_empty() && !it.label.is_empty()) {
        let (label, pen, sample) = (&*series.label, series.pen(), Sample::Series(series.style));
        match entries.iter_mut().find(|entry| entry.label == label && entry.sample == sample) {
            Some(shared) => shared.pens.extend(Some(pen).filter(|it| !shared.pens.contains(it))),
            None => entries.push(Entry { label, pens: vec![pen], sample }),
        }
    }
    entries
}

/// Those for the bars and the intervals.
pub(super) fn of_ranges(chart: &Chart) -> Vec<Entry<'_>> {
    let is_alone = chart.panels.iter().flat_map(|it| &it.series).all(|series| series.pen == 0);
    let entry = |label, sample| Entry { label, pens: vec![Pen(is_alone.then_some(0))], sample };
    let bars = chart.bars.as_deref().filter(|_| chart.marks().any(|mark| mark.bar.is_some()));
    let has_intervals = chart.marks().any(|mark| mark.interval.is_some());
    let intervals = has_intervals.then(|| entry("95% confidence interval", Sample::Interval));
    bars.map(|label| entry(label, Sample::Bar)).into_iter().chain(intervals).collect()
}

/// Draws them from `top` down, and returns where they end.
pub(super) fn draw(svg: &mut String, entries: &[Entry<'_>], mut top: f64) -> f64 {
    let (mut x, mut bottom) = (MARGIN, top);
    for Entry { label, pens, sample } in entries {
        let samples = SAMPLE_WIDTH.max(MARKER_WIDTH * pens.len() as f64);
        let lines = text::wrapped(label, WIDTH - 2.0 * MARGIN - samples - GAP);
        let width = samples + GAP + text::width_of(label);
        if x > MARGIN && x + width > WIDTH - MARGIN {
            (x, top) = (MARGIN, bottom);
        }
        let each = samples / pens.len() as f64;
        for (nth, pen) in (0..).zip(pens) {
            let place = [x + (f64::from(nth) + 0.5) * each, top + LINE_HEIGHT / 2.0];
            put!(svg, "{}{}</g>", pen.group(), sample.drawn(*pen, place, each));
        }
        bottom = bottom.max(text::write(svg, [x + samples + GAP, top], &lines));
        x += width + 2.0 * GAP;
    }
    bottom
}

impl Sample {
    fn drawn(self, pen: Pen, [x, y]: [f64; 2], width: f64) -> String {
        let upright = [y - 6.0, y + 6.0];
        match self {
            Self::Bar => pen::whisker(x, upright),
            Self::Interval => pen::tint(x, INTERVAL_WIDTH, upright),
            Self::Series(Style::Columns) => pen::tint(x, width / 2.0, upright),
            Self::Series(style) => {
                pen.line(style, &[[x - width / 2.0, y], [x + width / 2.0, y]])
                    + &pen.marker(style, [x, y])
            }
        }
    }
}
