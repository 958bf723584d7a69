//! The intervals of a finger table. Each has at most one finger.
//!
//! They start at j x base^i, for j from 1 to base - 1. Base 2 is the papers' table.

use std::sync::Arc;

use crate::base::{Id, PlainId, Space, Wide};

#[derive(Clone, Debug)]
pub(crate) struct Slots {
    space: Space,
    /// Each one's distance from the node, rising. `None` for base 2, where they are worked out.
    starts: Option<Arc<[PlainId]>>,
    /// How many of an interval's first nodes are candidates for its finger.
    pub nearest_among: usize,
}

impl Slots {
    pub fn new(space: Space, base: u64, nearest_among: usize) -> Self {
        let powers = std::iter::successors(Some(Wide::ONE), |it| it.checked_mul(Wide::from(base)));
        let multiples =
            |power: Wide| (1..base).map_while(move |j| power.checked_mul(Wide::from(j)));
        let starts = powers.flat_map(multiples).map(PlainId).take_while(|&it| space.contains(it));
        Self { space, starts: (base != 2).then(|| starts.collect()), nearest_among }
    }

    /// Whether each finger is the first node at or past a power of two.
    pub fn are_plain(&self) -> bool {
        self.starts.is_none() && self.nearest_among == 1
    }

    #[inline]
    pub fn count(&self) -> u32 {
        self.starts.as_ref().map_or(self.space.bits(), |starts| starts.len() as u32)
    }

    /// How far from the node `slot` starts.
    #[inline]
    pub fn start<I: Id>(&self, slot: u32) -> I {
        match &self.starts {
            None => self.space.power_of_two(slot),
            Some(starts) => self.space.place(starts[slot as usize]),
        }
    }

    /// The slot that holds a `distance` above zero.
    #[inline]
    pub fn at<I: Id>(&self, distance: I) -> u32 {
        let Some(starts) = &self.starts else { return self.space.log2(distance) };
        let distance = self.space.plain(distance);
        starts.partition_point(|&start| start <= distance) as u32 - 1
    }

    /// Where the slot that holds `distance` ends, unless that is back at the node.
    #[inline]
    pub fn end_after<I: Id>(&self, distance: I) -> Option<I> {
        let next = self.at(distance) + 1;
        (next < self.count()).then(|| self.start(next))
    }

    /// The finger of the interval that holds the first of `onward`, which are nodes in ring order,
    /// each with its distance. Of those that are equally near in the network, it is the first.
    pub fn choose<I: Id, T, Delay: Ord>(
        &self,
        mut onward: impl Iterator<Item = (I, T)>,
        delay: impl Fn(&T) -> Delay,
    ) -> Option<T> {
        let (start, first) = onward.next()?;
        if self.nearest_among == 1 || start == I::ZERO {
            return Some(first);
        }
        let end = self.end_after(start);
        let is_inside =
            |(distance, _): &(I, T)| *distance > start && end.is_none_or(|end| *distance < end);
        let others = onward.take(self.nearest_among - 1).take_while(is_inside);
        [first].into_iter().chain(others.map(|(_, node)| node)).min_by_key(delay)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn starts_are_the_multiples_of_the_bases_powers() {
        let (space, slots) = (Space::new(5), Slots::new(Space::new(5), 3, 1));
        let starts = (0..slots.count()).map(|slot| space.format_placed(slots.start::<u64>(slot)));
        assert_eq!(Vec::from_iter(starts).join(" "), "1 2 3 6 9 18 27");
        assert_eq!([8, 9, 31].map(|it| slots.at::<u64>(space.place(it.into()))), [3, 4, 6]);
        assert_eq!(Slots::new(Space::new(160), 256, 1).count(), 20 * 255);
    }
}
