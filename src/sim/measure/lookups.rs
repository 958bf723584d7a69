//! Statistics over the judged lookups.

use std::collections::VecDeque;

use super::{Histogram, Metrics};
use crate::base::Time;
use crate::protocol::Cause;
use crate::sim::Outcome;

/// `failure_ppm` takes one sample from this many consecutive lookups.
const BATCH: u64 = 100;
const STRETCH_RESOLUTION: u32 = 1_000;

pub(crate) struct Judged {
    pub ordinal: u64,
    pub outcome: Outcome,
    pub cause: Option<Cause>,
    pub hops: u32,
    pub latency: Time,
    /// The round trip from the origin to the answer, where the network fixes one.
    pub direct: Option<Time>,
    pub timeouts: usize,
    pub owner_timeouts: usize,
}

pub(crate) struct LookupStats {
    started: u64,
    outcomes: [u64; Outcome::ALL.len()],
    causes: [u64; Cause::ALL.len()],
    hops: Histogram,
    latency: Histogram,
    /// From the start to the end of those that got no answer.
    unanswered: Histogram,
    stretch: Histogram,
    timeouts: Histogram,
    owner_timeouts: Histogram,
    failure_ppm: Histogram,
    /// Batches go by the order of starting. Failures end late, and would otherwise bunch.
    open_batches: VecDeque<Batch>,
    closed_batches: u64,
}

#[derive(Default)]
struct Batch {
    ended: u8,
    failed: u8,
}

impl LookupStats {
    pub fn new() -> Self {
        Self {
            started: 0,
            outcomes: Default::default(),
            causes: Default::default(),
            hops: Histogram::new(),
            latency: Histogram::with_resolution(1_000),
            unanswered: Histogram::with_resolution(1_000),
            stretch: Histogram::with_resolution(STRETCH_RESOLUTION),
            timeouts: Histogram::new(),
            owner_timeouts: Histogram::new(),
            failure_ppm: Histogram::new(),
            open_batches: VecDeque::new(),
            closed_batches: 0,
        }
    }

    /// Counts a lookup as started, and returns its ordinal.
    #[inline]
    pub fn start(&mut self) -> u64 {
        if self.started.is_multiple_of(BATCH) {
            self.open_batches.push_back(Batch::default());
        }
        self.started += 1;
        self.started - 1
    }

    #[inline]
    pub fn record(&mut self, lookup: &Judged) {
        self.outcomes[lookup.outcome as usize] += 1;
        if let Some(cause) = lookup.cause {
            self.causes[cause as usize] += 1;
            self.unanswered.record(lookup.latency.micros());
        } else {
            self.hops.record(lookup.hops.into());
            self.latency.record(lookup.latency.micros());
        }
        if let Some(direct) = lookup.direct
            && direct > Time::ZERO
            && lookup.outcome == Outcome::Correct
        {
            let stretch = lookup.latency.secs() / direct.secs();
            self.stretch.record((stretch * f64::from(STRETCH_RESOLUTION)).round() as u64);
        }
        self.timeouts.record(lookup.timeouts as u64);
        self.owner_timeouts.record(lookup.owner_timeouts as u64);

        let batch = &mut self.open_batches[(lookup.ordinal / BATCH - self.closed_batches) as usize];
        batch.ended += 1;
        batch.failed += u8::from(lookup.outcome != Outcome::Correct);
        while let Some(full) =
            self.open_batches.pop_front_if(|batch| u64::from(batch.ended) == BATCH)
        {
            self.failure_ppm.record(u64::from(full.failed) * 1_000_000 / BATCH);
            self.closed_batches += 1;
        }
    }

    pub fn add_to(&self, metrics: &mut Metrics) {
        metrics.count("lookups.total", self.started);
        for (outcome, count) in Outcome::ALL.into_iter().zip(self.outcomes) {
            metrics.count(&format!("lookups.{}", outcome.name()), count);
        }
        for (cause, count) in Cause::ALL.into_iter().zip(self.causes) {
            metrics.count(&format!("lookups.unknown.{}", cause.name()), count);
        }
        let failed = self.started - self.outcomes[Outcome::Correct as usize];
        metrics.ratio("failure_rate", failed as f64, self.started as f64);
        metrics.histogram("hops", self.hops.clone());
        metrics.histogram("latency_ms", self.latency.clone());
        let mut elapsed = self.latency.clone();
        elapsed.merge(&self.unanswered);
        metrics.histogram("elapsed_ms", elapsed);
        metrics.histogram("stretch", self.stretch.clone());
        metrics.histogram("timeouts", self.timeouts.clone());
        metrics.histogram("owner_timeouts", self.owner_timeouts.clone());
        metrics.histogram("failure_ppm", self.failure_ppm.clone());
    }
}
