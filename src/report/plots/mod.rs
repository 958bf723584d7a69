//! Which charts a result gets.

mod curves;
mod distribution;
mod frontier;
mod timeline;

use std::collections::BTreeMap;

use super::chart::{Chart, Mark, Series, Style};
use super::summary::{distinct, is_share};
use crate::experiment::{Point, Results};
use crate::scenario::{Picked, Plan, Plot, VARIANT};

pub(crate) struct Figure {
    /// Its file's name.
    pub name: String,
    pub chart: Chart,
}

/// The usual set has these only if they ever rise above zero.
const TROUBLE: [&str; 4] =
    ["failure_rate", "timeouts.mean", "health.wrong_successors", "health.stale_fingers"];
const MAINTENANCE: &str = "maintenance.messages_per_node_s";
const OVER_TIME: [&str; 5] = [
    "population.mean",
    "failure_rate",
    "hops.mean",
    "health.wrong_successors",
    "health.stale_fingers",
];
const MAIN_HISTOGRAMS: [&str; 3] = ["hops", "latency_ms", "load"];

/// A chart for each of the scenario's plots that has something to show.
pub(crate) fn figures(results: &Results) -> Vec<Figure> {
    let figure = |(name, Picked { item: plot, points }): (String, Picked<Plot>)| {
        let mut chart = match &plot.histogram {
            Some(name) => distribution::chart(results, name, &points)?,
            None if plot.is_over_time() => timeline::chart(results, &plot.metrics, &points)?,
            None if plot.frontier => {
                frontier::chart(results, [plot.against_metric()?, &plot.metrics[0]], &points)?
            }
            None => curves::chart(results, &plot, &points)?,
        };
        let shows_hops =
            plot.metrics.iter().chain(&plot.histogram).any(|it| it.starts_with("hops"));
        chart.notes.extend(results.plan.caveat_on_hops().filter(|_| shows_hops));
        let is_left_out =
            results.plan.plots.is_none() && plot.metrics.iter().any(|name| is_dull(name, &chart));
        (!is_left_out).then_some(Figure { name, chart })
    };
    planned(&results.plan).into_iter().filter_map(figure).collect()
}

pub(super) fn metric_label(name: &str) -> String {
    curves::y_label(&[name.to_owned()])
}

fn is_dull(metric: &str, chart: &Chart) -> bool {
    TROUBLE.contains(&metric) && chart.marks().all(|mark| mark.y == 0.0)
}

/// The main timelines and histograms that no plot shows, each at the first and the last point.
pub(super) fn further_charts(results: &Results) -> Vec<Chart> {
    let plots = planned(&results.plan);
    let is_drawn =
        |name| plots.iter().any(|(_, plot)| plot.item.histogram.as_deref() == Some(name));
    let ends = distinct([0, results.points.len() - 1]);
    let others = MAIN_HISTOGRAMS.into_iter().filter(|name| !is_drawn(name));
    let shapes = others.filter_map(|name| distribution::chart(results, name, &ends));

    let timed = plots.iter().map(|(_, plot)| &plot.item).filter(|plot| plot.is_over_time());
    let timed: Vec<_> = timed.flat_map(|plot| &plot.metrics).map(String::as_str).collect();
    let timelines = OVER_TIME.into_iter().filter(|name| !timed.contains(name)).filter_map(|name| {
        timeline::chart(results, &[name.to_owned()], &ends).filter(|chart| !is_dull(name, chart))
    });
    timelines.chain(shapes).collect()
}

/// Each plot that may be drawn, with its file's name.
pub(super) fn planned(plan: &Plan) -> Vec<(String, Picked<Plot>)> {
    let mut uses = BTreeMap::new();
    let named = |plot: Picked<Plot>| {
        let stem = match &plot.item.histogram {
            Some(name) => format!("{name}.histogram"),
            None if plot.item.is_over_time() => format!("{}.timeline", plot.item.metrics[0]),
            None => plot.item.metrics[0].clone(),
        };
        match *uses.entry(stem.clone()).and_modify(|uses| *uses += 1).or_insert(1) {
            1 => (format!("{stem}.svg"), plot),
            nth => (format!("{stem}-{nth}.svg"), plot),
        }
    };
    plan.plots.clone().unwrap_or_else(|| usual(plan)).into_iter().map(named).collect()
}

/// Without a sweep, the main distributions. With one, the main means, whatever went wrong, and
/// every curve that has published values. A living ring is also shown over time.
fn usual(plan: &Plan) -> Vec<Picked<Plot>> {
    let everywhere = |item| Picked { item, points: (0..plan.points.len()).collect() };
    let timelines = OVER_TIME.into_iter().filter(|_| plan.is_living()).map(Plot::over_time);
    if plan.points.len() == 1 {
        let shape = |name: &str| Plot { histogram: Some(name.to_owned()), ..Plot::default() };
        return timelines.chain(MAIN_HISTOGRAMS.map(shape)).map(everywhere).collect();
    }
    let curve = |name: &str| Plot { metrics: vec![name.to_owned()], ..Plot::default() };
    let with_bars = |name: &str| Plot {
        bars: Some((format!("{name}.p1"), format!("{name}.p99"))),
        ..curve(&format!("{name}.mean"))
    };
    let main = MAIN_HISTOGRAMS.map(with_bars);
    let is_drawn = |name: &str| {
        let ends = main.iter().flat_map(|plot| &plot.bars).flat_map(|(low, high)| [low, high]);
        main.iter().flat_map(|plot| &plot.metrics).chain(ends).any(|drawn| drawn == name)
    };
    let expected = plan.expectations.iter().map(|expected| &expected.item);
    let published = expected.filter(|it| it.near.is_some()).map(|it| it.metric.as_str());
    let others = distinct(TROUBLE.into_iter().chain([MAINTENANCE]).chain(published)).into_iter();
    let others: Vec<_> =
        others.filter(|name| !is_drawn(name) && !is_share(name)).map(curve).collect();
    main.into_iter().chain(others).chain(timelines).map(everywhere).collect()
}

/// The swept fields, split by whether they differ between some points.
struct Axes {
    varying: Vec<usize>,
    fixed: Vec<usize>,
}

impl Axes {
    /// There is at least one of `points`.
    fn among(points: &[&Point]) -> Self {
        let first = &points[0].params;
        let varies = |&axis: &usize| points.iter().any(|point| point.params[axis] != first[axis]);
        let (varying, fixed) = (0..first.len()).partition(varies);
        Self { varying, fixed }
    }
}

/// Such as `ring.successors = 8, routing.style = Recursive`.
fn assignments(point: &Point, axes: &[usize]) -> String {
    let params = axes.iter().map(|&axis| &point.params[axis]);
    joined(params.map(|param| match &*param.path {
        _ if param.is_absent() => String::new(),
        VARIANT => param.to_string(),
        path => format!("{path} = {param}"),
    }))
}

/// The parts that are not empty, with commas between.
fn joined(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ")
}

/// Adds a published value to the series for its source, which is made if need be.
fn add_published(all: &mut Vec<Series>, label: String, style: Style, pen: usize, mark: Mark) {
    match all.iter_mut().find(|it| it.label == label && it.style == style && it.pen == pen) {
        Some(series) => series.marks.push(mark),
        None => all.push(Series { label, style, pen, marks: vec![mark] }),
    }
}

/// What the legend calls a value that has no source.
const UNSOURCED: &str = "expected";
