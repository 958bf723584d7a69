//! The links that a run starts with.

use rand::{Rng, RngExt};

use super::{LinksChecker, ends_of, links_mut};
use crate::layers::rings_network::node::links::{Command, State};
use crate::layers::rings_network::{Peer, WorkloadContext};
use crate::protocol::Address;
use crate::sim::random;

impl LinksChecker {
    pub(super) fn link_starting_nodes(&mut self, context: &mut WorkloadContext<'_>) {
        let mut nodes: Vec<_> = context.world.nodes.iter().map(|node| node.peer()).collect();
        // Each pair has a draw of its own, so that raising `linked` only adds links.
        let (seed, chance) = (self.rng.next_u64(), self.settings.linked.0);
        let count = self.settings.leaves.of(nodes.len()).min(nodes.len() - 1);
        for leaf in random::choose(&mut self.rng, &mut nodes, count) {
            *links_mut(context, leaf.address()) = State::new(true, true);
        }
        let (leaves, others) = nodes.split_at(count);
        for &node in others {
            for entry in entries(context, node) {
                let (one, other) = ends_of(node.address(), entry.address());
                let mut rng = random::generator_of([seed, one.bits().into(), other.bits().into()]);
                if context.world.nodes.get(entry.address()).is_none() {
                    links_mut(context, node.address()).link(entry.address());
                    context.tell_links(node.address(), Command::Closed(entry.address()));
                } else if rng.random_bool(chance) && self.may_link(context, node, entry) {
                    links_mut(context, node.address()).link(entry.address());
                    links_mut(context, entry.address()).link(node.address());
                }
            }
        }
        for &node in leaves.iter().chain(others) {
            let known = entries(context, node);
            let links = links_mut(context, node.address());
            if links.is_leaf() || !known.iter().any(|entry| links.is_linked(entry.address())) {
                self.find_guard(context, node);
            }
        }
    }

    /// Links `node` to a random member, if there is one that it may be linked to.
    pub(super) fn find_guard(&mut self, context: &mut WorkloadContext<'_>, node: Peer) {
        let members = &context.world.members;
        let (before, after) = members.split_at(random::index(&mut self.rng, members.len()));
        let running = |&member: &Address| Some(context.world.nodes.get(member)?.peer());
        let mut candidates = after.iter().chain(before).filter_map(running);
        if let Some(guard) = candidates.find(|&guard| self.may_link(context, node, guard)) {
            links_mut(context, node.address()).link_to_guard(guard);
            links_mut(context, guard.address()).link(node.address());
        }
    }

    fn may_link(&self, context: &WorkloadContext<'_>, node: Peer, peer: Peer) -> bool {
        let [one, other] = [node, peer].map(|end| context.world.space.plain(end.id()));
        let is_leaf = context.world.links_of(peer.address()).is_some_and(State::is_leaf);
        node != peer && !is_leaf && !self.unlinked.contains(&ends_of(one, other))
    }
}

fn entries(context: &WorkloadContext<'_>, node: Peer) -> Vec<Peer> {
    context
        .world
        .nodes
        .get(node.address())
        .map_or_else(Vec::new, |it| it.chord.table.entries().collect())
}
