//! A simulated node keeps its distinct fingers and not their slots, and knows its true predecessor.
//! What is shown of a dump is what the dump says.

use std::iter;

use super::Dump;
use crate::base::{Id, PlainId, Wide};
use crate::overlays::chord::inspect::snapshot::finger_rows;
use crate::overlays::chord::inspect::{ChordWorld, Fault, Pointer, Snapshot, TableView};

impl Dump {
    pub(in crate::overlays) fn restate_table(&self, id: PlainId, table: &mut TableView) {
        if let Some(node) = self.nodes.get(&id) {
            (table.predecessor, table.fingers) = (node.predecessor.flatten(), node.fingers.clone());
        }
    }

    /// The `world` judges the pointers, since overrides may have damaged it further.
    pub(in crate::overlays) fn restate(
        &self,
        world: &dyn ChordWorld,
        id: PlainId,
        shown: &mut Snapshot,
    ) {
        let Some(node) = self.nodes.get(&id).filter(|_| world.running(id).is_some()) else {
            return;
        };
        let (space, slots) = (self.space, self.slots());
        let pointer = |given: Option<Option<PlainId>>, truth: PlainId| {
            let fault = match given {
                None => None,
                Some(None) => Some(Fault::Missing),
                Some(Some(to)) if world.member(to).is_none() => Some(Fault::Dead),
                Some(Some(to)) if to != truth => Some(Fault::Stale(space.format_id(truth))),
                Some(Some(to)) => world.running(to).is_none().then_some(Fault::Unreachable),
            };
            Pointer { to: given.flatten().map(|to| space.format_id(to)), fault }
        };
        let onward =
            iter::successors(Some(id), |&it| Some(world.owner_of(space.add(it, Wide::from(1)))));
        let list = node.list().iter().zip(onward.skip(1));
        shown.successors = list.map(|(&given, truth)| pointer(Some(given), truth)).collect();
        if node.list().is_empty() {
            shown.successors = vec![pointer(None, id)];
        }
        shown.predecessor = Some(pointer(node.predecessor, world.predecessor_of(id)));
        let finger = |slot: u32| {
            let start = space.plain(space.place::<Wide>(id).plus(slots.start(slot)));
            let given = node.fingers.get(slot as usize).copied();
            (start, given.flatten(), pointer(given, world.owner_of(start)))
        };
        shown.fingers = finger_rows(space, id, (0..slots.count()).map(finger));
    }
}
