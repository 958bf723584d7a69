//! The plots of a scenario that asks for none in particular.

use crate::report::chart::{Chart, Style};
use crate::report::summary::{distinct, is_share};
use crate::scenario::{Picked, Plan, Plot};
use crate::sim::measure::Statistic;

/// Only the first so many that say something are drawn.
pub(super) const MOST: usize = 4;
const CURVES: [&str; 4] = ["hops.mean", "failure_rate", "latency_ms.mean", "load.mean"];
const OVER_TIME: [&str; 4] =
    ["failure_rate", "health.wrong_successors", "population.mean", "hops.mean"];
const HISTOGRAMS: [&str; 2] = ["hops", "load"];

/// With a sweep, first the curves that have reference values. Without one, the ring over time, and the
/// main distributions.
pub(super) fn plots(plan: &Plan) -> Vec<Picked<Plot>> {
    let everywhere = |item| Picked { item, points: (0..plan.points.len()).collect() };
    if plan.points.len() == 1 {
        let timelines = OVER_TIME.into_iter().filter(|_| plan.is_living()).map(Plot::over_time);
        let shape = |name: &str| Plot { histogram: Some(name.to_owned()), ..Plot::default() };
        return timelines.chain(HISTOGRAMS.map(shape)).map(everywhere).collect();
    }
    let curve = |name: &str| {
        let of_histogram = plan.catalog().column(name).filter(|it| it.statistic == Statistic::Mean);
        let bars = of_histogram
            .map(|it| (format!("{}.p1", it.metric.name), format!("{}.p99", it.metric.name)));
        Plot { metrics: vec![name.to_owned()], bars, ..Plot::default() }
    };
    let expected = plan.expectations.iter().map(|expected| &expected.item);
    let referenced = expected.filter(|it| it.near.is_some()).map(|it| it.metric.as_str());
    let names = distinct(referenced.filter(|name| !is_share(plan, name)).chain(CURVES));
    names.into_iter().map(curve).map(everywhere).collect()
}

/// Whether every value is the same, but for rounding.
pub(super) fn says_nothing(chart: &Chart) -> bool {
    let series = chart.panels.iter().flat_map(|panel| &panel.series);
    let is_a_shape = series.clone().any(|it| it.style == Style::Columns && it.marks.len() > 1);
    let mut ys =
        series.filter(|it| it.style != Style::Guide).flat_map(|it| &it.marks).map(|mark| mark.y);
    let first = ys.next().unwrap_or_default();
    !is_a_shape && ys.all(|y| (y - first).abs() <= 1e-9 * first.abs())
}
