//! A recipient reads its inbox, and removes what it has delivered.

use super::store::Entry;
use super::view::Standing;
use super::{Hold, Message, Report, Timer};
use crate::layers::rings_network::Key;
use crate::layers::rings_network::node::{self, Step};
use crate::protocol::{Address, Token};

impl Step<'_> {
    /// A recipient that holds mail is the holder of its own inbox, and reads it as it arrives.
    pub(super) fn collect_mail(&mut self) {
        if !self.inbox().holds_mail() {
            self.fetch_mail(0);
        }
    }

    pub(super) fn drain_own_inbox(&mut self) {
        let key = self.inbox_key(self.me().id());
        let waiting = self.relay_store().get(key).map(|carrier| carrier.holds().collect());
        for hold in self.deliver_mail(waiting.unwrap_or_default()) {
            self.relay_store().join(key, Entry { hold, is_removed: true });
        }
    }

    pub(super) fn on_mail_fetch(&mut self, from: Address, recipient: Key, token: Token) {
        let key = self.inbox_key(recipient);
        let is_member = self.inbox().view.standing(key) != Standing::Outside;
        let holds = self.relay_store().get(key).map(|carrier| carrier.holds().collect());
        let holds = holds.or_else(|| is_member.then(Vec::new));
        self.note_shipped(from, holds.iter().flatten().copied());
        self.send_inbox(from, Message::Mail { holds, token });
    }

    pub(super) fn on_mail(&mut self, member: Address, holds: Option<Vec<Hold>>, token: Token) {
        let Some(node::Timer::Inbox(timer)) = self.cancel_timer(token) else { return };
        let Some(holds) = holds else { return self.on_fetch_failed(timer) };
        let holds = self.deliver_mail(holds);
        if !holds.is_empty() {
            self.send_inbox(member, Message::Remove { recipient: self.me().id(), holds });
        }
    }

    pub(crate) fn on_fetch_failed(&mut self, Timer { position }: Timer) {
        if !self.inbox().holds_mail() {
            // Only members probe, so this is how another node learns that its cache is stale.
            self.inbox().next.cached = None;
            self.fetch_mail(position + 1);
        }
    }

    /// Repair takes the removal to the other members.
    pub(super) fn on_mail_removal(&mut self, recipient: Key, holds: &[Hold]) {
        let removals = holds.iter().map(|&hold| Entry { hold, is_removed: true });
        self.keep_mail(self.inbox_key(recipient), removals);
    }

    /// The recipient owns its inbox's key, so the members are the holders after it.
    fn fetch_mail(&mut self, position: usize) {
        let replicas = self.inbox_rules().replicas;
        let Some(member) = self.inbox().next_holders().take(replicas).nth(position) else { return };
        let timer = node::Timer::Inbox(Timer { position });
        let token = self.set_timer(*self.routing().timeout, timer);
        self.send_inbox(member.address(), Message::Fetch { recipient: self.me().id(), token });
    }

    /// Returns those of `holds` that had not expired.
    fn deliver_mail(&mut self, mut holds: Vec<Hold>) -> Vec<Hold> {
        let clock = self.clock();
        holds.retain(|hold| clock < hold.expires);
        holds.iter().for_each(|hold| self.report_inbox(Report::Delivered(hold.number)));
        holds
    }
}
