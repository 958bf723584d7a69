//! What a node tells of itself when it is asked.

use crate::base::Id;
use crate::protocol::{Address, Peer};

/// A node, its predecessor and its successor list, in one allocation.
#[derive(Clone)]
pub(crate) struct Neighbors<I: Copy>(Box<[Peer<I>]>);

impl<I: Id> Neighbors<I> {
    pub fn new(owner: Peer<I>, predecessor: Option<Peer<I>>, successors: &[Peer<I>]) -> Self {
        let predecessor = predecessor.unwrap_or(Peer::new(I::ZERO, Address::NOWHERE));
        Self([&[owner, predecessor], successors].concat().into_boxed_slice())
    }

    pub fn owner(&self) -> Peer<I> {
        self.0[0]
    }

    pub fn predecessor(&self) -> Option<Peer<I>> {
        Some(self.0[1]).filter(|before| before.is_real())
    }

    pub fn successors(&self) -> &[Peer<I>] {
        &self.0[2..]
    }

    /// The owner's predecessor, if that would make a closer successor for `node` than `successor`.
    pub fn closer_than(&self, successor: Peer<I>, node: Peer<I>) -> Option<Peer<I>> {
        self.predecessor().filter(|before| before.is_between(node, successor))
    }

    /// The list of a node whose successor is the owner: the owner, and then the owner's list.
    pub fn list_behind(&self) -> impl Iterator<Item = Peer<I>> + Clone {
        [self.owner()].into_iter().chain(self.successors().iter().copied())
    }
}
