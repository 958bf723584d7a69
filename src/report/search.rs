//! What a search found, for people and for scripts.

use serde_json::{Map, Value, json};

use super::markup::put;
use super::number::counted;
use super::page::{Page, link};
use super::table::{Cell, Table, Tone};
use super::{REPORT, story};
use crate::experiment::search::{Searched, Violation};
use crate::scenario::Fitted;

pub(crate) const SUMMARY: &str = "search.json";

/// The counterexamples, a summary that names them, and a page. A replay needs these `arguments`.
pub(crate) fn files(searched: &Searched, arguments: &str) -> Vec<(String, Vec<u8>)> {
    let scenario = |it: &Violation| (file_name(it), it.scenario.clone().into_bytes());
    let summary = super::json::in_lines(&json(searched, str::to_owned), 0) + "\n";
    let summary = (SUMMARY.to_owned(), summary.into_bytes());
    let page = (REPORT.to_owned(), page(searched, arguments).into_bytes());
    searched.violations.iter().map(scenario).chain([summary, page]).collect()
}

fn page(searched: &Searched, arguments: &str) -> String {
    let mut page = Page::under_the_index(&searched.name, &format!("{}/search", searched.name));
    page.question(&searched.about);
    page.paragraph(verdict(searched));
    page.paragraph(Fitted::summary(&searched.fitted).unwrap_or_default());
    page.warnings(warnings(searched).iter());
    for violation in &searched.violations {
        let file = file_name(violation);
        page.heading(&heading(violation));
        page.table("Steps", &story::table(&violation.story, violation.property, searched.space));
        put!(page.body, "<p>To replay {}, in the folder of this page:</p>", link(&file, &file));
        page.code(&format!("chordsim run {file}{arguments}"));
    }
    let (totals, table) = coverage(searched);
    page.heading("What was tried");
    page.paragraph(totals);
    page.table("Coverage", &table);
    put!(page.body, "<p>Files: {}</p>", link(SUMMARY, SUMMARY));
    page.finish()
}

fn heading(Violation { property, story, .. }: &Violation) -> String {
    let steps = counted(story.steps.len(), "step");
    format!("{} breaks in {steps}: {}", property.name(), story.breach(*property))
}

/// `locate` gives the path of a file from its name.
pub(crate) fn json(searched: &Searched, locate: impl Fn(&str) -> String) -> Value {
    let Searched { name, coverage, cases, violations, .. } = searched;
    let violation = |violation: &Violation| {
        json!({
            "invariant": violation.property.name(),
            "steps": violation.story.steps.len(),
            "scenario": locate(&file_name(violation)),
            "hits": violation.hits,
            "first_hit": violation.first_hit,
        })
    };
    let met = cases.iter().map(|&case| (case.name.to_owned(), coverage.met(case).into()));
    json!({
        "name": name,
        "schedules": coverage.schedules(),
        "grains": {"operations": coverage.by_operations, "messages": coverage.by_messages},
        "steps": coverage.steps,
        "states": coverage.states(),
        "states_exact": coverage.are_states_exact(),
        "healed": searched.must_heal.then_some(coverage.healed),
        "layers_unsettled": coverage.unsettled,
        "assumptions_broken": coverage.assumptions_broken,
        "met": met.collect::<Map<_, _>>(),
        "violations": violations.iter().map(violation).collect::<Vec<_>>(),
    })
}

pub(crate) fn text(searched: &Searched, locate: impl Fn(&str) -> String) -> String {
    let mut text = Tone::Strong.paint(&searched.name) + "\n";
    let lines = [searched.about.clone(), Fitted::summary(&searched.fitted).unwrap_or_default()];
    text.extend(
        lines.iter().filter(|line| !line.is_empty()).map(|line| Tone::Plain.paint(line) + "\n"),
    );
    for violation in &searched.violations {
        let heading = heading(violation);
        let story = story::table(&violation.story, violation.property, searched.space).aligned();
        let file = Tone::Plain.paint(&locate(&file_name(violation)));
        text += &format!("\n{}\n{story}  Saved as {file}\n", Tone::Bad.paint(&heading));
    }
    let ((totals, table), verdict) = (coverage(searched), verdict(searched));
    text += &format!("\n{totals}\n{}\n{}", table.aligned(), verdict.tone.paint(&verdict.text));
    text + if searched.violations.is_empty() {
        "\n"
    } else {
        " `chordsim run` replays each file.\n"
    }
}

fn coverage(searched: &Searched) -> (String, Table) {
    let coverage = &searched.coverage;
    let mut table = Table::default();
    table.number_column("schedules").text_column("");
    let mut row = |count: u64, what: &str| table.row([count.to_string(), what.to_owned()]);
    row(coverage.by_operations, "of whole operations");
    row(coverage.by_messages, "of single messages");
    for &case in &searched.cases {
        row(coverage.met(case), &format!("met {}", case.description));
    }
    if searched.must_heal {
        row(coverage.healed, "ended in a ring that became ideal and stayed so");
    }
    if coverage.unsettled > 0 {
        row(coverage.unsettled, "ended before the layers had settled, which were not fully judged");
    }
    if coverage.assumptions_broken > 0 {
        row(
            coverage.assumptions_broken,
            "turned out to break an assumption, and were not judged from there on",
        );
    }
    for violation in &searched.violations {
        let (name, first) = (violation.property.name(), violation.first_hit);
        row(violation.hits, &format!("broke {name}, of which the first was number {first}"));
    }
    let totals = format!(
        "{}, {}, {}{}",
        counted(coverage.schedules(), "schedule"),
        counted(coverage.steps, "step"),
        if coverage.are_states_exact() { "" } else { "about " },
        counted(coverage.states(), "distinct state"),
    );
    (totals, table)
}

fn verdict(searched: &Searched) -> Cell {
    match (searched.violations.len(), searched.has_passed(), &unmet(searched)[..]) {
        (broken @ 1.., ..) => Tone::Bad.cell(format!("{} broke.", counted(broken, "invariant"))),
        (_, false, _) => Tone::Bad.cell("Nothing was judged: every schedule broke an assumption."),
        (.., []) => Tone::Good.cell("Nothing broke, and every hard case was met."),
        (.., unmet) => {
            format!("Nothing broke, but the search never met: {}.", unmet.join("; ")).into()
        }
    }
}

/// Why finding nothing may mean little.
pub(crate) fn warnings(searched: &Searched) -> Vec<String> {
    let unmet = unmet(searched).into_iter().map(|case| format!("the search never met {case}"));
    let unsettled = Some(searched.coverage.unsettled).filter(|&count| count > 0);
    let unsettled = unsettled
        .map(|count| format!("{} ended before the layers had settled", counted(count, "schedule")));
    unmet.chain(unsettled).filter(|_| searched.has_passed()).collect()
}

fn unmet(searched: &Searched) -> Vec<&'static str> {
    let unmet = searched.cases.iter().filter(|&&case| searched.coverage.met(case) == 0);
    unmet.map(|case| case.description).collect()
}

fn file_name(violation: &Violation) -> String {
    format!("{}.ron", violation.property.name())
}
