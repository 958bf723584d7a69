//! Looking at a ring's pointers from outside, for the commands and pages that show them.

mod dump;
mod flaw;
mod probe;
pub(crate) mod recorder;
mod shown_node;
mod snapshot;
mod story;

pub(crate) use dump::Dump;
pub(crate) use flaw::{Flaw, flaws_of};
pub(crate) use probe::{Probe, TableView};
pub(crate) use shown_node::ShownNode;
pub(crate) use snapshot::{Fault, Pointer, Snapshot, Standing};
pub(crate) use story::{Change, Entry, Pointers, Story};

use super::checker::RingChecker;
use super::ring::{OnChord, RingView};
use crate::base::PlainId;
use crate::sim::search::Searchable;
use crate::sim::{Observe, World};

pub(crate) enum AnyWorld {
    Chord(Box<dyn ChordWorld>),
    Other(Box<dyn Narrated>),
}

impl AnyWorld {
    pub fn any(self) -> Box<dyn Narrated> {
        match self {
            Self::Chord(world) => world,
            Self::Other(world) => world,
        }
    }

    /// The caller has made sure that it is Chord's.
    pub fn chord(self) -> Box<dyn ChordWorld> {
        let Self::Chord(world) = self else { unreachable!("the command refuses other overlays") };
        world
    }
}

/// A world whose counterexamples can be told as stories.
pub(crate) trait Narrated: Searchable {
    /// Each running node's pointers as the monitor counts them, in ring order.
    fn pointers(&self) -> Vec<Pointers>;
}

/// A world whose nodes are Chord's, or have one inside.
pub(crate) trait ChordWorld: Narrated {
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

    fn changes(&self) -> u64 {
        self.checker::<RingChecker<P::Id>>().map_or(0, |checker| checker.changes)
    }
}

impl<P: OnChord> Narrated for World<P> {
    fn pointers(&self) -> Vec<Pointers> {
        story::pointers(&RingView::of(self), self.checker())
    }
}
