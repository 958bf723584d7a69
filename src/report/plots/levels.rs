//! Metrics against the level of a finger, with a line for each point.

use super::panels::{self, Line};
use super::{assignments, note_of, words};
use crate::experiment::{Point, Results};
use crate::report::chart::{Axis, Chart, Mark, Scale, Series, Style};
use crate::report::number::brief;
use crate::report::summary::distinct;
use crate::scenario::Plot;
use crate::sim::measure::levels::LEVELS;

/// Deeper levels are left out once their values are all below this share of the greatest.
const VISIBLE: f64 = 0.01;

/// `None` if none of the `picked` points has any of the metrics.
pub(super) fn chart(results: &Results, plot: &Plot, picked: &[usize]) -> Option<Chart> {
    let points = || picked.iter().map(|&at| &results.points[at]);
    let deepest_of = |metric: &String| {
        let all = Vec::from_iter(points().flat_map(|point| values(point, metric)));
        let greatest = all.iter().map(|it| it.1).fold(0.0, f64::max);
        all.iter().filter(|it| it.1 > VISIBLE * greatest).map(|it| it.0).max()
    };
    let deepest = plot.metrics.iter().filter_map(deepest_of).max().unwrap_or(0);
    // Every level of a metric has one label, by which the panels are dealt.
    let first_levels = Vec::from_iter(plot.metrics.iter().map(|metric| name(metric, 0)));
    let mut lines = Vec::new();
    for (metric, first_level) in plot.metrics.iter().zip(&first_levels) {
        for point in points() {
            let mark = |(level, y): (usize, f64)| {
                let name = name(metric, level);
                let reading = format!("{}{name} = {}", assignments(point), brief(y));
                let interval = point.ci95(&name).filter(|[low, high]| low < high);
                Mark { interval, ..Mark::new(level as f64, y, reading) }
            };
            let marks = values(point, metric).take_while(|it| it.0 <= deepest).map(mark);
            let series = vec![Series::new("", metric, Style::Joined, marks.collect())];
            let axes = (0..point.params.len()).collect();
            lines.push(Line { metric: first_level, point, axes, series });
        }
    }
    let (panels, common) = panels::deal(lines, plot.y.label.is_some());
    panels.first()?;
    let labels = distinct(panels.iter().map(|panel| words::against(&panel.y.label, "")));
    Some(Chart {
        title: words::against(&words::listed(labels), "Level"),
        x: Axis::new("Level (0 reaches the far half of the ring)", Scale::Linear),
        x_name: "level".to_owned(),
        panels,
        notes: note_of(common),
        ..Chart::default()
    })
}

/// Each level at which `point` has the `metric`, with its value.
pub(super) fn values(point: &Point, metric: &str) -> impl Iterator<Item = (usize, f64)> {
    (0..LEVELS).filter_map(move |level| Some((level, point.metric(&name(metric, level))?)))
}

fn name(metric: &str, level: usize) -> String {
    format!("{metric}.level.{level}")
}
