//! A topology as one run drew it: where each machine sits, and the delay between any two.

use std::sync::Arc;

use rand::Rng;

use super::euclidean::Cube;
use super::measured::Hosts;
use super::settings::Topology;
use super::transit_stub::Routers;
use crate::base::Time;
use crate::sim::Distribution;
use crate::sim::random::{self, Generator, generator_of};

pub(super) struct PairDelays {
    /// What is not stored is worked out from this, so nothing is kept for each pair.
    seed: u64,
    model: Model,
    /// `None` where each machine is a site of its own.
    sites: Option<Sites>,
}

enum Model {
    PerLink(Distribution),
    Euclidean(Cube),
    TransitStub(Routers),
    Measured { hosts: Arc<Hosts>, one_way_us: f64 },
}

struct Sites {
    count: usize,
    /// The site of each starting machine.
    of_machine: Vec<u32>,
}

impl PairDelays {
    pub fn new(topology: &Topology, machines: usize, mut rng: Generator) -> Self {
        let seed = rng.next_u64();
        let (model, sites) = match *topology {
            Topology::PerLink(distribution) => (Model::PerLink(distribution), None),
            Topology::Euclidean { dimensions, mean, sites } => {
                let cube = Cube::new(dimensions.0 as usize, mean, seed);
                (Model::Euclidean(cube), sites.map(|sites| sites.0 as usize))
            }
            Topology::TransitStub {
                transit_routers,
                stubs_per_transit,
                routers_per_stub,
                transit_link,
                access_link,
                stub_link,
            } => {
                let sizes = [transit_routers, stubs_per_transit, routers_per_stub];
                let sizes = sizes.map(|count| count.0 as usize);
                let routers = Routers::new(sizes, [transit_link, access_link, stub_link], &mut rng);
                (Model::TransitStub(routers), Some(sizes.iter().product()))
            }
            Topology::Matrix { unit, round_trip, ref hosts, .. }
            | Topology::Coordinates { unit, round_trip, ref hosts, .. } => {
                let hosts = hosts.clone().expect("a plan reads its files");
                let (count, one_way_us) = (hosts.count(), hosts.one_way_us(unit, round_trip));
                (Model::Measured { hosts, one_way_us }, Some(count))
            }
        };
        Self { seed, model, sites: sites.map(|sites| Sites::deal(sites, machines, &mut rng)) }
    }

    /// One way, between two machines.
    pub fn delay(&self, from: u32, to: u32) -> Time {
        if from == to {
            return Time::ZERO;
        }
        let (from, to) = (self.site_of(from), self.site_of(to));
        match &self.model {
            Model::PerLink(distribution) => {
                let pair = (from.min(to) as u64) << 32 | from.max(to) as u64;
                distribution.sample(&mut generator_of([self.seed ^ pair]))
            }
            Model::Euclidean(cube) => cube.delay(from, to),
            Model::TransitStub(routers) => routers.delay(from, to),
            Model::Measured { hosts, one_way_us } => {
                Time::rounded(hosts.between(from, to) * one_way_us)
            }
        }
    }

    pub fn round_trip(&self, from: u32, to: u32) -> Time {
        let there = self.delay(from, to);
        let is_symmetric = !matches!(self.model, Model::Measured { .. });
        there + if is_symmetric { there } else { self.delay(to, from) }
    }

    /// None is longer, whichever repeat draws the topology.
    pub fn longest_round_trip(&self) -> Time {
        match &self.model {
            Model::PerLink(distribution) => distribution.longest().times(2),
            Model::Euclidean(cube) => cube.diagonal().times(2),
            Model::TransitStub(routers) => routers.longest_delay().times(2),
            Model::Measured { hosts, one_way_us } => {
                // Each way is rounded by itself.
                Time::rounded(hosts.longest_round_trip() * one_way_us + 1.0)
            }
        }
    }

    #[inline]
    fn site_of(&self, machine: u32) -> usize {
        let Some(Sites { count, of_machine }) = &self.sites else { return machine as usize };
        let of_a_joiner = || random::index(&mut generator_of([self.seed, machine.into()]), *count);
        of_machine.get(machine as usize).map_or_else(of_a_joiner, |&site| site as usize)
    }
}

impl Sites {
    /// Shares the machines evenly among the sites.
    fn deal(sites: usize, machines: usize, rng: &mut Generator) -> Self {
        let mut deck: Vec<u32> = (0..sites as u32).collect();
        let used = random::choose(rng, &mut deck, sites.min(machines));
        let mut of_machine: Vec<u32> = used.iter().copied().cycle().take(machines).collect();
        // Machines are numbered in ring order, which must say nothing of where they sit.
        random::choose(rng, &mut of_machine, machines);
        Self { count: sites, of_machine }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sites_fill_evenly_and_without_regard_to_ring_order() {
        let sites = Sites::deal(10, 10_000, &mut generator_of([1])).of_machine;
        assert!((0..10).all(|site| sites.iter().filter(|&&of_machine| of_machine == site).count() == 1_000));
        let beside_a_neighbour = sites.array_windows().filter(|[a, b]| a == b).count();
        assert!((900..1_100).contains(&beside_a_neighbour));
    }
}
