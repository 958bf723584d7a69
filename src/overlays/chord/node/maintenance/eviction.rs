//! Forgetting a node that did not reply.

use std::mem;

use super::{FingerMode, Maintainer, Message, Timer, with_protocol};
use crate::base::Id;
use crate::overlays::chord::node::{Chord, Report, Step, traffic};
use crate::protocol::{Address, Context, Peer};

impl<I: Id, C: Context<Chord<I>>> Step<'_, I, C> {
    /// A lookup went round `silent` at its first timeout. It is given its retries as pings.
    pub fn suspect(&mut self, silent: Peer<I>, referrer: Option<Address>) {
        if self.evicts() {
            let cause = mem::replace(self.context.traffic(), traffic::EVICT);
            self.ping_with(
                self.rules.routing.retries() - 1,
                silent,
                Timer::Suspect(silent, referrer),
            );
            *self.context.traffic() = cause;
        }
    }

    /// This node waited in vain for `silent`, of which it had heard from `referrer`.
    pub fn give_up_on(&mut self, silent: Peer<I>, referrer: Option<Address>) {
        if !self.evicts() {
            return;
        }
        self.remember(silent);
        self.evict(silent.address());
        if let Some(referrer) = referrer.filter(|&referrer| referrer != self.me().address()) {
            self.send(referrer, Message::Evict(silent.address()));
        }
    }

    /// The protocol is about to drop `silent` from this node's list, or as its predecessor.
    pub(super) fn take_for_dead(&mut self, silent: Peer<I>) {
        self.report(Report::Suspected(silent.address()));
        self.remember(silent);
        if self.maintenance_rules().evict {
            self.lose_finger(silent.address());
        }
    }

    pub(super) fn evict(&mut self, silent: Address) {
        self.lose_finger(silent);
        with_protocol!(self, protocol => protocol.evict(silent));
    }

    /// A lookup that replaces a finger evicts no other, or false alarms could set each other off for ever.
    fn evicts(&mut self) -> bool {
        let is_for_a_finger = *self.context.traffic() == traffic::FINGERS;
        self.rules.maintenance.as_ref().is_some_and(|rules| {
            rules.evict && !(is_for_a_finger && rules.fingers == FingerMode::OnFailure)
        })
    }
}
