//! `index.html`: all the results in a folder, the failures first.

use std::collections::BTreeMap;
use std::path::Path;

use super::markup::{Text, put};
use super::number::counted;
use super::page::{Page, class, link_within};
use super::summary::distinct;
use super::table::{Cell, Tone};
use super::verdicts;
use crate::experiment::{SavedOutcome, SavedSearch, SavedTuning, Verdict};
use crate::scenario::{Protocols, Scenario, bundled};

const MOST_FAILURES: usize = 3;
const PAPERS: &str = "paper";
const HEADINGS: [(&str, &str); 11] = [
    (PAPERS, "The published experiments"),
    ("theorems", "The theorems"),
    ("stale", "Stale fingers"),
    ("churn", "Churn"),
    ("operations", "Loss, bytes and stored values"),
    ("overlays", "Variants and other overlays"),
    ("zave", "Zave's counterexamples"),
    ("conformance", "Conformance"),
    ("storage", "Storage"),
    ("rings", "The Rings Network"),
    ("examples", "Examples"),
];

pub(crate) struct Entry {
    name: String,
    /// The path from the index to what should open.
    link: String,
    /// Whether it is not in the folder that it was written to, so that its way back is another.
    is_moved: bool,
    /// How it came out.
    outcome: Cell,
    /// The question, the figures that it is held to, and what failed.
    lines: Vec<Cell>,
    /// Whether it is a published experiment as that is bundled, and all was judged and held.
    is_reproduced: bool,
}

impl Entry {
    /// The `result` was read from `path`.
    pub fn of_run(name: String, link: String, result: SavedOutcome, path: &Path) -> Self {
        let is_moved = !link.starts_with(&format!("{}/", result.name));
        let all = Vec::from_iter(result.expectations.into_iter().map(Verdict::from));
        let sources = all.iter().filter_map(|verdict| verdict.source.as_deref());
        let figures = distinct(sources.filter(|it| it.contains("Figure") || it.contains("Table")));
        let overridden = Scenario::overridden_in(&result.scenario);
        let mut lines = vec![Tone::Strong.cell(figures.join("; ")), result.about.into()];
        lines.extend(
            verdicts::failures(&all, MOST_FAILURES).into_iter().map(|it| Tone::Bad.cell(it)),
        );
        lines.extend(
            (!overridden.is_empty())
                .then(|| Tone::Faint.cell(format!("Overridden: {}", overridden.join(", ")))),
        );
        let is_published = bundled::named(&name).is_ok() && name.starts_with(PAPERS);
        let is_bundled = is_published
            && Protocols::default()
                .embedded(path, &name, &result.scenario)
                .is_ok_and(|it| it.is_bundled_as(&name));
        if is_published && !is_bundled && overridden.is_empty() {
            lines.push(Tone::Faint.cell("This is not the bundled scenario of that name."));
        }
        let outcome = verdicts::score(&all);
        Self {
            is_reproduced: outcome.tone == Tone::Good && is_bundled,
            name,
            link,
            is_moved,
            outcome,
            lines,
        }
    }

    pub fn of_failure(name: String, link: String, what: &str, cause: String) -> Self {
        let (outcome, lines) = (Tone::Bad.cell(what), vec![Tone::Bad.cell(cause)]);
        Self { name, link, is_moved: false, outcome, lines, is_reproduced: false }
    }

    pub fn of_tuning(name: String, link: String, tuning: SavedTuning) -> Self {
        let tone = if tuning.feasible > 0 { Tone::Good } else { Tone::Bad };
        let outcome =
            format!("{} of {} feasible", tuning.feasible, counted(tuning.points, "candidate"));
        Self {
            is_moved: name != format!("{}/tune", tuning.name),
            name,
            link,
            outcome: tone.cell(outcome),
            lines: vec![tuning.about.into()],
            is_reproduced: false,
        }
    }

    pub fn of_search(name: String, link: String, search: &SavedSearch) -> Self {
        let outcome = match Vec::from_iter(search.violations.iter().map(|it| &*it.invariant)) {
            broken if broken.is_empty() && search.assumptions_broken == search.schedules => {
                Tone::Bad.cell("nothing judged")
            }
            broken if broken.is_empty() => Tone::Good.cell("nothing broke"),
            broken => Tone::Bad.cell(format!("{} broke", broken.join(", "))),
        };
        let about = format!("A search of {}.", counted(search.schedules, "schedule"));
        let is_moved = name != format!("{}/search", search.name);
        Self { name, link, is_moved, outcome, lines: vec![about.into()], is_reproduced: false }
    }

    /// Its place among the headings, and its heading.
    fn group(&self) -> (usize, &str) {
        let folder = self.name.split_once('/').map_or("Other results", |(folder, _)| folder);
        match HEADINGS.iter().position(|(group, _)| *group == folder) {
            _ if self.outcome.tone == Tone::Bad => (0, "Failed"),
            Some(known) => (1 + known, HEADINGS[known].1),
            None => (usize::MAX, folder),
        }
    }
}

pub(crate) fn page(entries: &[Entry]) -> String {
    let mut page = Page::new("chordsim results");
    let published = bundled::matching(PAPERS).unwrap_or_default();
    let of_papers = Vec::from_iter(
        entries.iter().filter(|entry| published.iter().any(|it| it.name == entry.name)),
    );
    if !of_papers.is_empty() {
        let (reproduced, all) =
            (of_papers.iter().filter(|it| it.is_reproduced).count(), published.len());
        let absent = if of_papers.len() < all {
            format!(" {} of them are not in this folder.", all - of_papers.len())
        } else {
            String::new()
        };
        page.question(&format!("{reproduced} of {all} published experiments reproduced.{absent}"));
    }
    let all = counted(entries.len(), "result");
    page.paragraph(match entries.iter().filter(|entry| entry.outcome.tone == Tone::Bad).count() {
        0 => Tone::Faint.cell(format!("{all}, and none failed")),
        failed => Tone::Bad.cell(format!("{failed} of {all} FAILED")),
    });
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    entries.iter().for_each(|entry| groups.entry(entry.group()).or_default().push(entry));
    for ((_, heading), entries) in groups {
        page.heading(heading);
        put!(page.body, r#"<ul class="results">"#);
        for Entry { name, link: path, is_moved, outcome, lines, .. } in entries {
            let outcome = format!("<span{}>{}</span>", class(outcome.tone), Text(&outcome.text));
            let back = if *is_moved {
                format!("#up={}", path.matches('/').count())
            } else {
                String::new()
            };
            put!(page.body, "<li><p>{} · {outcome}</p>", link_within(path, &back, name));
            lines.iter().for_each(|line| page.paragraph(line.tone.cell(&line.text)));
        }
        put!(page.body, "</ul>");
    }
    page.finish()
}
