//! A scenario's `lookups` section, and the stream of lookups that it describes.

use rand::{Rng, RngExt};
use rand_distr::{Exp1, Zipf};
use serde::{Deserialize, Serialize};

use super::random::{self, Stream};
use crate::error::{Invalid, require};
use crate::id::{Id, PlainId, Space};
use crate::time::Time;
use crate::value::{Count, Positive};

const DEFAULT_COUNT: u64 = 10_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Lookups {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<Count>,
    pub per_second: Positive,
    pub keys: KeyChoice,
    pub judge: Judge,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub list: Vec<ExactLookup>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum KeyChoice {
    Uniform,
    /// A fixed set of `keys`, the one of rank k asked for in proportion to 1 / k^`exponent`.
    Zipf {
        keys: Count,
        exponent: Positive,
    },
    /// The position just behind the origin: the longest way round.
    Farthest,
}

/// Which node a lookup has to find.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Judge {
    CurrentOwner,
    /// The key's owner on the starting ring, before any fault: as if keys were never copied.
    OriginalOwner,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ExactLookup {
    pub from: PlainId,
    pub key: PlainId,
    /// When it starts, if not as soon as measuring does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<Time>,
}

impl Default for Lookups {
    fn default() -> Self {
        Self {
            count: None,
            per_second: Positive(100.0),
            keys: KeyChoice::Uniform,
            judge: Judge::CurrentOwner,
            list: Vec::new(),
        }
    }
}

impl Lookups {
    /// How many random lookups are measured. `None` means as many as the duration holds.
    pub fn quota(&self, duration: Option<Time>) -> Option<u64> {
        match self.count {
            Some(Count(count)) => Some(count),
            None if !self.list.is_empty() => Some(0),
            None => duration.is_none().then_some(DEFAULT_COUNT),
        }
    }

    pub fn validate(&self) -> Result<(), Invalid> {
        if let KeyChoice::Zipf { keys, .. } = self.keys {
            require!(keys.0 > 0, "lookups.keys.keys", "`Zipf` needs at least one key");
        }
        Ok(())
    }
}

/// Poisson arrivals, each with an origin and a key.
pub(super) struct Arrivals {
    rng: Stream,
    space: Space,
    keys: KeyChoice,
    ranks: Option<Zipf<f64>>,
    /// With a rank, this fixes a popular key's place on the ring.
    rank_seed: u64,
    mean_gap_us: f64,
    /// What rounding to microseconds has left over, so that high rates stay exact.
    carry_us: f64,
}

impl Arrivals {
    pub fn new(lookups: &Lookups, space: Space, mut rng: Stream) -> Self {
        let ranks = match lookups.keys {
            KeyChoice::Zipf { keys, exponent } => Zipf::new(keys.0 as f64, exponent.0).ok(),
            _ => None,
        };
        let (rank_seed, mean_gap_us) = (rng.next_u64(), 1e6 / lookups.per_second.0);
        Self { rng, space, keys: lookups.keys, ranks, rank_seed, mean_gap_us, carry_us: 0.0 }
    }

    /// The time until the next lookup.
    #[inline]
    pub fn gap(&mut self) -> Time {
        let exact_us = self.carry_us + self.mean_gap_us * self.rng.sample::<f64, _>(Exp1);
        let gap = Time::from_micros(exact_us as u64);
        self.carry_us = exact_us - gap.micros() as f64;
        gap.min(Time::LIMIT)
    }

    /// Which of `candidates` nodes starts it.
    #[inline]
    pub fn origin(&mut self, candidates: usize) -> usize {
        random::index(&mut self.rng, candidates)
    }

    #[inline]
    pub fn key<I: Id>(&mut self, origin: impl FnOnce() -> I) -> I {
        match (self.keys, self.ranks) {
            (KeyChoice::Farthest, _) => origin().minus(self.space.reach(0)),
            (_, Some(ranks)) => {
                let rank = self.rng.sample(ranks) as u64;
                self.space.random(&mut random::stream_of([self.rank_seed, rank]))
            }
            _ => self.space.random(&mut self.rng),
        }
    }
}
