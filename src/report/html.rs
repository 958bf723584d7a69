//! `report.html`: one result, for reading. The answer comes first, and then the evidence.

use super::markup::put;
use super::number::counted;
use super::page::{Page, link};
use super::plots::Figure;
use super::table::Tone;
use super::{RESULT, findings, summary, verdicts};
use crate::experiment::Results;
use crate::scenario::Fitted;

/// `files` are the names of those that go beside it, but for the figures' own.
pub(super) fn report(
    results: &Results,
    figures: &[Figure],
    complaints: &[String],
    files: &[String],
) -> String {
    let Results { plan, verdicts, version, .. } = results;
    let mut page = Page::under_the_index(&plan.name, &plan.name);
    page.question(&plan.about);
    findings::overload(results).into_iter().for_each(|it| page.paragraph(Tone::Strong.cell(it)));
    verdicts::conclusion(results).into_iter().for_each(|line| page.paragraph(line));
    page.paragraph(Fitted::summary(&plan.fitted).unwrap_or_default());
    findings::add_failures_to(&mut page, results);
    page.warnings(plan.warnings.iter().chain(complaints));
    let (first, others) = figures.split_at(figures.len().min(1));
    page.figures(first);

    let sections = [
        ("Verdicts", !verdicts.is_empty()),
        ("Plots", !others.is_empty()),
        ("Points", true),
        ("Scenario", true),
    ];
    let jumps = sections
        .into_iter()
        .filter(|it| it.1)
        .map(|(name, _)| format!(r##"<a href="#{name}">{name}</a>"##));
    put!(page.body, "<nav>{}</nav>", Vec::from_iter(jumps).join(" · "));
    put!(
        page.body,
        "<p>Files: {}</p>",
        Vec::from_iter(files.iter().map(|it| link(it, it))).join(" · ")
    );
    let (points, runs) = (counted(plan.points.len(), "point"), counted(plan.runs(), "run"));
    let seed = plan.points[0].settings.seed.0;
    page.paragraph(Tone::Faint.cell(format!("{points}, {runs}, seed {seed}, chordsim {version}")));
    plan.facts.iter().for_each(|fact| page.paragraph(fact));
    findings::add_others_to(&mut page, results);

    if !verdicts.is_empty() {
        section(&mut page, "Verdicts");
        page.table("Verdicts", &verdicts::narrow_table(results));
    }
    if !others.is_empty() {
        section(&mut page, "Plots");
        page.figures(others);
    }
    section(&mut page, "Points");
    page.table("Points", &summary::points(results, &[]));
    if results.points.iter().any(|point| point.repeats > 1) {
        page.paragraph(Tone::Faint.cell("After each value comes its 95% confidence interval."));
    }
    plan.caveat_on_hops().into_iter().for_each(|caveat| page.paragraph(caveat));

    section(&mut page, "Scenario");
    page.paragraph("To run it again, in the folder of this page:");
    let arguments =
        plan.points.iter().map(|point| point.settings.build_overlay().abilities().arguments);
    page.code(&format!("chordsim run {RESULT}{}", arguments.max().unwrap_or_default()));
    page.paragraph("Or save this text as a .ron file, and run that:");
    page.code(&plan.resolved);
    page.finish()
}

/// A heading that the links at the top lead to.
fn section(page: &mut Page, name: &'static str) {
    put!(page.body, r#"<h2 id="{name}">{name}</h2>"#);
}
