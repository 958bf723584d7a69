//! Messages, counted by what set them off.

use crate::protocol::Traffic;

/// The messages that reached another node after the warm-up.
#[derive(Default)]
pub(crate) struct Delivered([u64; Traffic::MOST_CLASSES]);

impl Delivered {
    #[inline]
    pub fn add(&mut self, traffic: Traffic, count: u64) {
        self.0[traffic.index()] += count;
    }

    pub fn of(&self, traffic: Traffic) -> u64 {
        self.0[traffic.index()]
    }

    pub fn total(&self) -> u64 {
        self.0.iter().sum()
    }
}
