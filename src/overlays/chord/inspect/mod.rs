//! Looking at a ring's pointers from outside, for the commands and pages that show them.

mod probe;
pub(crate) mod recorder;
mod snapshot;
mod story;

pub(crate) use probe::{Probe, TableView};
pub(crate) use snapshot::{Fault, Pointer, Snapshot, Standing};
pub(crate) use story::{Change, Entry, Story};

use super::checker::RingChecker;
use super::ring::{OnChord, RingView};
use crate::id::PlainId;
use crate::sim::search::Searchable;
use crate::sim::{Observe, World};

/// A world whose nodes are Chord's, or have one inside.
pub(crate) trait ChordWorld: Searchable {
    /// The members in ring order, the unreachable ones included.
    fn member_ids(&self) -> Box<dyn Iterator<Item = PlainId> + '_>;

    /// The last member before `key`.
    fn predecessor_of(&self, key: PlainId) -> PlainId;

    /// `None` unless a node is running at `id`.
    fn table(&self, id: PlainId) -> Option<TableView>;

    /// The same with its pointers judged.
    fn snapshot(&self, id: PlainId) -> Option<Snapshot>;

    /// Every member and every joiner, in no order, with its pointers judged.
    fn snapshots(&self) -> Vec<(PlainId, Snapshot)>;

    /// Each running node's list and predecessor as the monitor counts them, in ring order.
    fn pointers(&self) -> Vec<story::Pointers>;

    /// Grows whenever a node joins, or changes its list or its predecessor.
    fn changes(&self) -> u64;
}

impl<P: OnChord> ChordWorld for World<P> {
    fn member_ids(&self) -> Box<dyn Iterator<Item = PlainId> + '_> {
        Box::new(self.oracle().members().map(|member| self.space.plain(member.id())))
    }

    fn predecessor_of(&self, key: PlainId) -> PlainId {
        self.space.plain(self.oracle().before(self.space.place(key)).id())
    }

    fn table(&self, id: PlainId) -> Option<TableView> {
        let ring = &RingView::of(self);
        Some(TableView::of(ring, ring.nodes.get(self.running(id)?)?))
    }

    fn snapshot(&self, id: PlainId) -> Option<Snapshot> {
        let (ring, node) = (&RingView::of(self), self.running(id)?);
        Some(ring.snapshot(ring.nodes.get(node)?, self.side_of(node) != 0))
    }

    fn snapshots(&self) -> Vec<(PlainId, Snapshot)> {
        RingView::of(self).snapshots(&|node| self.side_of(node) != 0)
    }

    fn pointers(&self) -> Vec<story::Pointers> {
        story::pointers(&RingView::of(self), self.checker())
    }

    fn changes(&self) -> u64 {
        self.checker::<RingChecker<P::Id>>().map_or(0, |checker| checker.changes)
    }
}
