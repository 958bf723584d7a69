//! Metrics against a swept field, or against another metric.

use std::collections::BTreeMap;

use super::{Axes, UNSOURCED, add_published, assignments, joined};
use crate::experiment::{Point, Results};
use crate::report::chart::{Axis, Chart, MOST_SERIES, Mark, Scale, Series, Style};
use crate::report::number::{brief, margin};
use crate::report::summary::distinct;
use crate::scenario::{Param, Plot};
use crate::sim::measure::{Metric, Statistic};

const FIELD_LABELS: [(&str, &str); 16] = [
    ("network.cut_pairs", "Cut pairs of machines (fraction)"),
    ("network.undialable", "Machines behind a NAT (fraction)"),
    ("routing.retries", "Retries"),
    ("store.replicas", "Replicas"),
    ("store.repair", "Period of repair"),
    ("ring.nodes", "Nodes, N"),
    ("ring.bits", "Bits in an id, m"),
    ("ring.successors", "Length of the successor list, r"),
    ("ring.virtual_nodes", "Virtual nodes per machine"),
    ("keys.count", "Keys"),
    ("network.loss", "Messages lost (fraction)"),
    ("faults.crashed", "Crashed nodes (fraction)"),
    ("faults.missing_fingers", "Missing fingers (fraction)"),
    ("faults.newcomers", "Newcomers (fraction)"),
    ("churn.per_second", "Joins, and departures, per second"),
    ("lookups.per_second", "Lookups per second"),
];

/// `None` if none of the `picked` points has any of the metrics.
pub(super) fn chart(results: &Results, plot: &Plot, picked: &[usize]) -> Option<Chart> {
    let points: Vec<_> = picked.iter().map(|&point| &results.points[point]).collect();
    let first = *points.first()?;
    let Axes { mut varying, mut fixed } = Axes::among(&points);
    let across = Across::choose(plot, &points);
    for axes in [&mut varying, &mut fixed] {
        axes.retain(|&axis| Some(axis) != across.field);
    }

    let mut lines: BTreeMap<Vec<usize>, Vec<usize>> = BTreeMap::new();
    for (&position, point) in picked.iter().zip(&points) {
        let line = varying.iter().map(|&axis| point.params[axis].position).collect();
        lines.entry(line).or_default().push(position);
    }
    let curves =
        plot.metrics.iter().flat_map(|metric| lines.values().map(move |line| (metric, line)));
    let (mut ours, mut published) = (Vec::new(), Vec::new());
    for (pen, (metric, line)) in curves.take(MOST_SERIES).enumerate() {
        let name = if plot.metrics.len() > 1 || varying.is_empty() { metric.as_str() } else { "" };
        let whose = assignments(&results.points[line[0]], &varying);
        let curve = Curve { results, plot, across: &across, metric, line, whose, pen };
        curve.add_published(&mut published);
        ours.push(curve.series(joined([name.to_owned(), curve.whose.clone()])));
    }
    ours.iter().find(|series| !series.marks.is_empty())?;

    let mut notes = Vec::new();
    // Each line is named for its swept values, and the axis does not tell a mean from a maximum.
    if let ([metric], false) = (&plot.metrics[..], varying.is_empty()) {
        notes.push(format!("Each mark is {metric}."));
    }
    if !fixed.is_empty() {
        notes.push(format!("At {}.", assignments(first, &fixed)));
    }
    if let all @ 1.. = (plot.metrics.len() * lines.len()).saturating_sub(MOST_SERIES) {
        notes.push(format!("{all} more lines are left out; a plot's `at` picks others."));
    }
    let is_plain_chord = |&at: &usize| {
        let setup = results.plan.points[at].settings.setup();
        setup.custom.is_none() && setup.ring.base.0 == 2
    };
    let guide = across.half_log(plot, &points, picked.iter().any(is_plain_chord));
    let series: Vec<_> = guide.into_iter().chain(ours).chain(published).collect();
    let marks = series.iter().flat_map(|series| &series.marks);
    let heights = marks.flat_map(|mark| mark.bar.into_iter().flatten().chain([mark.y]));
    let y = Axis { label: y_label(&plot.metrics), scale: Scale::for_measurements(heights) };
    let against = across.metric.or(across.field.map(|axis| first.params[axis].path.as_str()));
    let against = against.map(|name| format!(" against {name}"));
    let title = plot.metrics.join(", ") + &against.unwrap_or_default();
    let bars = plot.bars.as_ref().map(|(low, high)| format!("{low} to {high}"));
    Some(Chart { title, x: across.axis, y, series, bars, notes })
}

