//! What is measured of a store.

use super::oracle::Verdict;
use crate::base::Time;
use crate::sim::measure::Kind::{Count, Histogram, Ratio, Share};
use crate::sim::measure::{self, Metric, Metrics, Trials, metric};

pub(crate) const METRICS: &[Metric] = &[
    metric("violations.LastCopyKept", Count, "Runs that broke LastCopyKept"),
    metric("violations.NoLostWrite", Count, "Runs that broke NoLostWrite"),
    metric("store.lost", Count, "Values lost"),
    metric("store.loss_rate", Share(Trials::Counted), "Values lost (fraction)"),
    metric("store.lost_per_day", Ratio, "Values lost per day"),
    metric("store.copies", Histogram, "Copies of a value"),
    metric("store.reads", Count, "Reads"),
    metric("store.reads.stale", Count, "Stale reads"),
    metric("store.reads.missing", Count, "Reads that missed their value"),
    metric("store.reads.invented", Count, "Reads of something never written"),
    metric("store.read_failure_rate", Share(Trials::Counted), "Failed reads (fraction)"),
    metric(STALE_READ_RATE, Share(Trials::Counted), "Stale reads (fraction)"),
    metric("store.read_ms", Histogram, "Time to read (ms)"),
    metric("store.writes", Count, "Writes"),
    metric(WRITE_FAILURE_RATE, Share(Trials::Counted), "Failed writes (fraction)"),
    metric("store.lost_writes", Count, "Lost writes"),
    metric("store.write_ms", Histogram, "Time to write (ms)"),
    metric("store.bytes_per_node_s", Ratio, "Repair and hand-over (bytes per node per second)"),
    metric("maintenance.messages.store", Count, "Messages to repair and hand over values"),
];

pub(super) const STALE_READ_RATE: &str = "store.stale_read_rate";
pub(super) const WRITE_FAILURE_RATE: &str = "store.write_failure_rate";
const SECONDS_PER_DAY: f64 = 86_400.0;

/// Of the measured operations. One that never ends has failed.
pub(super) struct Outcomes {
    pub reads: u64,
    pub writes: u64,
    stale: u64,
    missing: u64,
    invented: u64,
    /// Of the answered reads, and of the acknowledged writes.
    read_time: measure::Histogram,
    write_time: measure::Histogram,
}

impl Outcomes {
    pub fn new() -> Self {
        let (reads, writes, stale, missing, invented) = Default::default();
        let [read_time, write_time] = [1_000; 2].map(measure::Histogram::with_resolution);
        Self { reads, writes, stale, missing, invented, read_time, write_time }
    }

    pub fn on_read(&mut self, verdict: Verdict, took: Time) {
        self.read_time.record(took.micros());
        match verdict {
            Verdict::Right => {}
            Verdict::Stale(_) => self.stale += 1,
            Verdict::Missing => self.missing += 1,
            Verdict::Invented => self.invented += 1,
        }
    }

    pub fn on_write(&mut self, took: Time) {
        self.write_time.record(took.micros());
    }

    pub fn add_to(self, metrics: &mut Metrics) {
        let Self { reads, writes, stale, missing, invented, read_time, write_time } = self;
        metrics.count("store.reads", reads);
        metrics.count("store.reads.stale", stale);
        metrics.count("store.reads.missing", missing);
        metrics.count("store.reads.invented", invented);
        let without_a_value = reads - read_time.samples() + missing;
        metrics.ratio("store.read_failure_rate", without_a_value as f64, reads as f64);
        metrics.ratio(STALE_READ_RATE, stale as f64, reads as f64);
        metrics.count("store.writes", writes);
        metrics.ratio(WRITE_FAILURE_RATE, (writes - write_time.samples()) as f64, writes as f64);
        metrics.histogram("store.read_ms", read_time);
        metrics.histogram("store.write_ms", write_time);
    }
}

/// Nothing is left of `lost` of the `values`, in a run of this `length`.
pub(crate) fn add_losses(metrics: &mut Metrics, lost: u64, values: u64, length: Time) {
    metrics.count("store.lost", lost);
    metrics.ratio("store.loss_rate", lost as f64, values as f64);
    metrics.ratio("store.lost_per_day", lost as f64, length.secs() / SECONDS_PER_DAY);
}
