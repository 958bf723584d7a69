//! The nodes' pointers at one moment, each judged by the oracle.

use serde::Serialize;

use crate::base::{Id, PlainId, Space};
use crate::overlays::chord::node::Node;
use crate::overlays::chord::ring::RingView;
use crate::protocol::{Address, Peer};
use crate::sim::Members;

/// On wider rings, neighbouring slots that hold one node share a row.
const MOST_BITS_WITH_A_ROW_EACH: u32 = 8;

/// One node. Ids are spelt as in results.
#[derive(Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Snapshot {
    pub id: String,
    pub standing: Standing,
    /// By a partition.
    pub is_cut_off: bool,
    pub successors: Vec<Pointer>,
    pub predecessor: Option<Pointer>,
    pub fingers: Vec<FingerRow>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Standing {
    Member,
    Joining,
    Unreachable,
    /// It has crashed or left.
    Gone,
}

#[derive(Clone, PartialEq, Serialize)]
pub(crate) struct FingerRow {
    /// The first and the last.
    pub slots: [u32; 2],
    pub start: String,
    /// That of the node that it names, if it names another.
    pub level: Option<u32>,
    #[serde(flatten)]
    pub pointer: Pointer,
}

#[derive(Clone, PartialEq, Serialize)]
pub(crate) struct Pointer {
    /// `None` where it names no node. With no fault either, a dump does not give it.
    pub to: Option<String>,
    #[serde(flatten)]
    pub fault: Option<Fault>,
}

#[derive(Clone, PartialEq, Serialize)]
#[serde(tag = "fault", content = "truth", rename_all = "lowercase")]
pub(crate) enum Fault {
    Dead,
    Unreachable,
    Missing,
    Placeholder,
    /// It names a live node, and should name this one.
    Stale(String),
}

impl Snapshot {
    /// A node that is not running, and so has no pointers.
    pub fn blank(id: String, standing: Standing) -> Self {
        let (is_cut_off, successors, predecessor, fingers) = Default::default();
        Self { id, standing, is_cut_off, successors, predecessor, fingers }
    }

    pub fn pointer_count(&self) -> usize {
        self.successors.len() + usize::from(self.predecessor.is_some()) + self.fingers.len()
    }
}

/// From the start of each slot of `node`, the finger there, and how that is shown.
pub(super) fn finger_rows(
    space: Space,
    node: PlainId,
    slots: impl Iterator<Item = (PlainId, Option<PlainId>, Pointer)>,
) -> Vec<FingerRow> {
    let (mut rows, is_wide) = (Vec::<FingerRow>::new(), space.bits() > MOST_BITS_WITH_A_ROW_EACH);
    for (slot, (start, finger, pointer)) in (0..).zip(slots) {
        match rows.last_mut().filter(|row| is_wide && row.pointer == pointer) {
            Some(row) => row.slots[1] = slot,
            None => {
                let level = finger.filter(|&it| it != node).map(|it| space.level_between(node, it));
                rows.push(FingerRow {
                    slots: [slot; 2],
                    start: space.format_id(start),
                    level,
                    pointer,
                })
            }
        }
    }
    rows
}

impl<I: Id> RingView<'_, I> {
    pub(super) fn snapshots(
        &self,
        is_cut_off: &dyn Fn(Address) -> bool,
    ) -> Vec<(PlainId, Snapshot)> {
        let members = self.oracle.members();
        let silent = members.filter(|member| self.nodes.get(member.address()).is_none());
        let silent = silent.map(|it| (it, Snapshot::blank(self.name(it), Standing::Unreachable)));
        let running = self
            .nodes
            .iter()
            .map(|node| (node.peer(), self.snapshot(node, is_cut_off(node.peer().address()))));
        running
            .chain(silent)
            .map(|(node, snapshot)| (self.space.plain(node.id()), snapshot))
            .collect()
    }

    /// The finger of `node` for `slot`. Slots that wrap round to the node itself are not stored.
    pub fn finger_of(&self, node: &Node<I>, slot: u32) -> Option<Peer<I>> {
        if let Some(stated) = self.nodes.stated_fingers(node.peer().address()) {
            return stated[slot as usize];
        }
        let (me, offset) = (node.peer(), self.rules.slots.start(slot));
        let wraps = || self.oracle.at_or_after(me.id().plus(offset)) == me;
        node.table.finger(offset).or_else(|| wraps().then_some(me))
    }

    pub(super) fn snapshot(&self, node: &Node<I>, is_cut_off: bool) -> Snapshot {
        let (me, oracle) = (node.peer(), self.oracle);
        let next = oracle.at_or_after(me.id().plus(self.space.power_of_two(0)));
        let list = node.table.successors();
        // The first entry that is not dead stands in for the successor, and is judged as that is.
        let best = list.iter().position(|&entry| self.oracle.is_member(entry));
        let successor = |(position, &entry): (usize, &Peer<I>)| {
            self.pointer(Some(entry), (Some(position) == best).then_some(next))
        };
        let predecessor = |known| self.pointer(Some(known), Some(oracle.before(me.id())));
        Snapshot {
            id: self.name(me),
            standing: if self.oracle.is_member(me) { Standing::Member } else { Standing::Joining },
            is_cut_off,
            successors: list.iter().enumerate().map(successor).collect(),
            predecessor: node.predecessor().map(predecessor),
            fingers: self.finger_rows(node),
        }
    }

    fn finger_rows(&self, node: &Node<I>) -> Vec<FingerRow> {
        let plain = |peer: Peer<I>| self.space.plain(peer.id());
        let finger = |slot| {
            let start = self.space.plain(node.peer().id().plus(self.rules.slots.start(slot)));
            let (held, truth) = (self.finger_of(node, slot), self.true_finger(node.peer(), slot));
            (start, held.filter(|it| it.is_real()).map(plain), self.pointer(held, Some(truth)))
        };
        finger_rows(self.space, plain(node.peer()), (0..self.rules.slots.count()).map(finger))
    }

    /// `truth` is the node that it should name, where only one will do.
    fn pointer(&self, to: Option<Peer<I>>, truth: Option<Peer<I>>) -> Pointer {
        let Some(peer) = to.filter(|peer| peer.is_real()) else {
            let fault = if to.is_some() { Fault::Placeholder } else { Fault::Missing };
            return Pointer { to: None, fault: Some(fault) };
        };
        let is_running = self.nodes.get(peer.address()).is_some();
        let fault = match truth {
            _ if !is_running && !self.oracle.is_member(peer) => Some(Fault::Dead),
            Some(truth) if truth != peer => Some(Fault::Stale(self.name(truth))),
            _ => (!is_running).then_some(Fault::Unreachable),
        };
        Pointer { to: Some(self.name(peer)), fault }
    }

    fn name(&self, node: Peer<I>) -> String {
        self.space.format_placed(node.id())
    }
}
