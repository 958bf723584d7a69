//! What a search found, for people and for scripts.

use serde_json::{Map, Value, json};

use super::number::counted;
use super::story;
use super::table::{Table, Tone};
use crate::experiment::search::{Searched, Violation};
use crate::scenario::Fitted;

pub(crate) const SUMMARY: &str = "search.json";

/// The counterexamples, and a summary that names them.
pub(crate) fn files(searched: &Searched) -> Vec<(String, Vec<u8>)> {
    let scenario = |it: &Violation| (file_name(it), it.scenario.clone().into_bytes());
    let summary = super::json::in_lines(&json(searched, str::to_owned), 0) + "\n";
    let summary = (SUMMARY.to_owned(), summary.into_bytes());
    searched.violations.iter().map(scenario).chain([summary]).collect()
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
        let (property, steps) = (violation.property, counted(violation.story.steps.len(), "step"));
        let breach = violation.story.breach(property);
        let heading = format!("{} breaks in {steps}: {breach}", property.name());
        let story = story::text(&violation.story, property, searched.space);
        let file = Tone::Plain.paint(&locate(&file_name(violation)));
        text += &format!("\n{}\n{story}  Saved as {file}\n", Tone::Bad.paint(&heading));
    }
    text + &format!("\n{}\n{}", coverage(searched), verdict(searched))
}

fn coverage(searched: &Searched) -> String {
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
    format!(
        "{}, {}, {}{}\n{}",
        counted(coverage.schedules(), "schedule"),
        counted(coverage.steps, "step"),
        if coverage.are_states_exact() { "" } else { "about " },
        counted(coverage.states(), "distinct state"),
        table.aligned()
    )
}

fn verdict(searched: &Searched) -> String {
    if !searched.violations.is_empty() {
        let broken = counted(searched.violations.len(), "invariant");
        return Tone::Bad.paint(&format!("{broken} broke."))
            + " `chordsim run` replays each file.\n";
    }
    match (searched.has_passed(), unmet(searched).is_empty()) {
        (false, _) => {
            Tone::Bad.paint("Nothing was judged: every schedule broke an assumption.") + "\n"
        }
        (_, true) => Tone::Good.paint("Nothing broke, and every hard case was met.") + "\n",
        (_, false) => format!(
            "Nothing broke, but the search never met:\n  {}\n",
            unmet(searched).join("\n  ")
        ),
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
