//! Dots, which put all the writes to a topic in one order.

use super::{Rules, Safeguard};
use crate::base::Time;
use crate::protocol::Address;

/// Names one write. Dots compare field by field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Dot {
    /// In whole milliseconds.
    pub at: Time,
    /// Counts up while `at` cannot, so that a busy writer never runs ahead of every clock.
    pub tick: u32,
    pub writer: Address,
}

impl Dot {
    /// The dot of a write by `writer`, whose clock reads `clock`: after all of `earlier`, as far
    /// as that is possible within the tolerance.
    pub fn stamp(
        writer: Address,
        clock: Time,
        earlier: impl IntoIterator<Item = Self>,
        rules: &Rules,
    ) -> Self {
        let limit = whole_millis(clock + rules.tolerance);
        let earlier = earlier.into_iter().filter(|_| rules.keeps(Safeguard::OrderedStamps));
        let (at, tick) = earlier
            .map(|dot| (dot.at.min(limit), dot.tick + 1))
            .fold((whole_millis(clock), 0), Ord::max);
        Self { at, tick, writer }
    }
}

fn whole_millis(time: Time) -> Time {
    Time::from_millis(time.micros() / 1_000)
}
