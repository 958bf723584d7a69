//! Stops a run that would fill the memory, or never end.

use super::{Hosted, World};
use crate::base::{Error, Result};

const MOST_UNDER_WAY: usize = 2_000_000;
/// With this many, an overloaded machine takes no more.
pub(super) const MOST_QUEUED: usize = MOST_UNDER_WAY / 2;
/// Besides those, for each node and each open lookup.
const MOST_UNDER_WAY_PER_SOURCE: usize = 100;
/// The events that a user's protocol may take: at any rate, for each node and second, and for each
/// lookup or join. Any ring that is at work stays far below.
const MOST_EVENTS: f64 = 1e7;
const MOST_EVENTS_PER_NODE_SECOND: f64 = 2e3;
const MOST_EVENTS_PER_OPERATION: f64 = 1e4;

impl<P: Hosted> World<P> {
    pub(super) fn check_backlog(&self) -> Result<()> {
        let (queue, lookups) = (&self.host.queue, self.host.lookups.open_count());
        // A user's protocol may have any number of requests out for one lookup.
        let per_source =
            MOST_UNDER_WAY_PER_SOURCE * if self.protocol.comes_to_rest() { 1 } else { 10 };
        let limit = MOST_UNDER_WAY + per_source * (self.slots() + lookups);
        let (messages, timers) = (queue.events() + self.pauses.waiting(), queue.timer_count());
        if messages <= limit && (timers <= limit || self.protocol.comes_to_rest()) {
            return Ok(());
        }
        let what = if messages > limit { "messages are under way" } else { "timers are set" };
        let error = Error::new(format!("over {limit} {what} at {}", self.now()));
        Err(match P::CAUSE_OF_STORMS {
            Some([cause, remedy]) => error.note(cause).help(remedy.to_owned()),
            None => error,
        })
    }

    /// The run has applied this many `events`.
    pub(super) fn check_pace(&self, events: u64) -> Result<()> {
        let (nodes, lookups) = (self.slots() as f64, self.host.lookups.opened as f64);
        let limit = MOST_EVENTS
            + MOST_EVENTS_PER_NODE_SECOND * nodes * self.now().secs()
            + MOST_EVENTS_PER_OPERATION * (nodes + lookups);
        if self.protocol.comes_to_rest() || events as f64 <= limit {
            return Ok(());
        }
        Err(Error::new(format!("the protocol has taken {events} steps by {}", self.now())).help(
            "look for a timer that is set again at once, or messages that go round".to_owned(),
        ))
    }
}
