//! Finding the owner of a key: the rule, two ways to travel, and confirming the answer.

mod confirm;
mod iterative;
mod proximity;
mod recursive;
mod rule;
mod settings;

pub(crate) use rule::{Decision, decide};
pub(crate) use settings::{Routing, Style};

use super::upkeep::{News, Refresh};
use super::{Address, Effects, Peer, Report, Token, Turn};
use crate::id::Id;
use crate::time::Time;
use confirm::Confirming;

pub(crate) enum Message<I> {
    /// Iterative: the origin asks a node what to do with a key.
    Ask { token: Token, query: Query<I>, silent: Option<Box<iterative::Silent>> },
    /// Recursive: the lookup itself moves on. `token` names the origin's deadline.
    Route { token: Token, query: Query<I>, origin: Address, care: Option<Box<recursive::Care>> },
    /// A node's decision, for the origin. A recursive lookup sends only its last.
    Decided { token: Token, hops: u32, decision: Decision<I> },
}

pub(crate) enum Timer<I> {
    Asking(iterative::Asking<I>),
    /// The origin of a recursive lookup waits for its end.
    Deadline(Lookup<I>),
    Forwarding(Box<recursive::Forwarding<I>>),
    Confirming(Confirming<I>),
}

/// Why a lookup ended without an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    Unreachable,
    HopBudget,
    DeadEnd,
    Deadline,
    OriginLeft,
}

impl Cause {
    pub const ALL: [Self; 5] =
        [Self::Unreachable, Self::HopBudget, Self::DeadEnd, Self::Deadline, Self::OriginLeft];

    pub fn name(self) -> &'static str {
        match self {
            Self::Unreachable => "unreachable",
            Self::HopBudget => "hop_budget",
            Self::DeadEnd => "dead_end",
            Self::Deadline => "deadline",
            Self::OriginLeft => "origin_left",
        }
    }
}

/// Who wants the answer.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    User(Token),
    Finger(Refresh),
    /// A joiner wants its successor.
    Join,
    /// A joiner wants the last node's decision as it stands, and confirms nothing.
    FindGap,
    /// A member wants to know whether the ring leads to it.
    SelfSearch,
    /// A layer on top of Chord wants the node that makes the last decision.
    Layer(Token),
}

/// What the origin remembers of a lookup.
#[derive(Clone, Copy)]
pub(crate) struct Lookup<I> {
    key: I,
    purpose: Purpose,
    expires: Time,
}

/// What a node on the path is told of a lookup. Packed, to keep events small.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
pub(crate) struct Query<I> {
    key: I,
    /// How far that node is from the origin.
    hops: u32,
    /// Only a user's lookups have one, and only they are reported.
    ticket: Option<Token>,
}

impl<I: Id> Timer<I> {
    /// The user's lookup that cannot end without this timer's owner.
    pub fn ticket(&self) -> Option<Token> {
        match self {
            Self::Asking(asking) => asking.lookup.ticket(),
            Self::Deadline(lookup) => lookup.ticket(),
            Self::Confirming(confirming) => confirming.lookup.ticket(),
            Self::Forwarding(_) => None,
        }
    }
}

impl<I: Id> Lookup<I> {
    fn ticket(&self) -> Option<Token> {
        match self.purpose {
            Purpose::User(ticket) => Some(ticket),
            _ => None,
        }
    }

    fn query(&self, hops: u32) -> Query<I> {
        Query { key: self.key, hops, ticket: self.ticket() }
    }
}

