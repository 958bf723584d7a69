//! Tests the hop bound: with full fingers every hop more than halves the distance to the key's
//! predecessor, so a lookup on any ring of m bits finds its owner in at most m - 1 hops.

mod breach;
mod cases;
mod shrink;

pub(crate) use breach::Breach;

use super::{parallel, runs};
use crate::base::{Count, Fraction, PlainId, Result, Space};

use crate::scenario::Document;
use cases::Case;

/// One more bit would make 2^32 rings.
const MOST_BITS_TO_EXHAUST: u32 = 4;
/// A program is a thousand times slower than the built-in node.
const MOST_BITS_TO_EXHAUST_A_PROGRAM: u32 = 3;

pub(crate) struct Bound {
    pub space: Space,
    pub seed: u64,
    /// Where there are too many rings to try all: how many to try, and after how many lookups to stop.
    pub samples: usize,
    pub most_lookups: Option<usize>,
    /// Whether a user's program is judged, in place of the built-in node.
    pub is_of_a_program: bool,
    /// Damage, which the bound does not survive.
    pub missing_fingers: Fraction,
}

#[derive(Default)]
pub(crate) struct Findings {
    pub rings: u64,
    pub wrong: u64,
    /// How many lookups took each number of hops.
    pub hops: Vec<u64>,
    /// How many lookups broke a check.
    pub breaches: u64,
    /// A breach, on a ring from which no member can be taken.
    pub smallest: Option<Counterexample>,
}

pub(crate) struct Counterexample {
    pub members: Vec<PlainId>,
    pub key: PlainId,
    pub path: Vec<PlainId>,
    pub breach: Breach,
}

impl Bound {
    pub fn is_exhaustive(&self) -> bool {
        self.space.bits()
            <= if self.is_of_a_program {
                MOST_BITS_TO_EXHAUST_A_PROGRAM
            } else {
                MOST_BITS_TO_EXHAUST
            }
    }

    pub fn rings(&self) -> usize {
        if self.is_exhaustive() {
            return (1 << (1 << self.space.bits())) - 1;
        }
        let Some(most) = self.most_lookups else { return self.samples };
        let mut made = 0;
        let is_last = |&number: &usize| {
            made += Case::sampled(self.space, self.seed, number).lookups.len();
            made >= most
        };
        (0..self.samples).find(is_last).map_or(self.samples, |last| last + 1)
    }

    /// The findings do not depend on `jobs`.
    pub fn test(&self, jobs: usize, ring_done: impl Fn()) -> Result<Findings> {
        let case = |number| match number {
            _ if self.is_exhaustive() => Case::subset(self.space, number + 1),
            _ => Case::sampled(self.space, self.seed, number),
        };
        let mut all = Findings::default();
        let take = |_, findings| {
            all.absorb(findings?);
            ring_done();
            Ok(())
        };
        parallel::in_order(self.rings(), jobs, |number| self.test_ring(case(number)), take)?;
        all.smallest = all.smallest.map(|found| self.shrunk(found)).transpose()?;
        Ok(all)
    }

    fn test_ring(&self, Case { members, lookups }: Case) -> Result<Findings> {
        let mut settings = Document { seed: Count(self.seed), ..Document::default() };
        settings.ring.bits = Count(self.space.bits().into());
        settings.ring.members = Some(members.clone());
        settings.faults.missing_fingers = self.missing_fingers;
        if self.is_of_a_program {
            settings.hand_to_program();
        }
        let mut ring = runs::probe(&settings, None)?;

        let mut findings = Findings { rings: 1, ..Findings::default() };
        for (from, key) in lookups {
            let mut trace = ring.lookup(from, key)?;
            // A program may check with the owner, which the papers do not count as a hop.
            if self.is_of_a_program && trace.hops() > 0 {
                trace.path.pop_if(|last| *last == trace.owner);
            }
            findings.count_hops(trace.hops(), 1);
            if let Some(breach) = Breach::find(&trace, ring.predecessor(key)) {
                findings.breaches += 1;
                findings.wrong += u64::from(matches!(breach, Breach::Answer { .. }));
                findings.smallest.get_or_insert_with(|| Counterexample {
                    members: members.clone(),
                    key,
                    path: trace.path,
                    breach,
                });
            }
        }
        Ok(findings)
    }
}

impl Findings {
    pub fn lookups(&self) -> u64 {
        self.hops.iter().sum()
    }

    fn count_hops(&mut self, hops: usize, lookups: u64) {
        self.hops.resize(self.hops.len().max(hops + 1), 0);
        self.hops[hops] += lookups;
    }

    fn absorb(&mut self, later: Self) {
        self.rings += later.rings;
        self.wrong += later.wrong;
        self.breaches += later.breaches;
        for (hops, lookups) in later.hops.into_iter().enumerate() {
            self.count_hops(hops, lookups);
        }
        let both = self.smallest.take().into_iter().chain(later.smallest);
        self.smallest = both.min_by_key(|example| example.members.len());
    }
}
