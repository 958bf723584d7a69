//! The holders and the chains as the oracle has them, worked out by walking the ring.

use std::iter;

use crate::base::Id;
use crate::layers::rings_network::node::inbox::{HolderArc, State};
use crate::layers::rings_network::{Key, Peer, World};
use crate::protocol::Address;
use crate::sim::Members;

impl World {
    /// `None` unless `node` is running.
    pub(super) fn inbox_at(&self, node: Address) -> Option<&State> {
        self.nodes.get(node)?.inbox()
    }

    pub(super) fn holds_mail(&self, node: Peer) -> bool {
        self.inbox_at(node.address()).is_some_and(State::holds_mail)
    }

    /// The first `replicas` holders from the node before `key`.
    pub(super) fn chain_of(&self, key: Key, replicas: usize) -> impl Iterator<Item = Peer> {
        let (oracle, step) = (self.oracle(), self.space.power_of_two(0));
        let next = move |node: &Peer| Some(oracle.at_or_after(node.id().plus(step)));
        let lap = iter::successors(Some(oracle.before(key)), next);
        lap.take(oracle.members().len()).filter(|&node| self.holds_mail(node)).take(replicas)
    }
}

/// Every holder, in ring order.
pub(super) struct Holders {
    arcs: Vec<HolderArc>,
    /// L, the most members in a row that hold no mail.
    pub longest_run: usize,
}

impl Holders {
    pub fn of(world: &World) -> Self {
        let ring: Vec<_> = world.oracle().members().collect();
        let places: Vec<_> = (0..ring.len()).filter(|&at| world.holds_mail(ring[at])).collect();
        let arc =
            |&at: &usize| HolderArc { holder: ring[at], until: ring[(at + 1) % ring.len()].id() };
        let following =
            places.iter().skip(1).copied().chain(places.first().map(|at| at + ring.len()));
        let runs = places.iter().zip(following).map(|(at, next)| next - at - 1);
        Self {
            longest_run: runs.max().unwrap_or(ring.len()),
            arcs: places.iter().map(arc).collect(),
        }
    }

    /// Backwards from `node`, and round to itself.
    pub fn around(&self, node: Peer) -> impl Iterator<Item = HolderArc> {
        let (before, after) =
            self.arcs.split_at(self.arcs.partition_point(|arc| arc.holder.id() < node.id()));
        after.iter().chain(before).rev().copied()
    }
}
