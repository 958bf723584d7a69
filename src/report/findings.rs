//! What the monitors found, for a terminal and for a page.

use std::ops::Range;

use rustc_hash::FxHashSet;
use serde::Deserialize;

use super::number::counted;
use super::page::Page;
use super::table::{Cell, Tone};
use crate::experiment::{Results, Verdict};
use crate::overlays::chord::inspect::ShownNode;
use crate::sim::Finding;

/// `result.json` has them all.
const MOST_IN_A_TERMINAL: usize = 4;
const MOST_AT_THE_TOP: usize = 2;
const MOST_ON_A_PAGE: usize = 40;

struct Entry {
    headline: Cell,
    /// A node and its list on each line.
    lists: Vec<String>,
}

/// Where the first point to be overloaded was so, since that explains its other figures.
pub(super) fn overload(results: &Results) -> Option<String> {
    overload_among(results, 0..results.points.len())
}

pub(super) fn overload_among(results: &Results, points: Range<usize>) -> Option<String> {
    let overloaded = points.map(|at| (&results.points[at], &results.plan.points[at])).filter_map(
        |(point, planned)| {
            Some((point.findings.iter().find(|it| is_an_overload(&it.1))?, point, planned))
        },
    );
    let ((repeat, finding), point, planned) = overloaded.clone().next()?;
    let mut text = format!("Overloaded from {:.1} s", finding.at_s);
    text.extend((point.repeats > 1).then(|| format!(" in repeat {repeat}")));
    text.extend((!planned.params.is_empty()).then(|| format!(", where {}", planned.label())));
    text += &format!(": {}.", finding.what);
    if let more @ 1.. = overloaded.count() - 1 {
        text += &format!(" See `machines.overloaded` for {}.", counted(more, "more point"));
    }
    Some(text)
}

fn is_an_overload(finding: &Finding) -> bool {
    finding.fault.as_deref() == Some(Finding::OVERLOAD)
}

/// Empty if nothing was found.
pub(super) fn text(results: &Results) -> String {
    let mut text = String::new();
    for Entry { headline, lists } in entries(results, MOST_IN_A_TERMINAL) {
        text += &format!("\n  {}\n", headline.tone.paint(&headline.text));
        text.extend(lists.iter().map(|list| format!("    {list}\n")));
    }
    text
}

/// Those that make the result a failure.
pub(super) fn add_failures_to(page: &mut Page, results: &Results) {
    let failures = entries(results, MOST_ON_A_PAGE).into_iter().filter(Entry::is_a_failure);
    failures.take(MOST_AT_THE_TOP).for_each(|entry| entry.add_to(page));
}

pub(super) fn add_others_to(page: &mut Page, results: &Results) {
    let mut entries = entries(results, MOST_ON_A_PAGE);
    entries.drain(..entries.iter().filter(|it| it.is_a_failure()).count().min(MOST_AT_THE_TOP));
    if !entries.is_empty() {
        page.heading("Findings");
    }
    entries.into_iter().for_each(|entry| entry.add_to(page));
}

impl Entry {
    fn is_a_failure(&self) -> bool {
        self.headline.tone == Tone::Bad
    }

    fn add_to(self, page: &mut Page) {
        page.paragraph(self.headline);
        if !self.lists.is_empty() {
            page.code(&self.lists.join("\n"));
        }
    }
}

/// Failures first, then the breaches that were expected, and then broken assumptions.
fn entries(results: &Results, most: usize) -> Vec<Entry> {
    let mut entries = Vec::new();
    let allows = |it: &&Verdict| {
        it.metric.starts_with("violations.") && it.value > Some(0.0) && it.held == Some(true)
    };
    let expected =
        FxHashSet::from_iter(results.verdicts.iter().filter(allows).filter_map(|it| it.point));
    let failed = results.verdicts.iter().filter(|it| it.held == Some(false));
    let failed = FxHashSet::from_iter(failed.filter_map(|it| it.point));
    for (position, (point, variant)) in results.points.iter().zip(&results.plan.points).enumerate()
    {
        for (repeat, finding) in point.findings.iter().filter(|it| !is_an_overload(&it.1)) {
            let (event, metric, tone) = match (&finding.invariant, &finding.fault) {
                (_, Some(kind)) if failed.contains(&position) => (kind.clone(), None, Tone::Bad),
                (_, Some(kind)) => (kind.clone(), None, Tone::Plain),
                (Some(name), _) if expected.contains(&position) => (
                    format!("As expected, {name} broke"),
                    Some(format!("violations.{name}")),
                    Tone::Strong,
                ),
                (Some(name), _) => {
                    (format!("{name} broke"), Some(format!("violations.{name}")), Tone::Bad)
                }
                _ => ("An assumption broke".into(), Some("assumptions_broken".into()), Tone::Plain),
            };
            let mut headline = format!("{event} at {} s", finding.at_s);
            if point.repeats > 1 {
                headline += &format!(" in repeat {repeat}");
                let runs = metric.map(|it| point.metric(&it).unwrap_or_default());
                headline.extend(runs.map(|runs| format!(" ({runs} of {} repeats)", point.repeats)));
            }
            if !variant.params.is_empty() {
                headline += &format!(", where {}", variant.label());
            }
            headline += &format!(": {}.", finding.what);
            if finding.is_of_an_assumption() {
                headline += " From there on, no invariant is judged.";
            }
            let lists = finding
                .nodes
                .iter()
                .flat_map(ShownNode::deserialize)
                .map(|it| it.to_string())
                .collect();
            entries.push(Entry { headline: tone.cell(headline), lists });
        }
    }
    if let [headline, lists @ ..] = &results.diagnosis[..]
        && !lists.is_empty()
    {
        entries.insert(0, Entry { headline: Tone::Bad.cell(headline), lists: lists.to_vec() });
    }
    entries.sort_by_key(|entry| (!entry.is_a_failure(), entry.headline.tone == Tone::Plain));
    if let more @ 1.. = entries.len().saturating_sub(most) {
        entries.truncate(most);
        let headline = Tone::Faint.cell(format!("result.json has {more} more."));
        entries.push(Entry { headline, lists: Vec::new() });
    }
    entries
}
