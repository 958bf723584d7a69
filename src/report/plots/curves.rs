//! Metrics against a swept field, or against another metric.

use std::collections::BTreeMap;

use super::across::Across;
use super::panels::{self, Line};
use super::{UNSOURCED, add_reference, assignments, note_of, words};
use crate::experiment::{Results, Verdict};
use crate::report::chart::{Chart, Mark, Panel, Scale, Series, Style};
use crate::report::number::{brief, margin};
use crate::report::summary::distinct;
use crate::scenario::Plot;

/// `None` if none of the `picked` points has any of the metrics.
pub(super) fn chart(results: &Results, plot: &Plot, picked: &[usize]) -> Option<Chart> {
    let points = Vec::from_iter(picked.iter().map(|&point| &results.points[point]));
    points.first()?;
    let across = Across::choose(plot, &points);
    let axes_of = |at: usize| {
        let (point, along) = (&results.points[at], across.field_through(&results.points[at]));
        Vec::from_iter((0..point.params.len()).filter(|&axis| Some(axis) != along))
    };
    let mut strings = BTreeMap::<Vec<_>, Vec<usize>>::new();
    for &at in picked {
        let positions =
            axes_of(at).into_iter().map(|axis| (axis, results.points[at].params[axis].position));
        strings.entry(positions.collect()).or_default().push(at);
    }
    let mut references = BTreeMap::<usize, Vec<&Verdict>>::new();
    for verdict in results.verdicts.iter().filter(|verdict| verdict.near.is_some()) {
        verdict.point.inspect(|&at| references.entry(at).or_default().push(verdict));
    }
    let curves = Curves { results, plot, across: &across, references };
    let pairs =
        plot.metrics.iter().flat_map(|metric| strings.values().map(move |string| (metric, string)));
    let lines = pairs.map(|(metric, string)| Line {
        metric,
        point: &results.points[string[0]],
        axes: axes_of(string[0]),
        series: curves.series(metric, string),
    });
    let (mut panels, common) = panels::deal(lines.collect(), plot.y.label.is_some());
    panels.first()?;

    let is_plain_chord = |&at: &usize| {
        let overlay = results.plan.points[at].settings.build_overlay();
        overlay.abilities().has_chords_paths
    };
    if across.name == "ring.nodes" && picked.iter().any(is_plain_chord) {
        panels.iter_mut().for_each(|panel| add_half_log(panel, &across));
    }
    choose_scales(&mut panels);
    let catalog = results.plan.catalog();
    let bars = plot.bars.as_ref().map(|(low, high)| {
        let name = |end: &str| {
            if words::quantity(catalog, end) == words::quantity(catalog, &plot.metrics[0]) {
                words::statistic(catalog, end)
            } else {
                words::metric(catalog, end)
            }
        };
        format!("{} to {}", name(low), words::lowered(&name(high)))
    });
    let labels = distinct(panels.iter().map(|panel| words::against(&panel.y.label, "")));
    Some(Chart {
        title: words::against(&words::listed(labels), &across.axis.label),
        is_dodged: plot.against_metric(catalog).is_none()
            && (bars.is_some() || matches!(across.axis.scale, Scale::Categories(_))),
        x: across.axis,
        x_name: across.name,
        panels,
        bars,
        notes: note_of(common),
        ..Chart::default()
    })
}

/// Panels that share a label share a scale.
fn choose_scales(panels: &mut [Panel]) {
    for label in distinct(panels.iter().map(|panel| panel.y.label.clone())) {
        let marks = panels.iter().filter(|panel| panel.y.label == label).flat_map(Panel::marks);
        let scale = Scale::for_measurements(
            marks.flat_map(|mark| mark.bar.into_iter().flatten().chain([mark.y])),
        );
        panels
            .iter_mut()
            .filter(|it| it.y.label == label)
            .for_each(|it| it.y.scale = scale.clone());
    }
}

