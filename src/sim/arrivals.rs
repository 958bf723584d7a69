//! Random lookups: Poisson arrivals, each with an origin and a key.

use std::collections::VecDeque;

use rand::{Rng, RngExt};
use rand_distr::Zipf;

use super::Lookups;
use super::poisson::Poisson;
use super::queue::Lead;
use super::random::{self, Stream};
use super::workload::KeyChoice;
use crate::id::{Id, Space};
use crate::node::Address;
use crate::time::Time;

pub(super) struct Arrivals<I> {
    rng: Stream,
    space: Space,
    keys: KeyChoice,
    ranks: Option<Zipf<f64>>,
    /// With a rank, this fixes a popular key's place on the ring.
    rank_seed: u64,
    poisson: Poisson,
    /// The next three, drawn early so that their origins can be prefetched.
    coming: VecDeque<Arrival<I>>,
}

struct Arrival<I> {
    gap: Time,
    /// A random word, which picks among whoever is a member by then.
    origin: u64,
    /// `None` for the position just behind the origin.
    key: Option<I>,
}

impl<I: Id> Arrivals<I> {
    pub fn new(lookups: &Lookups, space: Space, mut rng: Stream) -> Self {
        let keys = lookups.keys;
        let ranks = match keys {
            KeyChoice::Zipf { keys, exponent } => Zipf::new(keys.0 as f64, exponent.0).ok(),
            _ => None,
        };
        let (rank_seed, poisson) = (rng.next_u64(), Poisson::new(lookups.per_second));
        let mut arrivals =
            Self { rng, space, keys, ranks, rank_seed, poisson, coming: VecDeque::new() };
        (0..3).for_each(|_| arrivals.draw());
        arrivals
    }

    /// The time from the last lookup to the next.
    #[inline]
    pub fn gap(&self) -> Time {
        self.coming[0].gap
    }

    /// Which of `members` starts the next lookup. Later origins are shown to `foresee`.
    #[inline]
    pub fn origin(&self, members: &[Address], mut foresee: impl FnMut(Address, Lead)) -> Address {
        let pick =
            |arrival: &Arrival<I>| members[random::index_from(arrival.origin, members.len())];
        foresee(pick(&self.coming[2]), Lead::Far);
        foresee(pick(&self.coming[1]), Lead::Near);
        pick(&self.coming[0])
    }

    /// Takes the lookup whose origin has been asked for, and returns its key.
    #[inline]
    pub fn take(&mut self, origin: impl FnOnce() -> I) -> I {
        let key = self.coming.pop_front().and_then(|arrival| arrival.key);
        self.draw();
        key.unwrap_or_else(|| origin().minus(self.space.reach(0)))
    }

    #[inline]
    fn draw(&mut self) {
        let gap = self.poisson.gap(&mut self.rng);
        let origin = self.rng.next_u64();
        let key = match (self.keys, self.ranks) {
            (KeyChoice::Farthest, _) => None,
            (_, Some(ranks)) => {
                let rank = self.rng.sample(ranks) as u64;
                Some(self.space.random(&mut random::stream_of([self.rank_seed, rank])))
            }
            _ => Some(self.space.random(&mut self.rng)),
        };
        self.coming.push_back(Arrival { gap, origin, key });
    }
}
