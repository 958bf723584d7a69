//! Metrics of a living ring against time.

use super::panels::{self, Line};
use super::{assignments, note_of, words};
use crate::experiment::{History, Point, Results};
use crate::report::chart::{Axis, Chart, Mark, Scale, Series, Style};
use crate::report::number::{brief, significant};
use crate::report::summary::distinct;
use crate::scenario::Plot;
use crate::sim::{Action, ScriptStep};

/// The axis takes the largest unit of which the run lasts this many.
const LEAST_UNITS: f64 = 5.0;
const UNITS: [(&str, f64); 4] = [("d", 86_400.0), ("h", 3_600.0), ("min", 60.0), ("s", 1.0)];
/// More would hide the lines, so they are gathered by the part of the run in which they fall.
const MOST_EVENTS: usize = 8;
const PARTS: f64 = 6.0;
const MOST_HEALING_NOTES: usize = 6;

/// `None` if none of the `picked` points has any of the metrics in its timeline.
pub(super) fn chart(results: &Results, plot: &Plot, picked: &[usize]) -> Option<Chart> {
    let all = picked.iter().map(|&point| &results.points[point]);
    let all = Vec::from_iter(all.filter_map(|point| Some((point, point.history.as_ref()?))));
    let last = all.iter().flat_map(|(_, it)| it.rows()).map(|(start, _)| start).max()?;
    let fits = |&(_, seconds): &(&str, f64)| last.secs() >= LEAST_UNITS * seconds;
    let unit = UNITS.into_iter().find(fits).unwrap_or(("s", 1.0));

    let pairs = plot.metrics.iter().flat_map(|metric| all.iter().map(move |line| (metric, line)));
    let lines = pairs.map(|(metric, &(point, history))| {
        let series =
            vec![Series::new("", metric, Style::Line, marks(point, history, metric, unit))];
        Line { metric, point, axes: (0..point.params.len()).collect(), series }
    });
    let (panels, common) = panels::deal(lines.collect(), plot.y.label.is_some());
    panels.iter().flat_map(|panel| &panel.series).find(|series| series.marks.len() > 1)?;

    let scripts = picked.iter().flat_map(|&point| &results.plan.points[point].settings.script);
    let mut events =
        Vec::from_iter(scripts.filter_map(|step| Some((step.at.secs() / unit.1, event(step)?))));
    events.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(b.1)));
    events.dedup();
    let mut notes = note_of(common);
    if !events.is_empty() && all.len() <= MOST_HEALING_NOTES {
        notes.extend(all.iter().filter_map(|(point, _)| healing(point)));
    }
    let part = |event: &(f64, &str)| (PARTS * event.0 * unit.1 / last.secs()).floor();
    let groups = events.chunk_by(|a, b| events.len() > MOST_EVENTS && part(a) == part(b));
    let events =
        groups.map(|group| ([group[0].0, group[group.len() - 1].0], label(group))).collect();
    let labels = distinct(panels.iter().map(|panel| words::against(&panel.y.label, "")));
    Some(Chart {
        title: format!("{} over time", words::listed(labels)),
        x: Axis::new(format!("Time ({})", unit.0), Scale::Linear),
        x_name: "time_s".to_owned(),
        panels,
        events,
        notes,
        ..Chart::default()
    })
}

/// Each stands at the start of its row's interval, as in `timeline.csv`.
fn marks(point: &Point, history: &History, metric: &str, unit: (&str, f64)) -> Vec<Mark> {
    let (whose, quantity) = (assignments(point), words::metric(&point.catalog, metric));
    let marks = history.of_metric(metric).map(|(start, y)| {
        let x = start.secs() / unit.1;
        let reading =
            format!("{whose}at {} {}: {metric} = {}. {quantity}", brief(x), unit.0, brief(y));
        Mark { written_x: Some(start.secs().to_string()), ..Mark::new(x, y, reading) }
    });
    marks.collect()
}

/// Such as `Crash ×3, Join`.
fn label(events: &[(f64, &str)]) -> String {
    let counted = |kind: &str| match events.iter().filter(|event| event.1 == kind).count() {
        1 => kind.to_owned(),
        count => format!("{kind} ×{count}"),
    };
    Vec::from_iter(distinct(events.iter().map(|event| event.1)).into_iter().map(counted)).join(", ")
}

fn event(step: &ScriptStep) -> Option<&'static str> {
    Some(match step.action {
        Action::Join { .. } => "Join",
        Action::Leave { .. } => "Leave",
        Action::Crash { .. } => "Crash",
        Action::Suspend { .. } => "Suspension",
        Action::Partition { .. } => "Partition",
        Action::Heal => "Heal",
        Action::FlashCrowd { .. } => "Flash crowd",
        Action::StopChurn => "Churn stops",
        _ => return None,
    })
}

fn healing(point: &Point) -> Option<String> {
    let (share, whose) = (
        point.metric("health.ideal_at_end")?,
        words::settings(point, &Vec::from_iter(0..point.params.len())),
    );
    let after = |name| Some(significant(point.metric(name)?, 3));
    let mut outcome = match after("health.heal_s.mean") {
        Some(seconds) => format!(
            "Successor lists and predecessors healed {seconds} s after the last join, departure or Heal"
        ),
        None if share == 0.0 => "Some successor list or predecessor is wrong at the end".to_owned(),
        None => return None,
    };
    if 0.0 < share && share < 1.0 {
        outcome += &format!(", in {}% of the repeats", significant(100.0 * share, 2));
    }
    outcome.extend(after("health.fingers_heal_s.mean").map(|it| format!("; fingers after {it} s")));
    Some(if whose.is_empty() { outcome + "." } else { format!("{outcome} ({whose}).") })
}
