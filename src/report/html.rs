//! `report.html`: one result, for reading.

use super::markup::{Text, put};
use super::number::counted;
use super::page::{Page, href};
use super::plots::{self, Figure};
use super::summary::{self, Score};
use super::table::Tone;
use super::{RESULT, findings};
use crate::VERSION;
use crate::experiment::Results;

/// `files` are the names of those that go beside it.
pub(super) fn report(results: &Results, figures: &[Figure], files: &[&str]) -> String {
    let plan = &results.plan;
    let mut page = Page::new(&plan.name);
    page.paragraph(&plan.about);
    let (points, runs) = (counted(plan.points.len(), "point"), counted(plan.runs(), "run"));
    page.paragraph(Tone::Faint.cell(format!("{points}, {runs}, chordsim {VERSION}")));
    if !results.verdicts.is_empty() {
        page.paragraph(Score::of(results).cell());
    }
    plan.facts.iter().for_each(|fact| page.paragraph(fact));
    plan.warnings.iter().for_each(|warning| page.paragraph(format!("Warning: {warning}.")));

    findings::add_to(&mut page, results);

    let further = plots::further_charts(results);
    if !figures.is_empty() || !further.is_empty() {
        page.heading("Plots");
        let hint =
            "For a plot's values, point at it, or tab to it and press the left and right keys.";
        page.paragraph(Tone::Faint.cell(hint));
        page.charts(figures.iter().map(|figure| &figure.chart).chain(&further));
    }
    if !results.verdicts.is_empty() {
        page.heading("Verdicts");
        page.table("Verdicts", &summary::verdicts(results));
    }
    page.heading("Points");
    page.table("Points", &summary::points(results));
    if results.points.iter().any(|point| point.repeats > 1) {
        page.paragraph(Tone::Faint.cell("± gives the 95% confidence interval over the repeats."));
    }
    let link = |name: &&str| format!(r#"<a href="{}">{}</a>"#, href(name), Text(name));
    let links: Vec<_> = files.iter().map(link).collect();
    put!(page.body, "<p>Beside this page: {}.</p>", links.join(", "));

    page.heading("Scenario");
    page.paragraph("To run it again, in the folder of this page:");
    page.code(&format!("chordsim run {RESULT}"));
    page.paragraph("Or save this text as a .ron file, and run that:");
    page.code(&plan.resolved);
    page.finish()
}
