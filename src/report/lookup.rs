//! One traced lookup, as text or as JSON.

use serde::Serialize;

use super::explain::{Explanation, Reasoning};
use super::table::{Table, Tone};
use crate::base::PlainId;
use crate::base::names::Names;
use crate::protocol::Cause;
use crate::sim::{Outcome, Trace};

pub(crate) fn json(trace: &Trace, explanation: Option<&Explanation>) -> String {
    #[derive(Serialize)]
    struct Explained<'a> {
        #[serde(flatten)]
        trace: &'a Trace,
        #[serde(flatten)]
        explanation: Option<&'a Explanation>,
    }
    serde_json::to_string(&Explained { trace, explanation }).expect("it is plain data") + "\n"
}

pub(crate) fn text(
    trace: &Trace,
    explanation: Option<&Explanation>,
    reaches_owner: bool,
    names: &Names,
    key_name: Option<String>,
) -> String {
    let list = |ids: &[PlainId]| {
        let ids: Vec<_> = ids.iter().map(|&id| names.label(&trace.space.format_id(id))).collect();
        (!ids.is_empty()).then(|| ids.join(", "))
    };
    let remark = match reaches_owner {
        true => "with the step to the owner, which Chord's hops leave out",
        false => "some textbooks add one, for the step to the owner",
    };
    let hops = format!("{} ({remark})", trace.hops());
    let facts = [
        ("key", key_name.map(|it| Names::after(&trace.space.format_id(trace.key), &it))),
        ("path", Some(Vec::from_iter(trace.path().iter().map(|it| names.label(it))).join(" -> "))),
        ("hops", Some(hops)),
        ("examined", explanation.map(|all| table_entries(all.entries_examined))),
        ("silent nodes", list(&trace.silent_hops)),
        ("silent owners", list(&trace.silent_owners)),
        ("latency", Some((trace.ended - trace.started).to_string())),
        ("answer", Some(trace.answer().map_or("none".to_owned(), |it| names.label(&it)))),
        ("owner", Some(names.label(&trace.owner()))),
        ("outcome", Some(outcome(trace))),
    ];
    let facts: Vec<_> = facts.into_iter().filter_map(|(name, fact)| Some((name, fact?))).collect();
    let width = facts.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    let steps = explanation.iter().flat_map(|all| all.steps.iter().map(|it| step(it, all, names)));
    steps.chain(facts.iter().map(|(name, fact)| format!("{name:width$}  {fact}\n"))).collect()
}

fn step(step: &Reasoning, all: &Explanation, names: &Names) -> String {
    let heading =
        Tone::Strong.paint(&format!("hop {}, at node {}", step.hops, names.label(&step.node)));
    let distance = step.distance.as_ref().map(|distance| {
        format!(": distance {distance} to the key's predecessor, {}", all.predecessor)
    });
    let mut table = Table::default();
    table
        .number_column("entry")
        .number_column("level")
        .text_column("known as")
        .text_column("examined");
    for entry in &step.table {
        let (node, level) = (names.label(&entry.node), entry.level.to_string());
        table.row([&*node, &level, &entry.known_as, entry.finding.unwrap_or_default()]);
    }
    let Reasoning { test, reason, entries_examined, .. } = step;
    format!(
        "{heading}{}\n{}  {test}, so {reason}\n  {} examined\n\n",
        distance.unwrap_or_default(),
        table.aligned(),
        table_entries(*entries_examined)
    )
}

fn table_entries(count: usize) -> String {
    format!("{count} table {}", if count == 1 { "entry" } else { "entries" })
}

fn outcome(trace: &Trace) -> String {
    let tone = if trace.outcome == Outcome::Correct { Tone::Good } else { Tone::Bad };
    let cause = trace.answer.err().map(|cause| format!(": {} ({})", cause.name(), meaning(cause)));
    tone.paint(trace.outcome.name()) + &cause.unwrap_or_default()
}

pub(super) fn meaning(cause: Cause) -> &'static str {
    match cause {
        Cause::Unreachable => "a node did not reply",
        Cause::HopBudget => "it ran out of hops",
        Cause::DeadEnd => "no node was left to try",
        Cause::Deadline => "it ran out of time",
        Cause::OriginLeft => "its origin left the ring",
    }
}
