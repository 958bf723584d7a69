//! The machines that are present. Their nodes come and go together.

use std::collections::BTreeSet;

use super::Life;
use crate::id::Id;
use crate::node::{Address, Peer};
use crate::sim::Setup;
use crate::sim::measure::Tally;
use crate::sim::random::Stream;
use crate::sim::world::World;

pub(super) struct Population<I> {
    /// The stable base comes first. The order does not depend on what the protocol does, so that
    /// every protocol meets the same churn.
    present: Vec<Machine<I>>,
    spared: usize,
    /// Where the machine of each slot's node is in `present`.
    places: Vec<u32>,
    ids_per_machine: usize,
    next_number: u32,
    counts: Counts,
}

pub(super) struct Machine<I> {
    /// Its place in the network, which it keeps when it returns.
    pub number: u32,
    pub nodes: Box<[Peer<I>]>,
}

/// How a machine joins.
pub(super) struct Arrival<I> {
    /// Who it was before, if it has been here.
    pub returning: Option<Machine<I>>,
    pub id: Option<I>,
    /// Where its random ids fall: from the first to the second, both included.
    pub arc: Option<(I, I)>,
    pub via: Option<I>,
}

#[derive(Default)]
struct Counts {
    joins: u64,
    leaves: u64,
    crashes: u64,
    refused: u64,
}

impl<I: Id> Machine<I> {
    /// The address of its first node.
    pub fn address(&self) -> Address {
        self.nodes[0].address()
    }
}

impl<I> Arrival<I> {
    pub const NEW: Self = Self { returning: None, id: None, arc: None, via: None };
}

impl<I: Id> Population<I> {
    pub fn new(setup: &Setup<'_>, world: &World<I>) -> Self {
        let machines = &world.host.machines;
        let base = setup.maintenance.iter().flat_map(|upkeep| upkeep.base_slots(setup.ring));
        let base: BTreeSet<u32> = base.map(|slot| machines[slot]).collect();
        let number_of = |node: &Peer<I>| machines[node.address().slot()];
        let mut nodes: Vec<_> = world.nodes.iter().map(|node| node.peer()).collect();
        nodes.sort_by_key(|node| (!base.contains(&number_of(node)), number_of(node)));
        let machine =
            |nodes: &[Peer<I>]| Machine { number: number_of(&nodes[0]), nodes: nodes.into() };
        let present: Vec<_> =
            nodes.chunk_by(|a, b| number_of(a) == number_of(b)).map(machine).collect();
        let mut population = Self {
            spared: present.iter().take_while(|machine| base.contains(&machine.number)).count(),
            present,
            places: vec![0; machines.len()],
            ids_per_machine: setup.ring.ids_per_machine(),
            next_number: setup.ring.machines() as u32,
            counts: Counts::default(),
        };
        (0..population.present.len()).for_each(|place| population.note_place(place));
        population
    }

    pub fn all(&self) -> &[Machine<I>] {
        &self.present
    }

    /// Those that may depart.
    pub fn mortal(&self) -> &[Machine<I>] {
        &self.present[self.spared..]
    }

    /// Starts a machine, and returns the address of its first node. It is refused if the id that
    /// it asks for is taken, or if there is no room for it.
    pub fn join(
        &mut self,
        world: &mut World<I>,
        life: &mut Life<I>,
        arrival: Arrival<I>,
        rng: &mut Stream,
    ) -> Option<Address> {
        let Some(ids) = self.choose_ids(world, life, &arrival, rng) else {
            return self.refuse(world);
        };
        let number = arrival.returning.map_or(self.next_number, |machine| machine.number);
        self.next_number += u32::from(number == self.next_number);
        let nodes: Box<[_]> =
            ids.into_iter().map(|id| life.join(world, id, number, arrival.via)).collect();
        let first = nodes[0].address();
        self.present.push(Machine { number, nodes });
        self.places.resize(world.host.machines.len(), 0);
        self.note_place(self.present.len() - 1);
        self.counts.joins += u64::from(world.is_measuring());
        Some(first)
    }

    /// Stops the machine of the running `node`, unless it is spared or holds the last members.
    pub fn depart(
        &mut self,
        world: &mut World<I>,
        life: &mut Life<I>,
        node: Address,
        is_graceful: bool,
    ) -> Option<Machine<I>> {
        let place = self.places[node.slot()] as usize;
        let members = self.present[place].nodes.iter().filter(|&&node| life.is_member(node));
        if place < self.spared || members.count() == world.origins.len() {
            return self.refuse(world);
        }
        let machine = self.present.swap_remove(place);
        self.note_place(place);
        machine.nodes.iter().for_each(|&node| life.depart(world, node, is_graceful));
        let count = if is_graceful { &mut self.counts.leaves } else { &mut self.counts.crashes };
        *count += u64::from(world.is_measuring());
        Some(machine)
    }

    /// Counts something that was asked for and could not be done.
    pub fn refuse<T>(&mut self, world: &World<I>) -> Option<T> {
        self.counts.refused += u64::from(world.is_measuring());
        None
    }

    pub fn add_to(&self, tally: &mut Tally) {
        tally.count("churn.joins", self.counts.joins);
        tally.count("churn.leaves", self.counts.leaves);
        tally.count("churn.crashes", self.counts.crashes);
        tally.count("churn.refused", self.counts.refused);
    }

    fn choose_ids(
        &self,
        world: &World<I>,
        life: &Life<I>,
        arrival: &Arrival<I>,
        rng: &mut Stream,
    ) -> Option<Vec<I>> {
        let is_free = |id: &I| life.address_of(world, *id).is_none();
        let needed = (life.ids_taken(world) + self.ids_per_machine) as u64;
        if arrival.id.is_some_and(|id| !is_free(&id))
            || world.space.size().is_some_and(|positions| positions < needed)
        {
            return None;
        }
        let mut ids: Vec<I> = match &arrival.returning {
            Some(machine) => machine.nodes.iter().map(|node| node.id()).filter(is_free).collect(),
            None => arrival.id.into_iter().collect(),
        };
        let step = world.space.reach(0);
        let (first, last) = arrival.arc.unwrap_or((I::ZERO, I::ZERO.minus(step)));
        while ids.len() < self.ids_per_machine {
            // On a crowded ring, a draw that is taken moves on to the next free id.
            let drawn = world.space.random_in_arc(rng, first, last);
            let next = |&id: &I| Some(if id == last { first } else { id.plus(step) });
            let mut lap =
                std::iter::successors(Some(drawn), |id| next(id).filter(|&id| id != drawn));
            ids.push(lap.find(|id| is_free(id) && !ids.contains(id))?);
        }
        Some(ids)
    }

    fn note_place(&mut self, place: usize) {
        for node in self.present.get(place).iter().flat_map(|machine| &machine.nodes) {
            self.places[node.address().slot()] = place as u32;
        }
    }
}
