//! With `churn.same_address`, a request that missed a node while it was away can time out once it
//! is back. No message was lost or late, so that is no broken assumption.

use rustc_hash::FxHashMap;

use crate::base::Time;
use crate::overlays::chord::settings::Routing;
use crate::protocol::Address;
use crate::sim::Action;

pub(super) struct Returns {
    /// How long a request can stay open.
    patience: Time,
    admitted_at: FxHashMap<Address, Time>,
    /// No timer runs while a script holds the messages.
    held_until: Time,
}

impl Returns {
    pub fn new(routing: &Routing) -> Self {
        let patience = routing.timeout.times(routing.retries() + 1);
        Self { patience, admitted_at: FxHashMap::default(), held_until: Time::ZERO }
    }

    pub fn on_admitted(&mut self, node: Address, now: Time) {
        self.admitted_at.insert(node, now);
    }

    pub fn on_action(&mut self, action: &Action, now: Time) {
        match action {
            Action::HoldMessages => self.held_until = Time::NEVER,
            Action::ReleaseMessages => self.held_until = now,
            _ => {}
        }
    }

    /// Whether a request that times out `now` may have been sent before `node` was a member.
    pub fn may_have_missed(&self, node: Address, now: Time) -> bool {
        let is_recent = |&admitted: &Time| now <= admitted.max(self.held_until) + self.patience;
        self.admitted_at.get(&node).is_some_and(is_recent)
    }
}
