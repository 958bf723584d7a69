//! The nodes of one protocol, and their surroundings.

mod arrivals;
mod attendant;
mod census;
mod event_loop;
mod headers;
mod host;
mod hosted;
mod intercept;
mod limits;
mod lives;
mod membership;
mod nodes;
mod observer;
mod origins;
mod partitions;
mod pauses;
mod periodic;
mod reception;
mod routing_load;
mod tracker;

use std::any::Any;

pub(crate) use attendant::{
    Attendant, Checker, CheckerContext, Happening, Workload, WorkloadContext,
};
pub(crate) use hosted::Hosted;
pub(crate) use nodes::NodeStore;

use super::measure::{ByTraffic, Timeline};
use super::network::{Links, Machines};
use super::queue::Queue;
use super::random::{Generator, RunSeed, Stream};
use super::start::{Start, Status};
use super::workload::Judge;
use super::{Action, Control, Digest, Findings, Observe, Oracle, Setup};
use crate::base::{PlainId, Space, Time};
use crate::protocol::{Address, Node, Timeouts};
use arrivals::Arrivals;
use headers::Headers;
use host::Host;
use lives::Lives;
use membership::Membership;
use observer::Observer;
use partitions::Partitions;
use pauses::Pauses;
use routing_load::RoutingLoad;
use tracker::LookupTracker;

pub(crate) struct World<P: Hosted> {
    pub space: Space,
    pub protocol: P,
    pub nodes: NodeStore<P::Node>,
    /// The running members, in no order.
    pub members: Vec<Address>,
    pub findings: Findings,
    /// The messages that have reached another node since the warm-up.
    pub delivered: ByTraffic,
    host: Host<P>,
    arrivals: Arrivals<P::Id>,
    membership: Membership<P::Id>,
    /// None on a frozen ring. Few outlast the end, while the last lookups finish.
    attendants: Vec<Attendant<P>>,
    observer: Observer,
    ended_at: Option<Time>,
    partitions: Partitions,
    pauses: Pauses<P>,
    /// False for as long as every message that arrives goes straight to its node.
    can_hinder: bool,
    /// How many keys are placed on the ring, and what draws them.
    keys: (u64, Generator),
    has_virtual_nodes: bool,
}

impl<P: Hosted> World<P> {
    /// The world at time zero. `nodes` builds the starting nodes, and `attendants` is asked for only
    /// if the ring is living.
    pub fn new(
        setup: &Setup<'_>,
        seed: RunSeed,
        is_tracing: bool,
        protocol: P,
        nodes: impl FnOnce(&Start<P::Id>) -> NodeStore<P::Node>,
        attendants: impl FnOnce(&Self) -> Vec<Attendant<P>>,
    ) -> Box<Self> {
        let (start, space) = (Start::new(&setup.ids, &setup.failures, seed), setup.ids.space());
        let oracle = Oracle::new(start.members(), start.slots().len());
        let mut digest = Digest::default();
        start.members().for_each(|member| digest.add(space.fold(member.id())));
        let mut nodes = nodes(&start);
        nodes.reserved = if setup.failures.has_dead_pointers { start.slots().len() } else { 0 };
        let original = (setup.lookups.judge == Judge::OriginalOwner)
            .then(|| start.slots().map(|slot| start.placement.peer(slot)).collect());

        let Timeouts { timeout, retries, deadline, .. } = setup.timeouts;
        let observer = Observer::new(start.members().count(), setup.warmup);
        let links = Links::new(setup.network, setup.ids.machines(), seed);
        let mut queues = Machines::new(setup, seed);
        if let Some(queues) = &mut queues {
            let running = start.slots().filter(|&slot| start.is_running(slot));
            running.for_each(|slot| queues.on_started(start.placement.machines[slot], Time::ZERO));
        }
        let crashed = start.slots().filter(|&slot| start.status(slot) == Status::Crashed);
        let crashed = crashed.map(|slot| start.placement.peer(slot));
        let lives = setup.same_address.then(|| Box::new(Lives::new(crashed)));
        let mut world = Box::new(Self {
            space,
            protocol,
            members: nodes.iter().map(|node| node.peer().address()).collect(),
            nodes,
            findings: Findings::default(),
            delivered: ByTraffic::default(),
            ended_at: None,
            arrivals: Arrivals::new(setup, seed),
            membership: Membership::new(setup, seed),
            attendants: Vec::new(),
            observer,
            partitions: Partitions::default(),
            pauses: Pauses::new(),
            can_hinder: setup.same_address || setup.network.processing.is_some(),
            keys: (setup.keys.count.0, seed.generator(Stream::KEYS)),
            has_virtual_nodes: setup.ids.ids_per_machine() > 1,
            host: Host {
                space,
                queue: Queue::new(
                    links.common_delay(),
                    &setup.constant_periods(),
                    [timeout, deadline, timeout.times(retries + 1)],
                ),
                links,
                queues,
                lost: Default::default(),
                sent: ByTraffic::default(),
                lives,
                warmup: setup.warmup,
                routing_load: RoutingLoad::new(),
                machines: start.placement.machines,
                headers: setup
                    .maintenance
                    .as_ref()
                    .is_some_and(|it| it.reads_headers)
                    .then(Headers::new),
                oracle,
                lookups: LookupTracker::new(space, is_tracing, setup.by_level, original),
                digest,
                reports: Vec::new(),
            },
        });
        if setup.is_living() {
            let measured_secs = setup.expected_secs() - setup.warmup.secs();
            world.host.lookups.timeline = Some(Timeline::new(setup.warmup, measured_secs));
            world.attendants = attendants(&world);
            world.start_living();
        }
        world
    }

