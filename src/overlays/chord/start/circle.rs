//! The starting nodes that a kind of pointer knows of.

use crate::base::Id;
use crate::protocol::Peer;
use crate::sim::start::Placement;

pub(super) const STRIDE: usize = 6;

/// Some of the nodes, in ring order. Positions may run on into a second lap.
pub(super) struct Circle<'a, I> {
    placement: &'a Placement<I>,
    /// `None` for every node, which saves the list on an undamaged ring.
    slots: Option<Vec<u32>>,
}

impl<'a, I: Id> Circle<'a, I> {
    pub fn without(placement: &'a Placement<I>, is_left_out: impl Fn(usize) -> bool) -> Self {
        let all = 0..placement.ids.len();
        let kept =
            || all.clone().filter(|&slot| !is_left_out(slot)).map(|slot| slot as u32).collect();
        Self { placement, slots: all.clone().any(&is_left_out).then(kept) }
    }

    pub fn len(&self) -> usize {
        self.slots.as_ref().map_or(self.placement.ids.len(), Vec::len)
    }

    /// Where `slot` is, or else the last node before it.
    pub fn position_of(&self, slot: usize) -> usize {
        let Some(slots) = &self.slots else { return slot };
        let passed = slots.partition_point(|&other| other as usize <= slot);
        (passed + slots.len() - 1) % slots.len()
    }

    /// The next few ids, where they lie side by side.
    #[inline]
    pub fn ids_from(&self, position: usize) -> Option<&[I; STRIDE]> {
        let ids = self.slots.is_none().then_some(&self.placement.ids)?;
        ids[self.in_first_lap(position)..].first_chunk()
    }

    #[inline]
    fn in_first_lap(&self, position: usize) -> usize {
        if position < self.len() { position } else { position - self.len() }
    }

    #[inline]
    pub fn peer(&self, position: usize) -> Peer<I> {
        let position = self.in_first_lap(position);
        self.placement.peer(self.slots.as_ref().map_or(position, |slots| slots[position] as usize))
    }
}
