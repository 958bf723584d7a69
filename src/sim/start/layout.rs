//! Where the nodes sit on the ring, and which machine runs each.

use std::rc::Rc;

use ruint::aliases::U256;
use rustc_hash::FxHashMap;
use sha1::{Digest, Sha1};

use super::{Ids, Layout};
use crate::base::cache::on_huge_pages;
use crate::base::{Id, MAX_BITS, PlainId, Space, Wide};
use crate::protocol::{Address, Peer};
use crate::sim::random::{self, Generator, RunSeed, Stream};

/// The starting nodes in ring order. A node's position here is its slot in the world.
pub(crate) struct Placement<I> {
    pub ids: Rc<Vec<I>>,
    pub machines: Vec<u32>,
}

impl<I: Id> Placement<I> {
    pub fn new(ring: &Ids<'_>, seed: RunSeed) -> Self {
        let (space, size) = (ring.space(), ring.size());
        let mut rng = seed.generator(Stream::IDS);
        let ids = match (&ring.members, ring.layout) {
            (Some(members), _) => {
                let exact = members.iter().map(|&id| space.place(id)).collect();
                fill_at_random(exact, size, space, &mut rng)
            }
            (None, Layout::Random) => fill_at_random(Vec::new(), size, space, &mut rng),
            (None, Layout::WorstCase) => {
                fill_at_random(worst_case(space, size), size, space, &mut rng)
            }
            (None, Layout::Even) => even(space, size),
            (None, Layout::Sha1) => return Self::hashed(ring, seed),
        };
        let mut machines: Vec<u32> =
            (0..size).map(|slot| (slot % ring.machines()) as u32).collect();
        if ring.ids_per_machine() > 1 {
            random::choose(&mut rng, &mut machines, size);
        }
        Self { ids: on_huge_pages(ids.into_iter()).into(), machines }
    }

    /// Each id is the top of the SHA-1 of a name. A name whose id is taken gains a counter.
    fn hashed(ring: &Ids<'_>, RunSeed { seed, repeat }: RunSeed) -> Self {
        let mut taken = FxHashMap::default();
        for machine in 0..ring.machines() as u32 {
            let names = (0u64..).map(|count| format!("node-{seed}-{repeat}-{machine}-{count}"));
            let mut ids = names.map(|name| sha1_id::<I>(&name, ring.space()));
            for _ in 0..ring.ids_per_machine() {
                taken.extend(ids.find(|id| !taken.contains_key(id)).map(|id| (id, machine)));
            }
        }
        let mut ids: Vec<I> = taken.keys().copied().collect();
        ids.sort_unstable();
        Self { machines: ids.iter().map(|id| taken[id]).collect(), ids: ids.into() }
    }

    pub fn slot_of(&self, id: I) -> Option<usize> {
        self.ids.binary_search(&id).ok()
    }

    pub fn peer(&self, slot: usize) -> Peer<I> {
        Peer::new(self.ids[slot], Address::first(slot))
    }
}

/// Adds random ids to `ids` until there are `size`, all distinct and in order.
fn fill_at_random<I: Id>(
    mut ids: Vec<I>,
    size: usize,
    space: Space,
    rng: &mut Generator,
) -> Vec<I> {
    ids.sort_unstable();
    // On a crowded ring most draws would collide, so deal from the free positions instead.
    if let Some(positions) = space.size().filter(|&positions| positions <= 4 * size as u64) {
        let all = (0..positions).map(|position| space.place(position.into()));
        let mut free: Vec<I> = all.filter(|id| ids.binary_search(id).is_err()).collect();
        ids.extend(random::choose(rng, &mut free, size - ids.len()));
        ids.sort_unstable();
    }
    while ids.len() < size {
        ids.extend((ids.len()..size).map(|_| space.random::<I>(rng)));
        ids.sort_unstable();
        ids.dedup();
    }
    ids
}

/// 2^m - 2^(m-i): each node is half of the way that is left from the one before.
fn worst_case<I: Id>(space: Space, size: usize) -> Vec<I> {
    let rest = (1..space.bits()).rev().map(|slot| I::ZERO.minus(space.power_of_two(slot)));
    [I::ZERO].into_iter().chain(rest).take(size).collect()
}

fn even<I: Id>(space: Space, size: usize) -> Vec<I> {
    let position = |index| (U256::from(index) << space.bits()) / U256::from(size);
    (0..size).map(|index| space.place(PlainId(position(index).to()))).collect()
}

fn sha1_id<I: Id>(name: &str, space: Space) -> I {
    let hash = Wide::from_be_slice(&Sha1::digest(name));
    space.place(PlainId(hash >> (MAX_BITS - space.bits())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hashed_id_is_the_top_of_the_published_sha1() {
        // FIPS 180 gives a9993e36... for "abc".
        let space = Space::new(32);
        assert_eq!(space.plain(sha1_id::<u64>("abc", space)), 0xa999_3e36.into());
    }
}
