//! What a search may have nodes do with the inbox.

use std::collections::BTreeSet;

use super::Action;
use crate::id::Id;
use crate::node::Peer;
use crate::node::rings::inbox::{Custody, State};
use crate::sim::living;
use crate::sim::world::World;

pub(super) fn offered<I: Id>(world: &World<I>) -> Vec<living::Action> {
    let mail = recipients(world).into_iter().map(|id| Action::Mail { to: world.space.plain(id) });
    let of_member = |member: Peer<I>| {
        let id = world.space.plain(member.id());
        let by_custody = match world.inbox_at(member.address()).map(State::custody) {
            Some(Custody::Holds) => Some(Action::Probe(id)),
            Some(Custody::NotYet) => Some(Action::OpenGate(id)),
            _ => None,
        };
        [Action::Pass(id)].into_iter().chain(by_custody)
    };
    mail.chain(world.host.oracle.members().flat_map(of_member)).map(living::Action::Inbox).collect()
}

/// The id just before each member, whose inbox any join into that gap takes over; and the nodes
/// that have gone or are still joining, which may come to fetch their mail.
fn recipients<I: Id>(world: &World<I>) -> BTreeSet<I> {
    let oracle = &world.host.oracle;
    let strangers = oracle.members().map(|member| member.id().minus(world.space.reach(0)));
    let known = world.host.switchboard.ids.values().copied();
    strangers.chain(known).filter(|&id| oracle.member(id).is_none()).collect()
}
