//! Finger convergence. A finger is only a hint until a lookup has proved it, and one lookup proves
//! every slot up to its answer.
//!
//! Where the Rings Network's documentation is silent, these rules are ours:
//!
//! - A starting node's fingers are unproved, even if correct. Lookups and delivery use them anyway.
//! - An attempt fails if its answer lies before the slot's start. After any failure, the next attempt skips the
//!   answer's range, or one slot if there was no answer.
//! - A connect lookup asks the new peer for the node's own id.

mod attempt;
mod evidence;
mod schedule;
mod slots;

use serde::{Deserialize, Serialize};

pub(crate) use slots::Slots;

use crate::base::{Space, Time};
use crate::layers::rings_network::Peer;
use crate::layers::rings_network::node::{self, Step};
use crate::overlays::chord::node::maintenance::Task;
use crate::protocol::Token;

/// A scenario's `rings.ranges` section.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Ranges {
    /// The pause after progress, and after yielding.
    pub pace: Time,
    pub phase_window: Time,
    pub lookup_timeout: Time,
    /// How long a proof is kept while its peer is being linked to.
    pub lease: Time,
    pub first_retry: Time,
    pub longest_retry: Time,
    pub without: Vec<RangeRule>,
}

impl Default for Ranges {
    fn default() -> Self {
        Self {
            pace: Time::from_secs(1),
            phase_window: Time::from_secs(10),
            lookup_timeout: Time::from_secs(10),
            lease: Time::from_secs(210),
            first_retry: Time::from_secs(2),
            longest_retry: Time::from_secs(60),
            without: Vec::new(),
        }
    }
}

/// A rule that can be taken out, to show why it is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum RangeRule {
    Batching,
    PhaseWindow,
    BackOff,
    ResumeSpread,
    OneOperation,
    RequestTokens,
}

pub(crate) struct State {
    proved: Slots,
    /// Proved, but due to be proved again.
    reopened: Slots,
    /// The fingers as they were when the evidence was last brought up to date.
    hints: Vec<Peer>,
    /// Where the search for the next slot to attempt starts, and for the next to reopen.
    next_slot: u32,
    next_reopened: u32,
    last_request: u32,
    /// At most one, unless that rule is taken out.
    attempts: Vec<attempt::Attempt>,
    schedule: schedule::Schedule,
}

/// What an attempt's report echoes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Request {
    number: u32,
    slot: u32,
}

pub(crate) enum Timer {
    /// The next attempt is due at this time.
    Due(Time),
    /// The lookup's time, or the proof's lease, runs out at this time.
    Expiry(Request, Time),
}

pub(crate) enum Report {
    /// An attempt begins, which gave way to this many other phases first.
    Asked {
        request: Request,
        yields: u8,
    },
    /// The attempt's report has been written into the table.
    Applied {
        request: Request,
        slots: Slots,
    },
    /// The attempt is over, and the next waits this long.
    Failed {
        request: Request,
        pause: Time,
    },
    /// Newer evidence has made the attempt pointless.
    Superseded(Request),
    /// A report came for an attempt that was over.
    Stale,
    HintsChanged(Slots),
    /// Every slot is proved now, and some were not before.
    Complete,
}

impl Ranges {
    fn keeps(&self, rule: RangeRule) -> bool {
        !self.without.contains(&rule)
    }
}

impl State {
    /// `entropy` decides the phase and the jitter for the whole of the node's life.
    pub fn new(hints: &[Peer], entropy: u64) -> Self {
        Self {
            proved: Slots::default(),
            reopened: Slots::default(),
            hints: hints.to_vec(),
            next_slot: 0,
            next_reopened: 0,
            last_request: 0,
            attempts: Vec::new(),
            schedule: schedule::Schedule::new(entropy),
        }
    }

    fn wanted(&self, space: Space) -> Slots {
        Slots::all(space).without(self.proved).with(self.reopened)
    }
}

impl<'a> Step<'a> {
    pub(super) fn run_ranges_task(&mut self, task: Task) {
        match task {
            Task::FillFingers => self.ranges().schedule.start(),
            Task::FixFingers => {
                self.reopen_next_range();
                // With the timers off, only this task starts an attempt.
                if !self.ranges().schedule.is_started() && self.may_attempt() {
                    self.attempt(0);
                }
            }
            _ => {}
        }
    }

    pub(super) fn on_ranges_timer(&mut self, timer: Timer) {
        match timer {
            Timer::Due(due) => self.on_attempt_due(due),
            Timer::Expiry(request, at) => self.expire_if_due(request, at),
        }
    }

    /// Comes at the end of every step.
    pub(super) fn update_ranges(&mut self) {
        if self.state().ranges.is_some() {
            self.notice_new_hints();
            self.plan_attempt();
        }
    }

    fn may_attempt(&mut self) -> bool {
        let (rules, space) = (self.range_rules(), self.space());
        // Being cut off is no proof that the ring is empty, so the slots stay unproved.
        let mut successors = self.node.table.successors().iter();
        let is_isolated = !successors.any(|it| it.is_real() && !self.lacks_link(it.address()));
        let ranges = self.ranges();
        let is_free = ranges.attempts.is_empty() || !rules.keeps(RangeRule::OneOperation);
        is_free && !is_isolated && !ranges.wanted(space).is_empty()
    }

    fn set_ranges_timer(&mut self, after: Time, timer: Timer) -> Token {
        self.set_timer(after, node::Timer::Ranges(timer))
    }

    fn report_ranges(&mut self, report: Report) {
        self.report(node::Report::Ranges(report));
    }

    fn ranges(&mut self) -> &mut State {
        self.state().ranges.as_mut().expect("only a node with `Ranges` is told of them")
    }

    fn range_rules(&self) -> &'a Ranges {
        self.protocol.ranges.as_ref().expect("only a node with `Ranges` is told of them")
    }
}
