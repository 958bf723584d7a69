//! Making a link: an offer travels by delivery, and its answer retraces the offer's path.

use super::delivery::Payload;
use super::{LinkRule, Message, Outcome, Report, State, Timer};
use crate::base::Time;
use crate::layers::rings_network::Peer;
use crate::layers::rings_network::node::{self, Step};
use crate::protocol::{Address, Context, Token};

/// The offers between this node and one peer. The rule of precedence leaves at most one.
#[derive(Clone, Copy, Default)]
pub(super) struct Handshake {
    own: Option<(Stage, Offer)>,
    answered: Option<Offer>,
}

#[derive(Clone, Copy)]
struct Offer {
    transaction: u32,
    timer: Token,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Creating,
    Sent,
    Dialling,
}

#[derive(Clone, Copy)]
pub(super) struct Signal {
    kind: Kind,
    transaction: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Offer,
    /// An offer that has prevailed, sent back along the path of the one that it refused.
    CounterOffer,
    Answer,
    /// From a leaf.
    Refusal,
}

/// A reply to a signal, on its way back.
pub(crate) struct Retrace {
    from: Peer,
    pub(super) signal: Signal,
    /// The nodes still to pass, in reverse order.
    ahead: Vec<Address>,
    behind: Vec<Address>,
}

impl Retrace {
    pub fn nodes_named(&self) -> usize {
        1 + self.ahead.len() + self.behind.len()
    }
}

impl Signal {
    pub fn name(self) -> &'static str {
        match self.kind {
            Kind::Offer => "Links(Offer)",
            Kind::CounterOffer => "Links(CounterOffer)",
            Kind::Answer => "Links(Answer)",
            Kind::Refusal => "Links(Refusal)",
        }
    }
}

impl State {
    /// Whether this node waits for the transport to finish an offer of its own to `peer`.
    pub fn is_dialling(&self, peer: Address, transaction: u32) -> bool {
        let own = self.handshakes.get(&peer).and_then(|handshake| handshake.own);
        own.is_some_and(|(stage, own)| stage == Stage::Dialling && own.transaction == transaction)
    }

    pub fn has_answered(&self, peer: Address, transaction: u32) -> bool {
        let answered = self.handshakes.get(&peer).and_then(|handshake| handshake.answered);
        answered.is_some_and(|offer| offer.transaction == transaction)
    }
}

