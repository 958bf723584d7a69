//! The successor lists as the monitor counts them, and whose best successor each member is.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::invariants::Graph;
use crate::base::Id;
use crate::overlays::chord::node::Node;
use crate::overlays::chord::ring::RingView;
use crate::protocol::{Address, Peer, Token};

pub(super) struct Lists<I> {
    /// A `Zave2017` step takes effect when it is answered. These are the lists that replies in
    /// flight will bring, by asker.
    promised: FxHashMap<Address, Promise<I>>,
    pub departures: u64,
    /// Each slot's best successor.
    best: Vec<Option<Address>>,
    /// The same, as (best successor, member), so that a failure finds whom it affects.
    dependents: BTreeSet<(Address, Address)>,
}

struct Promise<I> {
    token: Token,
    list: Vec<Peer<I>>,
    departures_before: u64,
}

impl<I: Id> Lists<I> {
    pub fn new(ring: &RingView<'_, I>) -> Self {
        let (promised, dependents) = Default::default();
        let best = vec![None; ring.slots];
        let mut lists = Self { promised, departures: 0, best, dependents };
        for &member in ring.members {
            lists.best[member.slot()] = lists.first_live(ring, member, Address::NOWHERE);
        }
        let dependent = |&member: &Address| Some((lists.best[member.slot()]?, member));
        lists.dependents = ring.members.iter().filter_map(dependent).collect();
        lists
    }

    /// `answerer` has answered `asker`. Returns whether that changes the asker's list.
    pub fn promise(
        &mut self,
        ring: &RingView<'_, I>,
        answerer: Address,
        asker: Address,
        token: Token,
    ) -> bool {
        let new_list = || {
            let node = ring.nodes.get(asker).filter(|node| node.awaits(token))?;
            let neighbors = ring.nodes.get(answerer)?.neighbors();
            let list = node.list_after(ring.rules.maintenance.as_ref()?, &neighbors)?;
            (list != node.table.successors()).then_some(list)
        };
        let promise =
            new_list().map(|list| Promise { token, list, departures_before: self.departures });
        promise.map(|promise| self.promised.insert(asker, promise)).is_some()
    }

    /// Catches up with a node whose list may have changed, or which has gone.
    pub fn refresh(&mut self, ring: &RingView<'_, I>, node: Address) {
        if let Some(Promise { token, .. }) = self.promised.get(&node)
            && !ring.nodes.get(node).is_some_and(|node| node.awaits(*token))
        {
            self.promised.remove(&node);
        }
        self.best.resize(ring.slots, None);
        let new = self.first_live(ring, node, Address::NOWHERE);
        let old = std::mem::replace(&mut self.best[node.slot()], new);
        if old != new {
            old.map(|old| self.dependents.remove(&(old, node)));
            self.dependents.extend(new.map(|new| (new, node)));
        }
    }

    pub fn promised_to(&self, node: Address) -> Option<&[Peer<I>]> {
        self.promised.get(&node).map(|promise| &promise.list[..])
    }

    /// Whether a departure has been judged by a list that `node` has only been promised.
    pub fn was_promise_relied_on(&self, node: Address) -> bool {
        self.promised.get(&node).is_some_and(|promise| promise.departures_before < self.departures)
    }

    /// The members whose best successor is `node`.
    pub fn dependents_of(&self, node: Address) -> impl Iterator<Item = Address> {
        let all = (node, Address::first(0))..=(node, Address::NOWHERE);
        self.dependents.range(all).map(|&(_, member)| member)
    }

    /// A member that `node`'s failure would leave without a live entry.
    pub fn stranded_without(&self, ring: &RingView<'_, I>, node: Address) -> Option<Address> {
        self.dependents_of(node)
            .find(|&member| member != node && self.first_live(ring, member, node).is_none())
    }

    /// The running members, and the joiners that have been answered.
    pub fn graph<'a>(&'a self, ring: &RingView<'a, I>) -> Graph<'a, I> {
        self.graph_without_promise(ring, Address::NOWHERE)
    }

    /// The same, as it would be if `asker` gave up its query.
    pub fn graph_without_promise<'a>(
        &'a self,
        ring: &RingView<'a, I>,
        asker: Address,
    ) -> Graph<'a, I> {
        let listed = |address| {
            let node = ring.nodes.get(address)?;
            let promised = self.promised_to(address).filter(|_| address != asker);
            Some((node.peer(), promised.unwrap_or(node.table.successors())))
        };
        let in_ring = ring.oracle.members().map(Peer::address);
        let answered = self.promised.keys().copied().filter(|&node| node != asker);
        let mut members: Vec<_> = in_ring.chain(answered).filter_map(listed).collect();
        if !self.promised.is_empty() {
            members.sort_unstable_by_key(|(member, _)| member.id());
            members.dedup_by_key(|(member, _)| member.id());
        }
        Graph::new(members)
    }

    fn of<'a>(&'a self, ring: &RingView<'a, I>, node: Address) -> &'a [Peer<I>] {
        let Some(running) = ring.nodes.get(node) else { return &[] };
        self.promised_to(node).unwrap_or(running.table.successors())
    }

    fn first_live(
        &self,
        ring: &RingView<'_, I>,
        node: Address,
        except: Address,
    ) -> Option<Address> {
        let mut entries = self.of(ring, node).iter().map(|entry| entry.address());
        // Old pointers may name a node that has returned, but it is not back until it has a list.
        entries
            .find(|&entry| entry != except && ring.nodes.get(entry).is_some_and(Node::has_joined))
    }
}
