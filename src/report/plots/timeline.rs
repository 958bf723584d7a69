//! Metrics of a living ring against time.

use super::curves::y_label;
use super::distribution::spread;
use super::{Axes, assignments, joined};
use crate::experiment::{History, Results};
use crate::report::chart::{Axis, Chart, MOST_SERIES, Mark, Scale, Series, Style};
use crate::report::number::brief;

/// The axis takes the largest unit of which the run lasts this many.
const LEAST_UNITS: f64 = 5.0;
const UNITS: [(&str, f64); 4] = [("d", 86_400.0), ("h", 3_600.0), ("min", 60.0), ("s", 1.0)];

/// `None` if none of the `picked` points has any of the `metrics` in its timeline.
pub(super) fn chart(results: &Results, metrics: &[String], picked: &[usize]) -> Option<Chart> {
    let all = picked.iter().map(|&point| &results.points[point]);
    let all: Vec<_> = all.filter_map(|point| Some((point, point.history.as_ref()?))).collect();
    let shown = spread(&all);
    let points: Vec<_> = shown.iter().map(|&(point, _)| point).collect();
    let first = *points.first()?;
    let Axes { varying, fixed } = Axes::among(&points);
    let (last, _) = shown.iter().flat_map(|(_, it)| it.rows()).max_by_key(|&(start, _)| start)?;
    let fits = |&(_, seconds): &(&str, f64)| last.secs() >= LEAST_UNITS * seconds;
    let unit = UNITS.into_iter().find(fits).unwrap_or(("s", 1.0));

    let lines = metrics.iter().flat_map(|metric| shown.iter().map(move |line| (metric, line)));
    let mut series = Vec::new();
    for (pen, (metric, &(point, timeline))) in lines.take(MOST_SERIES).enumerate() {
        let name = if metrics.len() > 1 || varying.is_empty() { metric.as_str() } else { "" };
        let whose = assignments(point, &varying);
        let marks = marks(timeline, metric, &whose, unit);
        series.push(Series { label: joined([name.into(), whose]), style: Style::Line, pen, marks });
    }
    series.iter().find(|series| series.marks.len() > 1)?;

    let mut notes = Vec::new();
    if !fixed.is_empty() {
        notes.push(format!("At {}.", assignments(first, &fixed)));
    }
    if let more @ 1.. = metrics.len() * all.len() - series.len() {
        notes.push(format!("{more} more lines are left out; a plot's `at` picks others."));
    }
    let axis = |label| Axis { label, scale: Scale::Linear };
    Some(Chart {
        title: format!("{} over time", metrics.join(", ")),
        x: axis(format!("Time ({})", unit.0)),
        y: axis(y_label(metrics)),
        series,
        bars: None,
        notes,
    })
}

/// Each stands at the middle of its row's interval.
fn marks(timeline: &History, metric: &str, whose: &str, unit: (&str, f64)) -> Vec<Mark> {
    let marks = timeline.of_metric(metric).map(|(start, y)| {
        let x = (start.secs() + timeline.interval.secs() / 2.0) / unit.1;
        let reading = format!("{} {}: {metric} = {}", brief(x), unit.0, brief(y));
        Mark::new(x, y, joined([whose.to_owned(), reading]))
    });
    marks.collect()
}
