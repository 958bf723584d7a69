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
/// More would hide the lines.
const MOST_EVENTS: usize = 8;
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
    let mut events = distinct(
        scripts.filter_map(|step| Some((step.at.secs() / unit.1, event(step)?))).take(1_000),
    );
    events.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut notes = note_of(common);
    if events.len() > MOST_EVENTS {
        events.clear();
    } else if !events.is_empty() && all.len() <= MOST_HEALING_NOTES {
        notes.extend(all.iter().filter_map(|(point, _)| healing(point)));
    }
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
    let whose = assignments(point);
    let marks = history.of_metric(metric).map(|(start, y)| {
        let x = start.secs() / unit.1;
        let reading = format!("{whose}{} {}: {}", brief(x), unit.0, brief(y));
        Mark { written_x: Some(start.secs().to_string()), ..Mark::new(x, y, reading) }
    });
    marks.collect()
}

fn event(step: &ScriptStep) -> Option<String> {
    let label = match step.action {
        Action::Join { .. } => "Join",
        Action::Leave { .. } => "Leave",
        Action::Crash { .. } => "Crash",
        Action::Suspend { .. } => "Suspension",
        Action::Partition { .. } => "Partition",
        Action::Heal => "Heal",
        Action::FlashCrowd { .. } => "Flash crowd",
        Action::StopChurn => "Churn stops",
        _ => return None,
    };
    Some(label.to_owned())
}

fn healing(point: &Point) -> Option<String> {
    let (share, whose) = (
        point.metric("health.ideal_at_end")?,
        words::settings(point, &Vec::from_iter(0..point.params.len())),
    );
    let mut outcome = match point.metric("health.heal_s.mean") {
        Some(seconds) => format!("Healed {} s after the last fault", significant(seconds, 3)),
        None => (share == 0.0).then(|| "Never healed".to_owned())?,
    };
    if 0.0 < share && share < 1.0 {
        outcome += &format!(", in {}% of the repeats", significant(100.0 * share, 2));
    }
    Some(if whose.is_empty() { outcome + "." } else { format!("{outcome} ({whose}).") })
}
