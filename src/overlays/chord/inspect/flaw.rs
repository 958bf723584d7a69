//! A pointer that is not the true one.

use std::fmt::{self, Display};

use serde::Serialize;

use super::dump::Pointers;
use super::{ChordWorld, TableView};
use crate::base::{PlainId, Space, Wide};
use crate::overlays::chord::node::Slots;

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

/// The members of a ring, which say what each pointer should be.
pub(super) struct Truth<'a> {
    pub space: Space,
    pub ids: Vec<PlainId>,
    pub slots: Slots,
    /// Why an id is no member's.
    pub absence: &'a dyn Fn(PlainId) -> &'static str,
}

impl Truth<'_> {
    /// Those among the `given` pointers of the member at `place`.
    pub fn flaws(&self, place: usize, given: &Pointers) -> Vec<Flaw> {
        let Self { space, ref ids, ref slots, absence } = *self;
        let (id, onward) = (ids[place], |steps: usize| ids[(place + steps) % ids.len()]);
        let owner = |slot: usize| {
            let start = space.add(id, space.plain(slots.start::<Wide>(slot as u32)).0);
            ids[ids.partition_point(|&id| id < start) % ids.len()]
        };
        let list = (0..)
            .zip(&given.successors)
            .map(|(at, &is)| (Kind::Successors, Some(at), is, onward(1 + at)));
        let before =
            given.predecessor.map(|is| (Kind::Predecessor, None, is, onward(ids.len() - 1)));
        let fingers =
            (0..).zip(&given.fingers).map(|(at, &is)| (Kind::Fingers, Some(at), is, owner(at)));
        let wrong = list.chain(before).chain(fingers).filter(|&(.., is, truth)| is != Some(truth));
        let flaw = |(kind, index, is, truth): (_, _, Option<PlainId>, _)| {
            let (node, should_be) = (space.format_id(id), space.format_id(truth));
            let absence = is.filter(|id| ids.binary_search(id).is_err()).map(absence);
            Flaw { node, kind, index, is: is.map(|id| space.format_id(id)), should_be, absence }
        };
        wrong.map(flaw).collect()
    }
}

/// Those of the running members of a `world` of base 2, whose full lists have `r` entries. They come in
/// the order in which each kind depends on the one before: successors, predecessors, lists and fingers.
pub(crate) fn flaws_of(world: &dyn ChordWorld, r: usize) -> Vec<Flaw> {
    let (space, ids) = (world.space(), Vec::from_iter(world.member_ids()));
    let (r, mut flaws) = (r.min(ids.len() - 1).max(1), Vec::new());
    let absence = &|id| world.running(id).map_or("dead", |_| "still joining");
    let truth = Truth { space, ids, slots: Slots::new(space, 2, 1), absence };
    for (place, &id) in truth.ids.iter().enumerate() {
        let Some(TableView { successors: list, predecessor, fingers, .. }) = world.table(id) else {
            continue;
        };
        let successors = (0..r.max(list.len())).map(|at| list.get(at).copied()).collect();
        let given =
            Pointers { successors, predecessor: Some(predecessor), fingers, ..Default::default() };
        flaws.extend(truth.flaws(place, &given));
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
