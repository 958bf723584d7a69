//! What the engine and the search need of a user's protocol that runs without Chord.

use super::adapter::{Adapter, Node};
use super::{Protocol, script};
use crate::base::{Id, PlainId};
use crate::overlays::chord::inspect::{Entry, Narrated, Pointers};
use crate::protocol::{Address, Peer, Token, Traffic};
use crate::sim::random::scramble;
use crate::sim::search::Searchable;
use crate::sim::{Action, Hosted, Members, Observe, World};

impl<P: Protocol, I: Id> Hosted for Adapter<P, I> {
    const MIXES_TOKENS_UP: bool = true;
    const ABSENT_METRICS: &[&str] = &["owner_timeouts", "health.ideal_at_end", "health.heal_s"];

    fn comes_to_rest(&self) -> bool {
        false
    }

    #[inline(always)]
    fn prefetch<'a>(
        &self,
        coming: impl FnOnce() -> Option<(&'a Self::Node, Option<&'a Self::Message>)>,
    ) {
        if let Some((node, Some(super::adapter::Message::Own(_, message)))) = coming() {
            crate::base::cache::prefetch_list(P::will_read(&node.own, message));
        }
    }

    fn maintenance_traffic(&self) -> Vec<(Traffic, &'static str)> {
        vec![(script::TASKS, "tasks")]
    }

    fn owner(members: &impl Members<I>, key: I) -> Peer<I> {
        P::owner(key, |id| members.at_or_after(id))
    }

    fn joiner(&self, me: Peer<I>, _: Vec<Peer<I>>) -> Node<P, I> {
        self.joiner(me)
    }
}

/// Nothing is known of the protocol's assumptions, so every node is alike, and any may fail.
impl<P: Protocol, I: Id> Searchable for World<Adapter<P, I>> {
    fn may_fail(&self, _: Address) -> bool {
        true
    }

    fn critical_members(&self) -> Vec<PlainId> {
        Vec::new()
    }

    fn task_weight(&self, _: Address) -> usize {
        1
    }

    fn may_abandon(&self, _: Address, _: Token) -> bool {
        false
    }

    fn state_hash(&self) -> u64 {
        let add = |hash, peer: Peer<I>| {
            scramble(hash ^ self.space.fold(peer.id())) ^ u64::from(self.is_running(peer.address()))
        };
        let of_node =
            |node: &Node<P, I>| P::known(&node.own).into_iter().fold(add(0, node.me), add);
        self.nodes.iter().map(of_node).fold(0, u64::wrapping_add)
    }

    fn meets(&self, _: &str, _: &Action) -> bool {
        false
    }
}

impl<P: Protocol, I: Id> Narrated for World<Adapter<P, I>> {
    fn pointers(&self) -> Vec<Pointers> {
        let entry = |peer: Peer<I>| Entry::new(self.space, peer, self.is_running(peer.address()));
        let of_node = |node: &Node<P, I>| {
            let known = P::known(&node.own).into_iter().map(entry).collect();
            Pointers::of_a_list(self.space.plain(node.me.id()), known)
        };
        let mut all = Vec::from_iter(self.nodes.iter().map(of_node));
        all.sort_by_key(|pointers| pointers.id);
        all
    }
}
