//! The starting nodes, whose tables are built in one sweep over the sorted ids.

mod circle;

use std::{iter, mem};

use rand::RngExt;
use rustc_hash::FxHashMap;

use super::node::{Node, Slots, Table, maintenance};
use super::settings::{Faults, Override, Ring, Setup, Shape};
use crate::base::{Fraction, Id, PlainId, Space};
use crate::overlays::Watch;
use crate::protocol::{Address, Peer};
use crate::sim::Links;
use crate::sim::random::{self, Generator, RunSeed, Stream};
use crate::sim::start::{Placement, Start, Status};
use circle::Circle;

const NEWCOMERS: Stream = Stream(3);
const DAMAGED_FINGERS: Stream = Stream(4);
const ACQUAINTANCES: Stream = Stream(24);

/// For each slot, the node that runs there, if one does.
pub(crate) fn starting_nodes<'a, I: Id>(
    setup: &Setup<'a>,
    start: &'a Start<I>,
    seed: RunSeed,
    watch: Watch,
) -> impl ExactSizeIterator<Item = Option<Node<I>>> + use<'a, I> {
    let (mut builder, mut rng) =
        (TableBuilder::new(setup, start, seed), seed.generator(ACQUAINTANCES));
    let acquaintances = setup.rules().maintenance.map(|rules| rules.acquaintances());
    let acquaintances = acquaintances.or((watch == Watch::Pointers).then_some(0));
    start.slots().map(move |slot| {
        start.is_running(slot).then(|| {
            let anyone = |_| start.placement.peer(random::index(&mut rng, start.slots().len()));
            let known = acquaintances.map(|count| (0..count).map(anyone).collect());
            let state =
                known.map(|known| maintenance::State::new(Some(builder.predecessor(slot)), known));
            Node::new(builder.build(slot), state)
        })
    })
}

/// For each machine, whether it joined after the fingers were built.
fn draw_newcomers(setup: &Setup<'_>, seed: RunSeed) -> Vec<bool> {
    let mut are_new = vec![false; setup.ids.machines()];
    let count = setup.faults.newcomers.of(are_new.len());
    if count > 0 {
        let mut machines: Vec<_> = (0..are_new.len()).collect();
        for &machine in random::choose(&mut seed.generator(NEWCOMERS), &mut machines, count) {
            are_new[machine] = true;
        }
    }
    are_new
}

struct TableBuilder<'a, I: Id> {
    ring: &'a Ring,
    faults: &'a Faults,
    /// Whether each finger brings the nodes after it.
    proximity: bool,
    space: Space,
    slots: Slots,
    /// Only where fingers are chosen by their delays.
    links: Option<Links>,
    placement: &'a Placement<I>,
    /// By machine.
    newcomers: Vec<bool>,
    overrides: FxHashMap<I, &'a Override>,
    /// The nodes that successor lists know.
    in_lists: Circle<'a, I>,
    /// The nodes that fingers know.
    in_fingers: Circle<'a, I>,
    /// The powers of two, falling.
    offsets: Vec<I>,
    /// For each of those, where the last node's search ended. Starts only move clockwise.
    cursors: Vec<usize>,
    rng: Generator,
    /// How many dead fingers name each node so far.
    dead_pointers: FxHashMap<Address, u32>,
    successors: Vec<Peer<I>>,
    fingers: Vec<Peer<I>>,
}

impl<'a, I: Id> TableBuilder<'a, I> {
    fn new(setup: &Setup<'a>, start: &'a Start<I>, seed: RunSeed) -> Self {
        let (Setup { ring, faults, .. }, placement) = (*setup, &start.placement);
        let (space, newcomers) = (ring.ids().space(), draw_newcomers(setup, seed));
        let overrides = ring.overrides.iter().map(|(id, pointers)| (space.place(*id), pointers));
        Self {
            ring,
            faults,
            proximity: setup.routing.proximity,
            space,
            slots: ring.slots(),
            links: (ring.nearest_among.0 > 1)
                .then(|| Links::new(setup.network, ring.ids().machines(), seed)),
            placement,
            overrides: overrides.collect(),
            in_lists: Circle::without(placement, |slot| {
                faults.successors_repaired && start.status(slot) == Status::Crashed
            }),
            in_fingers: Circle::without(placement, |slot| {
                newcomers[placement.machines[slot] as usize]
            }),
            newcomers,
            offsets: (0..space.bits()).rev().map(|slot| space.power_of_two(slot)).collect(),
            cursors: vec![0; space.bits() as usize],
            rng: seed.generator(DAMAGED_FINGERS),
            dead_pointers: FxHashMap::default(),
            successors: Vec::new(),
            fingers: Vec::new(),
        }
    }