pub(super) fn y_label(metrics: &[String]) -> String {
    let behind: Vec<_> = metrics.iter().filter_map(|name| Metric::behind(name)).collect();
    match behind[..] {
        [(_, Statistic::Share(hops))] => format!("Share of lookups with {hops} hops"),
        _ if behind.iter().all(|(_, it)| matches!(it, Statistic::Share(_))) => {
            "Share of lookups".into()
        }
        _ => distinct(behind.iter().map(|(metric, _)| metric.label)).join("; "),
    }
}

/// The x axis.
struct Across<'a> {
    /// Which swept field runs along it. Without a sweep there is none.
    field: Option<usize>,
    /// With one, this places each point, and the field only strings the points together.
    metric: Option<&'a str>,
    axis: Axis,
    /// Where each of that field's values goes, by its position in the sweep.
    places: BTreeMap<usize, f64>,
}

impl<'a> Across<'a> {
    /// Unless the plot names a field: a numeric one, with the most values, and the last of those.
    fn choose(plot: &'a Plot, points: &[&Point]) -> Self {
        let values_of = |axis: usize| -> BTreeMap<usize, &Param> {
            let params =
                points.iter().map(|point| &point.params[axis]).filter(|it| !it.is_absent());
            params.map(|param| (param.position, param)).collect()
        };
        let merit = |&axis: &usize| {
            let (values, path) = (values_of(axis), &points[0].params[axis].path);
            let is_numeric = values.values().all(|param| param.number().is_some());
            let is_shared = points.iter().all(|point| !point.params[axis].is_absent());
            (
                plot.against.as_ref() == Some(path),
                is_shared,
                is_numeric && values.len() > 1,
                values.len(),
            )
        };
        let fields = 0..points[0].params.len();
        if let metric @ Some(name) = plot.against_metric() {
            let field = fields.rev().find(|&axis| values_of(axis).len() > 1);
            let scale = Scale::for_measurements(points.iter().filter_map(|it| it.metric(name)));
            let axis = Axis { label: y_label(&[name.to_owned()]), scale };
            return Self { field, metric, axis, places: BTreeMap::new() };
        }
        let Some(field) = fields.max_by_key(merit) else {
            let axis = Axis { label: String::new(), scale: Scale::Categories(vec![String::new()]) };
            return Self { field: None, metric: None, axis, places: BTreeMap::new() };
        };

        let (values, path) = (values_of(field), &points[0].params[field].path);
        let known = FIELD_LABELS.iter().find(|(known, _)| known == path);
        let mut label = known.map_or(path.as_str(), |(_, label)| label).to_owned();
        let numbers: Option<Vec<_>> = values.values().map(|param| param.number()).collect();
        let (scale, places) = match numbers {
            // Seeds are names, and a double cannot tell the large ones apart.
            Some(mut places) if path != "seed" => {
                if values.values().all(|param| param.duration().is_some()) {
                    let is_brief = places.iter().all(|&seconds| seconds <= 2.0);
                    places.iter_mut().for_each(|place| *place *= if is_brief { 1e3 } else { 1.0 });
                    label += if is_brief { " (ms)" } else { " (s)" };
                }
                let mut rising = places.clone();
                rising.sort_by(f64::total_cmp);
                (Scale::for_sweep(&rising), places)
            }
            _ => (
                Scale::Categories(values.values().map(|param| param.to_string()).collect()),
                (0..values.len()).map(|place| place as f64).collect(),
            ),
        };
        let places = values.into_keys().zip(places).collect();
        Self { field: Some(field), metric: None, axis: Axis { label, scale }, places }
    }

