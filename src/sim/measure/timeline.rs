//! A living ring over time, in a bounded number of rows.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Histogram, Judged};
use crate::base::Time;
use crate::sim::Outcome;

/// A run of the expected length has this many rows.
const ROWS: usize = 100;
/// A run that ends with its last lookup can overrun. The last row takes whatever is past this.
const MOST_ROWS: usize = 2 * ROWS;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Timeline {
    start: Time,
    interval: Time,
    rows: Vec<Row>,
}

/// Sums over one interval. They add up across rows and across repeats.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Row {
    pub seconds: f64,
    pub node_seconds: f64,
    /// Each of the checkers' gauges, by its metric's name, integrated over the interval's seconds.
    pub gauges: BTreeMap<String, f64>,
    /// The part and the whole of each share that a checker counts, by its metric's name.
    #[serde(default)]
    shares: BTreeMap<String, [u64; 2]>,
    pub maintenance_messages: u64,
    pub bytes: f64,
    pub maintenance_bytes: f64,
    /// A lookup belongs to the row in which it started.
    pub lookups: u64,
    pub failed: u64,
    pub answered: u64,
    pub hops: u64,
    timeouts: u64,
    /// Of the answered.
    latency_us: f64,
    elapsed_us: Elapsed,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Elapsed(#[serde(with = "super::histogram::Stored")] Histogram);

impl Default for Elapsed {
    fn default() -> Self {
        Self(Histogram::with_resolution(1_000))
    }
}

impl Timeline {
    pub(crate) fn new(start: Time, expected_secs: f64) -> Self {
        let interval =
            Time::from_micros((expected_secs * 1e6 / ROWS as f64).ceil().max(1.0) as u64);
        Self { start, interval, rows: Vec::new() }
    }

    pub fn interval(&self) -> Time {
        self.interval
    }

    /// Each row, with the time at which it starts.
    pub fn rows(&self) -> impl Iterator<Item = (Time, &Row)> {
        let start = |index| self.start + Time::from_micros(index * self.interval.micros());
        (0..).map(start).zip(&self.rows)
    }

    /// Adds another repeat of the same run.
    pub fn pool(&mut self, other: &Self) {
        self.rows.resize(self.rows.len().max(other.rows.len()), Row::default());
        self.rows.iter_mut().zip(&other.rows).for_each(|(row, more)| row.add(more));
    }

    pub(crate) fn total(&self) -> Row {
        let mut total = Row::default();
        self.rows.iter().for_each(|row| total.add(row));
        total
    }

    #[inline]
    pub(crate) fn row_at(&mut self, time: Time) -> &mut Row {
        let (since_start, interval) = ((time - self.start).micros(), self.interval.micros());
        // Nearly always it is the last, and a division is slow.
        if let Some(last) = self.rows.len().checked_sub(1)
            && since_start.wrapping_sub(last as u64 * interval) < interval
        {
            return &mut self.rows[last];
        }
        let index = (MOST_ROWS - 1).min((since_start / interval) as usize);
        self.rows.resize_with(self.rows.len().max(index + 1), Row::default);
        &mut self.rows[index]
    }
}

impl Row {
    /// A metric over this interval. One with no samples is `None`.
    pub fn read(&self, metric: &str) -> Option<f64> {
        let elapsed = Some(&self.elapsed_us.0).filter(|_| self.lookups > 0);
        let (part, whole) = match metric {
            "elapsed_ms.mean" => return elapsed.map(Histogram::mean),
            "elapsed_ms.p99" => return elapsed.map(|elapsed| elapsed.percentile(99.0)),
            "latency_ms.mean" => (self.latency_us, 1e3 * self.answered as f64),
            "timeouts.mean" => (self.timeouts as f64, self.lookups as f64),
            "population.mean" => (self.node_seconds, self.seconds),
            "lookups.total" => (self.lookups as f64, 1.0),
            "failure_rate" => (self.failed as f64, self.lookups as f64),
            "hops.mean" => (self.hops as f64, self.answered as f64),
            "maintenance.messages_per_node_s" => {
                (self.maintenance_messages as f64, self.node_seconds)
            }
            "bytes.per_node_s" => (self.bytes, self.node_seconds),
            "maintenance.bytes_per_node_s" => (self.maintenance_bytes, self.node_seconds),
            share if let Some(&[part, whole]) = self.shares.get(share) => {
                (part as f64, whole as f64)
            }
            gauge => (*self.gauges.get(gauge)?, self.seconds),
        };
        (whole > 0.0).then(|| part / whole)
    }

    pub(crate) fn record(&mut self, lookup: &Judged) {
        self.lookups += 1;
        self.timeouts += lookup.timeouts as u64;
        self.elapsed_us.0.record(lookup.latency.micros());
        self.failed += u64::from(lookup.outcome != Outcome::Correct);
        if lookup.outcome != Outcome::Unknown {
            self.answered += 1;
            self.hops += u64::from(lookup.hops);
            self.latency_us += lookup.latency.micros() as f64;
        }
    }

    pub(crate) fn add_to_gauge(&mut self, name: &str, integral: f64) {
        *self.gauges.entry(name.to_owned()).or_default() += integral;
    }

    pub(crate) fn add_to_share(&mut self, name: &str, [part, whole]: [u64; 2]) {
        match self.shares.get_mut(name) {
            Some(share) => *share = [share[0] + part, share[1] + whole],
            None => drop(self.shares.insert(name.to_owned(), [part, whole])),
        }
    }

    fn add(&mut self, other: &Self) {
        other.shares.iter().for_each(|(name, &share)| self.add_to_share(name, share));
        self.seconds += other.seconds;
        self.node_seconds += other.node_seconds;
        other.gauges.iter().for_each(|(name, &integral)| self.add_to_gauge(name, integral));
        self.maintenance_messages += other.maintenance_messages;
        self.bytes += other.bytes;
        self.maintenance_bytes += other.maintenance_bytes;
        self.lookups += other.lookups;
        self.failed += other.failed;
        self.answered += other.answered;
        self.hops += other.hops;
        self.timeouts += other.timeouts;
        self.latency_us += other.latency_us;
        self.elapsed_us.0.merge(&other.elapsed_us.0);
    }
}
