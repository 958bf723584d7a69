//! The ring explorer: one page that holds every lookup of a small ring, and its history.
//!
//! The scripts beside this file only choose what to show, and draw it. `data.js` describes what
//! they are given.

mod history;
mod lookups;

use serde::Serialize;

use super::markup::{Text, json_island, put};
use super::number::counted;
use super::page::Page;
use super::story::Narrator;
use super::table::Tone;
use crate::base::Result;
use crate::base::names::Names;
use crate::overlays::chord::inspect::recorder::Recording;
use crate::overlays::chord::inspect::{Dump, Probe};
use crate::scenario::Plan;
pub(crate) use history::early_end;
use lookups::Lookups;

/// Each comes after those that it imports.
const MODULES: &[&str] = &[
    include_str!("data.js"),
    include_str!("spelling.js"),
    include_str!("dom.js"),
    include_str!("circle.js"),
    include_str!("arrows.js"),
    include_str!("labels.js"),
    include_str!("marks.js"),
    include_str!("drawing.js"),
    include_str!("stepper.js"),
    include_str!("inspector.js"),
    include_str!("arcs.js"),
    include_str!("lookups.js"),
    include_str!("accounts.js"),
    include_str!("history.js"),
    include_str!("flaws.js"),
    include_str!("main.js"),
];

#[derive(Serialize)]
struct Data<'a> {
    bits: u32,
    names: &'a Names,
    lookups: Lookups,
    /// What `verify` lists, if the ring is a dump.
    flaws: Vec<Finding>,
    history: Vec<history::FrameText<'a>>,
}

#[derive(Serialize)]
struct Finding {
    what: String,
    /// For a pointer: the origin and the key of a lookup that depends on it.
    lookup: Option<[String; 2]>,
}

fn findings(dump: &Dump) -> Vec<Finding> {
    let pointers = dump.flaws().into_iter();
    let pointers =
        pointers.map(|it| Finding { what: it.to_string(), lookup: Some([it.node, it.should_be]) });
    let broken = |(name, what)| Finding { what: format!("{name} is broken: {what}"), lookup: None };
    pointers.chain(dump.breaches().into_iter().flatten().map(broken)).collect()
}

/// `probe` holds the starting ring of the plan's first point, and `recording` is that point's.
pub(crate) fn page(
    plan: &Plan,
    probe: &mut Probe,
    recording: Option<&Recording>,
    progress: &dyn Fn(f64),
) -> Result<String> {
    let (point, bits) = (&plan.points[0], probe.space().bits());

    let lookups = Lookups::run(&point.settings, probe, progress)?;
    let narrator = Narrator { space: probe.space(), names: &plan.names };
    let history = recording.map(|all| history::frames_in_words(all, narrator)).unwrap_or_default();
    let flaws = probe.dump.as_deref().map(findings).unwrap_or_default();

    // A ring that was given on the command line has no name of its own.
    let mut page = Page::new(if plan.name == "scenario" { "A Chord ring" } else { &plan.name });
    page.styles.push(include_str!("explorer.css"));
    page.paragraph(&plan.about);
    let members = probe.members().count();
    let mut size = format!("{}, {}", counted(members, "node"), counted(bits, "bit"));
    if let dead @ 1.. = point.settings.ring.ids().size() - members {
        size += &format!(", and {}", counted(dead, "dead node"));
    }
    if !point.params.is_empty() {
        size += &format!(", where {}", point.label());
    }
    page.paragraph(Tone::Faint.cell(size));
    page.body += include_str!("explorer.html");
    if lookups.depends_on_chance {
        page.paragraph(
            "On this network a message can be lost or late, so each lookup is one draw of many.",
        );
    }
    if let Some(notice) = recording.and_then(early_end) {
        page.paragraph(format!("Warning: {notice}."));
    }
    let resolved = Text(&plan.resolved);
    put!(page.body, "<details><summary>The scenario</summary><pre>{resolved}</pre></details>");
    put!(
        page.body,
        "{}",
        json_island("data", &Data { bits, names: &plan.names, lookups, flaws, history })
    );
    put!(page.body, "<script type=\"module\">\n{}</script>", script());
    Ok(page.finish())
}

/// A page that is opened from disk may not import, so the modules are joined into one.
fn script() -> String {
    let lines = MODULES.iter().flat_map(|module| module.split_inclusive('\n'));
    let own = lines.filter(|line| !line.starts_with("import "));
    own.map(|line| line.strip_prefix("export ").unwrap_or(line)).collect()
}
