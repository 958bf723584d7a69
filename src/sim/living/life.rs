//! Nodes joining, doing their chores and departing. Whoever chooses those events calls in here,
//! and the oracle and the monitors are kept up with what follows.

use std::collections::BTreeMap;
use std::mem;

use rand::Rng;

use super::Maintenance;
use super::metronome::Metronome;
use super::observer::Observer;
use crate::id::Id;
use crate::node::upkeep::{Chore, News, Upkeep};
use crate::node::{Address, Command, Node, Peer, Table};
use crate::sim::Setup;
use crate::sim::host::Event;
use crate::sim::measure::Traffic;
use crate::sim::monitor::Monitor;
use crate::sim::random::{self, Concern, Luck, Stream};
use crate::sim::rings::{Layers, Parts};
use crate::sim::world::World;
use crate::time::Time;

pub(in crate::sim) struct Life<I> {
    maintenance: Option<Maintenance>,
    luck: Luck,
    /// The nodes that run but are not members yet.
    joiners: BTreeMap<I, Joiner>,
    /// Where each slot's member is in the world's list of origins.
    origin_places: Vec<u32>,
    /// `None` while the timers are off.
    metronome: Option<Metronome>,
    rng: Stream,
    pub observer: Observer<I>,
    pub monitor: Monitor<I>,
    pub layers: Layers<I>,
}

struct Joiner {
    address: Address,
    since: Time,
    /// Its last attempt has failed, and it has not been handed another member.
    is_idle: bool,
}

impl<I: Id> Life<I> {
    pub fn new(setup: &Setup<'_>, luck: Luck, world: &mut World<I>) -> Self {
        let mut origin_places = vec![0; world.host.machines.len()];
        for (place, origin) in (0..).zip(&world.origins) {
            origin_places[origin.slot()] = place;
        }
        let mut life = Self {
            maintenance: setup.maintenance.cloned(),
            luck,
            joiners: BTreeMap::new(),
            origin_places,
            metronome: None,
            rng: luck.stream(Concern::Protocol),
            observer: Observer::new(setup, luck, world),
            monitor: Monitor::new(
                world,
                setup.maintenance.is_some_and(|it| it.judge_false_suspicion),
            ),
            layers: Layers::new(setup, luck),
        };
        life.with_layers(world, Layers::start);
        if setup.maintenance.is_some_and(|maintenance| maintenance.timers) {
            life.start_timers(world);
        }
        life
    }

    /// The node that has `id`, be it a member or still joining.
    pub fn address_of(&self, world: &World<I>, id: I) -> Option<Address> {
        let joining = || self.joiners.get(&id).map(|joiner| joiner.address);
        world.host.oracle.member(id).or_else(joining)
    }

    pub fn is_member(&self, node: Peer<I>) -> bool {
        !self.joiners.contains_key(&node.id())
    }

    /// Whether `node` is a joiner whose last attempt has failed.
    pub fn is_waiting_to_retry(&self, node: Peer<I>) -> bool {
        self.joiners.get(&node.id()).is_some_and(|joiner| joiner.is_idle)
    }

    /// How many ids are in use.
    pub fn ids_taken(&self, world: &World<I>) -> usize {
        world.host.oracle.members().len() + self.joiners.len()
    }

    pub fn start_timers(&mut self, world: &mut World<I>) {
        let Some(maintenance) = self.maintenance.as_ref().filter(|_| self.metronome.is_none())
        else {
            return;
        };
        let metronome = self.metronome.insert(Metronome::new(maintenance, self.luck));
        world.origins.iter().for_each(|&node| metronome.start(&mut world.host, node));
        for joiner in self.joiners.values().filter(|joiner| joiner.is_idle) {
            world.host.queue.post(Time::ZERO, Event::JoinRetry(joiner.address));
        }
    }

    /// Starts a node with `id`, which is free, and hands it the member `via` or a random one.
    pub fn join(&mut self, world: &mut World<I>, id: I, machine: u32, via: Option<I>) -> Peer<I> {
        let remembered = world.acquaintances(&mut self.rng);
        let upkeep = Some(Upkeep::new(None, remembered));
        let new_node = |address| Node::new(Table::new(Peer::new(id, address), &[], &[]), upkeep);
        let address = world.add_node(machine, new_node);
        self.joiners.insert(id, Joiner { address, since: world.now(), is_idle: true });
        self.observer.on_fault(world.now());
        self.with_layers(world, |layers, ring| layers.equip(ring, Peer::new(id, address)));
        self.retry_join(world, address, via);
        Peer::new(id, address)
    }

    /// Hands a joiner whose last attempt failed another member. Returns whether it was one.
    pub fn retry_join(&mut self, world: &mut World<I>, node: Address, via: Option<I>) -> bool {
        let joiner = world.nodes.get(node).and_then(|node| self.joiners.get_mut(&node.peer().id()));
        if !joiner.is_some_and(|joiner| mem::take(&mut joiner.is_idle)) {
            return false;
        }
        let named = via.and_then(|via| world.nodes.get(world.host.oracle.member(via)?));
        let bootstrap = named.map_or_else(|| world.random_member(&mut self.rng), Node::peer);
        world.command(node, Traffic::Join, Command::Join { bootstrap });
        self.take_news(world);
        true
    }