    #[inline]
    pub fn now(&self) -> Time {
        self.host.queue.now()
    }

    #[inline]
    pub fn is_measuring(&self) -> bool {
        self.host.is_measuring()
    }

    pub fn oracle(&self) -> &Oracle<P::Id> {
        &self.host.oracle
    }

    /// Every address has a slot below this.
    pub fn slots(&self) -> usize {
        self.host.machines.len()
    }

    /// Whether every member's routing state is the true one, and nobody is still trying to join.
    pub fn is_ideal(&self) -> bool {
        self.membership.joiners.is_empty() && self.observer.is_flawless
    }

    /// After the end: the ids of the machines that are away, and would have come back.
    pub fn yet_to_return(&self) -> impl Iterator<Item = P::Id> {
        self.membership.yet_to_return.iter().map(|&id| self.space.place(id))
    }

    /// Whether a partition lies between two nodes.
    #[inline]
    pub fn is_cut(&self, one: Address, other: Address) -> bool {
        !self.partitions.is_whole() && self.side_of(one) != self.side_of(other)
    }

    /// 0 unless a partition has cut the node off.
    #[cold]
    pub fn side_of(&self, node: Address) -> u64 {
        self.partitions.side_of(node, self.nodes.get(node).map(|_| self.machine_of(node)))
    }

    /// The id of a running node, for a message.
    pub fn name_of(&self, node: Address) -> String {
        self.id_at(node).map(|id| self.space.format_id(id)).unwrap_or_default()
    }

    /// The checker of type `C`, while the ring is living.
    pub fn checker<C: Checker<P>>(&self) -> Option<&C> {
        self.attendants.iter().find_map(|checker| (&**checker as &dyn Any).downcast_ref())
    }
}

impl<P: Hosted> Observe for World<P> {
    fn space(&self) -> Space {
        self.space
    }

    fn now(&self) -> Time {
        self.now()
    }

    fn is_measuring(&self) -> bool {
        self.is_measuring()
    }

    fn running_members(&self) -> &[Address] {
        &self.members
    }

    fn id_at(&self, node: Address) -> Option<PlainId> {
        Some(self.space.plain(self.nodes.get(node)?.peer().id()))
    }

    fn machine_of(&self, node: Address) -> u32 {
        self.host.machines[node.slot()]
    }

    fn round_trip(&self, from: Address, to: Address) -> Option<Time> {
        self.host.links.round_trip(|| (self.machine_of(from), self.machine_of(to)))
    }

    fn member(&self, id: PlainId) -> Option<Address> {
        self.oracle().member(self.space.place(id))
    }

    fn address_of(&self, id: PlainId) -> Option<Address> {
        let id = self.space.place(id);
        self.oracle().member(id).or_else(|| Some(self.membership.joiners.get(&id)?.address))
    }

    fn hears_requests(&self, node: Address) -> bool {
        self.is_running(node) && !self.is_rejoining(node)
    }

    fn is_waiting_to_retry(&self, id: PlainId) -> bool {
        self.membership.joiners.get(&self.space.place(id)).is_some_and(|joiner| joiner.is_idle)
    }

    fn ids_taken(&self) -> usize {
        self.oracle().members().len() + self.membership.joiners.len()
    }

    fn owner_of(&self, key: PlainId) -> PlainId {
        self.space.plain(P::owner(self.oracle(), self.space.place(key)).id())
    }

    fn findings(&self) -> &Findings {
        &self.findings
    }

    fn ideal_since(&self) -> Option<Time> {
        self.is_ideal().then_some(self.observer.last_flawed)
    }

    fn moves(&self) -> Vec<Action> {
        let moves = |it: &Attendant<P>| {
            if let Attendant::Workload(it) = it { it.moves(self) } else { Vec::new() }
        };
        self.attendants.iter().flat_map(moves).collect()
    }

    fn allows(&self, action: &Action) -> bool {
        self.attendants
            .iter()
            .any(|it| matches!(it, Attendant::Workload(it) if it.allows(self, action)))
    }

    fn are_checkers_settled(&self) -> bool {
        self.attendants.iter().all(|checker| checker.is_settled())
    }
}

impl<P: Hosted> Control for World<P> {
    fn erased(&mut self) -> &mut dyn Control {
        self
    }
}
