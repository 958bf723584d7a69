//! A result at a glance: its points, and a verdict for each expectation.

use super::findings;
use super::number::{brief, counted, decimals, margin, significant};
use super::table::{Cell, Table, Tone};
use crate::experiment::{Point, Results, Verdict};
use crate::overlays::catalog::COLUMNS;
use crate::scenario::{Param, Plan, Trend};
use crate::sim::measure::{Metric, Statistic};

/// More would not fit a terminal. `points.csv` has them all.
const MOST_METRICS: usize = 6;
const MOST_DOUBTS: usize = 4;
/// Where the first is above zero, the usual metrics would mislead without the second: latency
/// leaves out lookups that got no answer, and monitoring stops at a broken assumption.
const CAVEATS: [(&str, &str); 2] =
    [("lookups.unknown", "elapsed_ms.p99"), ("assumptions_broken", "assumptions_broken")];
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
    text += &format!("\n{}", points(results, metrics).aligned());
    text.extend(results.plan.caveat_on_hops().map(|it| format!("\n  {it}\n")));
    text += &findings::text(results);
    if !results.verdicts.is_empty() {
        text += &format!("\n{}\n", verdicts(results).aligned());
        text.extend(
            conclusion(results).iter().map(|it| format!("  {}\n", it.tone.paint(&it.text))),
        );
    }
    text
}

/// A line for the scenario's name, and one for its question.
pub(super) fn title(plan: &Plan) -> String {
    let lines = [Tone::Strong.paint(&plan.name), Tone::Plain.paint(&plan.about)];
    lines.into_iter().filter(|line| !line.is_empty()).map(|line| line + "\n").collect()
}

/// The score, and then what qualifies it.
pub(super) fn conclusion(results: &Results) -> Vec<Cell> {
    let overrides = &results.plan.overrides;
    let overridden = (!overrides.is_empty()).then(|| {
        format!("The expectations were written before these overrides: {}.", overrides.join(", "))
    });
    let doubts = distinct(results.verdicts.iter().filter_map(|it| it.not_judged.as_ref()));
    let doubts = doubts.into_iter().take(MOST_DOUBTS).map(|why| format!("Not judged: {why}."));
    [Score::of(results).cell()]
        .into_iter()
        .chain(doubts.chain(overridden).map(Cell::from))
        .collect()
}

/// The metrics that the scenario plots or expects something of, and then the usual ones.
fn headline_metrics(results: &Results) -> Vec<String> {
    let plotted = results.plan.plots.iter().flatten().flat_map(|plot| &plot.item.metrics);
    let expected = results.plan.expectations.iter().map(|expected| &expected.item.metric);
    let living = LIVING_HEADLINES.into_iter().filter(|_| results.plan.is_living());
    let named = plotted.chain(expected).map(String::as_str);
    let wanted = distinct(named.chain(living).chain(HEADLINES));
    let is_present = |name| results.points.iter().any(|point| point.metric(name).is_some());
    let present = wanted.into_iter().filter(|name| !is_share(name) && is_present(name));
    let mut shown: Vec<_> = present.take(MOST_METRICS).collect();
    let occurs = |name| results.points.iter().any(|point| point.metric(name) > Some(0.0));
    shown.extend(CAVEATS.into_iter().filter(|it| occurs(it.0)).map(|it| it.1));
    shown.extend(COSTS.into_iter().find(|name| occurs(name)));
    if shown.is_empty() {
        return vec!["table_entries.mean".to_owned()];
    }
    COLUMNS.iter().map(|it| it.name.clone()).filter(|name| shown.contains(&name.as_str())).collect()
}

