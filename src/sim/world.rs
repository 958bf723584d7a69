//! The nodes and their surroundings. The world applies events; it never chooses them.

use super::Setup;
use super::digest::Digest;
use super::host::Host;
use super::ledger::Ledger;
use super::network::Links;
use super::nodes::Nodes;
use super::oracle::Oracle;
use super::queue::Queue;
use super::random::Luck;
use super::ring::Start;
use crate::id::Id;
use crate::node::{Address, Command, Input, Message, Node, Peer, Rules, Timer};
use crate::time::Time;

pub(super) struct World<I> {
    pub nodes: Nodes<I>,
    pub host: Host<I>,
    rules: Rules,
    /// Nothing before this is measured.
    warmup: Time,
    pub messages_delivered: u64,
}

impl<I: Id> World<I> {
    pub fn new(setup: &Setup<'_>, luck: Luck, tracing: bool) -> Self {
        let start = Start::<I>::new(setup.ring, setup.faults, luck);
        // The oracle goes first, so that the tables can reuse the memory that building it takes.
        let oracle = Oracle::new(start.members(), start.slots().len());
        let mut digest = Digest::default();
        start.members().for_each(|member| digest.add(member.id().folded()));
        let nodes = Nodes::new(start.tables().map(|table| table.map(Node::new)).collect());
        let host = Host {
            acting: Peer::new(I::ZERO, Address::NOWHERE),
            queue: Queue::new([setup.routing.timeout, setup.routing.deadline]),
            links: Links::new(setup.network, setup.ring.machines(), luck),
            machines: start.placement.machines,
            oracle,
            ledger: Ledger::new(setup.ring.space(), tracing),
            digest,
        };
        let rules = Rules { routing: setup.routing.clone() };
        Self { nodes, host, rules, warmup: setup.warmup, messages_delivered: 0 }
    }

    pub fn now(&self) -> Time {
        self.host.queue.now()
    }

    pub fn is_measuring(&self) -> bool {
        self.now() >= self.warmup
    }

    #[inline]
    pub fn deliver(&mut self, from: Address, to: Address, message: Message<I>) {
        let is_counted = from != to && self.is_measuring();
        if self.step(to, Input::Message { from, message }) {
            self.messages_delivered += u64::from(is_counted);
        }
    }

    pub fn fire(&mut self, owner: Address, timer: Timer<I>) {
        self.step(owner, Input::Timer(timer));
    }

    /// `origin` is a running member.
    #[inline]
    pub fn start_lookup(&mut self, origin: Address, key: I) {
        let ticket = self.host.ledger.open(key, self.now(), self.is_measuring());
        self.host.digest.add(key.folded());
        self.step(origin, Input::Command(Command::Lookup { key, ticket }));
    }

    /// Gives `input` to the node at `address`, if one is running there.
    #[inline]
    fn step(&mut self, address: Address, input: Input<I>) -> bool {
        let now = self.now();
        self.host.digest.add(now.micros() ^ u64::from(address.bits()) << 32);
        let Some(node) = self.nodes.get_mut(address) else { return false };
        self.host.acting = node.peer();
        node.step(&self.rules, now, input, &mut self.host);
        true
    }
}
