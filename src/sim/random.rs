//! Separate random streams, so that changing one setting leaves the other draws alone.

use rand::Rng;
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashMap;

pub(crate) type Generator = Pcg64Mcg;

/// Names one stream of a run. A stored scenario may name the ids that a stream has drawn, and a stored
/// counterexample replays by its draws, so a stream keeps its number.
#[derive(Clone, Copy)]
pub(crate) struct Stream(pub u64);

impl Stream {
    pub const IDS: Self = Self(1);
    pub const CRASHES: Self = Self(2);
    pub const KEYS: Self = Self(5);
    pub const WORKLOAD: Self = Self(6);
    pub const NETWORK: Self = Self(7);
    pub const LINKS: Self = Self(8);
    pub const OBSTACLES: Self = Self(9);
    pub const PROCESSING: Self = Self(10);
    pub const CHURN: Self = Self(20);
    pub const SCRIPT: Self = Self(21);
    pub const TIMERS: Self = Self(22);
    pub const PROTOCOL: Self = Self(23);
    pub const SEARCH: Self = Self(30);
}

/// What every random draw of one run follows from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RunSeed {
    pub seed: u64,
    pub repeat: u64,
}

impl RunSeed {
    pub fn generator(self, stream: Stream) -> Generator {
        generator_of([self.seed, self.repeat, stream.0])
    }
}

/// A generator that depends on `words` alone. Neighbouring PCG states correlate, so they are hashed
/// into a whole seed.
#[inline]
pub(crate) fn generator_of<const N: usize>(words: [u64; N]) -> Generator {
    let high = words.into_iter().fold(0, |hash, word| scramble(hash ^ word));
    Generator::new(u128::from(high) << 64 | u128::from(scramble(high)))
}

/// An index below `len`, always from exactly one word: a stream stays in step whatever `len` is.
#[inline]
pub(crate) fn index(rng: &mut impl Rng, len: usize) -> usize {
    index_from(rng.next_u64(), len)
}

#[inline]
pub(crate) fn index_from(word: u64, len: usize) -> usize {
    ((u128::from(word) * len as u128) >> 64) as usize
}

/// Moves a random `count` of `items` to the front. A larger count extends the same choice.
pub(crate) fn choose<'a, T>(rng: &mut impl Rng, items: &'a mut [T], count: usize) -> &'a [T] {
    for chosen in 0..count {
        items.swap(chosen, chosen + index(rng, items.len() - chosen));
    }
    &items[..count]
}

/// The indices below `len`, in the order in which [`choose`] would take them. Each costs one draw,
/// however large `len` is.
pub(crate) fn shuffled(rng: &mut impl Rng, len: usize) -> impl Iterator<Item = usize> {
    let mut moved = FxHashMap::default();
    (0..len).map(move |taken| {
        let (drawn, passed) = (taken + index(rng, len - taken), moved.remove(&taken));
        let passed = passed.unwrap_or(taken);
        if drawn == taken { passed } else { moved.insert(drawn, passed).unwrap_or(drawn) }
    })
}

/// The SplitMix64 step.
#[inline]
pub(crate) fn scramble(word: u64) -> u64 {
    let word = word.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ word >> 31
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scrambling_gives_the_published_first_output_of_splitmix64() {
        assert_eq!(scramble(0), 0xe220_a839_7b1d_cdaf);
    }

    #[test]
    fn a_lazy_shuffle_is_the_eager_one() {
        let rng = || RunSeed { seed: 1, repeat: 0 }.generator(Stream::SCRIPT);
        let lazy = Vec::from_iter(shuffled(&mut rng(), 50));
        assert_eq!(lazy, choose(&mut rng(), &mut Vec::from_iter(0..50), 50));
    }

    /// A dependency that changes these changes every seeded result.
    #[test]
    fn first_draws_are_pinned() {
        let first = |repeat, stream| RunSeed { seed: 1, repeat }.generator(stream).next_u64();
        let draws = [first(0, Stream::IDS), first(1, Stream::IDS), first(0, Stream::NETWORK)];
        assert_eq!(draws, [5382323876375857250, 128403293877916381, 18437212642156841704]);
    }
}
