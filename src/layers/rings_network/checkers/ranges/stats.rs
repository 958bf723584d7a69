//! What proving the fingers costs.

use std::collections::VecDeque;

use crate::base::Time;
use crate::sim::measure::Kind::{self, Count, Ratio};
use crate::sim::measure::{Metric, Trials, metric};

pub(crate) const METRICS: &[Metric] = &[
    metric("finger_lookups.per_node", Ratio, "Attempts until a table is first proved"),
    metric("finger_lookups.time_s", Kind::Histogram, "Time until a table is first proved (s)"),
    metric(
        "finger_lookups.proved",
        Kind::Share(Trials::Counted),
        "Members whose table has been proved (fraction)",
    ),
    metric("finger_lookups.total", Count, "Attempts at a range"),
    metric("finger_lookups.failed", Count, "Attempts that failed"),
    metric("finger_lookups.superseded", Count, "Attempts that newer evidence ended"),
    metric("finger_lookups.stale_reports", Count, "Reports that came too late"),
    metric("finger_lookups.messages", Ratio, "Messages per attempt"),
    metric("finger_lookups.burst", Ratio, "Most attempts in 100 ms"),
    metric("finger_lookups.retry_s", Kind::Histogram, "Pause after a failure (s)"),
    metric("finger_lookups.yields", Kind::Histogram, "Phases that an attempt gave way to"),
    metric("violations.OneFingerOperation", Count, "Runs that broke OneFingerOperation"),
];

const BURST_WINDOW: Time = Time::from_millis(100);

/// The most attempts that have begun within one window.
#[derive(Default)]
pub(super) struct Burst {
    recent: VecDeque<Time>,
    pub largest: usize,
}

impl Burst {
    pub fn on_attempt(&mut self, now: Time) {
        while self.recent.pop_front_if(|began| now - *began >= BURST_WINDOW).is_some() {}
        self.recent.push_back(now);
        self.largest = self.largest.max(self.recent.len());
    }
}
