//! Nodes joining, doing their maintenance and departing, with the oracle and the checkers kept up.

use std::mem;

use rand::Rng;
use rustc_hash::FxHashMap;

use super::host::Event;
use super::pauses::Waiting;
use super::periodic::PeriodicTimers;
use super::{Happening, Hosted, World};
use crate::base::{PlainId, Time};
use crate::protocol::{Address, Input, Node, Peer, Report, TaskId, Traffic};
use crate::sim::control::ChangeMembership;
use crate::sim::random::{self, Generator, RunSeed, Stream};
use crate::sim::slab::fill;
use crate::sim::{Maintenance, Observe, Plan, Setup};

pub(super) struct Membership<I> {
    /// False on a frozen ring, and after the end. Nobody is then admitted.
    pub is_open: bool,
    pub maintenance: Option<Maintenance>,
    /// The nodes that run but are not members yet.
    pub joiners: FxHashMap<I, Joiner>,
    /// The ids that are about to be brought back.
    pub recalled: Vec<PlainId>,
    pub yet_to_return: Vec<PlainId>,
    /// Where each slot's node is in the world's list of running members.
    places: Vec<u32>,
    /// `None` while the timers are off.
    timers: Option<PeriodicTimers>,
    /// Between attempts to join. It keeps the clock moving on a network with no delay.
    retry_pause: Time,
    seed: RunSeed,
    rng: Generator,
}

pub(super) struct Joiner {
    pub address: Address,
    since: Time,
    /// Its last attempt has failed, and it has not been handed another member.
    pub is_idle: bool,
}

impl<I> Membership<I> {
    pub fn new(setup: &Setup<'_>, seed: RunSeed) -> Self {
        Self {
            is_open: setup.is_living(),
            maintenance: setup.maintenance.clone(),
            joiners: FxHashMap::default(),
            recalled: Vec::new(),
            yet_to_return: Vec::new(),
            places: Vec::new(),
            timers: None,
            retry_pause: setup.timeouts.timeout,
            seed,
            rng: seed.generator(Stream::PROTOCOL),
        }
    }
}

impl<P: Hosted> ChangeMembership for World<P> {
    fn join(&mut self, id: PlainId, machine: u32, via: Option<PlainId>) -> Address {
        let (id, now) = (self.space.place(id), self.now());
        let known = (0..self.protocol.acquaintances()).map(|_| self.random_member()).collect();
        let old = self.host.lives.as_mut().and_then(|it| it.begin(id, self.host.queue.last_made()));
        let address = old.unwrap_or_else(|| self.nodes.unused_address());
        self.nodes.insert(self.protocol.joiner(Peer::new(id, address), known));
        self.host.machines.resize(self.slots().max(address.slot() + 1), 0);
        self.host.machines[address.slot()] = machine;
        self.host.queues.iter_mut().for_each(|queues| queues.on_started(machine, now));
        self.set_header(Peer::new(id, address), false);
        self.membership.joiners.insert(id, Joiner { address, since: now, is_idle: true });
        self.observer.last_fault = Some(now);
        self.announce(Happening::Started(Peer::new(id, address)));
        self.retry_join(address, via);
        address
    }

    fn retry_join(&mut self, node: Address, via: Option<PlainId>) -> bool {
        let id = self.nodes.get(node).map(|node| node.peer().id());
        let joiner = id.and_then(|id| self.membership.joiners.get_mut(&id));
        if !joiner.is_some_and(|joiner| mem::take(&mut joiner.is_idle)) {
            return false;
        }
        let named = via.and_then(|via| self.nodes.get(self.member(via)?)).map(Node::peer);
        let bootstrap = named.unwrap_or_else(|| self.random_member());
        self.apply(node, Traffic::JOIN, Input::Join { bootstrap });
        true
    }

