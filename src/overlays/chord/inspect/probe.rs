//! A ring, held still so that its tables can be read and single lookups traced.

use std::collections::BTreeMap;

use super::{ChordWorld, Snapshot};
use crate::error::Result;
use crate::id::{Id, PlainId, Space};
use crate::overlays::chord::node::Node;
use crate::overlays::chord::ring::RingView;
use crate::protocol::Peer;
use crate::sim::{self, Trace};

pub(crate) struct Probe(Box<dyn ChordWorld>);

/// What one node knows.
pub(crate) struct TableView {
    pub successors: Vec<PlainId>,
    pub predecessor: Option<PlainId>,
    /// Nearest first.
    pub distinct_fingers: Vec<PlainId>,
    /// One for each slot: the first finger at or past the slot's start. `None` where the
    /// node should know one and does not.
    pub fingers: Vec<Option<PlainId>>,
}

impl Probe {
    pub fn new(world: Box<dyn ChordWorld>) -> Self {
        Self(world)
    }

    pub fn space(&self) -> Space {
        self.0.space()
    }

    /// In ring order, the unreachable ones included.
    pub fn members(&self) -> impl Iterator<Item = PlainId> {
        self.0.member_ids()
    }

    pub fn predecessor(&self, key: PlainId) -> PlainId {
        self.0.predecessor_of(key)
    }

    /// `None` unless a node is running at `id`.
    pub fn table(&self, id: PlainId) -> Option<TableView> {
        self.space().contains(id).then(|| self.0.table(id))?
    }

    /// `None` unless a node is running at `id`.
    pub fn snapshot(&self, id: PlainId) -> Option<Snapshot> {
        self.0.snapshot(id)
    }

    pub fn snapshots(&self) -> BTreeMap<PlainId, Snapshot> {
        self.0.snapshots().into_iter().collect()
    }

    /// Runs one lookup to its end, through the same event loop as any other.
    pub fn lookup(&mut self, from: PlainId, key: PlainId) -> Result<Trace> {
        sim::trace_lookup(&mut *self.0, from, key)
    }
}

impl TableView {
    pub(super) fn of<I: Id>(ring: &RingView<'_, I>, node: &Node<I>) -> Self {
        let plain = |peer: &Peer<I>| ring.space.plain(peer.id());
        let finger = |slot| ring.finger_of(node, slot).as_ref().map(plain);
        Self {
            successors: node.table.successors().iter().map(plain).collect(),
            predecessor: node.predecessor().as_ref().map(plain),
            distinct_fingers: node.table.fingers().map(|it| plain(&it)).collect(),
            fingers: (0..ring.rules.slots.count()).map(finger).collect(),
        }
    }
}