/// The papers' estimate of the mean path length, in a panel that has that against the ring's size.
fn add_half_log(panel: &mut Panel, across: &Across<'_>) {
    const SEGMENTS: u32 = 24;
    let is_hops =
        |series: &Series| series.metric.starts_with("hops.") && !series.metric.contains("share");
    if !panel.series.iter().any(is_hops) {
        return;
    }
    let logs = across.places.values().map(|&nodes| libm::log2(nodes));
    let (least, most) = (logs.clone().fold(f64::MAX, f64::min), logs.fold(0.0, f64::max));
    let mark = |step: u32| {
        let log = least + (most - least) * f64::from(step) / f64::from(SEGMENTS);
        let source = Some("half of log2 N".to_owned());
        Mark { x: libm::exp2(log), y: log / 2.0, source, ..Mark::default() }
    };
    panel.series.push(Series::new(
        "½ log₂ N",
        "hops.mean",
        Style::Guide,
        (0..=SEGMENTS).map(mark).collect(),
    ));
}

struct Curves<'a> {
    results: &'a Results,
    plot: &'a Plot,
    across: &'a Across<'a>,
    /// By point.
    references: BTreeMap<usize, Vec<&'a Verdict>>,
}

impl Curves<'_> {
    /// Ours along a `string` of points, and then the references for it and for the ends of its bars.
    fn series(&self, metric: &str, string: &[usize]) -> Vec<Series> {
        let is_categorical = matches!(self.across.axis.scale, Scale::Categories(_));
        let style = if is_categorical || string.len() == 1 { Style::Dots } else { Style::Joined };
        let mut all = vec![Series::new("", metric, style, Vec::new())];
        // The bars belong to the plot's first metric.
        let bars = self.plot.bars.as_ref().filter(|_| metric == self.plot.metrics[0]);
        for &at in string {
            let Some(mut ours) = self.mark(at, metric, bars) else { continue };
            for Verdict { metric: name, near, source, .. } in
                self.references.get(&at).into_iter().flatten()
            {
                let (y, source) =
                    (near.unwrap_or_default(), source.as_deref().unwrap_or(UNSOURCED));
                let (label, style) = match bars {
                    // Where there are no bars, crosses tell a second source from the first.
                    None if name == metric && self.is_a_later_source(metric, source) => {
                        (source.to_owned(), Style::Crosses)
                    }
                    _ if name == metric => (source.to_owned(), Style::Open),
                    Some((low, high)) if [low, high].contains(&name) => {
                        (format!("{source}: ends of the bars"), Style::Crosses)
                    }
                    _ => continue,
                };
                ours.reading += &format!("; {name} = {} ({source})", brief(y));
                let (x, written_x, source) =
                    (ours.x, ours.written_x.clone(), Some(source.to_owned()));
                add_reference(
                    &mut all,
                    label,
                    name,
                    style,
                    Mark { x, written_x, y, source, ..Mark::default() },
                );
            }
            all[0].marks.push(ours);
        }
        all[0].marks.sort_by(|a, b| a.x.total_cmp(&b.x));
        all
    }

    fn is_a_later_source(&self, metric: &str, source: &str) -> bool {
        let first = self.references.values().flatten().find(|verdict| verdict.metric == metric);
        first.is_some_and(|first| first.source.as_deref().unwrap_or(UNSOURCED) != source)
    }

    fn mark(&self, at: usize, metric: &str, bars: Option<&(String, String)>) -> Option<Mark> {
        let point = &self.results.points[at];
        let y = point.metric(metric)?;
        let interval = point.ci95(metric).filter(|[low, high]| low < high);
        let bar = bars.and_then(|(low, high)| Some([point.metric(low)?, point.metric(high)?]));
        let catalog = &point.catalog;
        let mut reading = assignments(point);
        reading.extend(
            self.plot
                .against_metric(catalog)
                .and_then(|name| Some(format!("{name} = {}, ", brief(point.metric(name)?)))),
        );
        reading += &format!("{metric} = {}", brief(y));
        reading.extend(interval.map(|ends| format!(" {}", margin(y, ends, brief))));
        reading.extend(bar.map(|[low, high]| format!(", bar {} to {}", brief(low), brief(high))));
        Some(Mark { bar, interval, reading, ..self.across.mark(point, y)? })
    }
}