    fn depart(&mut self, address: Address, is_graceful: bool) {
        let Some(node) = self.nodes.get(address).map(Node::peer) else { return };
        let (machine, now) = (self.machine_of(address), self.now());
        self.end_pause(machine, true);
        if is_graceful {
            self.apply(address, Traffic::LEAVE, Input::Leave);
        }
        self.announce(Happening::Departing(node));
        self.nodes.remove(address);
        match &mut self.host.lives {
            Some(lives) => lives.end(node),
            None => self.nodes.reuse_slot_of(address),
        }
        self.partitions.on_departure(address, machine);
        if let Some(queues) = &mut self.host.queues {
            self.can_hinder |= queues.on_departed(machine, now, is_graceful);
        }
        if self.is_measuring() {
            self.host.routing_load.close(machine, self.nodes.routed(address));
        }
        if self.membership.joiners.remove(&node.id()).is_none() {
            let place = self.membership.places[address.slot()];
            self.members.swap_remove(place as usize);
            if let Some(moved) = self.members.get(place as usize) {
                self.membership.places[moved.slot()] = place;
            }
            self.host.oracle.remove(node);
            self.observer.last_fault = Some(now);
            self.observer.set_members(now, self.host.oracle.members().len());
        }
        self.announce(Happening::Departed(node));
    }

    fn take_recalled(&mut self) -> Vec<PlainId> {
        mem::take(&mut self.membership.recalled)
    }

    fn start_timers(&mut self) {
        let Membership { maintenance: Some(maintenance), timers: timers @ None, seed, .. } =
            &mut self.membership
        else {
            return;
        };
        *timers = Some(PeriodicTimers::new(maintenance, *seed));
        (0..self.members.len()).for_each(|place| self.start_timers_of(self.members[place]));
        let idle = self.membership.joiners.iter().filter(|(_, joiner)| joiner.is_idle);
        let mut ids: Vec<_> = idle.map(|(&id, _)| id).collect();
        ids.sort_unstable();
        for id in ids {
            let retry = Plan::JoinRetry(self.membership.joiners[&id].address);
            self.host.queue.post(Time::ZERO, Event::Planned(retry));
        }
    }

    #[inline(never)]
    fn tick(&mut self, node: Address, timer: u8) {
        let is_paused = self.is_paused(node);
        let Membership { timers: Some(timers), maintenance: Some(maintenance), .. } =
            &mut self.membership
        else {
            return;
        };
        if self.ended_at.is_some()
            || self.nodes.get(node).is_none()
            || self.host.is_event_outdated(node)
        {
            return;
        }
        if is_paused && !maintenance.skips_missed_rounds {
            return self.hold(node, Waiting::Tick(Plan::Tick { node, timer }));
        }
        let (task, period, random) = timers.tick(timer);
        let next = self.host.queue.place_for_periodic(period);
        fill(next, Event::Planned(Plan::Tick { node, timer }));
        if !is_paused {
            self.apply(node, task.traffic, Input::Task { task, random });
        }
    }

    fn run_task(&mut self, node: Address, task: TaskId) {
        let random = self.membership.rng.next_u64();
        self.apply(node, task.traffic, Input::Task { task, random });
    }

    fn partition(&mut self, nodes: &[Address]) {
        self.partitions.cut_off(nodes.iter().map(|node| self.host.machines[node.slot()]));
        self.can_hinder = true;
    }

    fn heal(&mut self) {
        self.partitions = Default::default();
        self.observer.last_fault = Some(self.now());
    }

    fn suspend(&mut self, nodes: &[Address], lasting: Time) {
        nodes.iter().for_each(|&node| self.pause(self.machine_of(node), lasting));
        self.announce(Happening::Suspended(nodes, lasting));
    }

    fn resume(&mut self, machine: u32) {
        self.end_pause(machine, false);
        self.observer.last_fault = Some(self.now());
    }
}

