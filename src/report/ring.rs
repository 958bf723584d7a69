//! A ring's tables, a node at a time, since there may be millions.

use std::iter::once;
use std::ops::RangeInclusive;

use serde_json::json;

use super::number::counted;
use super::table::{Cell, Table, Tone};
use crate::id::{Id, PlainId, Space, Wide};
use crate::overlays::chord::inspect::Probe;

/// On wider rings, neighbouring slots that hold one node share a row.
const MOST_BITS_WITH_A_ROW_EACH: u32 = 8;

pub(crate) fn json(probe: &Probe) -> impl Iterator<Item = String> {
    let space = probe.space();
    let node = move |(position, id)| {
        let spell = |id: &PlainId| space.format_id(*id);
        let node = match probe.table(id) {
            Some(table) => {
                let successors: Vec<_> = table.successors.iter().map(spell).collect();
                let fingers: Vec<_> =
                    table.fingers.iter().map(|finger| finger.as_ref().map(spell)).collect();
                json!({"id": spell(&id), "successors": successors, "fingers": fingers})
            }
            None => json!({"id": spell(&id), "successors": [], "fingers": [], "unreachable": true}),
        };
        format!("{}{node}", if position > 0 { "," } else { "" })
    };
    once(format!(r#"{{"bits":{},"nodes":["#, space.bits()))
        .chain(probe.members().enumerate().map(node))
        .chain(once("]}\n".to_owned()))
}

pub(crate) fn text(probe: &Probe) -> impl Iterator<Item = String> {
    let (nodes, bits) = (counted(probe.members().count(), "node"), probe.space().bits());
    once(format!("{nodes} on a ring of {}\n", counted(bits, "bit")))
        .chain(probe.members().map(|id| node(probe, id)))
}

fn node(probe: &Probe, id: PlainId) -> String {
    let space = probe.space();
    let heading = Tone::Strong.paint(&format!("node {}", space.format_id(id)));
    let Some(view) = probe.table(id) else {
        return format!("\n{heading}: {}\n", Tone::Bad.paint("unreachable"));
    };
    let successor = |(position, &successor): (usize, &PlainId)| {
        let start = (position == 0).then(|| finger_start(space, id, 0));
        let fault = fault(probe, successor, start, "wrong");
        let fault = fault.map(|fault| format!(" ({})", Tone::Bad.paint(&fault)));
        space.format_id(successor) + &fault.unwrap_or_default()
    };
    let successors: Vec<_> = view.successors.iter().enumerate().map(successor).collect();

    let mut table = Table::default();
    table.number_column("finger").number_column("start").number_column("node").text_column("");
    let row = |(slot, &finger): (u32, &Option<PlainId>)| {
        let start = finger_start(space, id, slot);
        let fault = match finger {
            Some(finger) => fault(probe, finger, Some(start), "stale"),
            None => Some("missing".to_owned()),
        };
        (slot, start, finger, fault)
    };
    let rows: Vec<_> = (0..).zip(&view.fingers).map(row).collect();
    let is_wide = space.bits() > MOST_BITS_WITH_A_ROW_EACH;
    for alike in rows.chunk_by(|a, b| is_wide && (a.2, &a.3) == (b.2, &b.3)) {
        let (first, start, finger, fault) = alike[0].clone();
        table.row([
            Cell::from(span(first..=alike[alike.len() - 1].0)),
            space.format_id(start).into(),
            finger.map_or("-".to_owned(), |finger| space.format_id(finger)).into(),
            Tone::Bad.cell(fault.unwrap_or_default()),
        ]);
    }
    let noun = if successors.len() == 1 { "successor" } else { "successors" };
    format!("\n{heading}: {noun} {}\n{}", successors.join(", "), table.aligned())
}

/// What is amiss with a pointer `to` a node. One that has a `start` should be at its owner.
fn fault(probe: &Probe, to: PlainId, start: Option<PlainId>, word: &str) -> Option<String> {
    match start.map(|start| probe.owner(start)) {
        _ if probe.owner(to) != to => Some("crashed".to_owned()),
        Some(owner) if owner != to => {
            Some(format!("{word}: should be {}", probe.space().format_id(owner)))
        }
        _ => probe.table(to).is_none().then(|| "unreachable".to_owned()),
    }
}

fn finger_start(space: Space, node: PlainId, slot: u32) -> PlainId {
    space.plain(space.place::<Wide>(node).plus(space.power_of_two(slot)))
}

/// Such as `3` or `0-53`.
pub(super) fn span(slots: RangeInclusive<u32>) -> String {
    let (first, last) = slots.into_inner();
    if first == last { first.to_string() } else { format!("{first}-{last}") }
}
