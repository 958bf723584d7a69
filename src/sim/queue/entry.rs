//! An event's place in the order of all events.

use std::cmp::Ordering;

use crate::base::Time;

/// A time and then a sequence number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Stamp {
    sequence: u64,
    time: Time,
}

pub(super) struct Entry<E> {
    pub stamp: Stamp,
    pub event: E,
}

impl<E: Default> Entry<E> {
    pub fn empty() -> Self {
        Self { stamp: Stamp::NEVER, event: E::default() }
    }

    /// Stamps an empty entry, and returns the place for its event.
    #[inline]
    pub fn claim(&mut self, stamp: Stamp) -> &mut E {
        self.stamp = stamp;
        &mut self.event
    }
}

impl Stamp {
    pub const NEVER: Self = Self { time: Time::NEVER, sequence: u64::MAX };

    #[inline]
    pub fn new(time: Time, sequence: u64) -> Self {
        Self { time, sequence }
    }

    #[inline]
    pub fn time(self) -> Time {
        self.time
    }

    #[inline]
    pub fn sequence(self) -> u64 {
        self.sequence
    }

    /// As one number, stamps are compared without a branch.
    #[inline]
    fn number(self) -> u128 {
        u128::from(self.time.micros()) << 64 | u128::from(self.sequence)
    }
}

impl Ord for Stamp {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.number().cmp(&other.number())
    }
}

impl PartialOrd for Stamp {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }

    #[inline]
    fn lt(&self, other: &Self) -> bool {
        self.number() < other.number()
    }
}
