//! Carries out the effects that a node asks for.

use super::digest::Digest;
use super::ledger::Ledger;
use super::living::Plan;
use super::measure::Traffic;
use super::network::Links;
use super::oracle::Oracle;
use super::queue::{Due, Queue};
use super::rings::{Planned, Switchboard, traffic_of};
use crate::id::Id;
use crate::node::lookup::Decision;
use crate::node::upkeep::{self, News};
use crate::node::{Address, Effects, Message, Peer, Report, Timer, Token, lookup, rings};
use crate::time::Time;

/// Something that will happen, and cannot be called off.
#[derive(Default)]
#[repr(u64)] // A narrower tag stalls the word-by-word copy that follows its writing.
pub(super) enum Event<I> {
    Delivery(Delivery<I>),
    /// The next random lookup is due.
    #[default]
    Arrival,
    /// One of a node's periodic timers is due.
    Tick {
        node: Address,
        beat: u8,
    },
    /// A joiner is handed another member.
    JoinRetry(Address),
    Layer(Planned),
}

impl<I> Event<I> {
    /// The node that will take a step, where that is known beforehand.
    #[inline]
    pub fn node(&self) -> Option<Address> {
        match *self {
            Self::Delivery(Delivery { to: node, .. }) | Self::Tick { node, .. } => Some(node),
            _ => None,
        }
    }

    /// The timer that waits for this, if it is a lookup's decision.
    #[inline]
    pub fn reply_to(&self) -> Option<Token> {
        match *self {
            Self::Delivery(Delivery {
                message: Message::Lookup(lookup::Message::Decided { token, .. }),
                ..
            }) => Some(token),
            _ => None,
        }
    }
}

#[repr(C)] // The message comes first, so that it is copied in whole words.
pub(super) struct Delivery<I> {
    pub message: Message<I>,
    pub from: Address,
    pub to: Address,
    pub traffic: Traffic,
}

/// A timer that a node has set.
pub(super) struct Wait<I> {
    pub owner: Address,
    pub traffic: Traffic,
    pub timer: Timer<I>,
}

/// Something that the run has planned, and may move or call off.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Appointment {
    /// The entry of `lookups.list` at this position.
    ExactLookup(usize),
    Living(Plan),
    End,
}

pub(super) type Next<I> = Due<Event<I>, Wait<I>, Appointment>;

/// All of the world that is not a node.
pub(super) struct Host<I> {
    /// The node whose step is being taken.
    pub acting: Peer<I>,
    /// What set that step off.
    pub traffic: Traffic,
    pub queue: Queue<Event<I>, Wait<I>, Appointment>,
    pub links: Links,
    /// The machine that runs the node in each slot.
    pub machines: Vec<u32>,
    pub oracle: Oracle<I>,
    pub ledger: Ledger<I>,
    pub digest: Digest,
    /// What nodes have announced, and nobody has acted on yet.
    pub news: Vec<(Peer<I>, News)>,
    pub switchboard: Switchboard<I>,
}

impl<I: Id> Effects<I> for Host<I> {
    #[inline(always)]
    fn send(&mut self, to: Address, message: Message<I>) {
        let from = self.acting.address();
        let ends = || (self.machines[from.slot()], self.machines[to.slot()]);
        // What a node says to itself does not cross the network.
        let delay = if from == to { Some(Time::ZERO) } else { self.links.transit(ends) };
        let traffic = match &message {
            Message::Upkeep(upkeep::Message::Evict(_)) => Traffic::Evict,
            Message::Rings(message) => traffic_of(message).unwrap_or(self.traffic),
            _ => self.traffic,
        };
        if let Some(delay) = delay {
            self.queue.post(delay, Event::Delivery(Delivery { from, to, traffic, message }));
        }
    }

    #[inline(always)]
    fn set_timer(&mut self, after: Time, timer: Timer<I>) -> Token {
        self.queue
            .set_timer(after, Wait { owner: self.acting.address(), traffic: self.traffic, timer })
    }

    #[inline(always)]
    fn cancel_timer(&mut self, token: Token) -> Option<Timer<I>> {
        let Wait { owner, timer, .. } = self.queue.cancel_timer(token)?;
        debug_assert_eq!(owner, self.acting.address(), "a token only comes back to its owner");
        Some(timer)
    }

    #[inline]
    fn round_trip(&self, peer: Peer<I>) -> Option<Time> {
        let machine_of = |peer: Peer<I>| self.machines[peer.address().slot()];
        self.links.round_trip(|| (machine_of(self.acting), machine_of(peer)))
    }

    #[inline(always)]
    fn report(&mut self, report: Report<'_, I>) {
        match report {
            Report::Routed { ticket, hops, decision } => {
                if let Decision::Answer(owner) = decision {
                    self.oracle.prefetch(*owner);
                }
                if self.ledger.is_tracing() {
                    self.ledger.note_step(ticket, self.acting.id(), hops, decision);
                }
            }
            Report::Picked { ticket, asked, next } => self.ledger.note_pick(ticket, asked, next),
            Report::HopSilent { ticket, peer } => self.ledger.note_silent_hop(ticket, peer),
            Report::OwnerSilent { ticket, peer } => self.ledger.note_silent_owner(ticket, peer),
            Report::Ended { ticket, hops, answer } => {
                self.digest.add(answer.map_or(0, |answer| answer.id().folded()));
                let direct = answer.ok().and_then(|owner| self.round_trip(owner));
                self.ledger.close(ticket, self.queue.now(), hops, answer, direct, &self.oracle);
            }
            Report::Upkeep(news) => self.news.push((self.acting, news)),
            Report::Rings(report) => {
                // An attempt's timer may have been set in the course of anything.
                if let rings::Report::Ranges(rings::ranges::Report::Asked { .. }) = report {
                    self.traffic = Traffic::Fingers;
                }
                self.switchboard.reports.push((self.acting, report));
                self.news.push((self.acting, News::Rings));
            }
        }
    }

    fn peer_at(&self, address: Address) -> Peer<I> {
        Peer::new(self.switchboard.ids[&address], address)
    }
}
