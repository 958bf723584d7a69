//! Finding the owner of a key: the rule, two ways to travel, and confirming the answer.

mod acknowledged;
mod answer;
mod confirm;
mod iterative;
mod paths;
mod proximity;
mod recursive;
mod restart;
mod rule;
mod settings;

pub(crate) use rule::{Ruling, find_successor};
pub(crate) use settings::{OnTimeout, Routing, Style};

use rustc_hash::FxHashMap;

use super::maintenance::{Refresh, Remedy};
use super::{Chord, Report, Step};
use crate::base::{Id, Time};
use crate::protocol::{Address, Cause, Context, Decision, LookupEvent, Peer, Size, Token};
use confirm::Confirming;
use recursive::RoutedLookup;

#[derive(Clone)]
pub(crate) enum Message<I: Copy> {
    /// Iterative: the origin asks a node what to do with a key.
    Ask { token: Token, query: Query<I>, silent: Option<Box<iterative::Silent>> },
    /// Recursive: the lookup itself moves on. `token` names the origin's deadline.
    Route {
        token: Token,
        query: Query<I>,
        origin: Address,
        retry: Option<Box<acknowledged::Retry>>,
    },
    /// A node's decision, for the origin. A recursive lookup sends only its last, and with retries
    /// wants an `ack` for that.
    Decided { token: Token, hops: u32, decision: Decision<I>, ack: Option<Token> },
}

pub(crate) enum Timer<I> {
    Asking(iterative::Asking<I>),
    /// The origin of a recursive lookup waits for its end.
    Deadline(Lookup<I>),
    Forwarding(acknowledged::Forwarding<I>),
    /// The last node of a recursive lookup waits for the origin to acknowledge the answer.
    Answering,
    Confirming(Confirming<I>),
    /// The origin starts again, through this node if there is one.
    Restart(Lookup<I>, Option<Peer<I>>),
}

/// What a node keeps of lookups outside their timers. Only retries, restarts and paths need any.
pub(super) struct Memory<I> {
    legs: acknowledged::RecentLegs,
    unanswered: FxHashMap<Lookup<I>, restart::Unanswered>,
    paths: FxHashMap<Token, paths::OpenPaths<I>>,
}

/// Who wants the answer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Purpose {
    User(Token),
    /// One of several paths of a user's lookup.
    Path(Token, u8),
    Finger(Refresh),
    /// A joiner wants its successor. Unless it `confirms`, it takes the last node's word for that.
    Join {
        confirms: bool,
    },
    /// A member wants to know whether the ring leads to it.
    SelfSearch(Remedy),
    /// A layer wants the last node's decision, which [`Report::Found`] brings.
    Layer(Token),
}

/// What the origin remembers of a lookup.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Lookup<I> {
    key: I,
    purpose: Purpose,
    expires: Time,
}

/// What a node on the path is told of a lookup.
#[derive(Clone, Copy)]
pub(crate) struct Query<I> {
    pub key: I,
    /// How far that node is from the origin.
    hops: u32,
    /// Only a user's lookups have one, and only they are reported.
    ticket: Option<Token>,
}

impl<I: Id> Message<I> {
    #[inline(always)]
    pub fn size(&self) -> Size {
        Size::of_ids(match self {
            Self::Ask { silent, .. } => 1 + silent.as_ref().map_or(0, |silent| silent.0.len()),
            Self::Route { retry, .. } => 2 + retry.as_ref().map_or(0, |retry| retry.silent.len()),
            Self::Decided { decision, .. } => decision.nodes(),
        })
    }
}

impl<I: Id> Timer<I> {
    /// The user's lookup that cannot end without this timer's owner.
    pub fn ticket(&self) -> Option<Token> {
        match self {
            Self::Asking(asking) => asking.lookup.ticket(),
            Self::Deadline(lookup) | Self::Restart(lookup, _) => lookup.ticket(),
            Self::Confirming(confirming) => confirming.lookup.ticket(),
            Self::Forwarding(_) | Self::Answering => None,
        }
    }
}

impl<I: Id> Lookup<I> {
    fn ticket(&self) -> Option<Token> {
        match self.purpose {
            Purpose::User(ticket) | Purpose::Path(ticket, _) => Some(ticket),
            _ => None,
        }
    }

    fn query(&self, hops: u32) -> Query<I> {
        Query { key: self.key, hops, ticket: self.ticket() }
    }
}