impl<P: Hosted> World<P> {
    pub(super) fn start_living(&mut self) {
        self.membership.places = vec![0; self.slots()];
        for (place, member) in (0..).zip(&self.members) {
            self.membership.places[member.slot()] = place;
        }
        self.findings.watched = self.attendants.iter().flat_map(|it| it.invariants()).collect();
        let nodes: Vec<_> = self.nodes.iter().map(Node::peer).collect();
        nodes.iter().for_each(|&node| self.set_header(node, true));
        nodes.iter().for_each(|&node| self.announce(Happening::Started(node)));
        nodes.iter().for_each(|&node| self.announce(Happening::Admitted(node)));
        self.announce(Happening::RunStarted);
        self.observer.last_fault = (!self.is_ideal()).then_some(Time::ZERO);
        if self.membership.maintenance.as_ref().is_some_and(|maintenance| maintenance.timers) {
            self.start_timers();
        }
    }

    #[inline]
    pub(super) fn hear_reports(&mut self) {
        if !self.host.reports.is_empty() {
            self.act_on_reports();
        }
    }

    #[inline(never)]
    fn act_on_reports(&mut self) {
        let (mut reports, mut admitted) = (mem::take(&mut self.host.reports), Vec::new());
        // A new member is admitted first, so that the checkers never see it half there.
        for (node, report) in &reports {
            match report {
                _ if !self.membership.is_open => {}
                Report::Joined => admitted.extend(self.admit(*node)),
                Report::JoinFailed => self.on_join_failed(*node),
                Report::Overlay(_) => {}
            }
        }
        self.for_each_attendant(&mut |world, position, it| {
            admitted.iter().for_each(|&node| world.tell(position, it, &Happening::Admitted(node)));
            for (node, report) in &reports {
                if let Report::Overlay(report) = report {
                    world.tell(position, it, &Happening::Report(*node, report));
                }
            }
        });
        self.hear_reports();
        // The list is kept for its memory.
        reports.clear();
        self.host.reports = reports;
        admitted.into_iter().for_each(|node| self.start_maintenance_of(node.address()));
    }

    /// `None` unless `node` was a joiner.
    fn admit(&mut self, node: Peer<P::Id>) -> Option<Peer<P::Id>> {
        let (joiner, now) = (self.membership.joiners.remove(&node.id())?, self.now());
        self.membership.places.resize(self.slots(), 0);
        self.membership.places[joiner.address.slot()] = self.members.len() as u32;
        self.members.push(joiner.address);
        self.host.oracle.insert(node);
        self.set_header(node, true);
        self.observer.set_members(now, self.host.oracle.members().len());
        if self.is_measuring() {
            self.observer.join_latency.record((now - joiner.since).micros());
        }
        Some(node)
    }

    fn set_header(&mut self, node: Peer<P::Id>, has_joined: bool) {
        self.host.headers.iter_mut().for_each(|headers| headers.set(node, has_joined));
    }

    fn start_maintenance_of(&mut self, node: Address) {
        let Membership { maintenance: Some(maintenance), timers: Some(_), .. } = &self.membership
        else {
            return;
        };
        let tasks = maintenance.after_join.clone();
        self.start_timers_of(node);
        for task in tasks {
            self.run_task(node, TaskId { traffic: Traffic::JOIN, ..task });
        }
    }

    fn start_timers_of(&mut self, node: Address) {
        for (timer, wait) in self.membership.timers.iter_mut().flat_map(PeriodicTimers::first_ticks)
        {
            self.host.queue.post(wait, Event::Planned(Plan::Tick { node, timer }));
        }
    }

    fn on_join_failed(&mut self, node: Peer<P::Id>) {
        self.membership.joiners.entry(node.id()).and_modify(|joiner| joiner.is_idle = true);
        if self.membership.timers.is_some() {
            let retry = Event::Planned(Plan::JoinRetry(node.address()));
            self.host.queue.post(self.membership.retry_pause, retry);
        }
    }

    fn random_member(&mut self) -> Peer<P::Id> {
        let address = self.members[random::index(&mut self.membership.rng, self.members.len())];
        self.nodes.get(address).expect("the list holds running members").peer()
    }
}
