//! The nodes that a run starts from.

mod failures;
mod ids;
mod layout;

pub(crate) use failures::{Failures, Status};
pub(crate) use ids::{Ids, Layout, MAX_NODES};
pub(crate) use layout::Placement;

use super::random::RunSeed;
use crate::base::Id;
use crate::protocol::Peer;

/// The starting nodes, and which of them have failed.
pub(crate) struct Start<I> {
    pub placement: Placement<I>,
    /// By machine.
    statuses: Vec<Status>,
}

impl<I: Id> Start<I> {
    pub fn new(ids: &Ids<'_>, failures: &Failures<'_>, seed: RunSeed) -> Self {
        let placement = Placement::new(ids, seed);
        Self { statuses: failures.draw(ids, &placement, seed), placement }
    }

    pub fn slots(&self) -> std::ops::Range<usize> {
        0..self.placement.ids.len()
    }

    pub fn status(&self, slot: usize) -> Status {
        self.statuses[self.placement.machines[slot] as usize]
    }

    pub fn is_running(&self, slot: usize) -> bool {
        self.status(slot) == Status::Running
    }

    /// The nodes that have not crashed, in ring order.
    pub fn members(&self) -> impl DoubleEndedIterator<Item = Peer<I>> + Clone {
        let members = self.slots().filter(|&slot| self.status(slot) != Status::Crashed);
        members.map(|slot| self.placement.peer(slot))
    }
}
