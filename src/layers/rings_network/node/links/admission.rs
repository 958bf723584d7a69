//! Linking to the peers that `Zave2017` learns of, one at a time.
//!
//! A query waits for its link before it begins, so that no answer is held back by a handshake.
//! A report on a peer's successors then permits one handshake after another, for the entries that
//! have no link, until none is left or its reporter is no longer a successor.

use super::{LinkRule, Outcome, Report};
use crate::base::Time;
use crate::layers::rings_network::node::Step;
use crate::layers::rings_network::{Key, Peer};
use crate::overlays::chord::node::maintenance::{self, Neighbors, Query, Zave2017};
use crate::protocol::{Address, Token};

pub(super) struct State {
    postponed: Option<Postponed>,
    candidates: Option<Candidates>,
    /// The candidate whose handshake is under way. It may outlive the report that permitted it.
    permit: Option<Peer>,
    /// A successor that has answered no offer since this time.
    silent_successor: Option<(Address, Time)>,
}

struct Postponed {
    query: Query<Key>,
    /// When its handshake was asked for, once it has been.
    since: Option<Time>,
}

/// A report that is still being worked through.
struct Candidates {
    reporter: Peer,
    /// In reverse order.
    peers: Vec<Peer>,
}

impl State {
    pub fn new() -> Self {
        Self { postponed: None, candidates: None, permit: None, silent_successor: None }
    }

    pub fn postpone(&mut self, query: Query<Key>) {
        self.postponed.get_or_insert(Postponed { query, since: None });
    }

    pub fn is_busy(&self) -> bool {
        self.postponed.is_some() || self.candidates.is_some()
    }
}

impl Step<'_> {
    pub(crate) fn is_admitting(&self) -> bool {
        self.context.state.links.as_ref().is_some_and(|links| links.admission.is_busy())
    }

    /// Has Chord take a report, and keeps the candidates that it brings.
    pub(crate) fn take_report(&mut self, token: Token, neighbors: Neighbors<Key>) {
        let (reporter, was_awaited) = (neighbors.owner(), self.node.awaits(token));
        let before = self.node.table.successors().to_vec();
        if !was_awaited && !self.link_rules().keeps(LinkRule::RequestTokens) {
            self.with_chord(|chord| chord.set_successors(neighbors.list_behind()));
        }
        let view = maintenance::Message::View(token, neighbors);
        self.with_chord(|chord| chord.on_maintenance_message(reporter.address(), &view));
        if before != self.node.table.successors() {
            self.report_links(Report::ListTaken { was_awaited });
        }
        if was_awaited {
            let peers = self.node.table.successors().iter().rev().copied();
            let peers = peers.filter(|peer| peer.is_real()).collect();
            self.links().admission.candidates = Some(Candidates { reporter, peers });
        }
    }

    /// Asks for the next link, if one is wanted and none is under way. Returns whether it did.
    pub(crate) fn admit_next(&mut self) -> bool {
        let now = self.now;
        let Some(links) = &mut self.state().links else { return false };
        let next = match &mut links.admission {
            State { postponed: Some(Postponed { query, since: since @ None }), .. } => {
                *since = Some(now);
                let asked = query.address;
                Some(self.protocol.peer_at(asked))
            }
            State { postponed: None, permit: None, .. } => self.issue_permit(),
            _ => None,
        };
        next.map(|peer| self.connect(peer)).is_some()
    }

    pub(super) fn resume_admission(&mut self, peer: Peer, outcome: Outcome) {
        let (now, generation) = (self.now, self.link_rules().generation);
        let admission = &mut self.links().admission;
        admission.permit.take_if(|permitted| *permitted == peer);
        if outcome != Outcome::Unanswered {
            admission.silent_successor.take_if(|(successor, _)| *successor == peer.address());
        }
        let is_about_peer = |it: &mut Postponed| it.query.address == peer.address();
        let Some(Postponed { query, since }) = admission.postponed.take_if(is_about_peer) else {
            return;
        };
        let is_dead = match outcome {
            Outcome::Linked => return self.with_chord(|step| Zave2017 { step }.resume(query)),
            Outcome::Failed => false,
            // A live successor can miss one offer, and dropping it could break the ring.
            Outcome::Unanswered if query.is_to_successor() => {
                admission.silent_successor.take_if(|(successor, _)| *successor != peer.address());
                let began = (peer.address(), since.unwrap_or(now));
                now - admission.silent_successor.get_or_insert(began).1 >= generation
            }
            Outcome::Unanswered | Outcome::Gone => true,
        };
        self.with_chord(|step| Zave2017 { step }.abandon(query, is_dead));
    }

    fn issue_permit(&mut self) -> Option<Peer> {
        let mut candidates = self.links().admission.candidates.take()?;
        let is_successor = self.node.table.successors().contains(&candidates.reporter)
            && !self.lacks_link(candidates.reporter.address());
        let mut remaining = std::iter::from_fn(|| candidates.peers.pop());
        let next = remaining.find(|next| is_successor && self.lacks_link(next.address()))?;
        let admission = &mut self.links().admission;
        (admission.candidates, admission.permit) = (Some(candidates), Some(next));
        Some(next)
    }
}
