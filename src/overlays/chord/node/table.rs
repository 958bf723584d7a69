//! A node's routing table.

use std::mem;
use std::ops::Range;

use crate::cache::prefetch;
use crate::id::Id;
use crate::protocol::{Address, Peer};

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

    /// Fetches as many cache lines as a table of a large ring fills.
    #[inline]
    pub fn prefetch(&self) {
        if I::WIDTH <= u64::BITS {
            prefetch::<6, _>(&self.entries)
        } else {
            prefetch::<10, _>(&self.entries)
        }
    }

    pub fn owner(&self) -> Peer<I> {
        self.owner
    }

    #[inline(always)]
    pub fn successors(&self) -> &[Peer<I>] {
        &self.entries[..self.successor_count as usize]
    }

    /// The first entry of the successor list, unless that is a placeholder.
    #[inline(always)]
    pub fn successor(&self) -> Option<Peer<I>> {
        self.successors().first().copied().filter(|first| first.is_real())
    }

    #[inline(always)]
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
    #[inline(always)]
    pub fn fingers_within(&self, distance: I) -> usize {
        self.fingers().partition_point(|&finger| self.distance_to(finger) < distance)
    }

    /// The finger for the slot that starts `offset` away: the first at or past that start.
    pub fn finger(&self, offset: I) -> Option<Peer<I>> {
        self.fingers().get(self.fingers_within(offset)).copied()
    }

    /// Returns whether that changed anything.
    pub fn set_successors(&mut self, list: impl Iterator<Item = Peer<I>> + Clone) -> bool {
        let is_new = !list.clone().eq(self.successors().iter().copied());
        if is_new {
            let fingers = self.fingers().len();
            self.splice(0..self.successor_count as usize, list);
            self.successor_count = (self.entries.len() - fingers) as u32;
        }
        is_new
    }

    /// Takes `first` for the first node that is at least `offset` away, and so for the finger of
    /// every slot from there to itself. If it is nearer than that, those slots hold nobody.
    pub fn set_finger(&mut self, offset: I, first: Peer<I>) {
        let distance = self.distance_to(first);
        let finger = (distance >= offset).then_some(first);
        let start = self.successor_count as usize + self.fingers_within(offset);
        let is_outdated = |old: &&Peer<I>| {
            finger.is_none() || self.distance_to(**old).top_bit() <= distance.top_bit()
        };
        let end = start + self.entries[start..].iter().take_while(is_outdated).count();
        if self.entries[start..end] != *finger.as_slice() {
            self.splice(start..end, finger);
        }
    }

    pub fn remove_finger(&mut self, address: Address) {
        if let Some(found) = self.fingers().iter().position(|finger| finger.address() == address) {
            let position = self.successor_count as usize + found;
            self.splice(position..position + 1, None);
        }
    }

    fn splice(&mut self, old: Range<usize>, new: impl IntoIterator<Item = Peer<I>>) {
        let entries = mem::take(&mut self.entries);
        let (before, after) = (&entries[..old.start], &entries[old.end..]);
        self.entries = [before, &Vec::from_iter(new), after].concat().into_boxed_slice();
    }
}
