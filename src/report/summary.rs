//! A result at a glance: its points, with the metrics that matter most.

use super::number::{decimals, margin};
use super::table::{Table, Tone};
use super::{findings, verdicts};
use crate::experiment::{Point, Results};

use crate::scenario::{Fitted, Param, Plan};
use crate::sim::measure::Statistic;

const HEALING: [&str; 3] =
    ["health.successors_heal_s.mean", "health.lists_heal_s.mean", "health.fingers_heal_s.mean"];
/// More would not fit a terminal. `points.csv` has them all.
const MOST_METRICS: usize = 6;
/// Where the first is above zero, the usual metrics would mislead without the second: latency
/// hides how busy the machines are, and leaves out lookups that got no answer. Monitoring stops at a
/// broken assumption.
const CAVEATS: [(&str, &str); 5] = [
    ("machines.overloaded", "machines.overloaded"),
    ("uplink.utilization.max", "uplink.utilization.max"),
    ("processing_wait_ms.max", "processing_wait_ms.mean"),
    ("lookups.unknown", "elapsed_ms.p99"),
    ("assumptions_broken", "assumptions_broken"),
];
/// The first of these that a result has is always shown.
const COSTS: [&str; 2] = ["maintenance.bytes_per_node_s", "bytes.per_node_s"];
const LIVING_HEADLINES: [&str; 6] = [
    "failure_rate",
    "hops.mean",
    "health.wrong_successors",
    "health.stale_fingers",
    "maintenance.messages_per_node_s",
    "violations.total",
];
const HEADLINES: [&str; 7] = [
    "hops.mean",
    "hops.p99",
    "failure_rate",
    "load.mean",
    "load.p99",
    "latency_ms.mean",
    "hops.max",
];

/// What `run` prints for one scenario. With no `metrics`, it picks some.
pub(crate) fn text(results: &Results, metrics: &[String]) -> String {
    let mut text = title(&results.plan);
    text.extend(findings::overload(results).map(|it| format!("\n  {}\n", Tone::Strong.paint(&it))));
    text += &format!("\n{}", points(results, metrics).aligned());
    text.extend(results.plan.caveat_on_hops().map(|it| format!("\n  {it}\n")));
    text += &findings::text(results);
    if !results.verdicts.is_empty() {
        text += &format!("\n{}\n", verdicts::table(results).aligned());
        text.extend(
            verdicts::conclusion(results)
                .iter()
                .map(|it| format!("  {}\n", it.tone.paint(&it.text))),
        );
    }
    text
}

/// A line each for the scenario's name, its question, and what was fitted.
pub(super) fn title(plan: &Plan) -> String {
    let fitted = Fitted::summary(&plan.fitted).unwrap_or_default();
    let lines = [
        Tone::Strong.paint(&plan.name),
        Tone::Plain.paint(&plan.about),
        Tone::Plain.paint(&fitted),
    ];
    lines.into_iter().filter(|line| !line.is_empty()).map(|line| line + "\n").collect()
}

