//! What proving the fingers costs.

use std::collections::VecDeque;

use crate::base::time::Time;
use crate::sim::measure::Kind::{self, Count, Ratio};
use crate::sim::measure::{Histogram, Metric, Metrics, Trials, metric};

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

pub(super) struct Stats {
    pub superseded: u64,
    pub stale_reports: u64,
    pub retries: Histogram,
    yields: Histogram,
    attempts_until_proved: u64,
    time_until_proved: Histogram,
    /// When each attempt of the last window began.
    recent: VecDeque<Time>,
    burst: usize,
}

impl Stats {
    pub fn new() -> Self {
        Self {
            superseded: 0,
            stale_reports: 0,
            retries: Histogram::with_resolution(1_000_000),
            yields: Histogram::new(),
            attempts_until_proved: 0,
            time_until_proved: Histogram::with_resolution(1_000_000),
            recent: VecDeque::new(),
            burst: 0,
        }
    }

    pub fn on_attempt(&mut self, now: Time, yields: u8) {
        self.yields.record(yields.into());
        while self.recent.pop_front_if(|began| now - *began >= BURST_WINDOW).is_some() {}
        self.recent.push_back(now);
        self.burst = self.burst.max(self.recent.len());
    }

    pub fn on_first_proved(&mut self, attempts: u64, took: Time) {
        self.attempts_until_proved += attempts;
        self.time_until_proved.record(took.micros());
    }

    pub fn add_to(self, metrics: &mut Metrics, messages: u64) {
        let (attempts, tables) = (self.yields.samples(), self.time_until_proved.samples());
        metrics.ratio("finger_lookups.per_node", self.attempts_until_proved as f64, tables as f64);
        metrics.histogram("finger_lookups.time_s", self.time_until_proved);
        metrics.count("finger_lookups.total", attempts);
        metrics.count("finger_lookups.failed", self.retries.samples());
        metrics.count("finger_lookups.superseded", self.superseded);
        metrics.count("finger_lookups.stale_reports", self.stale_reports);
        metrics.ratio("finger_lookups.messages", messages as f64, attempts as f64);
        metrics.ratio("finger_lookups.burst", self.burst as f64, 1.0);
        metrics.histogram("finger_lookups.retry_s", self.retries);
        metrics.histogram("finger_lookups.yields", self.yields);
    }
}
