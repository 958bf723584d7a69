//! Each machine's two queues: the messages that wait for its uplink, and those that wait to be handled.
//!
//! As in OverSim's SimpleUnderlay, a queue is only the time at which its server will be free.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::overload::{Overload, Server};
use super::rate::Rate;
use crate::base::cache::prefetch;
use crate::base::{PlainId, Space, Time};
use crate::sim::measure::{Histogram, Metrics};
use crate::sim::random::{Generator, RunSeed, Stream};
use crate::sim::{Distribution, Finding, Setup};

const NANOS_PER_MICRO: u64 = 1_000;

pub(crate) struct Machines {
    /// `None` if the uplinks have no limit.
    nanos_per_byte: Option<f64>,
    /// The time that it takes to send a full queue.
    most_nanos: u64,
    processing: Option<Distribution>,
    rng: Generator,
    starting: Vec<Machine>,
    /// Those that have come since, while they run.
    joined: FxHashMap<u32, Machine>,
    /// Where machines can crash: when each of their waiting messages leaves, and its event's number.
    unsent: Option<FxHashMap<u32, VecDeque<(Time, u64)>>>,
    /// The numbers of those whose machine crashed first.
    never_sent: FxHashSet<u64>,
    warmup: Time,
    uplink_waits: Histogram,
    processing_waits: Histogram,
    utilization: Histogram,
    overload: Overload,
}

#[derive(Clone, Copy, Default)]
struct Machine {
    /// How many of its nodes run.
    nodes: u32,
    up_since: Time,
    /// In nanoseconds, since a fast link sends a message within one tick of the clock.
    uplink_free_at: u64,
    /// The measured nanoseconds for which it sends, up to that moment.
    sending: u64,
    processor_free_at: Time,
}

/// A message that comes to one of a machine's queues.
pub(crate) struct Arrival<F> {
    pub now: Time,
    pub machine: u32,
    /// Gives the id of the machine's node, and whether the run has all the messages that it can hold.
    pub when_overloaded: F,
}

impl Machines {
    /// `None` if no message ever waits.
    pub fn new(setup: &Setup<'_>, seed: RunSeed) -> Option<Box<Self>> {
        let network = setup.network;
        network.queueing()?;
        let nanos_per_byte = network.uplink.map(|rate| rate.nanos_per_byte());
        Some(Box::new(Self {
            nanos_per_byte,
            most_nanos: (network.queue_bytes.0 as f64 * nanos_per_byte.unwrap_or(0.0)).ceil()
                as u64,
            processing: network.processing,
            rng: seed.generator(Stream::PROCESSING),
            starting: vec![Machine::default(); setup.ids.machines()],
            joined: FxHashMap::default(),
            unsent: (setup.churn.is_some() || !setup.script.is_empty()).then(FxHashMap::default),
            never_sent: FxHashSet::default(),
            warmup: setup.warmup,
            uplink_waits: Histogram::with_resolution(1_000),
            processing_waits: Histogram::with_resolution(1_000),
            utilization: Histogram::with_resolution(1_000),
            overload: Overload::new(setup.timeouts.timeout, setup.warmup),
        }))
    }

    pub fn has_processing(&self) -> bool {
        self.processing.is_some()
    }

    /// How long it is until the message has left. `None` if it is dropped.
    #[inline]
    pub fn send(&mut self, it: Arrival<impl Fn() -> (PlainId, bool)>, bytes: u64) -> Option<Time> {
        let Some(nanos_per_byte) = self.nanos_per_byte else { return Some(Time::ZERO) };
        let (now, warmup) = (nanos(it.now), nanos(self.warmup));
        let start = self.machine(it.machine).uplink_free_at.max(now);
        let end = start.saturating_add(sending_nanos(bytes, nanos_per_byte));
        let is_full = end - now > self.most_nanos;
        let wait = rounded(start - now);
        if !self.overload.admits(&it, Server::Uplink, wait, is_full) {
            return None;
        }
        let machine = self.machine(it.machine);
        machine.uplink_free_at = end;
        machine.sending += end.saturating_sub(start.max(warmup));
        if now >= warmup {
            self.uplink_waits.record(wait.micros());
        }
        Some(rounded(end - now))
    }

    /// A machine that is sent a message is likely to send one soon.
    #[inline]
    pub fn prefetch(&self, machine: u32) {
        prefetch(&self.starting, machine as usize);
    }

