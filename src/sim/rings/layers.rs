//! Passes what happens in a living ring on to each layer.

use std::collections::BTreeMap;
use std::mem;

use super::{Layer, Planned, Scene, layers_of};
use crate::id::Id;
use crate::node::{Address, Peer, rings};
use crate::sim::Setup;
use crate::sim::living::Action;
use crate::sim::measure::Tally;
use crate::sim::monitor::Monitor;
use crate::sim::random::{self, Concern, Luck, Stream};
use crate::sim::world::World;
use crate::time::Time;

pub(in crate::sim) struct Layers<I> {
    all: Vec<Box<dyn Layer<I>>>,
    clock_skew: Time,
    rng: Stream,
}

/// What the host keeps for the layers.
pub(in crate::sim) struct Switchboard<I> {
    /// What nodes have reported, and no layer has heard yet.
    pub reports: Vec<(Peer<I>, rings::Report<I>)>,
    /// The id behind every address that has been handed out.
    pub ids: BTreeMap<Address, I>,
    /// The ids that are about to be brought back.
    pub recalled: Vec<I>,
}

/// The parts of a living ring that the layers see, and whether it is ideal.
pub(in crate::sim) type Parts<'p, I> = (&'p mut World<I>, &'p mut Monitor<I>, bool);

impl<I: Id> Switchboard<I> {
    /// `ids` are those of the starting ring, by slot. Tables may name the crashed ones too.
    pub fn new(setup: &Setup<'_>, ids: &[I]) -> Self {
        let ids = if setup.has_layers() { ids } else { &[] };
        let ids = ids.iter().enumerate().map(|(slot, &id)| (Address::first(slot), id)).collect();
        Self { reports: Vec::new(), ids, recalled: Vec::new() }
    }
}

impl<I: Id> Layers<I> {
    pub fn new(setup: &Setup<'_>, luck: Luck) -> Self {
        let (all, clock_skew) = (layers_of(setup, luck), setup.rings.clock_skew);
        Self { all, clock_skew, rng: luck.stream(Concern::Clocks) }
    }

    pub fn start(&mut self, (world, monitor, is_ideal): Parts<'_, I>) {
        if self.all.is_empty() {
            return;
        }
        self.all.iter().for_each(|layer| monitor.watch(layer.claims()));
        let nodes: Vec<_> = world.nodes.iter().map(|node| node.peer()).collect();
        nodes.iter().for_each(|&node| self.equip((world, monitor, is_ideal), node));
        nodes.iter().for_each(|&node| self.on_admitted((world, monitor, is_ideal), node));
        self.each((world, monitor, is_ideal), |layer, scene| layer.start(scene));
    }

    pub fn equip(&mut self, parts: Parts<'_, I>, node: Peer<I>) {
        if self.all.is_empty() {
            return;
        }
        let skew = random::index(&mut self.rng, self.clock_skew.micros() as usize + 1);
        let state = rings::State::new(Time::from_micros(skew as u64));
        parts.0.nodes.get_mut(node.address()).expect("it has just started").equip(state);
        parts.0.host.switchboard.ids.insert(node.address(), node.id());
        self.each(parts, |layer, scene| layer.equip(scene, node));
    }

    pub fn on_admitted(&mut self, parts: Parts<'_, I>, node: Peer<I>) {
        self.each(parts, |layer, scene| layer.on_admitted(scene, node));
    }

    pub fn before_departure(&mut self, parts: Parts<'_, I>, node: Peer<I>) {
        parts.0.lose_held_lookups(node.address());
        self.each(parts, |layer, scene| layer.before_departure(scene, node));
    }

    pub fn after_departure(&mut self, parts: Parts<'_, I>, node: Peer<I>) {
        self.each(parts, |layer, scene| layer.after_departure(scene, node));
    }

    pub fn hear(&mut self, (world, monitor, is_ideal): Parts<'_, I>) {
        for (node, report) in mem::take(&mut world.host.switchboard.reports) {
            self.each((world, monitor, is_ideal), |layer, scene| layer.hear(scene, node, &report));
        }
    }

    pub fn carry_out(&mut self, (world, monitor, is_ideal): Parts<'_, I>, planned: Planned) {
        let Planned { layer, tag, node } = planned;
        let scene = &mut Scene { world, monitor, is_ideal, layer };
        self.all[usize::from(layer)].carry_out(scene, tag, node);
    }

    pub fn play(&mut self, parts: Parts<'_, I>, action: &Action) {
        self.each(parts, |layer, scene| layer.play(scene, action));
    }

    pub fn moves(&self, world: &World<I>) -> Vec<Action> {
        self.all.iter().flat_map(|layer| layer.moves(world)).collect()
    }

    pub fn are_settled(&self) -> bool {
        self.all.iter().all(|layer| layer.is_settled())
    }

    pub fn check(&mut self, parts: Parts<'_, I>) {
        self.each(parts, |layer, scene| layer.check(scene));
    }

    pub fn finish(&mut self, (world, monitor, is_ideal): Parts<'_, I>, tally: &mut Tally) {
        self.check((world, monitor, is_ideal));
        for (position, layer) in (0..).zip(self.all.drain(..)) {
            layer.finish(&mut Scene { world, monitor, is_ideal, layer: position }, tally);
        }
        world.rules.rings.iter_mut().for_each(|rules| rules.has_ended = true);
    }

    fn each(
        &mut self,
        (world, monitor, is_ideal): Parts<'_, I>,
        mut act: impl FnMut(&mut dyn Layer<I>, &mut Scene<'_, I>),
    ) {
        for (position, layer) in (0..).zip(&mut self.all) {
            act(layer.as_mut(), &mut Scene { world, monitor, is_ideal, layer: position });
        }
    }
}
