//! The charts of a result.

mod across;
mod curves;
mod distribution;
mod frontier;
mod levels;
mod panels;
mod timeline;
mod usual;
pub(super) mod words;

use rustc_hash::FxHashMap;

use super::chart::{Axis, Chart, Mark, Medium, Panel, Scale, Series, Style};
use super::number::counted;
use crate::experiment::{Point, Results};
use crate::scenario::{AxisChoice, Picked, Plan, Plot, ScaleChoice, VARIANT};

/// What the legend calls our own values, where nothing else names them.
pub(super) const OURS: &str = "chordsim";
/// What the legend calls a value that has no source.
const UNSOURCED: &str = "Expected";

pub(crate) struct Figure {
    /// The name of its two files, without their endings.
    pub stem: String,
    pub chart: Chart,
}

impl Figure {
    pub fn file_names(stem: &str) -> [String; 2] {
        ["svg", "csv"].map(|ending| format!("{stem}.{ending}"))
    }

    pub fn files(&self) -> [(String, Vec<u8>); 2] {
        let [picture, numbers] = Self::file_names(&self.stem);
        [
            (picture, self.chart.svg(Medium::File).into_bytes()),
            (numbers, super::csv::chart(&self.chart)),
        ]
    }
}

/// A figure for each plot that has something to show, and a complaint for each of the scenario's own
/// that has not.
pub(crate) fn figures(results: &Results) -> (Vec<Figure>, Vec<String>) {
    let (mut figures, mut complaints) = (Vec::new(), Vec::new());
    let is_asked_for = results.plan.plots.is_some();
    for (stem, plot) in planned(&results.plan) {
        let chart = chart(results, &plot);
        complaints
            .extend(is_asked_for.then(|| lack(results, &stem, &plot, chart.as_ref())).flatten());
        let chart = chart
            .filter(|it| is_asked_for || figures.len() < usual::MOST && !usual::says_nothing(it));
        figures.extend(chart.map(|chart| Figure { stem, chart }));
    }
    (figures, complaints)
}

/// Each plot that may be drawn, with the stem of its files.
pub(super) fn planned(plan: &Plan) -> Vec<(String, Picked<Plot>)> {
    let mut uses = FxHashMap::default();
    let named = |plot: Picked<Plot>| {
        let stem = match &plot.item.histogram {
            Some(name) => format!("{name}.histogram"),
            None if plot.item.is_over_time() => format!("{}.timeline", plot.item.metrics[0]),
            None if plot.item.is_by_level() => format!("{}.levels", plot.item.metrics[0]),
            None => plot.item.metrics[0].clone(),
        };
        match *uses.entry(stem.clone()).and_modify(|uses| *uses += 1).or_insert(1) {
            1 => (stem, plot),
            nth => (format!("{stem}-{nth}"), plot),
        }
    };
    plan.plots.clone().unwrap_or_else(|| usual::plots(plan)).into_iter().map(named).collect()
}

fn chart(results: &Results, Picked { item: plot, points }: &Picked<Plot>) -> Option<Chart> {
    let mut chart = match &plot.histogram {
        Some(name) => distribution::chart(results, name, points)?,
        None if plot.is_over_time() => timeline::chart(results, plot, points)?,
        None if plot.is_by_level() => levels::chart(results, plot, points)?,
        None if plot.frontier => frontier::chart(
            results,
            [plot.against_metric(results.plan.catalog())?, &plot.metrics[0]],
            points,
        )?,
        None => curves::chart(results, plot, points)?,
    };
    let shows_hops = plot.metrics.iter().chain(&plot.histogram).any(|it| it.starts_with("hops"));
    chart.notes.extend(results.plan.caveat_on_hops().filter(|_| shows_hops));
    if let Some(title) = &plot.title {
        (chart.title, chart.draws_title) = (title.clone(), true);
    }
    choose(&mut chart.x, &plot.x);
    chart.panels.iter_mut().for_each(|panel| choose(&mut panel.y, &plot.y));
    let is_off = |axis: &Axis, value: f64| axis.scale == Scale::Log && value <= 0.0;
    let off = |panel: &Panel| {
        panel.marks().filter(|it| is_off(&chart.x, it.x) || is_off(&panel.y, it.y)).count()
    };
    if let count @ 1.. = chart.panels.iter().map(off).sum::<usize>() {
        chart.notes.push(format!(
            "A log axis has no place for 0, which leaves out {}.",
            counted(count, "value")
        ));
    }
    Some(chart)
}

fn choose(axis: &mut Axis, choice: &AxisChoice) {
    axis.label = choice.label.clone().unwrap_or(std::mem::take(&mut axis.label));
    if !matches!(axis.scale, Scale::Categories(_)) {
        axis.limits = [choice.min, choice.max].map(|limit| limit.map(|it| it.0));
        let reaches_zero = axis.limits.iter().flatten().any(|&limit| limit <= 0.0);
        match choice.scale {
            Some(ScaleChoice::Log) => axis.scale = Scale::Log,
            None if !reaches_zero => {}
            _ => axis.scale = Scale::Linear,
        }
    }
}

/// What the result has not got of all that `plot` needs.
fn lack(
    results: &Results,
    stem: &str,
    plot: &Picked<Plot>,
    chart: Option<&Chart>,
) -> Option<String> {
    let (Picked { item, points }, all) = (plot, &results.points);
    let has = |name: &String| {
        points.iter().map(|&at| &all[at]).any(|point| match &point.history {
            _ if item.histogram.is_some() => point.histogram(name).is_some(),
            history if item.is_over_time() => {
                history.iter().any(|it| it.of_metric(name).next().is_some())
            }
            _ if item.is_by_level() => levels::values(point, name).next().is_some(),
            _ => point.metric(name).is_some(),
        })
    };
    let ends = item.bars.iter().flat_map(|(low, high)| [low, high]);
    let x = item.against.iter().filter(|_| item.against_metric(results.plan.catalog()).is_some());
    let what =
        match item.metrics.iter().chain(&item.histogram).chain(ends).chain(x).find(|it| !has(it)) {
            _ if points.is_empty() => "has no point that its `at` picks".to_owned(),
            Some(name) if item.histogram.is_some() => {
                format!("has no histogram of `{name}`; those are in histograms.hlog")
            }
            Some(name) if item.is_over_time() => {
                format!("has no timeline of `{name}`; a living ring's is in timeline.csv")
            }
            Some(name) if item.is_by_level() => {
                format!("has no `{name}` by level, which takes `lookups.by_level: true`")
            }
            Some(name) => format!("has no `{name}`"),
            None => chart.is_none().then(|| "has too little to draw".to_owned())?,
        };
    Some(format!("for the plot `{stem}`, the result {what}"))
}

/// The swept values as a scenario has them, for a reading.
fn assignments(point: &Point) -> String {
    let params = point.params.iter().filter(|param| !param.is_absent());
    let each = params.map(|it| {
        if it.path == VARIANT { format!("{it}, ") } else { format!("{} = {it}, ", it.path) }
    });
    each.collect()
}

/// Adds a reference value to the series for its source, which is made if need be.
fn add_reference(all: &mut Vec<Series>, label: String, metric: &str, style: Style, mark: Mark) {
    match all.iter_mut().skip(1).find(|it| it.label == label && it.metric == metric) {
        Some(series) => series.marks.push(mark),
        None => all.push(Series::new(label, metric, style, vec![mark])),
    }
}

/// The note for what the lines have in common.
fn note_of(common: String) -> Vec<String> {
    Vec::from_iter((!common.is_empty()).then(|| common + "."))
}
