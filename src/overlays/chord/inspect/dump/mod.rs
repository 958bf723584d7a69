//! The pointers of a real ring, in the form that `ring --json` prints, and what is wrong with them.

mod read;
mod shown;

use std::collections::BTreeMap;

use super::flaw::{Flaw, Truth};
use crate::base::names::Names;
use crate::base::{PlainId, Space, Wide};
use crate::overlays::chord::checker::ring_breaches;
use crate::overlays::chord::node::Slots;
use crate::protocol::{Address, Peer};

#[derive(Debug)]
pub(crate) struct Dump {
    pub space: Space,
    pub base: u64,
    pub nodes: BTreeMap<PlainId, Pointers>,
    pub names: Names,
    /// How the ids were read, where that could be in doubt.
    pub remark: Option<&'static str>,
}

/// As many as the dump gives, each `None` where it says that there is none.
#[derive(Debug, Default)]
pub(crate) struct Pointers {
    /// A member whose pointers could not be had.
    pub is_unreachable: bool,
    pub successors: Vec<Option<PlainId>>,
    pub predecessor: Option<Option<PlainId>>,
    /// From slot 0 on.
    pub fingers: Vec<Option<PlainId>>,
}

impl Pointers {
    /// Finger 0 is the successor, so that stands in for a list that is not given.
    pub fn list(&self) -> &[Option<PlainId>] {
        if self.successors.is_empty() {
            &self.fingers[..self.fingers.len().min(1)]
        } else {
            &self.successors
        }
    }

    fn given(&self) -> usize {
        self.list().len().min(1) + usize::from(self.predecessor.is_some()) + self.fingers.len()
    }
}

impl Dump {
    /// Every pointer that is not the true one, among the nodes that are listed.
    pub fn flaws(&self) -> Vec<Flaw> {
        let ids = self.nodes.keys().copied().collect();
        let truth = Truth { space: self.space, ids, slots: self.slots(), absence: &|_| "dead" };
        self.nodes
            .values()
            .enumerate()
            .flat_map(|(place, given)| truth.flaws(place, given))
            .collect()
    }

    /// How many successors, predecessors and fingers of reachable nodes it gives, and leaves out.
    pub fn given_and_not(&self) -> [usize; 2] {
        let reachable = || self.nodes.values().filter(|node| !node.is_unreachable);
        let given = reachable().map(Pointers::given).sum();
        [given, reachable().count() * (2 + self.slots().count() as usize) - given]
    }

    /// The reachable nodes whose successor is not given.
    pub fn without_successor(&self) -> Vec<PlainId> {
        let lacking =
            self.nodes.iter().filter(|(_, node)| !node.is_unreachable && node.list().is_empty());
        lacking.map(|(&id, _)| id).collect()
    }

    /// Each of the ring's four invariants that is broken, with what that means. They cannot be judged
    /// without every successor.
    pub fn breaches(&self) -> Option<Vec<(&'static str, &'static str)>> {
        let peer = |&id: &PlainId| Peer::new(self.space.place::<Wide>(id), Address::first(0));
        let reachable = self.nodes.iter().filter(|(_, node)| !node.is_unreachable);
        let lists = reachable
            .map(|(id, node)| (peer(id), Vec::from_iter(node.list().iter().flatten().map(peer))));
        self.without_successor().is_empty().then(|| ring_breaches(&Vec::from_iter(lists)))
    }

    fn slots(&self) -> Slots {
        Slots::new(self.space, self.base, 1)
    }
}
