//! The ring that a run starts from.

mod faults;
mod layout;
mod settings;
mod tables;

pub(crate) use faults::{Fate, Faults};
pub(crate) use layout::Placement;
pub(crate) use settings::{Keys, Layout, Override, Ring};

use super::random::Luck;
use crate::id::Id;
use crate::node::{Peer, Table};
use tables::TableBuilder;

/// The starting nodes, and what the faults have done to them.
pub(super) struct Start<'a, I> {
    ring: &'a Ring,
    faults: &'a Faults,
    luck: Luck,
    pub placement: Placement<I>,
    fates: Vec<Fate>,
}

impl<'a, I: Id> Start<'a, I> {
    pub fn new(ring: &'a Ring, faults: &'a Faults, luck: Luck) -> Self {
        let placement = Placement::new(ring, luck);
        let fates = faults.deal(ring, &placement, luck);
        Self { ring, faults, luck, placement, fates }
    }

    pub fn slots(&self) -> std::ops::Range<usize> {
        0..self.placement.ids.len()
    }

    pub fn fate(&self, slot: usize) -> Fate {
        self.fates[self.placement.machines[slot] as usize]
    }

    /// The nodes that have not crashed, in ring order.
    pub fn members(&self) -> impl DoubleEndedIterator<Item = Peer<I>> + Clone {
        self.slots().filter(|&slot| !self.fate(slot).crashed).map(|slot| self.placement.peer(slot))
    }

    /// For each slot, the table of the node that runs there, if one does.
    pub fn tables(&self) -> impl ExactSizeIterator<Item = Option<Table<I>>> {
        let mut builder =
            TableBuilder::new(self.ring, self.faults, &self.placement, &self.fates, self.luck);
        self.slots().map(move |slot| {
            let fate = self.fate(slot);
            fate.answers().then(|| builder.build(slot, fate))
        })
    }
}
