//! The machines that are present. Their nodes come and go together.

use rustc_hash::FxHashSet;

use crate::base::{PlainId, Wide};
use crate::protocol::Address;
use crate::sim::measure::Metrics;
use crate::sim::random::Generator;
use crate::sim::{Control, Setup};

pub(super) struct Population {
    /// The stable base comes first. The order does not depend on what the protocol does, so that
    /// every protocol meets the same churn.
    present: Vec<Machine>,
    stable: usize,
    /// Where the machine of each slot's node is in `present`.
    places: Vec<u32>,
    ids_per_machine: usize,
    next_number: u32,
    counts: Counts,
}

pub(super) struct Machine {
    /// Its place in the network, which it keeps when it returns.
    number: u32,
    pub nodes: Box<[(Address, PlainId)]>,
}

/// How a machine joins.
#[derive(Default)]
pub(super) struct Arrival {
    /// Who it was before, if it has been here.
    pub returning: Option<Machine>,
    pub id: Option<PlainId>,
    /// Where its random ids fall: from the first to the second, both included.
    pub arc: Option<(PlainId, PlainId)>,
    pub via: Option<PlainId>,
}

#[derive(Default)]
struct Counts {
    joins: u64,
    leaves: u64,
    crashes: u64,
    refused: u64,
}

impl Machine {
    /// The address of its first node.
    pub fn address(&self) -> Address {
        self.nodes[0].0
    }
}

impl Population {
    pub fn new(setup: &Setup<'_>, world: &dyn Control) -> Self {
        let base: FxHashSet<u32> =
            setup.stable_slots().map(|slot| world.machine_of(Address::first(slot))).collect();
        let sort_key = |&node: &Address| {
            (!base.contains(&world.machine_of(node)), world.machine_of(node), node)
        };
        let mut nodes: Vec<_> = world.running_members().iter().map(sort_key).collect();
        nodes.sort_unstable();
        let machine = |nodes: &[(bool, u32, Address)]| Machine {
            number: nodes[0].1,
            nodes: nodes
                .iter()
                .filter_map(|&(.., node)| Some((node, world.id_at(node)?)))
                .collect(),
        };
        let present: Vec<_> = nodes.chunk_by(|a, b| a.1 == b.1).map(machine).collect();
        let mut population = Self {
            stable: present.iter().take_while(|machine| base.contains(&machine.number)).count(),
            present,
            places: Vec::new(),
            ids_per_machine: setup.ids.ids_per_machine(),
            next_number: setup.ids.machines() as u32,
            counts: Counts::default(),
        };
        (0..population.present.len()).for_each(|place| population.note_place(place));
        population
    }

    pub fn all(&self) -> &[Machine] {
        &self.present
    }

    /// Those that may depart: all but the stable base.
    pub fn unstable(&self) -> &[Machine] {
        &self.present[self.stable..]
    }

    /// Starts a machine, and returns the address of its first node. It is refused if the id that
    /// it asks for is taken, or if there is no room for it.
    pub fn join(
        &mut self,
        world: &mut dyn Control,
        arrival: Arrival,
        rng: &mut Generator,
    ) -> Option<Address> {
        let Some(ids) = self.choose_ids(world, &arrival, rng) else {
            self.refuse(world);
            return None;
        };
        let number = arrival.returning.map_or(self.next_number, |machine| machine.number);
        self.next_number += u32::from(number == self.next_number);
        let nodes = ids.into_iter().map(|id| (world.join(id, number, arrival.via), id)).collect();
        self.present.push(Machine { number, nodes });
        self.note_place(self.present.len() - 1);
        self.counts.joins += u64::from(world.is_measuring());
        self.present.last().map(Machine::address)
    }

    /// Stops the machine of the running `node`, unless it is stable or holds the last members.
    pub fn depart(
        &mut self,
        world: &mut dyn Control,
        node: Address,
        is_graceful: bool,
    ) -> Option<Machine> {
        let place = self.places[node.slot()] as usize;
        let members =
            self.present[place].nodes.iter().filter(|(_, id)| world.member(*id).is_some());
        if place < self.stable || members.count() == world.running_members().len() {
            self.refuse(world);
            return None;
        }
        let machine = self.present.swap_remove(place);
        self.note_place(place);
        machine.nodes.iter().for_each(|&(node, _)| world.depart(node, is_graceful));
        let count = if is_graceful { &mut self.counts.leaves } else { &mut self.counts.crashes };
        *count += u64::from(world.is_measuring());
        Some(machine)
    }

    /// Counts something that was asked for and could not be done.
    pub fn refuse(&mut self, world: &dyn Control) {
        self.counts.refused += u64::from(world.is_measuring());
    }

    pub fn add_to(&self, metrics: &mut Metrics) {
        metrics.count("churn.joins", self.counts.joins);
        metrics.count("churn.leaves", self.counts.leaves);
        metrics.count("churn.crashes", self.counts.crashes);
        metrics.count("churn.refused", self.counts.refused);
    }

    fn choose_ids(
        &self,
        world: &dyn Control,
        arrival: &Arrival,
        rng: &mut Generator,
    ) -> Option<Vec<PlainId>> {
        let (space, is_free) = (world.space(), |id: &PlainId| world.address_of(*id).is_none());
        let needed = (world.ids_taken() + self.ids_per_machine) as u64;
        if arrival.id.is_some_and(|id| !is_free(&id))
            || space.size().is_some_and(|positions| positions < needed)
        {
            return None;
        }
        let mut ids: Vec<_> = match &arrival.returning {
            Some(machine) => machine.nodes.iter().map(|&(_, id)| id).filter(is_free).collect(),
            None => arrival.id.into_iter().collect(),
        };
        let (first, last) = arrival.arc.unwrap_or((0.into(), space.last()));
        while ids.len() < self.ids_per_machine {
            // On a crowded ring, a draw that is taken moves on to the next free id.
            let drawn = space.random_in_arc(rng, first, last);
            let next = |id| if id == last { first } else { space.add(id, Wide::ONE) };
            let mut lap =
                std::iter::successors(Some(drawn), |&id| Some(next(id)).filter(|&id| id != drawn));
            ids.push(lap.find(|id| is_free(id) && !ids.contains(id))?);
        }
        Some(ids)
    }

    fn note_place(&mut self, place: usize) {
        for (node, _) in self.present.get(place).iter().flat_map(|machine| &machine.nodes) {
            self.places.resize(self.places.len().max(node.slot() + 1), 0);
            self.places[node.slot()] = place as u32;
        }
    }
}