    /// The table of a node that has not crashed. Slots must be asked for in rising order.
    fn build(&mut self, slot: usize) -> Table<I> {
        let me = self.placement.peer(slot);
        self.find_successors(slot);
        self.fingers.clear();
        let is_newcomer = self.newcomers[self.placement.machines[slot] as usize];
        if !is_newcomer && self.ring.start == Shape::Ideal {
            if self.slots.are_plain() {
                let position = self.in_fingers.position_of(slot);
                self.in_fingers.find_fingers(
                    position,
                    &self.offsets,
                    &mut self.cursors,
                    &mut self.fingers,
                );
                self.fingers.reverse();
            } else {
                self.choose_fingers(slot)
            }
        }
        self.damage(me, self.faults.missing_fingers, false);
        if self.proximity {
            self.add_followers(me);
        }
        self.damage(me, self.faults.dead_fingers, true);
        if let Some(pointers) = self.overrides.get(&me.id()) {
            self.apply(me, pointers);
        }
        Table::starting(me, &self.successors, &self.fingers, &self.placement.ids)
    }

    /// With that `chance`, takes each finger out, or leaves it `as_dead`. The successor is spared.
    fn damage(&mut self, me: Peer<I>, chance: Fraction, as_dead: bool) {
        if chance.0 == 0.0 {
            return;
        }
        self.fingers.retain_mut(|finger| {
            let is_hit = *finger != self.successors[0]
                && self.faults.damages(self.space.level(me.id().distance_to(finger.id())))
                && self.rng.random_bool(chance.0);
            if is_hit && as_dead {
                // Each has an address of its own, so that finding one dead tells nothing of another.
                let others = self.dead_pointers.entry(finger.address()).or_default();
                *finger = Peer::new(finger.id(), finger.address().later_occupant(*others));
                *others += 1;
            }
            !is_hit || as_dead
        });
    }

    fn predecessor(&self, slot: usize) -> Peer<I> {
        let pointers = self.overrides.get(&self.placement.ids[slot]);
        let named = pointers.and_then(|pointers| pointers.predecessor);
        match named.and_then(|id| self.placement.slot_of(self.space.place(id))) {
            Some(slot) => self.placement.peer(slot),
            None => {
                let (position, size) = (self.in_lists.position_of(slot), self.in_lists.len());
                self.in_lists.peer(self.ring.start.before(position, size))
            }
        }
    }

    fn find_successors(&mut self, slot: usize) {
        let (own, size) = (self.in_lists.position_of(slot), self.in_lists.len());
        let after = |position| self.ring.start.after(position, size);
        // A node alone is its own successor; otherwise a list stops short of its owner.
        let onward = |&position: &usize| Some(after(position)).filter(|&next| next != own);
        let list = iter::successors(Some(after(own)), onward).take(self.ring.list_length());
        self.successors.clear();
        self.successors.extend(list.map(|position| self.in_lists.peer(position)));
    }

    /// For any base and any number of candidates, with a search for each interval that has a node.
    fn choose_fingers(&mut self, slot: usize) {
        let (circle, machines) = (&self.in_fingers, &self.placement.machines);
        let (me, position) = (self.placement.ids[slot], circle.position_of(slot));
        let node_at =
            |position| (me.distance_to(circle.peer(position).id()), circle.peer(position));
        let delay = |node: &Peer<I>| {
            self.links.as_ref()?.round_trip(|| (machines[slot], machines[node.address().slot()]))
        };
        let mut left = position + 1..position + circle.len();
        while let Some(finger) = self.slots.choose(left.clone().map(node_at), delay) {
            self.fingers.push(finger);
            let Some(end) = self.slots.end_after(node_at(left.start).0) else { break };
            let mut past = left.end;
            while left.start < past {
                let middle = left.start.midpoint(past);
                if node_at(middle).0 < end { left.start = middle + 1 } else { past = middle }
            }
        }
    }

    /// Makes each finger the first of a run that is as long as a successor list.
    fn add_followers(&mut self, me: Peer<I>) {
        let circle = &self.in_fingers;
        let (own, fingers) =
            (circle.position_of(me.address().slot()), mem::take(&mut self.fingers));
        self.fingers.reserve(fingers.capacity());
        let mut next = own + 1;
        for finger in fingers {
            let position = circle.position_of(finger.address().slot());
            let first = if position > own { position } else { position + circle.len() };
            let end = (first + self.ring.list_length()).min(own + circle.len());
            self.fingers.extend((first.max(next)..end).map(|at| circle.peer(at)));
            next = end;
        }
    }

    fn apply(&mut self, me: Peer<I>, pointers: &Override) {
        let (placement, space) = (self.placement, self.space);
        let peer =
            |id: &PlainId| placement.slot_of(space.place(*id)).map(|slot| placement.peer(slot));
        if let Some(successor) = pointers.successor.as_ref().and_then(peer) {
            // The rest of the list follows on from the new successor, as that node would have it.
            self.find_successors(successor.address().slot());
            self.successors.pop();
            self.successors.retain(|&entry| entry != me);
            self.successors.insert(0, successor);
        }
        if let Some(successors) = &pointers.successors {
            self.successors = successors.iter().filter_map(peer).collect();
        }
        if let Some(fingers) = &pointers.fingers {
            self.fingers = fingers.iter().filter_map(peer).filter(|&finger| finger != me).collect();
            self.fingers.sort_by_cached_key(|finger| me.id().distance_to(finger.id()).to_wide());
            self.fingers.dedup();
        }
    }
}
