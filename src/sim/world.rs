//! The nodes and their surroundings. The world applies events; it never chooses them.

use std::collections::BTreeMap;

use super::Setup;
use super::digest::Digest;
use super::host::{Delivery, Host, Wait};
use super::ledger::Ledger;
use super::measure::{Delivered, Traffic};
use super::network::Links;
use super::nodes::Nodes;
use super::oracle::Oracle;
use super::queue::Queue;
use super::random::Luck;
use super::ring::Start;
use super::rings::Switchboard;
use super::workload::Judge;
use crate::id::{Id, Space};
use crate::node::lookup::{Cause, Decision};
use crate::node::{Address, Command, Input, Node, Peer, Rules, Timer};
use crate::time::Time;

pub(super) struct World<I> {
    pub space: Space,
    pub nodes: Nodes<I>,
    pub host: Host<I>,
    pub rules: Rules,
    /// The running members, in no order.
    pub origins: Vec<Address>,
    /// The side of each machine that a partition has cut off from the rest.
    sides: BTreeMap<u32, u64>,
    /// Nothing before this is measured.
    warmup: Time,
    pub delivered: Delivered,
    pub steps: u64,
}

impl<I: Id> World<I> {
    pub fn new(setup: &Setup<'_>, luck: Luck, tracing: bool) -> Self {
        let (start, space) = (Start::<I>::new(setup.ring, setup.faults, luck), setup.ring.space());
        let upkeep = setup.maintenance.map(|maintenance| maintenance.rules(setup.ring));
        // The oracle goes first, so that the tables can reuse the memory that building it takes.
        let oracle = Oracle::new(start.members(), start.slots().len());
        let mut digest = Digest::default();
        start.members().for_each(|member| digest.add(member.id().folded()));
        let nodes = Nodes::new(start.nodes(upkeep.as_ref(), setup.routing.proximity));
        let (routing, switchboard) =
            (setup.routing_in_force(), Switchboard::new(setup, &start.placement.ids));
        let original_ids =
            (setup.lookups.judge == Judge::OriginalOwner).then_some(start.placement.ids);
        let links = Links::new(setup.network, setup.ring.machines(), luck);
        let host = Host {
            acting: Peer::new(I::ZERO, Address::NOWHERE),
            traffic: Traffic::Lookup,
            queue: Queue::new(links.common_delay(), [routing.timeout, routing.deadline]),
            links,
            machines: start.placement.machines,
            oracle,
            ledger: Ledger::new(space, tracing, original_ids),
            digest,
            news: Vec::new(),
            switchboard,
        };
        Self {
            space,
            origins: nodes.iter().map(|node| node.peer().address()).collect(),
            nodes,
            host,
            rules: Rules { routing, upkeep, rings: setup.rings_rules() },
            sides: BTreeMap::new(),
            warmup: setup.warmup,
            delivered: Delivered::default(),
            steps: 0,
        }
    }

    pub fn now(&self) -> Time {
        self.host.queue.now()
    }

    pub fn is_measuring(&self) -> bool {
        self.now() >= self.warmup
    }

    #[inline(always)]
    pub fn deliver(&mut self, Delivery { from, to, traffic, message }: Delivery<I>) {
        if self.is_cut(from, to) {
            return;
        }
        let is_counted = from != to && self.is_measuring();
        if self.step(to, traffic, Input::Message { from, message }) {
            self.delivered.add(traffic, is_counted.into());
        }
    }

    pub fn fire(&mut self, Wait { owner, traffic, timer }: Wait<I>) {
        if self.nodes.get(owner).is_some() {
            self.step(owner, traffic, Input::Timer(timer));
        } else if let Timer::Lookup(timer) = timer
            && let Some(ticket) = timer.ticket()
        {
            let (now, host) = (self.now(), &mut self.host);
            host.ledger.close(ticket, now, 0, Err(Cause::OriginLeft), None, &host.oracle);
        }
    }

    /// `origin` is a running member.
    #[inline]
    pub fn start_lookup(&mut self, origin: Address, key: I) {
        let ticket = self.host.ledger.open(key, self.now(), self.is_measuring());
        self.host.digest.add(key.folded());
        self.command(origin, Traffic::Lookup, Command::Lookup { key, ticket });
    }

    /// Records a lookup that was to start at `origin`, where no member is running.
    pub fn lose_lookup(&mut self, origin: I, key: I) {
        let (now, is_measuring) = (self.now(), self.is_measuring());
        let Host { ledger, oracle, .. } = &mut self.host;
        let ticket = ledger.open(key, now, is_measuring);
        ledger.note_step(ticket, origin, 0, &Decision::Offer([].into()));
        ledger.close(ticket, now, 0, Err(Cause::OriginLeft), None, oracle);
    }

    #[inline]
    pub fn command(&mut self, node: Address, traffic: Traffic, command: Command<I>) {
        self.step(node, traffic, Input::Command(command));
    }

    pub fn add_node(&mut self, machine: u32, new_node: impl FnOnce(Address) -> Node<I>) -> Address {
        let (address, machines) = (self.nodes.add(new_node), &mut self.host.machines);
        machines.resize(machines.len().max(address.slot() + 1), 0);
        machines[address.slot()] = machine;
        address
    }

    /// Puts the machines of `nodes` on a side of their own, which no message leaves or enters.
    pub fn cut_off(&mut self, nodes: &[Address]) {
        let side = self.sides.values().max().map_or(0, |last| last + 1);
        self.sides.extend(nodes.iter().map(|node| (self.host.machines[node.slot()], side)));
    }

    /// Whether a partition lies between two nodes.
    #[inline]
    pub fn is_cut(&self, one: Address, other: Address) -> bool {
        !self.sides.is_empty() && self.side_of(one) != self.side_of(other)
    }

    pub fn heal(&mut self) {
        self.sides.clear();
    }

    /// The id of a running node, for a message.
    pub fn spell(&self, node: Address) -> String {
        let id = self.nodes.get(node).map(|node| self.space.plain(node.peer().id()));
        id.map(|id| self.space.spell(id)).unwrap_or_default()
    }

    #[cold]
    pub fn side_of(&self, node: Address) -> Option<&u64> {
        self.sides.get(&self.host.machines[node.slot()])
    }

    /// Gives `input` to the node at `address`, if one is running there.
    #[inline(always)]
    fn step(&mut self, address: Address, traffic: Traffic, input: Input<I>) -> bool {
        let now = self.now();
        self.steps += 1;
        self.host.digest.add(now.micros() ^ u64::from(address.bits()) << 32);
        let Some(node) = self.nodes.get_mut(address) else { return false };
        (self.host.acting, self.host.traffic) = (node.peer(), traffic);
        node.step(&self.rules, now, input, &mut self.host);
        true
    }
}
