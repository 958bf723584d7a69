//! The candidates, cost against each target.

use super::text::{deciding, reading};
use crate::experiment::tune::Tuning;
use crate::report::chart::{Axis, Chart, Mark, Panel, Scale, Series, Style};
use crate::report::csv;
use crate::report::number::brief;
use crate::report::plots::{Figure, words};
use crate::report::summary::distinct;

pub(super) fn figures(tuning: &Tuning) -> Vec<Figure> {
    let targets = tuning.candidates.iter().flat_map(|candidate| &candidate.targets);
    let metrics = distinct(targets.map(|target| target.metric.as_str()));
    metrics
        .into_iter()
        .filter_map(|metric| {
            Some(Figure { stem: metric.to_owned(), chart: chart(tuning, metric)? })
        })
        .collect()
}

/// `None` if no candidate has both the cost and `metric`.
fn chart(tuning: &Tuning, metric: &str) -> Option<Chart> {
    let Tuning { results, cost, candidates } = tuning;
    let target_at = |at: usize| deciding(&candidates[at], metric);
    let mark = |at: usize| {
        let (target, x) = (target_at(at)?, candidates[at].cost?);
        let label = results.plan.points[at].label();
        let reading = format!("{label}: {cost} = {}, {metric} = {}", brief(x), reading(target));
        let range = target.range.filter(|[low, high]| low < high);
        let (bar, interval) = if target.is_of_repeats { (range, None) } else { (None, range) };
        let settings = csv::settings(&results.points[at]);
        Some(Mark { x, y: target.value?, bar, interval, reading, settings, ..Mark::default() })
    };
    let (feasible, mut others) = (tuning.feasible(), tuning.ranked());
    others.retain(|at| !feasible.contains(at));
    let (dearer, others): (Vec<_>, Vec<_>) =
        others.into_iter().partition(|&at| candidates[at].has_missed_nothing());
    let group = |label: &str, style, pen, positions: &[usize]| Series {
        label: label.to_owned(),
        metric: metric.to_owned(),
        style,
        pen,
        marks: positions.iter().filter_map(|&at| mark(at)).collect(),
    };
    let mut series = vec![
        group("Feasible", Style::Dots, 0, &feasible),
        group("Best", Style::Open, 0, tuning.best().as_slice()),
        group("Missed a target", Style::Crosses, 1, &others),
        group("Costs more, and was stopped", Style::Dots, 5, &dearer),
    ];
    series.retain(|it| !it.marks.is_empty());

    let xs = Vec::from_iter(series.iter().flat_map(|it| &it.marks).map(|mark| mark.x));
    let ends = [xs.iter().copied().reduce(f64::min)?, xs.iter().copied().reduce(f64::max)?];
    let limits =
        (0..candidates.len()).filter_map(target_at).flat_map(|it| [it.limits.min, it.limits.max]);
    for limit in distinct(limits.flatten()) {
        let marks = ends.map(|x| Mark::new(x, limit, String::new())).into();
        series.push(Series::new("Target", metric, Style::Guide, marks));
    }
    let ys = series.iter().flat_map(|it| &it.marks).map(|mark| mark.y);
    let catalog = tuning.results.plan.catalog();
    let y = Axis::new(words::metric(catalog, metric), Scale::for_measurements(ys));
    let x = Axis::new(words::metric(catalog, cost), Scale::for_measurements(xs.into_iter()));
    Some(Chart {
        title: words::against(&y.label, &x.label),
        x,
        x_name: cost.clone(),
        panels: vec![Panel { title: String::new(), y, series }],
        bars: Some("From the lowest repeat to the highest".to_owned()),
        ..Chart::default()
    })
}
