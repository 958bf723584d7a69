//! A ring, held still so that its tables can be read and single lookups traced.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{ChordWorld, Dump, Snapshot};
use crate::base::{Id, PlainId, Result, Space};
use crate::overlays::chord::node::Node;
use crate::overlays::chord::ring::RingView;
use crate::protocol::Peer;
use crate::sim::{self, Trace};

pub(crate) struct Probe {
    world: Box<dyn ChordWorld>,
    /// The dump that the ring was made from, if it stands as that says.
    pub dump: Option<Arc<Dump>>,
}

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
        Self { world, dump: None }
    }

    pub fn space(&self) -> Space {
        self.world.space()
    }

    /// In ring order, the unreachable ones included.
    pub fn members(&self) -> impl Iterator<Item = PlainId> {
        self.world.member_ids()
    }

    pub fn predecessor(&self, key: PlainId) -> PlainId {
        self.world.predecessor_of(key)
    }

    /// `None` unless a node is running at `id`.
    pub fn table(&self, id: PlainId) -> Option<TableView> {
        let mut table = self.space().contains(id).then(|| self.world.table(id))??;
        self.dump.iter().for_each(|dump| dump.restate_table(id, &mut table));
        Some(table)
    }

    /// `None` unless a node is running at `id`.
    pub fn snapshot(&self, id: PlainId) -> Option<Snapshot> {
        Some(self.restated(id, self.world.snapshot(id)?))
    }

    pub fn snapshots(&self) -> FxHashMap<PlainId, Snapshot> {
        self.world.snapshots().into_iter().map(|(id, it)| (id, self.restated(id, it))).collect()
    }

    fn restated(&self, id: PlainId, mut snapshot: Snapshot) -> Snapshot {
        self.dump.iter().for_each(|dump| dump.restate(&*self.world, id, &mut snapshot));
        snapshot
    }

    /// Runs one lookup to its end, through the same event loop as any other.
    pub fn lookup(&mut self, from: PlainId, key: PlainId) -> Result<Trace> {
        sim::trace_lookup(&mut *self.world, from, key)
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
