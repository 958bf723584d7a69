//! Messages or bytes, counted by what set them off.

use crate::protocol::Traffic;

#[derive(Default)]
pub(crate) struct ByTraffic([u64; Traffic::MOST_CLASSES]);

impl ByTraffic {
    #[inline]
    pub fn add(&mut self, traffic: Traffic, count: u64) {
        let sum = &mut self.0[traffic.index() % Traffic::MOST_CLASSES];
        *sum = sum.wrapping_add(count);
    }

    pub fn of(&self, traffic: Traffic) -> u64 {
        self.0[traffic.index()]
    }

    pub fn of_each(&self, classes: impl Iterator<Item = Traffic>) -> u64 {
        classes.map(|traffic| self.of(traffic)).fold(0, u64::saturating_add)
    }

    pub fn total(&self) -> u64 {
        self.0.into_iter().fold(0, u64::saturating_add)
    }
}