impl Step<'_> {
    /// Asks for a link. The outcome is queued, even if it is known at once.
    pub(crate) fn connect(&mut self, peer: Peer) {
        if !self.lacks_link(peer.address()) {
            self.settle(peer, Outcome::Linked);
        } else if self.links().closed.contains(&peer.address()) {
            self.settle(peer, Outcome::Gone);
        } else if self.links().is_leaf {
            self.settle(peer, Outcome::Failed);
        } else if !self.links().handshakes.contains_key(&peer.address()) {
            let transaction = self.links().next_serial();
            self.advance_offer(peer, Stage::Creating, transaction);
        }
    }

    pub(super) fn on_offer_timer(&mut self, peer: Peer) {
        let Some((stage, offer)) = self.handshake(peer).own else { return };
        if stage == Stage::Creating {
            self.advance_offer(peer, Stage::Sent, offer.transaction);
            self.report_links(Report::Offered);
            let signal = Signal { kind: Kind::Offer, transaction: offer.transaction };
            return self.deliver(peer, Payload::Signal { signal, path: Vec::new() });
        }
        self.abandon_offer(peer);
        if stage == Stage::Sent {
            self.report_links(Report::Unanswered(peer.address()));
        }
        self.settle(peer, if stage == Stage::Sent { Outcome::Unanswered } else { Outcome::Failed });
    }

    pub(super) fn on_answer_timer(&mut self, peer: Peer) {
        if self.handshake(peer).answered.is_some() {
            self.forget_answer(peer);
            self.settle(peer, Outcome::Failed);
        }
    }

    pub(super) fn on_dialled(
        &mut self,
        peer: Peer,
        offerer: Address,
        is_open: bool,
        is_member: bool,
    ) {
        if offerer == peer.address() {
            self.forget_answer(peer);
        } else {
            self.abandon_offer(peer);
        }
        if is_open {
            self.links().link(peer.address());
            self.report_links(Report::Linked);
        }
        self.settle(peer, if is_open { Outcome::Linked } else { Outcome::Failed });
        // A joiner cannot route yet, so it makes no finger.
        if is_open && is_member {
            self.on_peer_admitted(peer);
        }
    }

    /// `path` runs from `peer` to the node before this one.
    pub(super) fn on_signal(&mut self, peer: Peer, signal: Signal, path: Vec<Address>) {
        let Signal { kind, transaction } = signal;
        if kind != Kind::Offer {
            self.report_links(Report::ReplyArrived(peer.address()));
        }
        let own = self.handshake(peer).own;
        let is_awaited =
            own.is_some_and(|(stage, own)| stage == Stage::Sent && own.transaction == transaction);
        match kind {
            Kind::Offer | Kind::CounterOffer => self.on_offer(peer, transaction, path),
            Kind::Answer if is_awaited => {
                self.advance_offer(peer, Stage::Dialling, transaction);
                let traffic = *self.context.traffic();
                self.report_links(Report::Dial { peer, transaction, traffic });
            }
            Kind::Refusal if is_awaited => {
                self.abandon_offer(peer);
                self.settle(peer, Outcome::Failed);
            }
            Kind::Answer | Kind::Refusal => {}
        }
    }

    pub(super) fn retrace(&mut self, mut retrace: Retrace) {
        match retrace.ahead.pop() {
            None => self.on_signal(retrace.from, retrace.signal, retrace.behind),
            Some(next) if self.lacks_link(next) => {}
            Some(next) => {
                retrace.behind.push(self.me().address());
                self.send_links(next, Message::Retrace(retrace));
            }
        }
    }

    fn on_offer(&mut self, peer: Peer, transaction: u32, path: Vec<Address>) {
        let (rules, Handshake { own, answered }) = (self.link_rules(), self.handshake(peer));
        let is_outdated = answered.is_some_and(|newer| newer.transaction > transaction);
        if is_outdated || self.links().is_linked(peer.address()) {
            return;
        }
        if self.links().is_leaf {
            return self.reply(peer, Kind::Refusal, transaction, path);
        }
        let prevails = self.me().id() < peer.id();
        if matches!(own, Some((Stage::Sent, _))) {
            self.report_links(Report::Crossed { peer: peer.address(), prevails });
        }
        match own.filter(|_| rules.keeps(LinkRule::Precedence)) {
            // The peer has answered since, and so has abandoned this offer.
            Some((Stage::Dialling, _)) => return,
            Some((Stage::Sent, own)) if prevails => {
                if rules.keeps(LinkRule::CounterOffer) {
                    self.advance_offer(peer, Stage::Sent, own.transaction);
                    self.reply(peer, Kind::CounterOffer, own.transaction, path);
                }
                return;
            }
            Some((Stage::Creating | Stage::Sent, _)) => self.abandon_offer(peer),
            None => {}
        }
        self.forget_answer(peer);
        let timer = self.set_links_timer(rules.generation, Timer::Answer(peer));
        self.handshake_mut(peer).answered = Some(Offer { transaction, timer });
        self.reply(peer, Kind::Answer, transaction, path);
    }

    fn reply(&mut self, peer: Peer, kind: Kind, transaction: u32, path: Vec<Address>) {
        let signal = Signal { kind, transaction };
        self.report_links(Report::Replied(peer.address()));
        if self.link_rules().keeps(LinkRule::Retracing) {
            self.retrace(Retrace { from: self.me(), signal, ahead: path, behind: Vec::new() });
        } else {
            self.deliver(peer, Payload::Signal { signal, path: Vec::new() });
        }
    }

    /// Gives the offer the whole of the time that `stage` allows.
    fn advance_offer(&mut self, peer: Peer, stage: Stage, transaction: u32) {
        self.abandon_offer(peer);
        let allowed = match stage {
            Stage::Creating => self.link_rules().gathering,
            Stage::Sent => *self.routing().timeout,
            Stage::Dialling => self.link_rules().generation,
        };
        let timer = self.set_links_timer(allowed, Timer::Offer(peer));
        self.handshake_mut(peer).own = Some((stage, Offer { transaction, timer }));
    }

    fn abandon_offer(&mut self, peer: Peer) {
        let own = self.handshake_mut(peer).own.take();
        self.end_offer(peer, own.map(|(_, own)| own));
    }

    fn forget_answer(&mut self, peer: Peer) {
        let answered = self.handshake_mut(peer).answered.take();
        self.end_offer(peer, answered);
    }

    fn end_offer(&mut self, peer: Peer, offer: Option<Offer>) {
        offer.and_then(|offer| self.cancel_timer(offer.timer));
        if let Handshake { own: None, answered: None } = self.handshake(peer) {
            self.links().handshakes.remove(&peer.address());
        }
    }

    fn settle(&mut self, peer: Peer, outcome: Outcome) {
        self.links().settled.push_back((peer, outcome));
    }

    fn set_links_timer(&mut self, after: Time, timer: Timer) -> Token {
        self.set_timer(after, node::Timer::Links(timer))
    }

    fn handshake(&mut self, peer: Peer) -> Handshake {
        self.links().handshakes.get(&peer.address()).copied().unwrap_or_default()
    }

    fn handshake_mut(&mut self, peer: Peer) -> &mut Handshake {
        self.links().handshakes.entry(peer.address()).or_default()
    }
}
