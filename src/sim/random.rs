//! One random stream per concern, so that changing one setting leaves the others' luck alone.

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

pub(crate) type Stream = Pcg64Mcg;

/// The numbers go into the seeds, so they are spelt out.
#[derive(Clone, Copy)]
pub(crate) enum Concern {
    Ids = 1,
    Crashes = 2,
    Newcomers = 3,
    MissingFingers = 4,
    Keys = 5,
    Workload = 6,
    Network = 7,
    Links = 8,
    Churn = 20,
    Script = 21,
    Timers = 22,
    Protocol = 23,
    Acquaintances = 24,
    Observer = 25,
    Search = 30,
    Clocks = 40,
    Handshakes = 41,
    Senders = 42,
    Destinations = 43,
    Lifecycles = 44,
    TopicClients = 50,
    TopicRepair = 51,
    Mail = 60,
    InboxTimers = 61,
    RelayStores = 62,
}

/// All the chance in one run.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Luck {
    pub seed: u64,
    pub repeat: u64,
}

impl Luck {
    pub fn stream(self, concern: Concern) -> Stream {
        stream_of([self.seed, self.repeat, concern as u64])
    }
}

/// A stream that depends on `words` alone. Neighbouring PCG states correlate, so they are hashed
/// into a whole seed.
#[inline]
pub(crate) fn stream_of<const N: usize>(words: [u64; N]) -> Stream {
    let high = words.into_iter().fold(0, |hash, word| scramble(hash ^ word));
    Stream::from_seed((u128::from(high) << 64 | u128::from(scramble(high))).to_le_bytes())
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

    /// A dependency that changes these changes every seeded result.
    #[test]
    fn first_draws_are_pinned() {
        let first = |repeat, concern| Luck { seed: 1, repeat }.stream(concern).next_u64();
        let draws = [first(0, Concern::Ids), first(1, Concern::Ids), first(0, Concern::Network)];
        assert_eq!(draws, [5382323876375857250, 128403293877916381, 18437212642156841704]);
    }
}
