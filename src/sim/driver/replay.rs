//! Makes a churn trace's events happen.

use std::mem;
use std::sync::Arc;

use rand::RngExt;

use super::population::{Arrival, Machine, Population};
use crate::base::{Fraction, PlainId, Time};
use crate::protocol::Address;
use crate::sim::Control;
use crate::sim::churn::{ChurnTrace, Entry, Event};
use crate::sim::random::{self, Generator};

pub(super) struct Replay {
    trace: Arc<ChurnTrace>,
    played: usize,
    nodes: Vec<TracedNode>,
}

/// The machine that stands for one node of the trace.
struct TracedNode {
    /// Where the trace fixes it.
    id: Option<PlainId>,
    /// The machine's first node, when it last ran.
    address: Address,
    away: Option<Machine>,
    /// Its first event is a join at time zero, which the starting ring has made for it.
    has_joined_early: bool,
}

impl Replay {
    /// Unless the trace `has_ids`, its starting nodes are drawn from `machines`.
    pub fn new(
        trace: Arc<ChurnTrace>,
        has_ids: bool,
        world: &dyn Control,
        mut machines: Vec<Address>,
        rng: &mut Generator,
    ) -> Self {
        let node = |id: &Option<PlainId>| {
            let id = id.filter(|_| has_ids);
            let address = id.and_then(|id| world.member(id)).unwrap_or(Address::NOWHERE);
            TracedNode { id, address, away: None, has_joined_early: false }
        };
        let mut nodes: Vec<_> = trace.ids.iter().map(node).collect();
        if !has_ids {
            // Machines are numbered round the ring, and a file's neighbours must not be the ring's.
            let count = machines.len().min(trace.starting_nodes().count());
            for (node, &address) in
                trace.starting_nodes().zip(random::choose(rng, &mut machines, count))
            {
                nodes[node].address = address;
            }
        }
        for node in trace.starting_nodes() {
            nodes[node].has_joined_early = nodes[node].address != Address::NOWHERE;
        }
        Self { trace, played: 0, nodes }
    }

    pub fn next_time(&self) -> Option<Time> {
        self.trace.entries.get(self.played).map(|entry| entry.at)
    }

    /// A machine comes once for each event that it has left.
    pub fn yet_to_return(&self) -> impl Iterator<Item = &Machine> {
        let coming = &self.trace.entries[self.played..];
        coming.iter().filter_map(|entry| self.nodes[entry.node].away.as_ref())
    }

    pub fn play_next(
        &mut self,
        world: &mut dyn Control,
        population: &mut Population,
        graceful: Fraction,
        rng: &mut Generator,
    ) {
        let Entry { node, event, .. } = self.trace.entries[self.played];
        self.played += 1;
        let node = &mut self.nodes[node];
        if mem::take(&mut node.has_joined_early) {
            return;
        }
        let address = node.id.and_then(|id| world.address_of(id)).unwrap_or(node.address);
        match (event, world.is_running(address)) {
            (Event::Join | Event::Up, false) => {
                let arrival =
                    Arrival { returning: node.away.take(), id: node.id, ..Arrival::default() };
                node.address = population.join(world, arrival, rng).unwrap_or(Address::NOWHERE);
            }
            // The script or the faults got there first, or its last departure was refused.
            (Event::Join | Event::Up, true) | (_, false) => population.refuse(world),
            (Event::Down, true) => {
                node.away = population.depart(world, address, rng.random::<f64>() < graceful.0);
            }
            (_, true) => node.away = population.depart(world, address, event == Event::Leave),
        }
    }
}
