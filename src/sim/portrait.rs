//! The nodes' pointers at one moment, each judged by the oracle.

use serde::Serialize;

use super::Setup;
use super::ring::Placement;
use super::world::World;
use crate::id::{Id, PlainId, with_id_type};
use crate::node::{Node, Peer};

/// On wider rings, neighbouring slots that hold one node share a row.
const MOST_BITS_WITH_A_ROW_EACH: u32 = 8;

/// One node. Ids are spelt as in results.
#[derive(Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Portrait {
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
    #[serde(flatten)]
    pub pointer: Pointer,
}

#[derive(Clone, PartialEq, Serialize)]
pub(crate) struct Pointer {
    /// `None` where it names no node.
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

impl Portrait {
    /// A node that is not running, and so has no pointers.
    pub fn blank(id: String, standing: Standing) -> Self {
        let (is_cut_off, successors, predecessor, fingers) = Default::default();
        Self { id, standing, is_cut_off, successors, predecessor, fingers }
    }

    pub fn pointer_count(&self) -> usize {
        self.successors.len() + usize::from(self.predecessor.is_some()) + self.fingers.len()
    }
}

impl<I: Id> World<I> {
    /// Every member and every joiner, in no order.
    pub fn portraits(&self) -> impl Iterator<Item = (PlainId, Portrait)> {
        let members = self.host.oracle.members();
        let silent = members.filter(|member| self.nodes.get(member.address()).is_none());
        let silent = silent.map(|it| (it, Portrait::blank(self.name(it), Standing::Unreachable)));
        let running = self.nodes.iter().map(|node| (node.peer(), self.portray(node)));
        running.chain(silent).map(|(node, portrait)| (self.space.plain(node.id()), portrait))
    }

    /// The finger of `node` for `slot`. Slots that wrap round to the node itself are not stored.
    pub fn finger_of(&self, node: &Node<I>, slot: u32) -> Option<Peer<I>> {
        let (me, reach) = (node.peer(), self.space.reach(slot));
        let wraps = || self.host.oracle.owner(me.id().plus(reach)) == me;
        node.table().finger(reach).or_else(|| wraps().then_some(me))
    }

    fn portray(&self, node: &Node<I>) -> Portrait {
        let (me, oracle) = (node.peer(), &self.host.oracle);
        let next = oracle.owner(me.id().plus(self.space.reach(0)));
        let list = node.table().successors();
        // The first entry that is not dead stands in for the head, and is judged as the head is.
        let best = list.iter().position(|&entry| self.host.oracle.is_member(entry));
        let successor = |(position, &entry): (usize, &Peer<I>)| {
            self.pointer(Some(entry), (Some(position) == best).then_some(next))
        };
        let predecessor = |known| self.pointer(Some(known), Some(oracle.predecessor(me.id())));
        Portrait {
            id: self.name(me),
            standing: if self.host.oracle.is_member(me) {
                Standing::Member
            } else {
                Standing::Joining
            },
            is_cut_off: self.side_of(me.address()).is_some(),
            successors: list.iter().enumerate().map(successor).collect(),
            predecessor: node.predecessor().map(predecessor),
            fingers: self.finger_rows(node),
        }
    }

    fn finger_rows(&self, node: &Node<I>) -> Vec<FingerRow> {
        let start = |slot| node.peer().id().plus(self.space.reach(slot));
        let slot = |slot| (slot, self.finger_of(node, slot), self.host.oracle.owner(start(slot)));
        let slots: Vec<_> = (0..self.space.bits()).map(slot).collect();
        let is_wide = self.space.bits() > MOST_BITS_WITH_A_ROW_EACH;
        let alike = slots.chunk_by(|a, b| is_wide && (a.1, a.2) == (b.1, b.2));
        let rows = alike.map(|alike| {
            let (first, finger, truth) = alike[0];
            FingerRow {
                slots: [first, alike[alike.len() - 1].0],
                start: self.space.spell(self.space.plain(start(first))),
                pointer: self.pointer(finger, Some(truth)),
            }
        });
        rows.collect()
    }

    /// `truth` is the node that it should name, where only one will do.
    fn pointer(&self, to: Option<Peer<I>>, truth: Option<Peer<I>>) -> Pointer {
        let Some(peer) = to.filter(|peer| peer.is_real()) else {
            let fault = if to.is_some() { Fault::Placeholder } else { Fault::Missing };
            return Pointer { to: None, fault: Some(fault) };
        };
        let is_running = self.nodes.get(peer.address()).is_some();
        let fault = match truth {
            _ if !is_running && !self.host.oracle.is_member(peer) => Some(Fault::Dead),
            Some(truth) if truth != peer => Some(Fault::Stale(self.name(truth))),
            _ => (!is_running).then_some(Fault::Unreachable),
        };
        Pointer { to: Some(self.name(peer)), fault }
    }

    fn name(&self, node: Peer<I>) -> String {
        self.space.spell(self.space.plain(node.id()))
    }
}

/// The ids that the first repeat of `setup` places, in ring order, the crashed ones included.
pub(crate) fn starting_ids(setup: &Setup<'_>) -> Vec<PlainId> {
    let space = setup.ring.space();
    with_id_type!(space, I => {
        let placement = Placement::<I>::new(setup.ring, setup.luck(0));
        placement.ids.into_iter().map(|id| space.plain(id)).collect()
    })
}
