//! The holders and the chains as the oracle has them, worked out by walking the ring.

use std::iter;

use crate::id::Id;
use crate::node::rings::inbox::{Post, State};
use crate::node::{Address, Peer};
use crate::sim::world::World;

impl<I: Id> World<I> {
    /// Of a node that is running.
    pub(super) fn inbox_at(&self, node: Address) -> Option<&State<I>> {
        self.nodes.get(node)?.inbox()
    }

    pub(super) fn holds_mail(&self, node: Peer<I>) -> bool {
        self.inbox_at(node.address()).is_some_and(State::holds_mail)
    }

    /// The first `replicas` holders from the node before `key`.
    pub(super) fn chain_of(&self, key: I, replicas: usize) -> impl Iterator<Item = Peer<I>> {
        let (oracle, step) = (&self.host.oracle, self.space.reach(0));
        let next = move |node: &Peer<I>| Some(oracle.owner(node.id().plus(step)));
        let lap = iter::successors(Some(oracle.predecessor(key)), next);
        lap.take(oracle.members().len()).filter(|&node| self.holds_mail(node)).take(replicas)
    }
}

/// Every holder, in ring order.
pub(super) struct Holders<I> {
    posts: Vec<Post<I>>,
    /// L, the most members in a row that hold no mail.
    pub longest_run: usize,
}

impl<I: Id> Holders<I> {
    pub fn of(world: &World<I>) -> Self {
        let ring: Vec<_> = world.host.oracle.members().collect();
        let places: Vec<_> = (0..ring.len()).filter(|&at| world.holds_mail(ring[at])).collect();
        let post = |&at: &usize| Post { holder: ring[at], until: ring[(at + 1) % ring.len()].id() };
        let following =
            places.iter().skip(1).copied().chain(places.first().map(|at| at + ring.len()));
        let runs = places.iter().zip(following).map(|(at, next)| next - at - 1);
        Self {
            longest_run: runs.max().unwrap_or(ring.len()),
            posts: places.iter().map(post).collect(),
        }
    }

    /// Backwards from `node`, and round to itself.
    pub fn around(&self, node: Peer<I>) -> impl Iterator<Item = Post<I>> {
        let (before, after) =
            self.posts.split_at(self.posts.partition_point(|post| post.holder.id() < node.id()));
        after.iter().chain(before).rev().copied()
    }
}
