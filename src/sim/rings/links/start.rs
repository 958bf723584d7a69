//! The links that a run starts with.

use rand::{Rng, RngExt};

use super::{LinksLayer, ends_of, links_mut};
use crate::id::Id;
use crate::node::rings::links::{Command, State};
use crate::node::{Address, Peer};
use crate::sim::random;
use crate::sim::rings::Scene;

impl LinksLayer {
    pub(super) fn link_starting_nodes<I: Id>(&mut self, scene: &mut Scene<'_, I>) {
        let mut nodes: Vec<_> = scene.world.nodes.iter().map(|node| node.peer()).collect();
        // A pair's luck is its own, so that raising `linked` only adds links.
        let (seed, chance) = (self.rng.next_u64(), self.settings.linked.0);
        let count = self.settings.leaves.of(nodes.len()).min(nodes.len() - 1);
        for leaf in random::choose(&mut self.rng, &mut nodes, count) {
            *links_mut(scene, leaf.address()) = State::new(true, true);
        }
        let (leaves, others) = nodes.split_at(count);
        for &node in others {
            for entry in entries(scene, node) {
                let (one, other) = ends_of(node.address(), entry.address());
                let mut luck = random::stream_of([seed, one.bits().into(), other.bits().into()]);
                if scene.world.nodes.get(entry.address()).is_none() {
                    links_mut(scene, node.address()).link(entry.address());
                    scene.tell_links(node.address(), Command::Closed(entry.address()));
                } else if luck.random_bool(chance) && self.may_link(scene, node, entry) {
                    links_mut(scene, node.address()).link(entry.address());
                    links_mut(scene, entry.address()).link(node.address());
                }
            }
        }
        for &node in leaves.iter().chain(others) {
            let known = entries(scene, node);
            let links = links_mut(scene, node.address());
            if links.is_leaf() || !known.iter().any(|entry| links.is_linked(entry.address())) {
                self.find_guard(scene, node);
            }
        }
    }

    /// Links `node` to a random member, if there is one that it may be linked to.
    pub(super) fn find_guard<I: Id>(&mut self, scene: &mut Scene<'_, I>, node: Peer<I>) {
        let members = &scene.world.origins;
        let (before, after) = members.split_at(random::index(&mut self.rng, members.len()));
        let running = |&member: &Address| Some(scene.world.nodes.get(member)?.peer());
        let mut candidates = after.iter().chain(before).filter_map(running);
        if let Some(guard) = candidates.find(|&guard| self.may_link(scene, node, guard)) {
            links_mut(scene, node.address()).link_to_guard(guard);
            links_mut(scene, guard.address()).link(node.address());
        }
    }

    fn may_link<I: Id>(&self, scene: &Scene<'_, I>, node: Peer<I>, peer: Peer<I>) -> bool {
        let [one, other] = [node, peer].map(|end| scene.world.space.plain(end.id()));
        let is_leaf = scene.world.links_of(peer.address()).is_some_and(State::is_leaf);
        node != peer && !is_leaf && !self.unlinked.contains(&ends_of(one, other))
    }
}

fn entries<I: Id>(scene: &Scene<'_, I>, node: Peer<I>) -> Vec<Peer<I>> {
    scene.world.nodes.get(node.address()).map_or_else(Vec::new, |it| it.table().entries().to_vec())
}
