//! Linking to the peers that `Zave2017` learns of, one at a time.
//!
//! A query waits for its link before it begins, so that no answer is held back by a handshake.
//! A report on a peer's successors then buys one permit after another, for the entries that have
//! no link, until its budget is spent or its reporter is no longer a successor.

use super::{LinkRule, Outcome, Report};
use crate::id::Id;
use crate::node::upkeep::{self, Question, View};
use crate::node::{Address, Effects, Peer, Token, Turn};
use crate::time::Time;

pub(super) struct State<I> {
    postponed: Option<Postponed<I>>,
    claim: Option<Claim<I>>,
    /// The candidate whose handshake is under way. It may outlive the claim that permitted it.
    permit: Option<Peer<I>>,
    /// A head that has answered no offer since this time.
    silent_head: Option<(Address, Time)>,
}

struct Postponed<I> {
    question: Question<I>,
    /// When its handshake was asked for, once it has been.
    since: Option<Time>,
}

/// A report that is still being worked through.
struct Claim<I> {
    reporter: Peer<I>,
    /// The next is the last.
    candidates: Vec<Peer<I>>,
}

impl<I> State<I> {
    pub fn new() -> Self {
        Self { postponed: None, claim: None, permit: None, silent_head: None }
    }

    pub fn is_busy(&self) -> bool {
        self.postponed.is_some() || self.claim.is_some()
    }
}

impl<I: Id, E: Effects<I>> Turn<'_, I, E> {
    /// Keeps a question for a peer that has no link yet.
    pub(in crate::node) fn postpone(&mut self, question: Question<I>) {
        self.links().admission.postponed.get_or_insert(Postponed { question, since: None });
    }

    pub(in crate::node::rings) fn is_admitting(&self) -> bool {
        self.node.links().is_some_and(|links| links.admission.is_busy())
    }

    /// Has Chord take a report, and claims the candidates that it brings.
    pub(in crate::node::rings) fn take_report(&mut self, token: Token, view: View<I>) {
        let (reporter, was_awaited) = (view.owner(), self.node.awaits(token));
        let before = self.node.table.successors().to_vec();
        if !was_awaited && !self.link_rules().keeps(LinkRule::RequestTokens) {
            self.set_successors(view.chain());
        }
        self.on_upkeep_message(reporter.address(), &upkeep::Message::View(token, view));
        if before != self.node.table.successors() {
            self.report_links(Report::ListTaken { was_awaited });
        }
        if was_awaited {
            let candidates = self.node.table.successors().iter().rev().copied();
            let candidates = candidates.filter(|candidate| candidate.is_real()).collect();
            self.links().admission.claim = Some(Claim { reporter, candidates });
        }
    }

    /// Asks for the next link, if one is wanted and none is under way. Returns whether it did.
    pub(in crate::node::rings) fn admit_next(&mut self) -> bool {
        let now = self.now;
        let Some(links) = &mut self.rings().links else { return false };
        let next = match &mut links.admission {
            State { postponed: Some(Postponed { question, since: since @ None }), .. } => {
                *since = Some(now);
                let asked = question.address;
                Some(self.effects.peer_at(asked))
            }
            State { postponed: None, permit: None, .. } => self.issue_permit(),
            _ => None,
        };
        next.map(|peer| self.connect(peer)).is_some()
    }

    pub(super) fn resume_admission(&mut self, peer: Peer<I>, outcome: Outcome) {
        let (now, generation) = (self.now, self.link_rules().generation);
        let admission = &mut self.links().admission;
        admission.permit.take_if(|permitted| *permitted == peer);
        if outcome != Outcome::Unanswered {
            admission.silent_head.take_if(|(head, _)| *head == peer.address());
        }
        let is_about_peer = |it: &mut Postponed<I>| it.question.address == peer.address();
        let Some(Postponed { question, since }) = admission.postponed.take_if(is_about_peer) else {
            return;
        };
        let is_dead = match outcome {
            Outcome::Linked => return self.ask_late(question),
            Outcome::Failed => false,
            // One lost offer says little of a head that lives, and dropping it would say a lot.
            Outcome::Unanswered if question.is_for_head() => {
                admission.silent_head.take_if(|(head, _)| *head != peer.address());
                let began = (peer.address(), since.unwrap_or(now));
                now - admission.silent_head.get_or_insert(began).1 >= generation
            }
            Outcome::Unanswered | Outcome::Gone => true,
        };
        self.leave_unasked(question, is_dead);
    }

    fn issue_permit(&mut self) -> Option<Peer<I>> {
        let mut claim = self.links().admission.claim.take()?;
        let is_successor = self.node.table.successors().contains(&claim.reporter)
            && !self.node.lacks_link(claim.reporter.address());
        let mut remaining = std::iter::from_fn(|| claim.candidates.pop());
        let next = remaining.find(|next| is_successor && self.node.lacks_link(next.address()))?;
        let admission = &mut self.links().admission;
        (admission.claim, admission.permit) = (Some(claim), Some(next));
        Some(next)
    }
}