    /// Stops a running node, which is not the last running member.
    pub fn depart(&mut self, world: &mut World<I>, node: Peer<I>, is_graceful: bool) {
        let address = node.address();
        if is_graceful && self.maintenance.is_some() {
            world.command(address, Traffic::Leave, Command::Leave);
        }
        self.with_layers(world, |layers, ring| layers.before_departure(ring, node));
        self.monitor.before_departure(world, address);
        world.nodes.remove(address);
        if self.joiners.remove(&node.id()).is_none() {
            let place = self.origin_places[address.slot()];
            world.origins.swap_remove(place as usize);
            if let Some(moved) = world.origins.get(place as usize) {
                self.origin_places[moved.slot()] = place;
            }
            world.host.oracle.remove(node);
            self.observer.on_departed(world, node);
        }
        self.monitor.after_departure(world, address);
        self.with_layers(world, |layers, ring| layers.after_departure(ring, node));
    }

    /// A node's periodic timer is due.
    #[inline]
    pub fn tick(&mut self, world: &mut World<I>, node: Address, beat: u8) {
        if let Some(metronome) = &mut self.metronome
            && world.nodes.get(node).is_some()
        {
            let (chore, luck) = metronome.tick(&mut world.host, node, beat);
            world.command(node, Traffic::of(chore), Command::Chore { chore, luck });
        }
    }

    /// Has a member do one chore out of turn.
    pub fn perform(&mut self, world: &mut World<I>, node: Address, chore: Chore, traffic: Traffic) {
        world.command(node, traffic, Command::Chore { chore, luck: self.rng.next_u64() });
        self.take_news(world);
    }

    /// Acts on what nodes have announced. It is due after every step that leaves news.
    pub fn take_news(&mut self, world: &mut World<I>) {
        let mut news = mem::take(&mut world.host.news);
        // A new member is admitted first, so that the monitors never see it half there.
        let joined = news.iter().find(|(_, news)| matches!(news, News::Joined));
        let admitted = joined.map(|&(node, _)| self.admit(world, node));
        for (node, news) in news.drain(..) {
            match news {
                News::JoinFailed => self.on_join_failed(world, node),
                News::ListChanged | News::PredecessorChanged => {
                    self.observer.on_changed(world, node.address());
                }
                _ => {}
            }
            self.monitor.hear(world, node.address(), news);
        }
        world.host.news = news;
        if world.rules.rings.is_some() {
            self.tell_layers(world, admitted);
        }
        if let Some((node, metronome)) = admitted.zip(self.metronome.as_mut()) {
            metronome.start(&mut world.host, node);
            self.perform(world, node, Chore::Stabilize, Traffic::Join);
            self.perform(world, node, Chore::FillFingers, Traffic::Join);
        }
    }

    pub fn with_layers(
        &mut self,
        world: &mut World<I>,
        act: impl FnOnce(&mut Layers<I>, Parts<'_, I>),
    ) {
        let is_ideal = self.is_ideal();
        act(&mut self.layers, (world, &mut self.monitor, is_ideal));
    }

    /// Whether every pointer is the true one, and nobody is still trying to join.
    pub fn is_ideal(&self) -> bool {
        self.joiners.is_empty() && self.observer.health.is_flawless()
    }

    /// If the ring is ideal, when it last was not.
    pub fn ideal_since(&self) -> Option<Time> {
        self.is_ideal().then(|| self.observer.health.last_flawed())
    }

    #[cold]
    fn tell_layers(&mut self, world: &mut World<I>, admitted: Option<Address>) {
        if let Some(node) = admitted.and_then(|node| world.nodes.get(node)).map(Node::peer) {
            self.with_layers(world, |layers, ring| layers.on_admitted(ring, node));
        }
        self.with_layers(world, Layers::hear);
        if !world.host.news.is_empty() {
            self.take_news(world);
        }
    }

    fn admit(&mut self, world: &mut World<I>, node: Peer<I>) -> Address {
        let joiner = self.joiners.remove(&node.id()).expect("only a joiner can join");
        self.origin_places.resize(world.host.machines.len(), 0);
        self.origin_places[joiner.address.slot()] = world.origins.len() as u32;
        world.origins.push(joiner.address);
        world.host.oracle.insert(node);
        self.observer.on_admitted(world, node, joiner.since);
        joiner.address
    }

    fn on_join_failed(&mut self, world: &mut World<I>, node: Peer<I>) {
        self.joiners.entry(node.id()).and_modify(|joiner| joiner.is_idle = true);
        if self.metronome.is_some() {
            // The pause keeps the clock moving on a network with no delay.
            let pause = world.rules.routing.timeout;
            world.host.queue.post(pause, Event::JoinRetry(node.address()));
        }
    }
}

impl<I: Id> World<I> {
    pub fn random_member(&self, rng: &mut Stream) -> Peer<I> {
        let address = self.origins[random::index(rng, self.origins.len())];
        self.nodes.get(address).expect("every origin is running").peer()
    }

    fn acquaintances(&self, rng: &mut Stream) -> Vec<Peer<I>> {
        let count = self.rules.upkeep.as_ref().map_or(0, |rules| rules.acquaintances());
        (0..count).map(|_| self.random_member(rng)).collect()
    }
}
