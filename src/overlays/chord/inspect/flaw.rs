//! A pointer that is not the true one.

use std::fmt::{self, Display};

use serde::Serialize;

use super::ChordWorld;
use crate::base::{PlainId, Wide};

/// Ids are spelt as in results.
#[derive(Serialize)]
pub(crate) struct Flaw {
    pub node: String,
    #[serde(rename = "pointer")]
    pub kind: Kind,
    /// From 0. A predecessor has none.
    pub index: Option<usize>,
    pub is: Option<String>,
    pub should_be: String,
    /// Why the node that it names is no member, if it is none.
    #[serde(skip)]
    pub absence: Option<&'static str>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    Successors,
    Predecessor,
    Fingers,
}

/// Those of the running members of a `world` of base 2, whose full lists have `r` entries. They come in
/// the order in which each kind depends on the one before: successors, predecessors, lists and fingers.
pub(crate) fn flaws_of(world: &dyn ChordWorld, r: usize) -> Vec<Flaw> {
    let (space, ids) = (world.space(), Vec::from_iter(world.member_ids()));
    let (r, mut flaws) = (r.min(ids.len() - 1).max(1), Vec::new());
    for (place, &id) in ids.iter().enumerate() {
        let Some(table) = world.table(id) else { continue };
        let mut judge = |kind, index, is: Option<PlainId>, truth| {
            let absent = is.filter(|&id| world.member(id).is_none());
            let absence = absent.map(|id| world.running(id).map_or("dead", |_| "still joining"));
            let (node, should_be) = (space.format_id(id), space.format_id(truth));
            let spelt = is.map(|id| space.format_id(id));
            flaws.extend((is != Some(truth)).then_some(Flaw {
                node,
                kind,
                index,
                is: spelt,
                should_be,
                absence,
            }));
        };
        for index in 0..r.max(table.successors.len()) {
            let truth = ids[(place + 1 + index) % ids.len()];
            judge(Kind::Successors, Some(index), table.successors.get(index).copied(), truth);
        }
        judge(Kind::Predecessor, None, table.predecessor, world.predecessor_of(id));
        for (slot, &finger) in table.fingers.iter().enumerate() {
            judge(
                Kind::Fingers,
                Some(slot),
                finger,
                world.owner_of(space.add(id, Wide::ONE << slot)),
            );
        }
    }
    flaws.sort_by_key(|flaw| match flaw.kind {
        Kind::Fingers => usize::MAX,
        _ => flaw.index.map_or(1, |index| 2 * index),
    });
    flaws
}

/// Such as `node 21, finger 3 is 38 and should be 32`.
impl Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pointer = match (self.kind, self.index.unwrap_or(0)) {
            (Kind::Successors, 0) => "the successor".to_owned(),
            (Kind::Successors, index) => format!("entry {index} of the successor list"),
            (Kind::Predecessor, _) => "the predecessor".to_owned(),
            (Kind::Fingers, index) => format!("finger {index}"),
        };
        let is = self.is.as_deref().unwrap_or("missing");
        let absence = self.absence.map(|why| format!(" ({why})")).unwrap_or_default();
        write!(f, "node {}, {pointer} is {is}{absence} and should be {}", self.node, self.should_be)
    }
}
