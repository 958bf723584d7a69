//! The values that one node holds.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::base::Id;
use crate::overlays::storage::Value;

/// Digests are remembered for at most this many arcs.
const MOST_DIGESTS: usize = 64;

/// The keys of one owner. With both ends alike it is the whole ring.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Arc<I> {
    pub after: I,
    pub until: I,
}

/// Stands for a hash of a set of values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Digest(u64);

pub(crate) struct Holdings<I> {
    /// Rising, with one version of each.
    values: Vec<Value<I>>,
    /// Those worked out since the last change, so that an idle round reads no value.
    digests: Vec<(Arc<I>, Digest)>,
    /// Arcs that have been found, since the last change, to hold every value between them.
    covered_by: Vec<Arc<I>>,
}

impl<I: Id> Arc<I> {
    pub fn contains(self, key: I) -> bool {
        key.is_in_arc(self.after, self.until)
    }
}

impl<I> Default for Holdings<I> {
    fn default() -> Self {
        Self { values: Vec::new(), digests: Vec::new(), covered_by: Vec::new() }
    }
}

impl<I: Id> Holdings<I> {
    pub fn iter(&self) -> impl Iterator<Item = Value<I>> {
        self.values.iter().copied()
    }

    pub fn numbers(&self) -> impl Iterator<Item = usize> {
        self.iter().map(|value| value.number as usize)
    }

    /// The version that it has of `value`, if it has any.
    pub fn get(&self, value: Value<I>) -> Option<Value<I>> {
        place_of(value, &self.values).ok().map(|place| self.values[place])
    }

    pub fn covers(&self, value: Value<I>) -> bool {
        covers(&self.values, value)
    }

    /// Rising.
    pub fn within(&self, arc: Arc<I>) -> impl Iterator<Item = Value<I>> {
        let (start, end) = (self.count_up_to(arc.after), self.count_up_to(arc.until));
        let parts = if arc.after < arc.until {
            [start..end, 0..0]
        } else {
            [0..end, start..self.values.len()]
        };
        parts.into_iter().flat_map(|part| &self.values[part]).copied()
    }

    pub fn digest(&mut self, arc: Arc<I>) -> Digest {
        if let Some(&(_, digest)) = self.digests.iter().find(|(known, _)| *known == arc) {
            return digest;
        }
        // Counted from 1, or the first value would leave a hash of 0 as it is.
        let add =
            |hash, value: Value<I>| FxBuildHasher.hash_one((hash, value.number + 1, value.version));
        let digest = Digest(self.within(arc).fold(0, add));
        if self.digests.len() == MOST_DIGESTS {
            self.digests.remove(0);
        }
        self.digests.push((arc, digest));
        digest
    }

    /// The key of some value that lies in none of `arcs`, which are at least one. A `random` word
    /// keeps one that cannot be handed over from hiding the others.
    pub fn stray(&mut self, arcs: Vec<Arc<I>>, random: u64) -> Option<I> {
        if arcs == self.covered_by || self.values.is_empty() {
            return None;
        }
        // If there is one, so is the first value after the end of some arc.
        let after_each = arcs.iter().map(|arc| self.count_up_to(arc.until) as u64);
        let mut keys = [random].into_iter().chain(after_each).map(|place| self.key_at(place));
        let stray = keys.find(|&key| !arcs.iter().any(|arc| arc.contains(key)));
        if stray.is_none() {
            self.covered_by = arcs;
        }
        stray
    }

    /// The newest version wins.
    pub fn add(&mut self, values: impl IntoIterator<Item = Value<I>>) {
        let mut added = Vec::new();
        for value in values {
            match place_of(value, &self.values) {
                Ok(place) if self.values[place] < value => self.values[place] = value,
                Ok(_) => continue,
                Err(_) => added.push(value),
            }
            self.forget_digests();
        }
        if !added.is_empty() {
            self.values.reserve_exact(added.len());
            self.values.extend(added);
            self.values.sort();
        }
    }

    /// `values` are rising. A newer version stays.
    pub fn remove(&mut self, values: &[Value<I>]) {
        if !values.is_empty() {
            self.values.retain(|&value| !covers(values, value));
            self.values.shrink_to_fit();
            self.forget_digests();
        }
    }

    fn forget_digests(&mut self) {
        self.digests.clear();
        self.covered_by.clear();
    }

    fn count_up_to(&self, key: I) -> usize {
        self.values.partition_point(|value| value.key <= key)
    }

    /// Counting round and round.
    fn key_at(&self, place: u64) -> I {
        self.values[(place % self.values.len() as u64) as usize].key
    }
}

/// Whether the rising `values` have this version of `value`, or a newer one.
pub(super) fn covers<I: Id>(values: &[Value<I>], value: Value<I>) -> bool {
    place_of(value, values).is_ok_and(|place| values[place].version >= value.version)
}

fn place_of<I: Id>(value: Value<I>, values: &[Value<I>]) -> Result<usize, usize> {
    values.binary_search_by_key(&(value.key, value.number), |it| (it.key, it.number))
}
