//! What a search may have nodes do with the inbox.

use std::collections::BTreeSet;

use super::Action;
use crate::base::Id;
use crate::layers::rings_network::node::inbox::{Custody, State};
use crate::layers::rings_network::{Key, LayerAction, Peer, World};
use crate::sim;

pub(super) fn offered(world: &World) -> Vec<sim::Action> {
    let mail = recipients(world).into_iter().map(|id| Action::Mail { to: world.space.plain(id) });
    let of_member = |member: Peer| {
        let id = world.space.plain(member.id());
        let by_custody = match world.inbox_at(member.address()).map(State::custody) {
            Some(Custody::Holds) => Some(Action::Probe(id)),
            Some(Custody::NotYet) => Some(Action::OpenGate(id)),
            _ => None,
        };
        [Action::Pass(id)].into_iter().chain(by_custody)
    };
    mail.chain(world.oracle().members().flat_map(of_member))
        .map(|it| LayerAction::Inbox(it).into())
        .collect()
}

/// The id just before each member, whose inbox any join into that gap takes over; and the nodes
/// that have gone or are still joining, which may come to fetch their mail.
fn recipients(world: &World) -> BTreeSet<Key> {
    let oracle = world.oracle();
    let unknown_peers =
        oracle.members().map(|member| member.id().minus(world.space.power_of_two(0)));
    let known = world.rings().ids.values().copied();
    unknown_peers.chain(known).filter(|&id| oracle.member(id).is_none()).collect()
}
