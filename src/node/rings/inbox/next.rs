//! Finding a holder that lies past the successor list.

use super::{Custody, Message, State};
use crate::id::Id;
use crate::node::{Address, Effects, Peer, Turn};

pub(super) struct Search<I> {
    /// The next holder, while the view has none.
    pub cached: Option<Peer<I>>,
    /// How many searches have begun since the successor list changed.
    attempts: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Quest<I> {
    /// The first node that was asked. The search ends once it has come round to it.
    start: I,
    /// The key of the carrier that is to go to the holder. `None` asks for the next member.
    carrier: Option<I>,
}

pub(crate) enum Answer<I> {
    Holder(Peer<I>),
    /// No node up to this one holds mail.
    AskPast(Peer<I>),
}

impl<I> Search<I> {
    pub fn new() -> Self {
        Self { cached: None, attempts: 0 }
    }
}

impl<I: Id> State<I> {
    /// The holders after this node, as far as it knows them.
    pub(super) fn next_holders(&self) -> impl Iterator<Item = Peer<I>> {
        self.view.holders_ahead().chain(self.next.cached.filter(|&next| !self.shuns(next)))
    }
}

impl<I: Id, E: Effects<I>> Turn<'_, I, E> {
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

    pub(super) fn ask_for_holder(&mut self, asked: Peer<I>, carrier: Option<I>) {
        self.pursue(asked, Quest { start: asked.id(), carrier });
    }

    pub(super) fn name_holder(&mut self, asker: Address, quest: Quest<I>, suspects: &[Address]) {
        let (me, admitted) = (self.me(), self.admitted_successors());
        let inbox = &*self.inbox();
        let is_trusted = |peer: &Peer<I>| !suspects.contains(&peer.address());
        let own = (inbox.custody == Custody::Holds).then_some(me);
        let holder = own.into_iter().chain(inbox.view.holders_ahead()).find(is_trusted);
        let gone = |peer: Peer<I>| quest.start.distance_to(peer.id());
        let last = admitted.into_iter().rfind(is_trusted).filter(|&last| gone(last) > gone(me));
        if let Some(answer) = holder.map(Answer::Holder).or(last.map(Answer::AskPast)) {
            self.send_inbox(asker, Message::HolderFound { quest, answer });
        }
    }

    pub(super) fn on_holder_named(&mut self, quest: Quest<I>, answer: Answer<I>) {
        match (answer, quest.carrier) {
            (Answer::AskPast(last), _) => self.pursue(last, quest),
            (Answer::Holder(holder), _) if holder == self.me() => {}
            (Answer::Holder(holder), Some(key)) => self.offer_carrier(key, &[holder]),
            (Answer::Holder(holder), None) => self.cache_next_holder(holder),
        }
    }

    pub(super) fn cache_next_holder(&mut self, holder: Peer<I>) {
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

    fn pursue(&mut self, asked: Peer<I>, quest: Quest<I>) {
        let suspects = self.inbox().shunned().map(Peer::address).collect();
        self.send_inbox(asked.address(), Message::FindHolder { quest, suspects });
    }

    fn admitted_successors(&mut self) -> Vec<Peer<I>> {
        let mut successors = self.node.table.successors().to_vec();
        successors.retain(|&peer| self.inbox().custody_of(peer).is_some());
        successors
    }
}
