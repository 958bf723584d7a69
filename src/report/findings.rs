//! What the monitors found, for a terminal and for a page.

use super::page::Page;
use super::table::{Cell, Tone};
use crate::experiment::Results;

/// `result.json` has them all.
const MOST_IN_A_TERMINAL: usize = 4;
const MOST_ON_A_PAGE: usize = 40;

struct Entry {
    headline: Cell,
    /// A node and its list on each line.
    lists: Vec<String>,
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

pub(super) fn add_to(page: &mut Page, results: &Results) {
    let entries = entries(results, MOST_ON_A_PAGE);
    if !entries.is_empty() {
        page.heading("Findings");
    }
    for Entry { headline, lists } in entries {
        page.paragraph(headline);
        if !lists.is_empty() {
            page.code(&lists.join("\n"));
        }
    }
}

/// Broken invariants first, and then broken assumptions.
fn entries(results: &Results, most: usize) -> Vec<Entry> {
    let mut entries = Vec::new();
    for (point, variant) in results.points.iter().zip(&results.plan.points) {
        for (repeat, finding) in &point.findings {
            let (subject, metric, tone) = match &finding.invariant {
                Some(name) => (name.clone(), format!("violations.{name}"), Tone::Bad),
                None => ("An assumption".into(), "assumptions_broken".into(), Tone::Plain),
            };
            let mut headline = format!("{subject} broke at {} s", finding.at_s);
            if point.repeats > 1 {
                let (runs, all) = (point.metric(&metric).unwrap_or_default(), point.repeats);
                headline += &format!(" in repeat {repeat} ({runs} of {all} repeats)");
            }
            if !variant.params.is_empty() {
                headline += &format!(", where {}", variant.label());
            }
            headline += &format!(": {}.", finding.what);
            if finding.invariant.is_none() {
                headline += " What followed is not held against the protocol.";
            }
            let lists = finding.lines.clone();
            entries.push(Entry { headline: tone.cell(headline), lists });
        }
    }
    if let [headline, lists @ ..] = &results.diagnosis[..]
        && !lists.is_empty()
    {
        entries.insert(0, Entry { headline: Tone::Bad.cell(headline), lists: lists.to_vec() });
    }
    entries.sort_by_key(|entry| entry.headline.tone != Tone::Bad);
    if let more @ 1.. = entries.len().saturating_sub(most) {
        entries.truncate(most);
        let headline = Tone::Faint.cell(format!("result.json has {more} more."));
        entries.push(Entry { headline, lists: Vec::new() });
    }
    entries
}
