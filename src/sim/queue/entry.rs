//! An event's place in the order of all events.

use std::cmp::Ordering;

use crate::time::Time;

/// A time and then a sequence number, in one word so that comparing them takes no branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(C, packed(8))]
pub(super) struct Stamp(u128);

pub(super) struct Entry<E> {
    pub stamp: Stamp,
    pub event: E,
}

impl Stamp {
    pub const NEVER: Self = Self(u128::MAX);

    #[inline]
    pub fn new(time: Time, sequence: u64) -> Self {
        Self(u128::from(time.micros()) << 64 | u128::from(sequence))
    }

    #[inline]
    pub fn of<E>(entry: Option<&Entry<E>>) -> Self {
        entry.map_or(Self::NEVER, |entry| entry.stamp)
    }

    #[inline]
    pub fn time(self) -> Time {
        Time::from_micros((self.0 >> 64) as u64)
    }
}

/// Reversed, so that a heap yields the soonest.
impl<E> Ord for Entry<E> {
    fn cmp(&self, other: &Self) -> Ordering {
        other.stamp.cmp(&self.stamp)
    }
}

impl<E> PartialOrd for Entry<E> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<E> PartialEq for Entry<E> {
    fn eq(&self, other: &Self) -> bool {
        self.stamp == other.stamp
    }
}

impl<E> Eq for Entry<E> {}
