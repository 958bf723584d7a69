//! What `tune` prints and writes.

mod plot;
mod text;

use serde_json::{Value, json};
pub(crate) use text::text;

use super::page::Page;
use super::plots::Figure;
use super::{POINTS, REPORT, RUNS, csv, json as result};
use crate::experiment::Point;
use crate::experiment::tune::{Bound, Target, Tuning};
use crate::scenario::Fitted;

pub(crate) const SUMMARY: &str = "tune.json";

/// The names that every tuning writes. Its plots are named for its targets.
pub(crate) fn file_names() -> Vec<String> {
    [SUMMARY, REPORT, POINTS, RUNS].map(str::to_owned).into()
}

pub(crate) fn files(tuning: &Tuning, warnings: &[String]) -> Vec<(String, Vec<u8>)> {
    let (results, figures) = (&tuning.results, plot::figures(tuning));
    let mut page =
        Page::under_the_index(&results.plan.name, &format!("{}/tune", results.plan.name));
    page.question(&results.plan.about);
    text::conclusion(tuning).into_iter().for_each(|line| page.paragraph(line));
    tuning.best().and_then(|best| text::set_line(tuning, best)).inspect(|line| page.code(line));
    page.paragraph(Fitted::summary(&results.plan.fitted).unwrap_or_default());
    page.warnings(results.plan.warnings.iter().chain(warnings));
    page.figures(&figures);
    page.heading("Candidates");
    page.table("Candidates", &text::table(tuning, &tuning.ranked()));
    page.heading("Scenario");
    page.code(&results.plan.resolved);

    let texts = [
        (SUMMARY.to_owned(), result::in_lines(&json(tuning), 0) + "\n"),
        (REPORT.to_owned(), page.finish()),
    ];
    let tables = [(POINTS.to_owned(), csv::points(results)), (RUNS.to_owned(), csv::runs(results))];
    let texts = texts.map(|(name, text)| (name, text.into_bytes()));
    figures.iter().flat_map(Figure::files).chain(texts).chain(tables).collect()
}

pub(crate) fn json(tuning: &Tuning) -> Value {
    let Tuning { results, cost, candidates } = tuning;
    let measured = |point: &Point| {
        let mut all = result::point(point);
        json!({"params": all["params"].take(), "metrics": all["metrics"].take(), "ci95": all["ci95"].take()})
    };
    let best = tuning.best().map(|best| {
        let mut fields = measured(&results.points[best]);
        fields["confirmation"] =
            json!(candidates[best].confirmation.as_ref().map(|it| measured(&it.0)));
        fields
    });
    let candidate = |at: usize| {
        let (point, candidate) = (&results.points[at], &candidates[at]);
        let targets = |targets: &[Target]| Value::from_iter(targets.iter().map(target));
        json!({
            "params": result::params(&point.params),
            "cost": candidate.cost,
            "repeats": point.repeats,
            "feasible": candidate.is_feasible(),
            "missed": Value::from_iter(candidate.missed().map(|it| &*it.metric)),
            "targets": targets(&candidate.targets),
            "confirmation": candidate.confirmation.as_ref().map(|(_, all)| targets(all)),
        })
    };
    json!({
        "name": results.plan.name,
        "about": results.plan.about,
        "minimize": cost,
        "points": candidates.len(),
        "feasible": tuning.feasible().len(),
        "best": best,
        "candidates": Value::from_iter(tuning.ranked().into_iter().map(candidate)),
    })
}

fn target(target: &Target) -> Value {
    let Target { metric, limits, value, range, .. } = target;
    let mut fields =
        json!({"metric": metric, "min": limits.min, "max": limits.max, "value": value});
    fields[if target.is_of_repeats { "repeats" } else { "ci95" }] = json!(range);
    match target.bound {
        Some(Bound::Share(share)) => fields["share_below"] = share.into(),
        Some(Bound::PerDay(rate)) => fields["per_day_below"] = rate.into(),
        None => {}
    }
    fields["met"] = target.is_met().into();
    fields
}
