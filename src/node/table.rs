//! A node's routing table.

use super::Peer;
use crate::id::Id;

/// The successor list and then the distinct fingers, nearest first, in one allocation.
pub(crate) struct Table<I> {
    owner: Peer<I>,
    successor_count: u32,
    entries: Box<[Peer<I>]>,
}

impl<I: Id> Table<I> {
    /// `fingers` are distinct, in clockwise order from `owner`, and do not include it.
    pub fn new(owner: Peer<I>, successors: &[Peer<I>], fingers: &[Peer<I>]) -> Self {
        let entries = [successors, fingers].concat().into_boxed_slice();
        Self { owner, successor_count: successors.len() as u32, entries }
    }

    pub fn owner(&self) -> Peer<I> {
        self.owner
    }

    pub fn successors(&self) -> &[Peer<I>] {
        &self.entries[..self.successor_count as usize]
    }

    /// The head of the successor list.
    pub fn successor(&self) -> Option<Peer<I>> {
        self.successors().first().copied().filter(|head| head.is_real())
    }

    pub fn fingers(&self) -> &[Peer<I>] {
        &self.entries[self.successor_count as usize..]
    }

    /// Successors and fingers together. A node may be both.
    pub fn entries(&self) -> &[Peer<I>] {
        &self.entries
    }

    pub fn distance_to(&self, peer: Peer<I>) -> I {
        self.owner.id().distance_to(peer.id())
    }

    /// How many fingers are less than `distance` away.
    #[inline]
    pub fn fingers_within(&self, distance: I) -> usize {
        self.fingers().partition_point(|&finger| self.distance_to(finger) < distance)
    }

    /// The finger for the slot that starts `reach` away: the first at or past that start.
    pub fn finger(&self, reach: I) -> Option<Peer<I>> {
        self.fingers().get(self.fingers_within(reach)).copied()
    }
}
