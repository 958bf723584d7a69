//! Finding the owner of a key: the rule, two ways to travel, and confirming the answer.

mod confirm;
mod iterative;
mod proximity;
mod recursive;
mod rule;
mod settings;

pub(crate) use rule::{Ruling, find_successor};
pub(crate) use settings::{Routing, Style};

use super::maintenance::Refresh;
use super::{Chord, Report, Step};
use crate::id::Id;
use crate::protocol::{Address, Cause, Context, Decision, LookupEvent, Peer, Token};
use crate::time::Time;
use confirm::Confirming;

pub(crate) enum Message<I> {
    /// Iterative: the origin asks a node what to do with a key.
    Ask { token: Token, query: Query<I>, silent: Option<Box<iterative::Silent>> },
    /// Recursive: the lookup itself moves on. `token` names the origin's deadline.
    Route { token: Token, query: Query<I>, origin: Address, retry: Option<Box<recursive::Retry>> },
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

/// Who wants the answer.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    User(Token),
    Finger(Refresh),
    /// A joiner wants its successor. Unless it `confirms`, it takes the last node's word for that.
    Join {
        confirms: bool,
    },
    /// A member wants to know whether the ring leads to it.
    SelfSearch,
    /// An overlay that wraps Chord wants the last node's decision, which [`Report::Found`] brings.
    Wrapper(Token),
}

/// What the origin remembers of a lookup.
#[derive(Clone, Copy)]
pub(crate) struct Lookup<I> {
    key: I,
    purpose: Purpose,
    expires: Time,
}

/// What a node on the path is told of a lookup.
#[derive(Clone, Copy)]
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

