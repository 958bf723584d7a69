//! A machine is overloaded once it drops a message, or keeps one waiting for longer than the timeout.

use rustc_hash::FxHashSet;

use super::machines::Arrival;
use crate::base::{PlainId, Space, Time};
use crate::sim::Finding;
use crate::sim::measure::Metrics;

#[derive(Clone, Copy)]
pub(super) enum Server {
    Uplink,
    Processor,
}

pub(super) struct Overload {
    timeout: Time,
    warmup: Time,
    since: Option<Time>,
    machines: FxHashSet<u32>,
    /// The longest backlog that a message has met, and where.
    worst: Option<(Time, Server, PlainId)>,
    dropped: u64,
}

impl Overload {
    pub fn new(timeout: Time, warmup: Time) -> Self {
        let (since, machines, worst, dropped) = Default::default();
        Self { timeout, warmup, since, machines, worst, dropped }
    }

    /// Whether a message that would `wait` this long is let in. Once the run holds all the messages
    /// that it can, an overloaded queue takes no more, which bounds the memory.
    #[inline]
    pub fn admits(
        &mut self,
        arrival: &Arrival<impl Fn() -> (PlainId, bool)>,
        server: Server,
        wait: Time,
        is_full: bool,
    ) -> bool {
        if wait <= self.timeout && !is_full {
            return true;
        }
        let (node, is_run_full) = (arrival.when_overloaded)();
        let is_dropped = is_full || is_run_full;
        // The warm-up counts too, since an overload there can leave the ring in pieces.
        self.since.get_or_insert(arrival.now);
        self.machines.insert(arrival.machine);
        self.worst = self.worst.filter(|it| it.0 >= wait).or(Some((wait, server, node)));
        self.dropped += u64::from(is_dropped && arrival.now >= self.warmup);
        !is_dropped
    }

    pub fn finish(&self, space: Space, metrics: &mut Metrics) -> Option<Finding> {
        metrics.count("messages.overflowed", self.dropped);
        metrics.count("machines.overloaded", self.machines.len() as u64);
        let ((wait, server, node), since) = self.worst.zip(self.since)?;
        let server = match server {
            Server::Uplink => "the uplink",
            Server::Processor => "the processor",
        };
        let (node, wait) = (space.format_id(node), wait.secs());
        let mut what =
            format!("{server} of node {node} was the worst, with a backlog of {wait:.2} s");
        if self.machines.len() > 1 {
            what += &format!(". In all, {} machines were overloaded", self.machines.len());
        }
        if self.dropped > 0 {
            what += &format!(". Messages dropped at a full queue: {}", self.dropped);
        }
        Some(Finding::of_fault(Finding::OVERLOAD, since, what))
    }
}