impl<I: Id, E: Effects<I>> Turn<'_, I, E> {
    pub(super) fn start_lookup(&mut self, key: I, purpose: Purpose) {
        self.set_out(key, purpose, None);
    }

    /// Starts a lookup at another node, for one that cannot trust its own table.
    pub(super) fn start_lookup_via(&mut self, via: Peer<I>, key: I, purpose: Purpose) {
        self.set_out(key, purpose, Some(via));
    }

    #[inline]
    fn set_out(&mut self, key: I, purpose: Purpose, via: Option<Peer<I>>) {
        let lookup = Lookup { key, purpose, expires: self.now + self.rules.routing.deadline };
        match self.rules.routing.style {
            Style::Iterative => self.start_iterative(lookup, via),
            Style::Recursive => self.start_recursive(lookup, via),
        }
    }

    #[inline(always)]
    pub(super) fn on_lookup_message(&mut self, from: Address, message: &Message<I>) {
        match *message {
            Message::Ask { token, query, ref silent } => {
                self.on_ask(from, token, query, silent.as_deref().map_or(&[], |it| &it.0));
            }
            Message::Route { token, query, origin, ref care } => {
                self.on_route(from, recursive::Journey { token, query, origin }, care.as_deref());
            }
            Message::Decided { token, hops, ref decision } => {
                match self.effects.cancel_timer(token) {
                    Some(super::Timer::Lookup(Timer::Asking(asking))) => {
                        self.on_decision(asking, decision);
                    }
                    Some(super::Timer::Lookup(Timer::Deadline(lookup))) => {
                        self.conclude(lookup, hops, from, decision);
                    }
                    _ => {}
                }
            }
        }
    }

    pub(super) fn on_lookup_ack(&mut self, timer: Timer<I>) {
        if let Timer::Confirming(confirming) = timer {
            self.on_owner_confirmed(confirming);
        }
    }

    pub(super) fn on_lookup_timer(&mut self, timer: Timer<I>) {
        match timer {
            Timer::Asking(asking) => self.on_asked_silent(asking),
            Timer::Deadline(lookup) => self.end_lookup(lookup, 0, Err(Cause::Deadline)),
            Timer::Forwarding(forwarding) => self.on_next_silent(*forwarding),
            Timer::Confirming(confirming) => self.on_owner_silent(confirming),
        }
    }

    /// Every hop of every lookup is decided here.
    #[inline(always)]
    fn decide(&self, query: Query<I>, silent: &[Address]) -> Decision<I> {
        if self.rules.routing.proximity {
            self.decide_nearby(query, silent)
        } else {
            rule::decide(&self.node.table, &self.rules.routing, query.key, silent)
        }
    }

    /// Follows every `decide`. Were the two one, the decision would be copied on its way out.
    #[inline(always)]
    fn report_decision(&mut self, query: Query<I>, decision: &Decision<I>) {
        if let Some(ticket) = query.ticket {
            self.effects.report(Report::Routed { ticket, hops: query.hops, decision });
        }
    }

    /// Takes the last decision of a lookup, which `namer` made, at its origin.
    fn conclude(&mut self, lookup: Lookup<I>, hops: u32, namer: Address, decision: &Decision<I>) {
        if let (Purpose::Layer(errand), Some(owner)) = (lookup.purpose, decision.first_owner()) {
            return self.tell_layer(errand, Some((namer, owner)));
        }
        match *decision {
            _ if matches!(lookup.purpose, Purpose::FindGap) => self.on_gap_found(namer, decision),
            Decision::Forward(_) | Decision::Shortlist(_) => {
                self.end_lookup(lookup, hops, Err(Cause::HopBudget))
            }
            Decision::Answer(owner) if self.rules.routing.reroutes() => {
                self.confirm(Confirming { lookup, hops, namer, offered: [owner].into() });
            }
            Decision::Answer(owner) => self.end_lookup(lookup, hops, Ok(owner)),
            Decision::Offer(ref offered) => {
                self.confirm(Confirming { lookup, hops, namer, offered: offered.clone() });
            }
        }
    }

    fn end_lookup(&mut self, lookup: Lookup<I>, hops: u32, answer: Result<Peer<I>, Cause>) {
        match lookup.purpose {
            Purpose::User(ticket) => self.effects.report(Report::Ended { ticket, hops, answer }),
            Purpose::Finger(refresh) => self.on_finger_found(refresh, answer.ok()),
            Purpose::SelfSearch => self.on_self_searched(answer.ok()),
            Purpose::Layer(errand) => self.tell_layer(errand, None),
            Purpose::Join | Purpose::FindGap => match answer {
                Ok(successor) if successor.id() != lookup.key => self.join_2003(successor),
                _ => self.announce(News::JoinFailed),
            },
        }
    }

    /// Waits for one reply, but not past the lookup's deadline.
    fn await_reply(&mut self, expires: Time, timer: Timer<I>) -> Token {
        let patience = self.rules.routing.timeout.min(expires - self.now);
        self.effects.set_timer(patience, super::Timer::Lookup(timer))
    }

    fn on_hop_silent(&mut self, ticket: Option<Token>, peer: Peer<I>, namer: Option<Address>) {
        if let Some(ticket) = ticket {
            self.effects.report(Report::HopSilent { ticket, peer });
        }
        self.give_up_on(peer, namer);
    }

    #[inline(always)]
    fn send_lookup(&mut self, to: Address, message: Message<I>) {
        self.effects.send(to, super::Message::Lookup(message));
    }
}
