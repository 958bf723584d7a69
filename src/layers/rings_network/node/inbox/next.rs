//! Finding a holder that lies past the successor list.

use super::{Custody, Message, State};
use crate::base::Id;
use crate::layers::rings_network::node::Step;
use crate::layers::rings_network::{Key, Peer};
use crate::protocol::Address;

pub(super) struct Search {
    /// The next holder, while the view has none.
    pub cached: Option<Peer>,
    /// How many searches have begun since the successor list changed.
    attempts: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct HolderQuery {
    /// The first node that was asked. The search ends once it has come round to it.
    start: Key,
    /// The key of the carrier that is to go to the holder. `None` asks for the next member.
    carrier: Option<Key>,
}

impl HolderQuery {
    pub fn keys_named(&self) -> usize {
        1 + usize::from(self.carrier.is_some())
    }
}

pub(crate) enum Answer {
    Holder(Peer),
    /// No node up to this one holds mail.
    AskPast(Peer),
}

impl Search {
    pub fn new() -> Self {
        Self { cached: None, attempts: 0 }
    }
}

impl State {
    /// The holders after this node, as far as it knows them.
    pub(super) fn next_holders(&self) -> impl Iterator<Item = Peer> {
        self.view.holders_ahead().chain(self.next.cached.filter(|&next| !self.distrusts(next)))
    }
}

impl Step<'_> {
    pub(super) fn seek_next_holder(&mut self) {
        if self.inbox().next_holders().next().is_none() {
            self.ask_past_list();
        }
    }

    /// The successor list has changed. The cached holder serves until the answer comes.
    pub(super) fn seek_next_holder_anew(&mut self) {
        self.inbox().next.attempts = 0;
        if self.inbox().view.holders_ahead().next().is_none() {
            self.ask_past_list();
        }
    }

    pub(super) fn ask_for_holder(&mut self, asked: Peer, carrier: Option<Key>) {
        self.ask_about_holder(asked, HolderQuery { start: asked.id(), carrier });
    }

    pub(super) fn name_holder(&mut self, asker: Address, query: HolderQuery, suspects: &[Address]) {
        let (me, admitted) = (self.me(), self.admitted_successors());
        let inbox = &*self.inbox();
        let is_trusted = |peer: &Peer| !suspects.contains(&peer.address());
        let own = (inbox.custody == Custody::Holds).then_some(me);
        let holder = own.into_iter().chain(inbox.view.holders_ahead()).find(is_trusted);
        let distance = |peer: Peer| query.start.distance_to(peer.id());
        let last =
            admitted.into_iter().rfind(is_trusted).filter(|&last| distance(last) > distance(me));
        if let Some(answer) = holder.map(Answer::Holder).or(last.map(Answer::AskPast)) {
            self.send_inbox(asker, Message::HolderFound { query, answer });
        }
    }

    pub(super) fn on_holder_named(&mut self, query: HolderQuery, answer: Answer) {
        match (answer, query.carrier) {
            (Answer::AskPast(last), _) => self.ask_about_holder(last, query),
            (Answer::Holder(holder), _) if holder == self.me() => {}
            (Answer::Holder(holder), Some(key)) => self.offer_carrier(key, &[holder]),
            (Answer::Holder(holder), None) => self.cache_next_holder(holder),
        }
    }

    pub(super) fn cache_next_holder(&mut self, holder: Peer) {
        let inbox = self.inbox();
        let fills_gap = inbox.holds_mail() && inbox.next_holders().next().is_none();
        if inbox.next.cached.replace(holder) != Some(holder) {
            self.review_chain(fills_gap);
        }
    }

    /// The last node of the list owns the key just past it. It may be dead, so each further
    /// attempt asks the node before.
    fn ask_past_list(&mut self) {
        let admitted = self.admitted_successors();
        let attempts = &mut self.inbox().next.attempts;
        if let Some(back) = attempts.checked_rem(admitted.len()) {
            *attempts += 1;
            self.ask_for_holder(admitted[admitted.len() - 1 - back], None);
        }
    }

    fn ask_about_holder(&mut self, asked: Peer, query: HolderQuery) {
        let suspects = self.inbox().distrusted().map(Peer::address).collect();
        self.send_inbox(asked.address(), Message::FindHolder { query, suspects });
    }

    fn admitted_successors(&mut self) -> Vec<Peer> {
        let mut successors = self.node.table.successors().to_vec();
        successors.retain(|&peer| self.inbox().custody_of(peer).is_some());
        successors
    }
}
