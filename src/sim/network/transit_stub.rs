//! A backbone of transit routers, each with stub networks that hang from it.
//!
//! The backbone is a random connected graph, and each stub a binary tree whose root has the access
//! link. Machines sit on the stubs' routers, and messages take the shortest path.

use std::collections::VecDeque;

use crate::base::Time;
use crate::sim::random::{self, Generator};

/// The hops between each pair of these are stored.
pub(super) const MAX_TRANSIT_ROUTERS: u64 = 1_000;

/// The diameters of two random backbones of one size differ by less.
const DIAMETER_MARGIN: u64 = 3;

pub(super) struct Routers {
    stubs_per_transit: usize,
    routers_per_stub: usize,
    /// The delays of a transit, an access and a stub link.
    links: [Time; 3],
    transit_hops: Vec<Vec<u16>>,
}

impl Routers {
    pub fn new(sizes: [usize; 3], links: [Time; 3], rng: &mut Generator) -> Self {
        let [transit_routers, stubs_per_transit, routers_per_stub] = sizes;
        let backbone = backbone(transit_routers, rng);
        let transit_hops = (0..transit_routers).map(|from| hops_from(from, &backbone)).collect();
        Self { stubs_per_transit, routers_per_stub, links, transit_hops }
    }

    /// Between two stub routers, which are numbered stub by stub.
    pub fn delay(&self, from: usize, to: usize) -> Time {
        let stubs = [from, to].map(|router| router / self.routers_per_stub);
        // The root is 1, and the children of n are 2n and 2n + 1.
        let [from, to] = [from, to].map(|router| router % self.routers_per_stub + 1);
        let crossed = if stubs[0] == stubs[1] {
            [0, 0, hops_in_tree(from, to)]
        } else {
            let [up, down] = stubs.map(|stub| stub / self.stubs_per_transit);
            [self.transit_hops[up][down].into(), 2, hops_in_tree(from, 1) + hops_in_tree(1, to)]
        };
        self.delay_over(crossed)
    }

    /// Of this backbone, or of any other that is likely to be drawn.
    pub fn longest_delay(&self) -> Time {
        let diameter = self.transit_hops.iter().flatten().copied().max().map_or(0, u64::from);
        let across = (diameter + DIAMETER_MARGIN).min(self.transit_hops.len() as u64 - 1);
        self.delay_over([across, 2, 2 * hops_in_tree(self.routers_per_stub, 1)])
    }

    /// So many transit, access and stub links.
    fn delay_over(&self, crossed: [u64; 3]) -> Time {
        let spent = crossed.into_iter().zip(self.links).map(|(count, link)| count * link.micros());
        Time::from_micros(spent.sum()).min(Time::LIMIT)
    }
}

/// Each router's neighbours. It links to an earlier router, which connects them all, and to any.
fn backbone(routers: usize, rng: &mut Generator) -> Vec<Vec<usize>> {
    let mut neighbours = vec![Vec::new(); routers];
    for router in 1..routers {
        for other in [router, routers].map(|among| random::index(rng, among)) {
            neighbours[router].push(other);
            neighbours[other].push(router);
        }
    }
    neighbours
}

fn hops_from(start: usize, neighbours: &[Vec<usize>]) -> Vec<u16> {
    let mut hops = vec![u16::MAX; neighbours.len()];
    let mut frontier = VecDeque::from([(start, 0)]);
    while let Some((router, distance)) = frontier.pop_front() {
        if distance < hops[router] {
            hops[router] = distance;
            frontier.extend(neighbours[router].iter().map(|&next| (next, distance + 1)));
        }
    }
    hops
}

fn hops_in_tree(mut a: usize, mut b: usize) -> u64 {
    let mut hops = 0;
    while a != b {
        (a, b, hops) = (a.max(b) / 2, a.min(b), hops + 1);
    }
    hops
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sim::random::generator_of;

    #[test]
    fn delays_are_the_shortest_paths_of_the_whole_graph() {
        let (transit, stub_routers) = (9, 9 * 2 * 6);
        let all = stub_routers + transit;
        let mut shortest = vec![vec![u64::MAX / 2; all]; all];
        let mut link =
            |a: usize, b: usize, delay| (shortest[a][b], shortest[b][a]) = (delay, delay);
        for (router, neighbours) in backbone(transit, &mut generator_of([1])).iter().enumerate() {
            neighbours.iter().for_each(|next| link(stub_routers + router, stub_routers + next, 50));
        }
        for router in 0..stub_routers {
            match router % 6 {
                0 => link(router, stub_routers + router / 12, 20),
                place => link(router, router - place + (place - 1) / 2, 1),
            }
        }
        (0..all).for_each(|router| link(router, router, 0));
        // Floyd and Warshall.
        for (via, a, b) in (0..all * all * all).map(|n| (n / all / all, n / all % all, n % all)) {
            shortest[a][b] = shortest[a][b].min(shortest[a][via] + shortest[via][b]);
        }

        let links = [50, 20, 1].map(Time::from_micros);
        let routers = Routers::new([transit, 2, 6], links, &mut generator_of([1]));
        for (a, b) in (0..stub_routers * stub_routers).map(|n| (n / stub_routers, n % stub_routers))
        {
            assert_eq!(routers.delay(a, b).micros(), shortest[a][b], "{a} to {b}");
        }
    }
}