/// Whether `name` is one bar of a histogram, such as `hops.share.3`.
pub(super) fn is_share(name: &str) -> bool {
    matches!(Metric::behind(name), Some((_, Statistic::Share(_))))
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

/// One metric at every point, all to the same decimal so that they line up.
pub(super) fn column(points: &[Point], name: &str) -> Vec<String> {
    let values: Vec<_> = points.iter().map(|point| point.metric(name)).collect();
    let fractional = || values.iter().flatten().filter(|value| value.fract() != 0.0);
    // Four digits of the largest, and at least two of the smallest.
    let of_largest = fractional().map(|&value| decimals(value, 4)).min().unwrap_or(0);
    let places = fractional().map(|&value| decimals(value, 2)).fold(of_largest, usize::max);
    let cell = |(point, value): (&Point, &Option<f64>)| match (value, point.ci95(name)) {
        (None, _) => "-".to_owned(),
        (Some(value), Some([low, high])) if high > low || places > 0 => {
            // An end that is not zero must not look it.
            let spell = |end: f64| format!("{end:.*}", places.max(decimals(end, 1)));
            format!("{value:.places$} {}", margin(*value, [low, high], spell))
        }
        (Some(value), _) => format!("{value:.places$}"),
    };
    points.iter().zip(&values).map(cell).collect()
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

pub(super) fn verdicts(results: &Results) -> Table {
    let mut table = Table::default();
    table.text_column("verdict").text_column("metric");
    let mut paths = Vec::new();
    for param in results.verdicts.iter().flat_map(|verdict| &verdict.at) {
        if !paths.contains(&&param.path) {
            paths.push(&param.path);
            param_column(&mut table, results, &param.path);
        }
    }
    let has_source = results.verdicts.iter().any(|verdict| verdict.source.is_some());
    table.number_column("ours").number_column(if has_source { "published" } else { "target" });
    table.text_column("tolerance").text_column("source");
    for verdict in &results.verdicts {
        let value_of = |path| verdict.at.iter().find(|param| &param.path == path);
        let at = paths.iter().map(|&path| value_of(path).map(Param::to_string));
        let rest = [
            ours(verdict),
            verdict.near.map(as_written),
            Some(tolerance(verdict)),
            verdict.source.clone(),
        ];
        let texts = [Some(verdict.metric.clone())].into_iter().chain(at).chain(rest);
        let cells = texts.map(|text| text.unwrap_or_default().into());
        table.row([word(verdict)].into_iter().chain(cells));
    }
    table.without_blank_columns()
}

fn word(verdict: &Verdict) -> Cell {
    match verdict.held {
        Some(true) => Tone::Good.cell("held"),
        Some(false) => Tone::Bad.cell("FAILED"),
        None if verdict.point.is_none() => Tone::Faint.cell("skipped"),
        None if verdict.not_judged.is_some() => Tone::Strong.cell("not judged"),
        None => Tone::Faint.cell("shown"),
    }
}

fn ours(verdict: &Verdict) -> Option<String> {
    verdict.point?;
    // A near miss must not be rounded into its tolerance.
    let spell = if verdict.held == Some(false) { as_written } else { brief };
    Some(verdict.value.map_or("absent".to_owned(), spell))
}

/// With enough digits for any figure that a scenario is likely to quote.
fn as_written(figure: f64) -> String {
    significant(figure, 7)
}

pub(super) fn limits(min: Option<f64>, max: Option<f64>) -> Option<String> {
    match (min.map(as_written), max.map(as_written)) {
        (Some(min), Some(max)) if min == max => Some(format!("exactly {min}")),
        (Some(min), Some(max)) => Some(format!("{min} to {max}")),
        (Some(min), None) => Some(format!("at least {min}")),
        (None, max) => max.map(|max| format!("at most {max}")),
    }
}

fn tolerance(verdict: &Verdict) -> String {
    let bounds = limits(verdict.min, verdict.max);
    let trend = verdict.trend.map(|(trend, before)| {
        let way = if trend == Trend::Rising { "rising" } else { "falling" };
        before.map_or(way.to_owned(), |before| format!("{way} from {}", brief(before)))
    });
    let within = verdict.within.map(|within| format!("±{}", as_written(within)));
    let conditions: Vec<_> = [within, bounds, trend].into_iter().flatten().collect();
    if conditions.is_empty() { "not judged".to_owned() } else { conditions.join(", ") }
}

/// How a set of verdicts came out.
#[derive(Clone, Copy, Default)]
pub(crate) struct Score {
    held: usize,
    failed: usize,
    shown: usize,
    skipped: usize,
    not_judged: usize,
}

impl Score {
    pub fn of(results: &Results) -> Self {
        let mut score = Self::default();
        for verdict in &results.verdicts {
            score.count(verdict.held, verdict.point.is_none(), verdict.not_judged.is_some());
        }
        score
    }

    pub fn count(&mut self, held: Option<bool>, skipped: bool, not_judged: bool) {
        match held {
            Some(true) => self.held += 1,
            Some(false) => self.failed += 1,
            None if skipped => self.skipped += 1,
            None if not_judged => self.not_judged += 1,
            None => self.shown += 1,
        }
    }

    /// Such as `2 of 30 expectations FAILED, 1 skipped`.
    pub fn cell(self) -> Cell {
        let judged = counted(self.held + self.failed, "expectation");
        let (mut text, tone) = match (self.held, self.failed) {
            (0, 0) => ("nothing judged".to_owned(), Tone::Faint),
            (_, 0) if self.skipped + self.not_judged > 0 => (format!("{judged} held"), Tone::Plain),
            (_, 0) => (format!("{judged} held"), Tone::Good),
            (_, failed) => (format!("{failed} of {judged} FAILED"), Tone::Bad),
        };
        let rest = ["shown and not judged", "skipped", "could not be judged"];
        for (count, what) in [self.shown, self.skipped, self.not_judged].into_iter().zip(rest) {
            if count > 0 {
                text += &format!(", {count} {what}");
            }
        }
        tone.cell(text)
    }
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