/// The metrics that the scenario plots or expects something of, and then the usual ones.
fn headline_metrics(results: &Results) -> Vec<String> {
    let plotted = results.plan.plots.iter().flatten().flat_map(|plot| &plot.item.metrics);
    let expected = results.plan.expectations.iter().map(|expected| &expected.item.metric);
    let living = LIVING_HEADLINES.into_iter().filter(|_| results.plan.is_living());
    let named = plotted.chain(expected).map(String::as_str);
    let wanted = distinct(named.chain(living).chain(HEADLINES));
    let judges_fingers =
        results.plan.expectations.iter().any(|it| it.item.metric == "health.stale_fingers");
    let is_present = |name| results.points.iter().any(|point| point.metric(name).is_some());
    let present =
        wanted.into_iter().filter(|name| !is_share(&results.plan, name) && is_present(name));
    let mut shown: Vec<_> = present.take(MOST_METRICS).collect();
    let occurs = |name| results.points.iter().any(|point| point.metric(name) > Some(0.0));
    shown.extend(CAVEATS.into_iter().filter(|it| occurs(it.0)).map(|it| it.1));
    let has_a_script = results.plan.points.iter().any(|point| !point.settings.script.is_empty());
    shown.extend(Some("health.heal_s.mean").filter(|name| has_a_script && occurs(name)));
    if has_a_script && judges_fingers {
        shown.extend(HEALING.into_iter().filter(|name| is_present(name)));
    }
    // What a plot sets the others against is the cost, if any does.
    let plots = results.plan.plots.iter().flatten();
    let against = plots.filter_map(|plot| plot.item.against_metric(results.plan.catalog()));
    shown.extend(against.clone().filter(|name| is_present(name)));
    let has_its_own_cost = against.into_iter().any(|name| COSTS.contains(&name));
    shown.extend(COSTS.into_iter().find(|name| !has_its_own_cost && occurs(name)));
    if shown.is_empty() {
        return vec!["table_entries.mean".to_owned()];
    }
    results
        .plan
        .catalog()
        .columns
        .iter()
        .map(|it| it.name.clone())
        .filter(|name| shown.contains(&name.as_str()))
        .collect()
}

/// Whether `name` is one bar of a histogram, such as `hops.share.3`.
pub(super) fn is_share(plan: &Plan, name: &str) -> bool {
    matches!(plan.catalog().statistic(name), Statistic::Share(_))
}

/// A row for each point, with the 95% interval beside each value that has one.
pub(super) fn points(results: &Results, metrics: &[String]) -> Table {
    let metrics = if metrics.is_empty() { &headline_metrics(results) } else { metrics };
    let mut table = Table::default();
    for param in &results.points[0].params {
        param_column(&mut table, results, &param.path);
    }
    metrics.iter().for_each(|name| _ = table.number_column(name));
    let columns: Vec<_> = metrics.iter().map(|name| column(&results.points, name)).collect();
    for (row, point) in results.points.iter().enumerate() {
        let values = columns.iter().map(|column| column[row].clone());
        table.row(point.params.iter().map(Param::to_string).chain(values));
    }
    table
}

/// One metric at every point.
pub(super) fn column(points: &[Point], name: &str) -> Vec<String> {
    with_intervals(points.iter().map(|point| (point.metric(name), point.ci95(name))).collect())
}

/// Values and their intervals, all to the same decimal so that they line up.
pub(super) fn with_intervals(values: Vec<(Option<f64>, Option<[f64; 2]>)>) -> Vec<String> {
    let fractional = || values.iter().filter_map(|it| it.0).filter(|value| value.fract() != 0.0);
    // Four digits of the largest, and at least two of the smallest.
    let of_largest = fractional().map(|value| decimals(value, 4)).min().unwrap_or(0);
    let places = fractional().map(|value| decimals(value, 2)).fold(of_largest, usize::max);
    let cell = |row: (Option<f64>, Option<[f64; 2]>)| match row {
        (None, _) => "-".to_owned(),
        (Some(value), Some([low, high])) if high > low || places > 0 => {
            // An end that is not zero must not look it.
            let spell = |end: f64| format!("{end:.*}", places.max(decimals(end, 1)));
            format!("{value:.places$} {}", margin(value, [low, high], spell))
        }
        (Some(value), _) => format!("{value:.places$}"),
    };
    values.into_iter().map(cell).collect()
}

pub(super) fn param_column(table: &mut Table, results: &Results, path: &str) {
    let params = results.points.iter().flat_map(|point| &point.params);
    match params
        .filter(|it| it.path == path && !it.is_absent())
        .all(|param| param.number().is_some())
    {
        true => table.number_column(path),
        false => table.text_column(path),
    };
}

/// In the order of their first appearance.
pub(super) fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut distinct = Vec::new();
    for item in items {
        if !distinct.contains(&item) {
            distinct.push(item);
        }
    }
    distinct
}
