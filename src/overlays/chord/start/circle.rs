//! The starting nodes that a kind of pointer knows of.

use std::borrow::Cow;

use crate::base::Id;
use crate::protocol::{Address, Peer};
use crate::sim::start::Placement;

const STRIDE: usize = 4;

/// Some of the nodes, in ring order. Positions may run on into a second lap.
pub(super) struct Circle<'a, I: Clone> {
    ids: Cow<'a, [I]>,
    /// `None` for every node, which saves the list on an undamaged ring.
    slots: Option<Vec<u32>>,
}

impl<'a, I: Id> Circle<'a, I> {
    pub fn without(placement: &'a Placement<I>, is_left_out: impl Fn(usize) -> bool) -> Self {
        let all = 0..placement.ids.len();
        if !all.clone().any(&is_left_out) {
            return Self { ids: Cow::Borrowed(&placement.ids), slots: None };
        }
        let slots = Vec::from_iter(all.filter(|&slot| !is_left_out(slot)).map(|slot| slot as u32));
        Self {
            ids: slots.iter().map(|&slot| placement.ids[slot as usize]).collect(),
            slots: Some(slots),
        }
    }

    pub fn len(&self) -> usize {
        self.ids.len()
    }

    /// Where `slot` is, or else the last node before it.
    pub fn position_of(&self, slot: usize) -> usize {
        let Some(slots) = &self.slots else { return slot };
        let passed = slots.partition_point(|&other| other as usize <= slot);
        (passed + slots.len() - 1) % slots.len()
    }

    /// Puts the distinct fingers of base 2 of the node at `position` in `fingers`, farthest first.
    /// `cursors` has, for each of the `offsets`, where the search ended for the node before.
    pub fn find_fingers(
        &self,
        position: usize,
        offsets: &[I],
        cursors: &mut [usize],
        fingers: &mut Vec<Peer<I>>,
    ) {
        let (ids, me, back_at_me) = (&self.ids[..], self.ids[position], position + self.len());
        let mut farther = back_at_me;
        for (&offset, cursor) in offsets.iter().zip(cursors) {
            let is_short = |id: &I| me.distance_to(*id).is_below(offset);
            let mut at = (position + 1).max(*cursor);
            // A cursor moves one node on average. Counting a few at once saves guessing how many.
            let mut passed = STRIDE;
            while passed == STRIDE && at < back_at_me {
                let start = self.in_first_lap(at);
                passed = match ids[start..].first_chunk::<STRIDE>() {
                    Some(stride) if at + STRIDE <= back_at_me => {
                        let short = stride.iter().filter(|id| is_short(id)).count();
                        at += short;
                        short
                    }
                    _ if is_short(&ids[start]) => {
                        at += 1;
                        STRIDE
                    }
                    _ => 0,
                };
            }
            *cursor = at;
            if at < farther {
                fingers.push(self.peer(at));
                farther = at;
            }
            if farther == position + 1 {
                break;
            }
        }
    }

    #[inline]
    fn in_first_lap(&self, position: usize) -> usize {
        if position < self.len() { position } else { position - self.len() }
    }

    #[inline]
    pub fn peer(&self, position: usize) -> Peer<I> {
        let position = self.in_first_lap(position);
        let slot = self.slots.as_ref().map_or(position, |slots| slots[position] as usize);
        Peer::new(self.ids[position], Address::first(slot))
    }
}