    fn place(&self, point: &Point) -> Option<f64> {
        match self.metric {
            Some(name) => point.metric(name),
            None => self
                .field
                .map_or(Some(0.0), |it| self.places.get(&point.params[it].position).copied()),
        }
    }

    /// The papers' estimate of the mean path length, where that is plotted against the ring's size.
    fn half_log(&self, plot: &Plot, points: &[&Point], is_chord: bool) -> Option<Series> {
        const SEGMENTS: u32 = 24;
        let is_hops = |name: &String| name.starts_with("hops.") && !name.contains("share");
        if points[0].params[self.field?].path != "ring.nodes"
            || !plot.metrics.iter().any(is_hops)
            || !is_chord
        {
            return None;
        }
        let least = libm::log2(self.places.values().copied().reduce(f64::min)?);
        let most = libm::log2(self.places.values().copied().reduce(f64::max)?);
        let segments = if self.axis.scale == Scale::Log { 1 } else { SEGMENTS };
        let mark = |step: u32| {
            let log = least + (most - least) * f64::from(step) / f64::from(segments);
            Mark::new(libm::exp2(log), log / 2.0, String::new())
        };
        let marks = (0..=segments).map(mark).collect();
        Some(Series { label: "½ log₂ N".to_owned(), style: Style::Guide, pen: 0, marks })
    }
}

/// One metric along one line of points.
struct Curve<'a> {
    results: &'a Results,
    plot: &'a Plot,
    across: &'a Across<'a>,
    metric: &'a str,
    /// The positions of its points, rising.
    line: &'a [usize],
    /// The swept values that tell it from the other lines.
    whose: String,
    pen: usize,
}

impl Curve<'_> {
    fn series(&self, label: String) -> Series {
        let points = self.line.iter().map(|&point| &self.results.points[point]);
        let mut marks: Vec<_> = points.filter_map(|point| self.mark(point)).collect();
        marks.sort_by(|a, b| a.x.total_cmp(&b.x));
        let is_categorical = matches!(self.across.axis.scale, Scale::Categories(_));
        let style = if is_categorical { Style::Dots } else { Style::Joined };
        Series { label, style, pen: self.pen, marks }
    }

    fn mark(&self, point: &Point) -> Option<Mark> {
        let y = point.metric(self.metric)?;
        let interval = point.ci95(self.metric).filter(|[low, high]| low < high);
        let bar =
            self.bars().and_then(|(low, high)| Some([point.metric(low)?, point.metric(high)?]));
        let mut reading = self.reading(point, self.metric, y);
        reading.extend(interval.map(|ends| format!(" {}", margin(y, ends, brief))));
        reading.extend(bar.map(|[low, high]| format!(", bar {} to {}", brief(low), brief(high))));
        Some(Mark { x: self.across.place(point)?, y, bar, interval, reading })
    }

    /// The bars belong to the plot's first metric.
    fn bars(&self) -> Option<&(String, String)> {
        self.plot.bars.as_ref().filter(|_| self.metric == self.plot.metrics[0])
    }

    fn reading(&self, point: &Point, name: &str, value: f64) -> String {
        let at = assignments(point, self.across.field.as_slice());
        joined([self.whose.clone(), at, format!("{name} = {}", brief(value))])
    }

    /// The `near` of each expectation on this metric, or on an end of its bars.
    fn add_published(&self, all: &mut Vec<Series>) {
        for verdict in &self.results.verdicts {
            let on_line = verdict.point.filter(|point| self.line.binary_search(point).is_ok());
            let Some((point, near)) = on_line.zip(verdict.near) else { continue };
            let (point, name) = (&self.results.points[point], &verdict.metric);
            let source = verdict.source.as_deref().unwrap_or(UNSOURCED);
            let (label, style) = match self.bars() {
                _ if name == self.metric => (source.to_owned(), Style::Open),
                Some((low, high)) if [low, high].contains(&name) => {
                    (format!("{source}: ends of the bars"), Style::Crosses)
                }
                _ => continue,
            };
            let reading = format!("{} ({source})", self.reading(point, name, near));
            if let Some(x) = self.across.place(point) {
                add_published(all, label, style, self.pen, Mark::new(x, near, reading));
            }
        }
    }
}
