//! `index.html`: all the results in a folder.

use super::markup::{Text, put};
use super::number::counted;
use super::page::{Page, class, href};
use super::summary::Score;
use super::table::{Cell, Tone};
use crate::experiment::{SavedOutcome, SavedSearch, SavedTuning};

pub(crate) struct Entry {
    pub name: String,
    /// The path from the index to what should open.
    pub link: String,
    pub about: String,
    /// How it came out.
    pub outcome: Cell,
}

impl Entry {
    pub fn of_run(name: String, link: String, result: SavedOutcome) -> Self {
        let mut score = Score::default();
        for verdict in &result.expectations {
            score.count(verdict.held, verdict.skipped, verdict.not_judged.is_some());
        }
        Self { name, link, about: result.about, outcome: score.cell() }
    }

    pub fn of_tuning(name: String, link: String, tuning: SavedTuning) -> Self {
        let tone = if tuning.feasible > 0 { Tone::Good } else { Tone::Bad };
        let outcome =
            format!("{} of {} feasible", tuning.feasible, counted(tuning.points, "candidate"));
        Self { name, link, about: tuning.about, outcome: tone.cell(outcome) }
    }

    pub fn of_search(name: String, link: String, search: &SavedSearch) -> Self {
        let outcome = match search.violations.len() {
            0 => Tone::Good.cell("nothing broke"),
            broken => Tone::Bad.cell(format!("{} broke", counted(broken, "invariant"))),
        };
        let about = format!("A search of {}.", counted(search.schedules, "schedule"));
        Self { name, link, about, outcome }
    }
}

pub(crate) fn page(entries: &[Entry]) -> String {
    let mut page = Page::new("chordsim results");
    let all = counted(entries.len(), "result");
    page.paragraph(match entries.iter().filter(|entry| entry.outcome.tone == Tone::Bad).count() {
        0 => Tone::Faint.cell(all),
        failed => Tone::Bad.cell(format!("{failed} of {all} FAILED")),
    });
    put!(page.body, r#"<ul class="results">"#);
    for Entry { name, link, about, outcome } in entries {
        let link = format!(r#"<a class="strong" href="{}">{}</a>"#, href(link), Text(name));
        let outcome = format!("<span{}>{}</span>", class(outcome.tone), Text(&outcome.text));
        put!(page.body, "<li><p>{link} · {outcome}</p>");
        page.paragraph(about);
    }
    put!(page.body, "</ul>");
    page.finish()
}