impl<I: Id, C: Context<Chord<I>>> Step<'_, I, C> {
    /// A node that cannot trust its own table starts the lookup `via` another.
    pub fn start_lookup(&mut self, key: I, purpose: Purpose, via: Option<Peer<I>>) {
        self.start(key, purpose, via);
    }

    pub(super) fn look_up_for_user(&mut self, key: I, ticket: Token) {
        self.start(key, Purpose::User(ticket), None);
    }

    #[inline(always)]
    fn start(&mut self, key: I, purpose: Purpose, via: Option<Peer<I>>) {
        let lookup = Lookup { key, purpose, expires: self.now + self.rules.routing.deadline };
        match self.rules.routing.style {
            Style::Iterative => self.start_iterative(lookup, via),
            Style::Recursive => self.start_recursive(lookup, via),
        }
    }

    #[inline(always)]
    pub(super) fn on_lookup_message(&mut self, from: Address, message: &mut Message<I>) {
        match *message {
            Message::Ask { token, query, ref silent } => {
                self.on_ask(from, token, query, silent.as_deref().map_or(&[], |it| &it.0));
            }
            Message::Route { token, query, origin, ref mut retry } => {
                self.on_route(from, recursive::RoutedLookup { token, query, origin }, retry.take());
            }
            Message::Decided { token, hops, ref decision } => {
                match self.context.cancel_timer(token) {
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

    pub(super) fn on_lookup_timeout(&mut self, timer: Timer<I>) {
        match timer {
            Timer::Asking(asking) => self.on_asked_silent(asking),
            Timer::Deadline(lookup) => self.end_lookup(lookup, 0, Err(Cause::Deadline)),
            Timer::Forwarding(forwarding) => self.on_next_silent(*forwarding),
            Timer::Confirming(confirming) => self.on_owner_silent(confirming),
        }
    }

    /// Every hop of every lookup is ruled on here.
    #[inline(always)]
    fn route(&mut self, query: Query<I>, silent: &[Address]) -> Ruling {
        let mut ruling = find_successor(&self.node.table, &self.rules.routing, query.key, silent);
        if let Ruling::Forward(farthest) = ruling
            && self.rules.routing.proximity
            && !self.origin_picks(query.hops)
        {
            ruling = Ruling::Forward(self.nearest_hop(farthest, silent));
        }
        if let Some(ticket) = query.ticket {
            self.context.report_lookup(ticket, LookupEvent::Routed);
            if self.context.is_tracing() {
                self.trace(ticket, query.key, query.hops, ruling, silent);
            }
        }
        ruling
    }

    #[cold]
    fn trace(&mut self, ticket: Token, key: I, hops: u32, ruling: Ruling, silent: &[Address]) {
        let decision = &self.decision(key, hops, ruling, silent);
        self.context.report_lookup(ticket, LookupEvent::Decided { hops, decision });
    }

    /// A ruling as another node can read it.
    #[inline(always)]
    fn decision(&self, key: I, hops: u32, ruling: Ruling, silent: &[Address]) -> Decision<I> {
        let table = &self.node.table;
        match ruling {
            Ruling::Forward(farthest) if self.origin_picks(hops) => {
                let shortlist = self.shortlist(farthest, silent);
                Decision::Shortlist(shortlist.map(|entry| table.peer_of(entry)).collect())
            }
            Ruling::Forward(next) => Decision::Forward(table.peer_of(next)),
            Ruling::OwnId => Decision::Answer(table.owner()),
            Ruling::Successor => Decision::Answer(table.successors()[0]),
            Ruling::Offer => Decision::Offer(rule::offer(table, key)),
        }
    }

    /// The choice among near nodes is left to whoever will send to them.
    fn origin_picks(&self, hops: u32) -> bool {
        let routing = &self.rules.routing;
        routing.proximity && routing.style == Style::Iterative && hops > 0
    }

    /// Takes the last decision of a lookup, which `referrer` made, at its origin.
    #[inline]
    fn conclude(
        &mut self,
        lookup: Lookup<I>,
        hops: u32,
        referrer: Address,
        decision: &Decision<I>,
    ) {
        if let Purpose::Wrapper(_) | Purpose::Join { confirms: false } = lookup.purpose
            && let Some(owner) = decision.first_owner()
        {
            return self.end_lookup(lookup, hops, Ok((referrer, owner)));
        }
        match *decision {
            Decision::Forward(_) | Decision::Shortlist(_) => {
                self.end_lookup(lookup, hops, Err(Cause::HopBudget))
            }
            Decision::Answer(owner) if self.rules.routing.reroutes() => {
                self.confirm(Confirming { lookup, hops, referrer, offered: [owner].into() });
            }
            Decision::Answer(owner) => self.end_lookup(lookup, hops, Ok((referrer, owner))),
            Decision::Offer(ref offered) => {
                self.confirm(Confirming { lookup, hops, referrer, offered: offered.clone() });
            }
        }
    }

    /// What is `found` is the node that gave the answer, and the owner that it named.
    fn end_lookup(
        &mut self,
        lookup: Lookup<I>,
        hops: u32,
        found: Result<(Address, Peer<I>), Cause>,
    ) {
        let answer = found.map(|(_, owner)| owner);
        match lookup.purpose {
            Purpose::User(ticket) => {
                self.context.report_lookup(ticket, LookupEvent::Ended { hops, answer })
            }
            Purpose::Finger(refresh) => self.on_finger_found(refresh, answer.ok()),
            Purpose::Join { .. } => self.on_join_lookup_ended(found.ok()),
            Purpose::SelfSearch => self.on_self_searched(answer.ok()),
            Purpose::Wrapper(token) => self.report(Report::Found { token, found: found.ok() }),
        }
    }

    /// Waits for one reply, but not past the lookup's deadline.
    #[inline(always)]
    fn await_reply(&mut self, expires: Time, timer: Timer<I>) -> Token {
        let wait = self.rules.routing.timeout.min(expires - self.now);
        self.context.set_timer(wait, super::Timer::Lookup(timer))
    }

    fn on_hop_silent(&mut self, ticket: Option<Token>, peer: Peer<I>, referrer: Option<Address>) {
        self.report_lookup(ticket, LookupEvent::HopSilent(peer));
        self.give_up_on(peer, referrer);
    }

    fn report_lookup(&mut self, ticket: Option<Token>, event: LookupEvent<'_, I>) {
        if let Some(ticket) = ticket {
            self.context.report_lookup(ticket, event);
        }
    }

    #[inline(always)]
    fn send_lookup(&mut self, to: Address, message: Message<I>) {
        self.context.send(to, super::Message::Lookup(message));
    }
}
