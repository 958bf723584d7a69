//! Counts the keys that change owner when a node comes or goes.

use crate::base::Id;
use crate::overlays::chord::ring::RingView;
use crate::protocol::Peer;
use crate::sim::measure::Histogram;

pub(super) struct KeyMoves<I> {
    /// In ring order.
    keys: Vec<I>,
    pub moved: Histogram,
}

impl<I: Id> KeyMoves<I> {
    pub fn new(mut keys: Vec<I>) -> Self {
        keys.sort_unstable();
        Self { keys, moved: Histogram::new() }
    }

    /// The keys that `node` has taken over or left behind are those back to its predecessor.
    pub fn count(&mut self, ring: &RingView<'_, I>, node: Peer<I>) {
        if self.keys.is_empty() || !ring.is_measuring {
            return;
        }
        let (from, to) = (ring.oracle.before(node.id()).id(), node.id());
        let up_to = |id| self.keys.partition_point(|&key| key <= id);
        let wrapped = if from < to { 0 } else { self.keys.len() };
        self.moved.record((wrapped + up_to(to) - up_to(from)) as u64);
    }
}
