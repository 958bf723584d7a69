//! The ring that a run starts from.

mod faults;
mod layout;
mod settings;
mod shape;
mod tables;

pub(crate) use faults::{Fate, Faults};
pub(crate) use layout::Placement;
pub(super) use settings::MAX_NODES;
pub(crate) use settings::{Keys, Layout, Override, Ring};
use shape::Shape;

use super::random::{self, Concern, Luck};
use crate::id::Id;
use crate::node::upkeep::{self, Upkeep};
use crate::node::{Node, Peer};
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

    /// For each slot, the node that runs there, if one does. For `proximity`, each finger
    /// brings the nodes after it.
    pub fn nodes(
        &self,
        upkeep: Option<&upkeep::Rules>,
        proximity: bool,
    ) -> impl ExactSizeIterator<Item = Option<Node<I>>> {
        let mut rng = self.luck.stream(Concern::Acquaintances);
        let mut builder =
            TableBuilder::new(self.ring, self.faults, &self.placement, &self.fates, self.luck);
        self.slots().map(move |slot| {
            let fate = self.fate(slot);
            fate.answers().then(|| {
                let upkeep = upkeep.map(|rules| {
                    let anyone =
                        |_| self.placement.peer(random::index(&mut rng, self.slots().len()));
                    let remembered = (0..rules.acquaintances()).map(anyone).collect();
                    Upkeep::new(Some(builder.predecessor(slot)), remembered)
                });
                Node::new(builder.build(slot, fate, proximity), upkeep)
            })
        })
    }
}
