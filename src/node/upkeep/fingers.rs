//! Keeping the fingers fresh, whatever the protocol.
//!
//! One lookup settles every slot up to its answer, so a round costs one for each distinct finger.

use super::FingerUpkeep;
use crate::id::Id;
use crate::node::lookup::Purpose;
use crate::node::{Effects, Peer, Turn};

/// A lookup of the start of one finger slot.
#[derive(Clone, Copy)]
pub(crate) struct Refresh {
    slot: u8,
    /// Whether the next distinct finger follows at once.
    goes_on: bool,
}

impl<I: Id, E: Effects<I>> Turn<'_, I, E> {
    pub(super) fn fix_fingers(&mut self, luck: u64) {
        let slot = match self.upkeep_rules().fingers {
            FingerUpkeep::OnePerRound => self.upkeep().next_slot,
            FingerUpkeep::RandomOne => self.random_slot(luck),
            FingerUpkeep::All | FingerUpkeep::Off => return self.fill_fingers(),
            FingerUpkeep::Ranges => return,
        };
        self.refresh(Refresh { slot, goes_on: false });
    }

    pub(super) fn fill_fingers(&mut self) {
        if self.upkeep_rules().fingers != FingerUpkeep::Off {
            self.refresh(Refresh { slot: 0, goes_on: true });
        }
    }

    pub(in crate::node) fn on_finger_found(&mut self, refresh: Refresh, answer: Option<Peer<I>>) {
        let space = self.upkeep_rules().space;
        let (table, reach) = (&mut self.node.table, space.reach(refresh.slot.into()));
        if let Some(answer) = answer {
            table.set_finger(reach, answer);
        }
        let held = table.successor().filter(|&head| table.distance_to(head) >= reach);
        let next = match answer.or(held).or_else(|| table.finger(reach)) {
            Some(finger) if table.distance_to(finger) >= reach => {
                space.slot_of(table.distance_to(finger)) + 1
            }
            // The answer came round to this node or past it, as those of all later slots would.
            Some(_) => space.bits(),
            None => u32::from(refresh.slot) + 1,
        };
        self.upkeep().next_slot = (next % space.bits()) as u8;
        if refresh.goes_on && next < space.bits() {
            self.refresh(Refresh { slot: next as u8, goes_on: true });
        }
    }

    /// The slots before the successor's are all alike, and on a wide ring they are nearly all.
    fn random_slot(&self, luck: u64) -> u8 {
        let (space, table) = (self.upkeep_rules().space, &self.node.table);
        let to_head = table.successor().map(|head| table.distance_to(head));
        let first = to_head.filter(|&gap| gap != I::ZERO).map_or(0, |gap| space.slot_of(gap));
        match luck % u64::from(space.bits() - first) {
            0 => 0,
            further => (u64::from(first) + further) as u8,
        }
    }

    fn refresh(&mut self, refresh: Refresh) {
        let start = self.me().id().plus(self.upkeep_rules().space.reach(refresh.slot.into()));
        self.start_lookup(start, Purpose::Finger(refresh));
    }
}
