//! Chain replication: a hold goes down the chain, and its acknowledgement comes back from the end.

use super::store::Entry;
use super::view::Standing;
use super::{Hold, Message, Refusal, Report, Safeguard};
use crate::layers::rings_network::node::Step;
use crate::layers::rings_network::{Key, Peer};
use crate::protocol::Address;

/// A hold on its way down a chain.
pub(crate) struct ChainedHold {
    key: Key,
    pub hold: Hold,
    /// The writer, and then each member that has the hold.
    pub path: Vec<Address>,
}

impl Step<'_> {
    pub(super) fn on_hold(&mut self, writer: Peer, recipient: Key, hold: Hold) {
        let (me, key, number) = (self.me(), self.inbox_key(recipient), hold.number);
        let is_resend = self.relay_store().knows(key, number);
        let view = &self.inbox().view;
        if view.holder(key) != Some(me) || !(is_resend || view.may_write(writer.id(), recipient)) {
            self.report_inbox(Report::Refused(Refusal::NotHeldHere));
            return self.send_inbox(writer.address(), Message::Refuse { number });
        }
        if !self.inbox_rules().keeps(Safeguard::TailAcknowledgement) {
            self.acknowledge_hold(number, vec![writer.address()]);
        }
        self.take_hold(ChainedHold { key, hold, path: vec![writer.address()] });
    }

    /// A member that refuses leaves the writer to send again.
    pub(super) fn on_replica(&mut self, from: Address, chained: ChainedHold, is_whole: bool) {
        if !(self.inbox().is_previous(from) && self.inbox().admits(from, chained.key)) {
            self.report_inbox(Report::Refused(Refusal::NotHeldHere));
        } else if is_whole || self.relay_store().knows(chained.key, chained.hold.number) {
            self.take_hold(chained);
        } else {
            self.send_inbox(from, Message::Lack(chained));
        }
    }

    pub(super) fn replicate(&mut self, member: Address, chained: ChainedHold, is_whole: bool) {
        self.note_shipped(member, is_whole.then_some(chained.hold));
        self.send_inbox(member, Message::Replicate { chained, is_whole });
    }

    pub(super) fn acknowledge_hold(&mut self, number: u32, mut rest: Vec<Address>) {
        if let Some(before) = rest.pop() {
            self.send_inbox(before, Message::Acknowledge { number, rest });
        }
    }

    /// The chain ends by the count of members that have the hold. A rank would not do, since the
    /// list that gives it may still name a node that is gone.
    fn take_hold(&mut self, mut chained: ChainedHold) {
        let is_new = self.keep_mail(chained.key, [Entry { hold: chained.hold, is_removed: false }]);
        let (me, inbox) = (self.me().address(), self.inbox());
        if chained.path.len() >= inbox.view.chain_length() {
            return self.acknowledge_hold(chained.hold.number, chained.path);
        }
        chained.path.push(me);
        let next = inbox.neighbors[1].map(Peer::address);
        if let Some(next) = next.filter(|next| !chained.path[1..].contains(next)) {
            self.replicate(next, chained, is_new);
        }
    }
}

impl super::State {
    /// A copy is admitted only from a chain neighbor. For a key that this node cannot place yet,
    /// it takes its previous member's word.
    pub(super) fn admits(&self, from: Address, key: Key) -> bool {
        match self.view.standing(key) {
            Standing::Member { .. } => self.is_neighbor(from),
            Standing::Unplaced => self.is_previous(from),
            Standing::Outside => false,
        }
    }

    fn is_previous(&self, node: Address) -> bool {
        self.neighbors[0].is_some_and(|previous| previous.address() == node)
    }
}
