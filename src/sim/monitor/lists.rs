//! The successor lists as the monitors count them, and who leans on whom.

use std::collections::{BTreeMap, BTreeSet};

use super::Snapshot;
use crate::id::Id;
use crate::node::{Address, Peer, Token};
use crate::sim::world::World;

pub(super) struct Lists<I> {
    /// A `Zave2017` step takes effect when it is answered. These are the lists that replies in
    /// flight will bring, by asker.
    promised: BTreeMap<Address, Promise<I>>,
    pub departures: u64,
    /// Each slot's best successor.
    best: Vec<Option<Address>>,
    /// The same, as (best successor, member), so that a failure finds whom it affects.
    leaning: BTreeSet<(Address, Address)>,
}

struct Promise<I> {
    token: Token,
    list: Vec<Peer<I>>,
    departures_before: u64,
}

impl<I: Id> Lists<I> {
    pub fn new(world: &World<I>) -> Self {
        let (promised, leaning) = Default::default();
        let best = vec![None; world.host.machines.len()];
        let mut lists = Self { promised, departures: 0, best, leaning };
        for &member in &world.origins {
            lists.best[member.slot()] = lists.first_live(world, member, Address::NOWHERE);
        }
        let leans = |&member: &Address| Some((lists.best[member.slot()]?, member));
        lists.leaning = world.origins.iter().filter_map(leans).collect();
        lists
    }

    /// `answerer` has answered `asker`. Returns whether that changes the asker's list.
    pub fn promise(
        &mut self,
        world: &World<I>,
        answerer: Address,
        asker: Address,
        token: Token,
    ) -> bool {
        let foresee = || {
            let node = world.nodes.get(asker).filter(|node| node.awaits(token))?;
            let view = world.nodes.get(answerer)?.view();
            let list = node.list_after(world.rules.upkeep.as_ref()?, &view)?;
            (list != node.table().successors()).then_some(list)
        };
        let promise =
            foresee().map(|list| Promise { token, list, departures_before: self.departures });
        promise.map(|promise| self.promised.insert(asker, promise)).is_some()
    }

    /// Catches up with a node whose list may have changed, or which has gone.
    pub fn refresh(&mut self, world: &World<I>, node: Address) {
        if let Some(Promise { token, .. }) = self.promised.get(&node)
            && !world.nodes.get(node).is_some_and(|node| node.awaits(*token))
        {
            self.promised.remove(&node);
        }
        self.best.resize(world.host.machines.len(), None);
        let new = self.first_live(world, node, Address::NOWHERE);
        let old = std::mem::replace(&mut self.best[node.slot()], new);
        if old != new {
            old.map(|old| self.leaning.remove(&(old, node)));
            self.leaning.extend(new.map(|new| (new, node)));
        }
    }

    pub fn promised_to(&self, node: Address) -> Option<&[Peer<I>]> {
        self.promised.get(&node).map(|promise| &promise.list[..])
    }

    /// If `node` has been promised a list, whether any departure has been judged by it.
    pub fn was_promise_relied_on(&self, node: Address) -> Option<bool> {
        self.promised.get(&node).map(|promise| promise.departures_before < self.departures)
    }

    /// The members whose best successor is `node`.
    pub fn leaning_on(&self, node: Address) -> impl Iterator<Item = Address> {
        let all = (node, Address::first(0))..=(node, Address::NOWHERE);
        self.leaning.range(all).map(|&(_, member)| member)
    }

    /// A member that `node`'s failure would leave without a live entry.
    pub fn stranded_without(&self, world: &World<I>, node: Address) -> Option<Address> {
        self.leaning_on(node)
            .find(|&member| member != node && self.first_live(world, member, node).is_none())
    }

    /// The running members, and the joiners that have been answered.
    pub fn snapshot<'a>(&'a self, world: &'a World<I>) -> Snapshot<'a, I> {
        let listed = |node| Some((world.nodes.get(node)?.peer(), self.of(world, node)));
        let in_ring = world.host.oracle.members().map(Peer::address);
        let mut members: Vec<_> =
            in_ring.chain(self.promised.keys().copied()).filter_map(listed).collect();
        if !self.promised.is_empty() {
            members.sort_by_key(|(member, _)| member.id());
            members.dedup_by_key(|(member, _)| member.id());
        }
        Snapshot::new(members)
    }

    fn of<'a>(&'a self, world: &'a World<I>, node: Address) -> &'a [Peer<I>] {
        let Some(running) = world.nodes.get(node) else { return &[] };
        self.promised_to(node).unwrap_or(running.table().successors())
    }

    fn first_live(&self, world: &World<I>, node: Address, except: Address) -> Option<Address> {
        let mut entries = self.of(world, node).iter().map(|entry| entry.address());
        entries.find(|&entry| entry != except && world.nodes.get(entry).is_some())
    }
}
