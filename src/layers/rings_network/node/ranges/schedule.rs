//! When the next attempt is made. There is only ever one time planned, so nothing is caught up on.

use super::{RangeRule, Timer};
use crate::base::Time;
use crate::layers::rings_network::node::Step;
use crate::protocol::Token;

const MOST_YIELDS: u8 = 2;
/// An attempt that a suspension has made this late is spread over as long again.
const OVERDUE: Time = Time::from_secs(10);
const PAUSE_ON_RESUMING: Time = Time::from_secs(1);

pub(super) struct Schedule {
    stage: Stage,
    /// Since the last progress.
    failures: u32,
    yields: u8,
    /// No attempt is planned for before this.
    rests_until: Time,
    planned: Option<(Time, Token)>,
    entropy: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    /// The node is still joining, or its timers are off.
    Stopped,
    BeforeFirstAttempt,
    Running,
}

impl Schedule {
    pub fn new(entropy: u64) -> Self {
        let (stage, rests_until) = (Stage::Stopped, Time::ZERO);
        Self { stage, failures: 0, yields: 0, rests_until, planned: None, entropy }
    }

    pub fn start(&mut self) {
        if !self.is_started() {
            self.stage = Stage::BeforeFirstAttempt;
        }
    }

    pub fn is_started(&self) -> bool {
        self.stage != Stage::Stopped
    }

    pub fn is_failing(&self) -> bool {
        self.failures > 0
    }

    /// Below `window`. The step is Knuth's linear congruential one, whose top bits are good.
    fn jitter(&mut self, window: Time) -> Time {
        self.entropy =
            self.entropy.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        Time::from_micros(((u128::from(self.entropy) * u128::from(window.micros())) >> 64) as u64)
    }
}

impl Step<'_> {
    pub(super) fn plan_attempt(&mut self) {
        let schedule = &self.ranges().schedule;
        if !schedule.is_started() || schedule.planned.is_some() || !self.may_attempt() {
            return;
        }
        let (now, rules, schedule) = (self.now, self.range_rules(), &mut self.ranges().schedule);
        let mut due = schedule.rests_until.max(now);
        if schedule.stage == Stage::BeforeFirstAttempt && rules.keeps(RangeRule::PhaseWindow) {
            due = due + schedule.jitter(rules.phase_window);
        }
        schedule.stage = Stage::Running;
        let timer = self.set_ranges_timer(due - now, Timer::Due(due));
        self.ranges().schedule.planned = Some((due, timer));
    }

    pub(super) fn on_attempt_due(&mut self, due: Time) {
        let was_planned = self.ranges().schedule.planned.take_if(|(at, _)| *at == due).is_some();
        if !was_planned || !self.may_attempt() {
            return;
        }
        let is_busy = self.node.is_querying() || self.is_admitting();
        let (now, rules, schedule) = (self.now, self.range_rules(), &mut self.ranges().schedule);
        schedule.rests_until = now + rules.pace;
        if now - due >= OVERDUE && rules.keeps(RangeRule::ResumeSpread) {
            schedule.rests_until = now + PAUSE_ON_RESUMING + schedule.jitter(OVERDUE);
        } else if is_busy && schedule.yields < MOST_YIELDS {
            schedule.yields += 1;
        } else {
            let yields = std::mem::take(&mut schedule.yields);
            self.attempt(yields);
        }
    }

    pub(super) fn on_progress(&mut self) {
        self.ranges().schedule.failures = 0;
        self.rest(self.range_rules().pace);
    }

    /// Counts a failure, and returns how long the next attempt has to wait.
    pub(super) fn back_off(&mut self) -> Time {
        let (rules, schedule) = (self.range_rules(), &mut self.ranges().schedule);
        let doubled = rules.first_retry.micros().saturating_mul(1 << schedule.failures.min(63));
        let floor = Time::from_micros(doubled).min(rules.longest_retry);
        schedule.failures = schedule.failures.saturating_add(1);
        let backs_off = rules.keeps(RangeRule::BackOff);
        let pause = if backs_off { floor + schedule.jitter(floor) } else { rules.pace };
        self.rest(pause);
        pause
    }

    fn rest(&mut self, pause: Time) {
        self.ranges().schedule.rests_until = self.now + pause;
        if let Some((_, timer)) = self.ranges().schedule.planned.take() {
            self.cancel_timer(timer);
        }
    }
}
