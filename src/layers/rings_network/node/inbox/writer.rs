//! The writer's side of a hold: kept, and sent again, until the holder acknowledges it.

use std::mem;

use super::{Hold, Message, Refusal, Report};
use crate::base::Time;
use crate::layers::rings_network::Key;
use crate::layers::rings_network::node::Step;
use crate::protocol::Address;

pub(super) struct UnacknowledgedHold {
    recipient: Key,
    hold: Hold,
    /// When the sender's proof expires.
    until: Time,
    /// Only this node's answer counts.
    sent_to: Address,
    is_refused: bool,
}

impl Step<'_> {
    pub(super) fn write_hold(&mut self, recipient: Key, number: u32, bytes: u32) {
        let rules = self.inbox_rules();
        self.abandon_old_holds();
        let Some(holder) = self.holder_for(recipient) else {
            return self.report_inbox(Report::Refused(Refusal::HolderUnavailable));
        };
        if self.inbox().unacknowledged.len() >= rules.max_unacknowledged {
            return self.report_inbox(Report::Refused(Refusal::UnacknowledgedFull));
        }
        let hold = Hold { number, bytes, expires: self.clock() + rules.expiry };
        let until = self.now + rules.resend_for;
        let mut kept =
            UnacknowledgedHold { recipient, hold, until, sent_to: holder, is_refused: false };
        self.send_hold(&mut kept, holder);
        self.inbox().unacknowledged.push(kept);
    }

    pub(super) fn resend_holds(&mut self) {
        self.resend_where(|_, _| true);
    }

    /// A refused hold does not wait for the next pass, once the view names another holder.
    pub(super) fn redirect_refused_holds(&mut self) {
        self.resend_where(|kept, holder| kept.is_refused && kept.sent_to != holder);
    }

    pub(super) fn on_hold_refused(&mut self, from: Address, number: u32) {
        if let Some(position) = self.kept_for(from, number) {
            self.inbox().unacknowledged[position].is_refused = true;
            self.redirect_refused_holds();
        }
    }

    pub(super) fn on_hold_acknowledged(&mut self, from: Address, number: u32) {
        if let Some(position) = self.kept_for(from, number) {
            self.inbox().unacknowledged.remove(position);
            self.report_inbox(Report::Acknowledged(number));
        }
    }

    fn resend_where(&mut self, is_due: impl Fn(&UnacknowledgedHold, Address) -> bool) {
        self.abandon_old_holds();
        let mut all = mem::take(&mut self.inbox().unacknowledged);
        for kept in &mut all {
            if let Some(holder) = self.holder_for(kept.recipient).filter(|&to| is_due(kept, to)) {
                self.send_hold(kept, holder);
            }
        }
        self.inbox().unacknowledged = all;
    }

    fn abandon_old_holds(&mut self) {
        let now = self.now;
        let old = self.inbox().unacknowledged.extract_if(.., |kept| kept.until <= now);
        for _ in 0..old.count() {
            self.report_inbox(Report::Abandoned);
        }
    }

    fn send_hold(&mut self, kept: &mut UnacknowledgedHold, holder: Address) {
        (kept.sent_to, kept.is_refused) = (holder, false);
        let UnacknowledgedHold { recipient, hold, .. } = *kept;
        self.note_shipped(holder, [hold]);
        self.send_inbox(holder, Message::Hold { writer: self.me().id(), recipient, hold });
    }

    fn holder_for(&mut self, recipient: Key) -> Option<Address> {
        let key = self.inbox_key(recipient);
        self.inbox().view.holder(key).map(|holder| holder.address())
    }

    fn kept_for(&mut self, holder: Address, number: u32) -> Option<usize> {
        let is_it =
            |kept: &UnacknowledgedHold| kept.hold.number == number && kept.sent_to == holder;
        self.inbox().unacknowledged.iter().position(is_it)
    }
}
