//! A ring's tables, a node at a time, since there may be millions.

use std::iter::once;
use std::ops::RangeInclusive;

use serde_json::json;

use super::number::counted;
use super::table::{Cell, Table, Tone};
use crate::base::PlainId;
use crate::base::names::Names;
use crate::overlays::chord::inspect::{Fault, Pointer, Probe};

pub(crate) fn json<'a>(
    probe: &'a Probe,
    names: &'a Names,
    base: u64,
) -> impl Iterator<Item = String> + 'a {
    let space = probe.space();
    let node = move |(position, id)| {
        let spell = |id: &PlainId| space.format_id(*id);
        let spell_all =
            |ids: &[Option<PlainId>]| Vec::from_iter(ids.iter().map(|it| it.as_ref().map(spell)));
        let mut node = json!({"id": spell(&id)});
        match probe.table(id) {
            Some(table) => {
                let given = probe.dump.as_ref().and_then(|dump| dump.nodes.get(&id));
                if given.is_none_or(|given| !given.list().is_empty()) {
                    node["successors"] = table.successors.iter().map(spell).collect();
                }
                if given.is_none_or(|given| given.predecessor.is_some()) {
                    node["predecessor"] = json!(table.predecessor.as_ref().map(spell));
                }
                node["fingers"] = json!(spell_all(&table.fingers));
            }
            None => {
                node =
                    json!({"id": spell(&id), "successors": [], "fingers": [], "unreachable": true})
            }
        }
        if let Some(name) = names.of(&spell(&id)) {
            node["name"] = name.into();
        }
        format!("{}{node}", if position > 0 { "," } else { "" })
    };
    let base = if base == 2 { String::new() } else { format!(r#""base":{base},"#) };
    once(format!(r#"{{"bits":{},{base}"nodes":["#, space.bits()))
        .chain(probe.members().enumerate().map(node))
        .chain(once("]}\n".to_owned()))
}

pub(crate) fn text<'a>(probe: &'a Probe, names: &'a Names) -> impl Iterator<Item = String> + 'a {
    let (nodes, bits) = (counted(probe.members().count(), "node"), probe.space().bits());
    once(format!("{nodes} on a ring of {}\n", counted(bits, "bit")))
        .chain(probe.members().map(|id| node(probe, names, id)))
}

fn node(probe: &Probe, names: &Names, id: PlainId) -> String {
    let heading =
        Tone::Strong.paint(&format!("node {}", names.label(&probe.space().format_id(id))));
    let Some(node) = probe.snapshot(id) else {
        return format!("\n{heading}: {}\n", Tone::Bad.paint("unreachable"));
    };
    let target = |pointer: &Pointer| match pointer {
        Pointer { to: Some(to), .. } => names.label(to),
        Pointer { fault: Some(_), .. } => "-".to_owned(),
        _ => "not given".to_owned(),
    };
    // `word` is for a pointer to the wrong live node.
    let fault = |pointer: &Pointer, word| {
        let id = pointer.to.as_ref().and_then(|to| to.parse().ok());
        let runs = || id.is_some_and(|id| probe.table(id).is_some());
        Some(match pointer.fault.as_ref()? {
            Fault::Dead if runs() => "dead: at an old address".to_owned(),
            Fault::Dead => "crashed".to_owned(),
            Fault::Unreachable => "unreachable".to_owned(),
            Fault::Missing => "missing".to_owned(),
            Fault::Placeholder => "a placeholder".to_owned(),
            Fault::Stale(truth) => format!("{word}: should be {truth}"),
        })
    };
    let successor = |pointer: &Pointer| {
        let fault = fault(pointer, "wrong").map(|fault| format!(" ({})", Tone::Bad.paint(&fault)));
        target(pointer) + &fault.unwrap_or_default()
    };
    let successors: Vec<_> = node.successors.iter().map(successor).collect();

    let mut table = Table::default();
    table.number_column("finger").number_column("start").number_column("node");
    table.number_column("level").text_column("");
    for row in node.fingers {
        table.row([
            Cell::from(span(row.slots[0]..=row.slots[1])),
            row.start.into(),
            target(&row.pointer).into(),
            row.level.map(|it| it.to_string()).unwrap_or_default().into(),
            Tone::Bad.cell(fault(&row.pointer, "stale").unwrap_or_default()),
        ]);
    }
    let noun = if successors.len() == 1 { "successor" } else { "successors" };
    let predecessor = node.predecessor.as_ref().map_or("none".to_owned(), successor);
    format!(
        "\n{heading}: {noun} {}\n  predecessor {predecessor}\n{}",
        successors.join(", "),
        table.aligned()
    )
}

/// Such as `3` or `0-53`.
pub(super) fn span(slots: RangeInclusive<u32>) -> String {
    let (first, last) = slots.into_inner();
    if first == last { first.to_string() } else { format!("{first}-{last}") }
}
