//! The first routing tables, built in one sweep over the sorted ids.

use std::collections::BTreeMap;
use std::{iter, mem};

use rand::RngExt;

use super::{Fate, Faults, Override, Placement, Ring, Shape};
use crate::id::{Id, PlainId, Space};
use crate::node::{Peer, Table};
use crate::sim::random::{Concern, Luck, Stream};

pub(super) struct TableBuilder<'a, I> {
    ring: &'a Ring,
    faults: &'a Faults,
    placement: &'a Placement<I>,
    overrides: BTreeMap<I, &'a Override>,
    /// The nodes that successor lists know.
    listed: Circle<'a, I>,
    /// The nodes that fingers know.
    fingered: Circle<'a, I>,
    /// For each finger slot, where the last node's search ended. Starts only move clockwise.
    cursors: Vec<usize>,
    rng: Stream,
    successors: Vec<Peer<I>>,
    fingers: Vec<Peer<I>>,
}

impl<'a, I: Id> TableBuilder<'a, I> {
    pub fn new(
        ring: &'a Ring,
        faults: &'a Faults,
        placement: &'a Placement<I>,
        fates: &[Fate],
        luck: Luck,
    ) -> Self {
        let space = ring.space();
        let overrides = ring.overrides.iter().map(|(id, pointers)| (space.place(*id), pointers));
        Self {
            ring,
            faults,
            placement,
            overrides: overrides.collect(),
            listed: Circle::without(placement, fates, |fate| {
                fate.crashed && faults.successors_repaired
            }),
            fingered: Circle::without(placement, fates, |fate| fate.newcomer),
            cursors: vec![0; space.bits() as usize],
            rng: luck.stream(Concern::MissingFingers),
            successors: Vec::new(),
            fingers: Vec::new(),
        }
    }

    /// The table of a node that has not crashed. Slots must be asked for in rising order.
    pub fn build(&mut self, slot: usize, fate: Fate, proximity: bool) -> Table<I> {
        let me = self.placement.peer(slot);
        self.find_successors(slot);
        self.fingers.clear();
        if !fate.newcomer && self.ring.start == Shape::Ideal {
            self.find_fingers(slot, self.ring.space());
        }
        let missing = self.faults.missing_fingers.0;
        if missing > 0.0 {
            self.fingers
                .retain(|&finger| finger == self.successors[0] || !self.rng.random_bool(missing));
        }
        if proximity {
            self.add_followers(me);
        }
        if let Some(pointers) = self.overrides.get(&me.id()) {
            self.apply(me, pointers);
        }
        Table::new(me, &self.successors, &self.fingers)
    }

    pub fn predecessor(&self, slot: usize) -> Peer<I> {
        let pointers = self.overrides.get(&self.placement.ids[slot]);
        let named = pointers.and_then(|pointers| pointers.predecessor);
        match named.and_then(|id| self.placement.slot_of(self.ring.space().place(id))) {
            Some(slot) => self.placement.peer(slot),
            None => {
                let (position, size) = (self.listed.position_of(slot), self.listed.len());
                self.listed.peer(self.ring.start.before(position, size))
            }
        }
    }

    fn find_successors(&mut self, slot: usize) {
        let (own, size) = (self.listed.position_of(slot), self.listed.len());
        let after = |position| self.ring.start.after(position, size);
        // A node alone is its own successor; otherwise a list stops short of its owner.
        let onward = |&position: &usize| Some(after(position)).filter(|&next| next != own);
        let list = iter::successors(Some(after(own)), onward).take(self.ring.list_length());
        self.successors.clear();
        self.successors.extend(list.map(|position| self.listed.peer(position)));
    }

    fn find_fingers(&mut self, slot: usize, space: Space) {
        let circle = &self.fingered;
        let (me, position) = (self.placement.ids[slot], circle.position_of(slot));
        let back_at_me = position + circle.len();
        let mut farther = back_at_me;
        for (finger_slot, cursor) in self.cursors.iter_mut().enumerate().rev() {
            let reach = space.reach::<I>(finger_slot as u32);
            *cursor = (position + 1).max(*cursor);
            while *cursor < back_at_me && me.distance_to(circle.peer(*cursor).id()) < reach {
                *cursor += 1;
            }
            if *cursor < farther {
                self.fingers.push(circle.peer(*cursor));
                farther = *cursor;
            }
            if farther == position + 1 {
                break;
            }
        }
        self.fingers.reverse();
    }

    /// Makes each finger the first of a run that is as long as a successor list.
    fn add_followers(&mut self, me: Peer<I>) {
        let circle = &self.fingered;
        for finger in mem::take(&mut self.fingers) {
            let first = circle.position_of(finger.address().slot());
            let run = (first..first + self.ring.list_length()).map(|at| circle.peer(at));
            let reached = self.fingers.last().map(|last| me.id().distance_to(last.id()));
            let is_new = |peer: &Peer<I>| Some(me.id().distance_to(peer.id())) > reached;
            self.fingers.extend(run.take_while(|&peer| peer != me).filter(is_new));
        }
    }

    fn apply(&mut self, me: Peer<I>, pointers: &Override) {
        let (placement, space) = (self.placement, self.ring.space());
        let peer =
            |id: &PlainId| placement.slot_of(space.place(*id)).map(|slot| placement.peer(slot));
        if let Some(successor) = pointers.successor.as_ref().and_then(peer) {
            // The rest of the list follows on from the new head, as that node would have it.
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
            self.fingers.sort_by_key(|finger| me.id().distance_to(finger.id()));
            self.fingers.dedup();
        }
    }
}

/// Some of the nodes, in ring order. Positions may run on into a second lap.
struct Circle<'a, I> {
    placement: &'a Placement<I>,
    /// `None` for every node, which saves the list on an undamaged ring.
    slots: Option<Vec<u32>>,
}

impl<'a, I: Id> Circle<'a, I> {
    fn without(
        placement: &'a Placement<I>,
        fates: &[Fate],
        left_out: impl Fn(Fate) -> bool,
    ) -> Self {
        let kept = |slot: &u32| !left_out(fates[placement.machines[*slot as usize] as usize]);
        let slots = || (0..placement.ids.len() as u32).filter(kept).collect();
        Self { placement, slots: fates.iter().any(|&fate| left_out(fate)).then(slots) }
    }

    fn len(&self) -> usize {
        self.slots.as_ref().map_or(self.placement.ids.len(), Vec::len)
    }

    /// Where `slot` is, or else the last node before it.
    fn position_of(&self, slot: usize) -> usize {
        let Some(slots) = &self.slots else { return slot };
        let passed = slots.partition_point(|&other| other as usize <= slot);
        (passed + slots.len() - 1) % slots.len()
    }

    #[inline]
    fn peer(&self, position: usize) -> Peer<I> {
        let position = if position < self.len() { position } else { position - self.len() };
        self.placement.peer(self.slots.as_ref().map_or(position, |slots| slots[position] as usize))
    }
}
