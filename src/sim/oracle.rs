//! The true membership. It judges answers, and no node can see it.

use std::collections::BTreeMap;
use std::iter;

use crate::cache::{on_huge_pages, prefetch_place};
use crate::id::Id;
use crate::node::{Address, Peer};

pub(super) struct Oracle<I> {
    members: BTreeMap<I, Address>,
    /// For each slot, its member's address with the id of that member's predecessor: all that it
    /// takes to judge an answer without a search.
    arcs: Vec<Peer<I>>,
}

impl<I: Id> Oracle<I> {
    /// `members` are in ring order, and there is at least one.
    pub fn new(members: impl DoubleEndedIterator<Item = Peer<I>> + Clone, slots: usize) -> Self {
        let mut arcs = on_huge_pages(iter::repeat_n(Peer::new(I::ZERO, Address::NOWHERE), slots));
        let predecessors = members.clone().next_back().into_iter().chain(members.clone());
        for (member, predecessor) in members.clone().zip(predecessors) {
            arcs[member.address().slot()] = Peer::new(predecessor.id(), member.address());
        }
        Self { members: members.map(|member| (member.id(), member.address())).collect(), arcs }
    }

    /// In ring order.
    pub fn members(&self) -> impl ExactSizeIterator<Item = Peer<I>> {
        self.members.iter().map(peer)
    }

    pub fn member(&self, id: I) -> Option<Address> {
        self.members.get(&id).copied()
    }

    /// False for an earlier life of a member, which had the same id.
    pub fn is_member(&self, node: Peer<I>) -> bool {
        self.member(node.id()) == Some(node.address())
    }

    pub fn insert(&mut self, node: Peer<I>) {
        let (before, after) = (self.predecessor(node.id()), self.owner(node.id()));
        self.members.insert(node.id(), node.address());
        let slots = self.arcs.len().max(node.address().slot() + 1);
        self.arcs.resize(slots, Peer::new(I::ZERO, Address::NOWHERE));
        self.set_arc(before, node);
        self.set_arc(node, after);
    }

    /// `node` is not the last member.
    pub fn remove(&mut self, node: Peer<I>) {
        self.members.remove(&node.id());
        self.arcs[node.address().slot()] = Peer::new(I::ZERO, Address::NOWHERE);
        self.set_arc(self.predecessor(node.id()), self.owner(node.id()));
    }

    /// The first member at or after `key`.
    pub fn owner(&self, key: I) -> Peer<I> {
        let owner = self.members.range(key..).next().or_else(|| self.members.first_key_value());
        peer(owner.expect("a ring always has a member"))
    }

    /// The last member before `key`.
    pub fn predecessor(&self, key: I) -> Peer<I> {
        let before =
            self.members.range(..key).next_back().or_else(|| self.members.last_key_value());
        peer(before.expect("a ring always has a member"))
    }

    #[inline]
    pub fn is_owner(&self, node: Peer<I>, key: I) -> bool {
        let arc = self.arcs[node.address().slot()];
        arc.address() == node.address() && key.is_in_arc(arc.id(), node.id())
    }

    /// Makes ready to judge `answer`.
    #[inline]
    pub fn prefetch(&self, answer: Peer<I>) {
        prefetch_place(&self.arcs, answer.address().slot());
    }

    fn set_arc(&mut self, predecessor: Peer<I>, member: Peer<I>) {
        self.arcs[member.address().slot()] = Peer::new(predecessor.id(), member.address());
    }
}

fn peer<I: Id>((id, address): (&I, &Address)) -> Peer<I> {
    Peer::new(*id, *address)
}
