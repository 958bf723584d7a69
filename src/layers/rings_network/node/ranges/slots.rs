//! Sets of finger slots, and the hint that a table holds for each slot.

use crate::base::{Space, Wide};
use crate::layers::rings_network::{Key, Peer};
use crate::overlays::chord::node::Table;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Slots(Wide);

impl Slots {
    /// From `first` to `last`, both included.
    pub fn span(first: u32, last: u32) -> Self {
        Self((Wide::MAX << first) & !(Wide::MAX << (last + 1)))
    }

    pub fn all(space: Space) -> Self {
        Self::span(0, space.bits() - 1)
    }

    pub fn is_empty(self) -> bool {
        self.0.is_zero()
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn meets(self, other: Self) -> bool {
        !(self.0 & other.0).is_zero()
    }

    /// The first of these at or after `slot`, going round.
    pub fn next_from(self, slot: u32) -> Option<u32> {
        let later = self.0 & (Wide::MAX << slot);
        [later, self.0]
            .into_iter()
            .find(|set| !set.is_zero())
            .map(|set| set.trailing_zeros() as u32)
    }

    /// The slots to which `table` gives another hint than the fingers `before` did.
    pub fn changed(space: Space, before: &[Peer], table: &Table<Key>) -> Self {
        let is_changed = |&slot: &u32| {
            let offset = space.power_of_two(slot);
            let old = before.iter().copied().find(|&finger| table.distance_to(finger) >= offset);
            old != table.finger(offset)
        };
        let changed = (0..space.bits()).filter(is_changed);
        changed.fold(Self::default(), |all, slot| all.with(Self::span(slot, slot)))
    }
}

/// The last slot that `finger` serves. The node itself stands for no finger, up to the top.
pub(super) fn last_served(space: Space, table: &Table<Key>, finger: Peer) -> u32 {
    let distance = table.distance_to(finger);
    if distance == Key::ZERO { space.bits() - 1 } else { space.log2(distance) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::Address;

    #[test]
    fn slots_come_in_cyclic_order() {
        let slots = Slots::span(3, 4).with(Slots::span(159, 159));
        let next = [0, 4, 5, 159, 160].map(|from| slots.next_from(from).unwrap());
        assert_eq!(next, [3, 4, 159, 159, 3]);
        assert_eq!(slots.without(Slots::all(Space::new(160))).next_from(0), None);
    }

    #[test]
    fn losing_a_finger_changes_only_the_slots_that_it_served() {
        let space = Space::new(6);
        let peer = |id: u64| Peer::new(space.place(id.into()), Address::first(id as usize));
        // Node 8 of the paper's ring, whose slots hold 14, 14, 14, 21, 32 and 42.
        let before = [14, 21, 32, 42].map(peer);
        for (lost, first, last) in [(14, 0, 2), (21, 3, 3), (42, 5, 5)] {
            let mut table = Table::new(peer(8), &[], &before);
            table.remove_finger(peer(lost).address());
            assert!(Slots::changed(space, &before, &table) == Slots::span(first, last), "{lost}");
        }
    }
}
