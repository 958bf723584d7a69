//! `report.html`: one result, for reading.

use super::markup::{Text, put};
use super::number::counted;
use super::page::{Page, href};
use super::plots::{self, Figure};
use super::table::Tone;
use super::{RESULT, findings, summary};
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
        summary::conclusion(results).into_iter().for_each(|line| page.paragraph(line));
    }
    plan.facts.iter().for_each(|fact| page.paragraph(fact));
    plan.caveat_on_hops().into_iter().for_each(|caveat| page.paragraph(caveat));
    plan.warnings.iter().for_each(|warning| page.paragraph(format!("Warning: {warning}.")));

    let further = plots::further_charts(results);
    let has_plots = !figures.is_empty() || !further.is_empty();
    let sections = [
        ("Plots", has_plots),
        ("Verdicts", !results.verdicts.is_empty()),
        ("Points", true),
        ("Scenario", true),
    ];
    let jump = |(name, is_there): (&str, bool)| {
        is_there.then(|| format!(r##"<a href="#{name}">{name}</a>"##))
    };
    let jumps: Vec<_> = sections.into_iter().filter_map(jump).collect();
    put!(page.body, "<nav>{}</nav>", jumps.join(" · "));

    findings::add_to(&mut page, results);

    if has_plots {
        section(&mut page, "Plots");
        let hint =
            "For a plot's values, point at it, or tab to it and press the left and right keys.";
        page.paragraph(Tone::Faint.cell(hint));
        page.charts(figures.iter().map(|figure| &figure.chart).chain(&further));
    }
    if !results.verdicts.is_empty() {
        section(&mut page, "Verdicts");
        page.table("Verdicts", &summary::verdicts(results));
    }
    section(&mut page, "Points");
    page.table("Points", &summary::points(results, &[]));
    if results.points.iter().any(|point| point.repeats > 1) {
        page.paragraph(Tone::Faint.cell("After each value comes its 95% confidence interval."));
    }
    let link = |name: &&str| format!(r#"<a href="{}">{}</a>"#, href(name), Text(name));
    let links: Vec<_> = files.iter().map(link).collect();
    put!(page.body, "<p>Beside this page: {}.</p>", links.join(", "));

    section(&mut page, "Scenario");
    page.paragraph("To run it again, in the folder of this page:");
    page.code(&format!("chordsim run {RESULT}"));
    page.paragraph("Or save this text as a .ron file, and run that:");
    page.code(&plan.resolved);
    page.finish()
}

/// A heading that the links at the top lead to.
fn section(page: &mut Page, name: &'static str) {
    put!(page.body, r#"<h2 id="{name}">{name}</h2>"#);
}
