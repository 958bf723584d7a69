//! Keeping the fingers fresh, whatever the protocol.
//!
//! One lookup settles every slot up to its answer, so a round costs one for each distinct finger.

use super::FingerMode;
use crate::id::Id;
use crate::overlays::chord::node::lookup::Purpose;
use crate::overlays::chord::node::{Chord, Step};
use crate::protocol::{Context, Peer};

/// A lookup of the start of one finger slot.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Refresh {
    slot: u8,
    /// Whether the next distinct finger follows at once.
    continues: bool,
}

impl<I: Id, C: Context<Chord<I>>> Step<'_, I, C> {
    /// Stoica et al. 2003, Figure 6: look the start of the next finger up. The paper of 2001 takes
    /// a random one, in Figure 7.
    pub(super) fn fix_fingers(&mut self, random: u64) {
        let slot = match self.maintenance_rules().fingers {
            FingerMode::OnePerRound => self.state().next_slot,
            FingerMode::RandomOne => self.random_slot(random),
            FingerMode::All | FingerMode::Off => return self.fill_fingers(),
            FingerMode::Ranges => return,
        };
        self.refresh(Refresh { slot, continues: false });
    }

    pub(super) fn fill_fingers(&mut self) {
        if self.maintenance_rules().fingers != FingerMode::Off {
            self.refresh(Refresh { slot: 0, continues: true });
        }
    }

    pub fn on_finger_found(&mut self, refresh: Refresh, answer: Option<Peer<I>>) {
        let space = self.maintenance_rules().space;
        let (table, offset) = (&mut self.node.table, space.power_of_two(refresh.slot.into()));
        if let Some(answer) = answer {
            table.set_finger(offset, answer);
        }
        let known = table.successor().filter(|&successor| table.distance_to(successor) >= offset);
        let next = match answer.or(known).or_else(|| table.finger(offset)) {
            Some(finger) if table.distance_to(finger) >= offset => {
                space.log2(table.distance_to(finger)) + 1
            }
            // The answer came round to this node or past it, as those of all later slots would.
            Some(_) => space.bits(),
            None => u32::from(refresh.slot) + 1,
        };
        self.state().next_slot = (next % space.bits()) as u8;
        if refresh.continues && next < space.bits() {
            self.refresh(Refresh { slot: next as u8, continues: true });
        }
    }

    /// The slots before the successor's are all alike, and on a wide ring they are nearly all.
    fn random_slot(&self, random: u64) -> u8 {
        let (space, table) = (self.maintenance_rules().space, &self.node.table);
        let to_successor = table.successor().map(|successor| table.distance_to(successor));
        let first = to_successor.filter(|&gap| gap != I::ZERO).map_or(0, |gap| space.log2(gap));
        match random % u64::from(space.bits() - first) {
            0 => 0,
            further => (u64::from(first) + further) as u8,
        }
    }

    fn refresh(&mut self, refresh: Refresh) {
        let start =
            self.me().id().plus(self.maintenance_rules().space.power_of_two(refresh.slot.into()));
        self.start_lookup(start, Purpose::Finger(refresh), None);
    }
}