impl<I: Id, C: Context<Chord<I>>> Step<'_, I, C> {
    /// A node that cannot trust its own table, or knows better, starts the lookup `via` another.
    #[inline(always)]
    pub fn start_lookup(&mut self, key: I, purpose: Purpose, via: Option<Peer<I>>) {
        let lookup = Lookup { key, purpose, expires: self.now + *self.rules.routing.deadline };
        match (purpose, via) {
            (Purpose::User(ticket), None)
                if self.rules.routing.paths.0 > 1 && self.start_paths(lookup, ticket) => {}
            _ => self.attempt(lookup, via),
        }
    }

    #[inline(always)]
    fn attempt(&mut self, lookup: Lookup<I>, via: Option<Peer<I>>) {
        if let Some((ticket, via)) = lookup.ticket().zip(via).filter(|_| self.context.is_tracing())
        {
            let decision = &Decision::Forward(via);
            self.context.report_lookup(ticket, LookupEvent::Decided { hops: 0, decision });
        }
        if let Some(after) = self.rules.routing.restart_after {
            self.plan_restart(lookup, via, after);
        }
        match self.rules.routing.style {
            Style::Iterative => self.start_iterative(lookup, via),
            Style::Recursive => self.start_recursive(lookup, via),
        }
    }

    #[inline(always)]
    pub(super) fn on_lookup_message(&mut self, from: Address, message: Message<I>) {
        match message {
            Message::Ask { token, query, silent } => {
                self.on_ask(from, token, query, silent.as_deref().map_or(&[], |it| &it.0));
            }
            Message::Route { token, query, origin, retry } => match retry {
                None => self.pass_on(RoutedLookup { token, query, origin }),
                Some(retry) => self.on_leg(from, RoutedLookup { token, query, origin }, retry),
            },
            Message::Decided { token, hops, decision, ack } => {
                if let Some(ack) = ack {
                    self.acknowledge(from, ack);
                }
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
            Timer::Forwarding(forwarding) => self.on_next_silent(forwarding),
            Timer::Answering => {}
            Timer::Confirming(confirming) => self.on_owner_silent(confirming),
            Timer::Restart(lookup, via) => self.restart(lookup, via),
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
            Ruling::Offer => self.offer(key),
        }
    }

    /// An origin that will not confirm has no use for any but the first.
    fn offer(&self, key: I) -> Decision<I> {
        match rule::offer(&self.node.table, key) {
            offered if self.rules.routing.confirm || offered.is_empty() => Decision::Offer(offered),
            offered => Decision::Answer(offered[0]),
        }
    }

    /// The choice among near nodes is left to whoever will send to them.
    fn origin_picks(&self, hops: u32) -> bool {
        let routing = &self.rules.routing;
        routing.proximity && routing.style == Style::Iterative && hops > 0
    }

    /// Takes the last decision of a lookup, which `referrer` made, at its origin.
    #[inline]
    fn conclude(&mut self, lookup: Lookup<I>, hops: u32, referrer: Address, decision: Decision<I>) {
        if let Purpose::Layer(_) | Purpose::Join { confirms: false } = lookup.purpose
            && let Some(owner) = decision.first_owner()
        {
            return self.end_lookup(lookup, hops, Ok((referrer, owner)));
        }
        match decision {
            Decision::Forward(_) | Decision::Shortlist(_) => {
                self.end_lookup(lookup, hops, Err(Cause::HopBudget))
            }
            Decision::Answer(owner)
                if self.rules.routing.reroutes() && self.rules.routing.confirm =>
            {
                self.confirm(Confirming { lookup, hops, referrer, offered: [owner].into() });
            }
            Decision::Answer(owner) => self.end_lookup(lookup, hops, Ok((referrer, owner))),
            Decision::Offer(offered) => {
                self.confirm(Confirming { lookup, hops, referrer, offered });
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
        if self.rules.routing.restart_after.is_some()
            && !self.is_last_attempt(lookup, found.is_ok())
        {
            return;
        }
        let answer = found.map(|(_, owner)| owner);
        match lookup.purpose {
            Purpose::User(ticket) => {
                self.context.report_lookup(ticket, LookupEvent::Ended { hops, answer })
            }
            Purpose::Path(ticket, _) => self.on_path_ended(lookup.key, ticket, (hops, answer)),
            Purpose::Finger(refresh) => self.on_finger_found(refresh, answer.ok()),
            Purpose::Join { .. } => self.on_join_lookup_ended(found.ok()),
            Purpose::SelfSearch(remedy) => self.on_self_searched(remedy, answer.ok()),
            Purpose::Layer(token) => self.report(Report::Found { token, found: found.ok() }),
        }
    }

    /// A hop has timed out. If the lookup went round it at the first try, it still gets its retries, as
    /// pings, and is evicted only if those go unanswered too.
    fn on_hop_silent(
        &mut self,
        ticket: Option<Token>,
        peer: Peer<I>,
        referrer: Option<Address>,
        has_had_retries: bool,
    ) {
        self.report_lookup(ticket, LookupEvent::HopSilent(peer));
        if has_had_retries || self.rules.routing.retries() == 0 {
            self.give_up_on(peer, referrer);
        } else {
            self.suspect(peer, referrer);
        }
    }

    fn lookup_memory(&mut self) -> &mut Memory<I> {
        let new = || {
            let (legs, unanswered, paths) = Default::default();
            Memory { legs, unanswered, paths }
        };
        self.node.memory().lookups.get_or_insert_with(|| Box::new(new()))
    }

    fn report_lookup(&mut self, ticket: Option<Token>, event: LookupEvent<'_, I>) {
        if let Some(ticket) = ticket {
            self.context.report_lookup(ticket, event);
        }
    }

    /// Sends the `message` that names `timer`. It waits no longer than until the lookup `expires`.
    #[inline(always)]
    fn request_lookup(
        &mut self,
        to: Address,
        (retries, expires): (u32, Time),
        timer: Timer<I>,
        message: impl FnOnce(Token) -> Message<I>,
    ) {
        let (timer, limit) = (super::Timer::Lookup(timer), expires - self.now);
        self.request(to, retries, limit, timer, |token| super::Message::Lookup(message(token)));
    }

    #[inline(always)]
    fn send_lookup(&mut self, to: Address, message: Message<I>) {
        self.context.send(to, super::Message::Lookup(message));
    }
}