    /// The message that has just been sent will be the `event` of this number.
    #[inline]
    pub fn note_unsent(&mut self, machine: u32, now: Time, leaves_after: Time, event: u64) {
        if let Some(unsent) = self.unsent.as_mut().filter(|_| leaves_after > Time::ZERO) {
            let waiting = unsent.entry(machine).or_default();
            while waiting.pop_front_if(|(leaves, _)| *leaves <= now).is_some() {}
            waiting.push_back((now + leaves_after, event));
        }
    }

    /// Whether the message of this `event` was still waiting when its sender crashed.
    pub fn was_never_sent(&mut self, event: u64) -> bool {
        self.never_sent.remove(&event)
    }

    /// How long it is until the message has been handled. `None` if it is dropped.
    pub fn receive(&mut self, it: Arrival<impl Fn() -> (PlainId, bool)>) -> Option<Time> {
        let wait = self.machine(it.machine).processor_free_at - it.now;
        if !self.overload.admits(&it, Server::Processor, wait, false) {
            return None;
        }
        let handled = wait + self.processing?.sample(&mut self.rng);
        self.machine(it.machine).processor_free_at = it.now + handled;
        if it.now >= self.warmup {
            self.processing_waits.record(wait.micros());
        }
        Some(handled)
    }

    pub fn on_started(&mut self, machine: u32, now: Time) {
        let machine = self.machine(machine);
        if machine.nodes == 0 {
            machine.up_since = now;
        }
        machine.nodes += 1;
    }

    /// A machine that leaves gracefully finishes sending. Returns whether a message was lost.
    pub fn on_departed(&mut self, number: u32, now: Time, is_graceful: bool) -> bool {
        let machine = self.machine(number);
        machine.nodes -= 1;
        if machine.nodes > 0 {
            return false;
        }
        let machine = std::mem::take(machine);
        self.joined.remove(&number);
        self.record_utilization(machine, now);
        let waiting = self.unsent.as_mut().and_then(|unsent| unsent.remove(&number));
        let lost = waiting.iter().flatten().filter(|(leaves, _)| *leaves > now && !is_graceful);
        self.never_sent.extend(lost.map(|(_, event)| event));
        !self.never_sent.is_empty()
    }

    /// The run ends, and only its last lookups go on.
    pub fn end(&mut self, now: Time) {
        let all = self.starting.iter().chain(self.joined.values());
        for machine in Vec::from_iter(all.filter(|machine| machine.nodes > 0).copied()) {
            self.record_utilization(machine, now);
        }
    }

    pub fn finish(&self, space: Space, metrics: &mut Metrics) -> Option<Finding> {
        metrics.histogram("queue_ms", self.uplink_waits.clone());
        metrics.histogram("processing_wait_ms", self.processing_waits.clone());
        metrics.histogram("uplink.utilization", self.utilization.clone());
        self.overload.finish(space, metrics)
    }

    fn record_utilization(&mut self, machine: Machine, now: Time) {
        let measured = nanos(now - machine.up_since.max(self.warmup));
        if measured > 0 && self.nanos_per_byte.is_some() {
            let sending = machine.sending - machine.uplink_free_at.saturating_sub(nanos(now));
            self.utilization.record((1e5 * sending as f64 / measured as f64).round() as u64);
        }
    }

    #[inline]
    fn machine(&mut self, number: u32) -> &mut Machine {
        match self.starting.get_mut(number as usize) {
            Some(machine) => machine,
            None => self.joined.entry(number).or_default(),
        }
    }
}

/// How long an idle uplink takes over so many `bytes`.
pub(super) fn sending_time(bytes: u64, rate: Rate) -> Time {
    rounded(sending_nanos(bytes, rate.nanos_per_byte()))
}

#[inline]
fn sending_nanos(bytes: u64, nanos_per_byte: f64) -> u64 {
    (bytes as i64 as f64 * nanos_per_byte + 0.5) as i64 as u64
}

fn nanos(time: Time) -> u64 {
    time.micros().saturating_mul(NANOS_PER_MICRO)
}

fn rounded(nanos: u64) -> Time {
    Time::from_micros(nanos.saturating_add(NANOS_PER_MICRO / 2) / NANOS_PER_MICRO).min(Time::LIMIT)
}
