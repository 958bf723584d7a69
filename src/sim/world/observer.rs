//! Measures a living ring: its size and its cost over time, and how long it takes to heal.

use std::mem;

use super::{Hosted, World};
use crate::base::Time;
use crate::protocol::Traffic;
use crate::sim::measure::{ByTraffic, Histogram, Metrics};

pub(super) struct Observer {
    members_at_start: usize,
    members: usize,
    /// Since the last sample.
    node_seconds: f64,
    integrated_until: Time,
    /// Whether every member's routing state is the true one, as the checkers last said.
    pub is_flawless: bool,
    pub last_flawed: Time,
    /// When the last join began, or the last node went, or the last partition healed.
    pub last_fault: Option<Time>,
    pub join_latency: Histogram,
    /// The time of the last sample, with the maintenance's messages, its bytes and all bytes by then.
    sampled: (Time, [u64; 3]),
}

impl Observer {
    pub fn new(members: usize, warmup: Time) -> Self {
        Self {
            members_at_start: members,
            members,
            node_seconds: 0.0,
            integrated_until: Time::ZERO,
            is_flawless: true,
            last_flawed: Time::ZERO,
            last_fault: None,
            join_latency: Histogram::with_resolution(1_000),
            sampled: (warmup, [0; 3]),
        }
    }

    pub fn set_members(&mut self, now: Time, members: usize) {
        self.integrate(now);
        self.members = members;
    }

    pub fn set_flawless(&mut self, now: Time, is_flawless: bool) {
        self.integrate(now);
        self.is_flawless = is_flawless;
    }

    fn integrate(&mut self, now: Time) {
        let seconds = (now - mem::replace(&mut self.integrated_until, now)).secs();
        self.node_seconds += self.members as f64 * seconds;
        if !self.is_flawless {
            self.last_flawed = now;
        }
    }
}

impl<P: Hosted> World<P> {
    /// Adds the time since the last sample to its row of the timeline. A sample up to the end of
    /// the warm-up only starts the counting afresh.
    pub(super) fn fill_timeline(&mut self) {
        let now = self.now();
        let (classes, sent) = (|| self.maintenance_traffic().map(|it| it.0), &self.host.sent);
        let counts = [self.delivered.of_each(classes()), sent.of_each(classes()), sent.total()];
        self.observer.integrate(now);
        let node_seconds = mem::take(&mut self.observer.node_seconds);
        let (since, before) = self.observer.sampled;
        let (seconds, mut gauges) = ((now - since).secs(), Vec::new());
        self.for_each_attendant(&mut |world, position, it| {
            world.show(position, |context| gauges.extend(it.sample(context, seconds)))
        });
        let Some(timeline) = self.host.lookups.timeline.as_mut().filter(|_| seconds > 0.0) else {
            return;
        };
        self.observer.sampled = (now, counts);
        let row = timeline.row_at(since);
        row.seconds += seconds;
        row.node_seconds += node_seconds;
        row.maintenance_messages += counts[0] - before[0];
        row.maintenance_bytes += (counts[1] - before[1]) as f64;
        row.bytes += (counts[2] - before[2]) as f64;
        gauges.into_iter().for_each(|(name, integral)| row.add_to_gauge(name, integral));
    }

    /// The timeline has had its last sample.
    pub(super) fn measure_life(&self, metrics: &mut Metrics) {
        let Some(all) = self.host.lookups.timeline.as_ref().map(|it| it.total()) else { return };
        let Observer { members, members_at_start, last_flawed, last_fault, .. } = self.observer;
        metrics.ratio("population.mean", all.node_seconds, all.seconds);
        metrics.ratio("population.end", members as f64, 1.0);
        metrics.ratio("population.change", members as f64 - members_at_start as f64, 1.0);
        all.gauges.iter().for_each(|(name, &integral)| metrics.ratio(name, integral, all.seconds));
        metrics.ratio("maintenance.bytes_per_node_s", all.maintenance_bytes, all.node_seconds);
        if self.membership.maintenance.is_none() {
            return;
        }

        metrics.ratio("health.ideal_at_end", f64::from(u8::from(self.is_ideal())), 1.0);
        let mut heal = Histogram::with_resolution(1_000_000);
        if let Some(last_fault) = last_fault.filter(|_| self.is_ideal()) {
            heal.record((last_flawed - last_fault).micros());
        }
        metrics.histogram("health.heal_s", heal);

        let messages = all.maintenance_messages as f64;
        metrics.ratio("maintenance.messages_per_node_s", messages, all.node_seconds);
        for (traffic, name) in self.maintenance_traffic() {
            metrics.count(&format!("maintenance.messages.{name}"), self.delivered.of(traffic));
        }
        let joins = self.observer.join_latency.clone();
        metrics.ratio(
            "join.messages",
            self.delivered.of(Traffic::JOIN) as f64,
            joins.samples() as f64,
        );
        metrics.histogram("join.latency_ms", joins);
    }

    /// Counts something that `started` in the measured time towards a share, or only towards its whole.
    pub fn add_to_timeline(&mut self, share: &str, started: Time, counts: bool) {
        if let Some(timeline) = &mut self.host.lookups.timeline {
            timeline.row_at(started).add_to_share(share, [counts.into(), 1]);
        }
    }

    /// When the ring was last disturbed, if it has maintenance by which to heal.
    pub fn last_fault(&self) -> Option<Time> {
        self.observer.last_fault.filter(|_| self.membership.maintenance.is_some())
    }

    /// When the run ended, or else now.
    pub fn end_time(&self) -> Time {
        self.ended_at.unwrap_or(self.now())
    }

    /// The measured time for which members were up, once the run has ended.
    pub fn node_seconds(&self) -> f64 {
        let measured = self.end_time() - self.host.warmup;
        let frozen = || self.observer.members as f64 * measured.secs();
        self.host.lookups.timeline.as_ref().map_or_else(frozen, |it| it.total().node_seconds)
    }

    /// The bytes that have left a node for another since the warm-up.
    pub fn sent(&self) -> &ByTraffic {
        &self.host.sent
    }

    fn maintenance_traffic(&self) -> impl Iterator<Item = (Traffic, &'static str)> {
        self.protocol
            .maintenance_traffic()
            .into_iter()
            .chain([(Traffic::JOIN, "join"), (Traffic::LEAVE, "leave")])
    }
}
