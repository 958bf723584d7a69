//! Random lookups: Poisson arrivals, each with an origin and a key.

use std::ops::Range;

use rand::Rng;

use crate::base::{Id, Space, Time, Wide};

use crate::sim::random::{self, Generator, RunSeed, Stream};
use crate::sim::workload::KeyChoice;
use crate::sim::{Poisson, Setup, variates};

const AHEAD: usize = 4;

pub(super) struct Arrivals<I> {
    rng: Generator,
    space: Space,
    /// Of the starting ring.
    nodes: usize,
    keys: KeyChoice,

    /// With a rank, this fixes a popular key's place on the ring.
    rank_seed: u64,
    poisson: Poisson,
    /// How many more are to be measured.
    pub quota: u64,
    /// They arrive from the start of this to its end.
    pub span: Range<Time>,
    /// If the run ends with the last of them: the earliest that it may.
    pub earliest_end: Option<Time>,
    /// Drawn ahead, so that their origins can be fetched from memory. They go round from `next`.
    coming: [Arrival<I>; AHEAD],
    next: usize,
}

#[derive(Clone, Copy)]
struct Arrival<I> {
    gap: Time,
    /// A random word, which picks among whoever is a member by then.
    origin: u64,
    /// `None` for the position just behind the origin.
    key: Option<I>,
}

impl<I: Id> Arrivals<I> {
    pub fn new(setup: &Setup<'_>, seed: RunSeed) -> Self {
        let (lookups, mut rng) = (setup.lookups, seed.generator(Stream::WORKLOAD));
        let mut arrivals = Self {
            rank_seed: rng.next_u64(),
            rng,
            space: setup.ids.space(),
            nodes: setup.ids.size(),
            keys: lookups.keys,
            poisson: Poisson::new(lookups.per_second),
            quota: lookups.quota(setup.duration).unwrap_or(u64::MAX),
            span: setup.lookups_start()..setup.end().unwrap_or(Time::NEVER),
            earliest_end: setup.fixed_end().is_none().then(|| setup.script_end()),
            coming: [Arrival { gap: Time::ZERO, origin: 0, key: None }; AHEAD],
            next: 0,
        };
        (0..AHEAD).for_each(|_| arrivals.draw());
        arrivals
    }

    /// The time from the last lookup to the next.
    #[inline]
    pub fn gap(&self) -> Time {
        self.coming(0).gap
    }

    /// The words that pick the origins of the next lookups.
    #[inline]
    pub fn origins(&self) -> [u64; 3] {
        [0, 1, 2].map(|nth| self.coming(nth).origin)
    }

    /// Takes the lookup whose origin has been asked for, and returns its key.
    #[inline]
    pub fn take(&mut self, origin: impl FnOnce() -> I) -> I {
        let key = self.coming(0).key;
        self.draw();
        key.unwrap_or_else(|| origin().minus(self.space.power_of_two(0)))
    }

    #[inline]
    fn draw(&mut self) {
        let gap = self.poisson.gap(&mut self.rng);
        let mut origin = self.rng.next_u64();
        let key = match self.keys {
            KeyChoice::Farthest => None,
            KeyChoice::Every => {
                let key;
                (origin, key) = self.next_in_turn();
                Some(key)
            }
            KeyChoice::Zipf { keys, exponent } => {
                let rank = variates::zipf(&mut self.rng, keys.0 as f64, exponent.0);
                Some(self.space.random(&mut random::generator_of([self.rank_seed, rank])))
            }
            KeyChoice::Uniform => Some(self.space.random(&mut self.rng)),
        };
        self.coming[self.next % AHEAD] = Arrival { gap, origin, key };
        self.next += 1;
    }

    /// The word that picks its origin, and its key.
    #[cold]
    fn next_in_turn(&self) -> (u64, I) {
        let (turn, nodes) = (self.next as u64, self.nodes as u128);
        let origin = u128::from(turn.unbounded_shr(self.space.bits())) % nodes;
        let key = self.space.add(0.into(), Wide::from(turn));
        ((origin << 64).div_ceil(nodes) as u64, self.space.place(key))
    }

    #[inline]
    fn coming(&self, nth: usize) -> &Arrival<I> {
        &self.coming[(self.next + nth) % AHEAD]
    }
}
