//! Recursive lookups: each node passes the lookup on, and the last answers the origin.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::{Lookup, Message, Query, Ruling, Timer};
use crate::id::Id;
use crate::overlays::chord::node::{self, Chord, Step};
use crate::protocol::{Address, Context, Decision, Peer, Token};
use crate::time::Time;

/// A lookup on its way. `token` names the deadline that its origin waits on.
#[derive(Clone, Copy)]
pub(super) struct RoutedLookup<I> {
    pub token: Token,
    pub query: Query<I>,
    pub origin: Address,
}

/// What a lookup carries besides when it may be rerouted or repeated.
#[derive(Clone)]
pub(crate) struct Retry {
    /// The sender's timer, which the receiver acknowledges.
    pub ack: Token,
    pub(super) silent: Vec<Address>,
    /// Whether there is no way round a silent node, so that each leg gets its retries.
    insists: bool,
    /// Nobody reroutes a lookup that its origin has given up.
    expires: Time,
}

/// A node waits for `next` to acknowledge a lookup.
pub(crate) struct Forwarding<I> {
    routed: RoutedLookup<I>,
    retry: Retry,
    next: Peer<I>,
    has_retries: bool,
}

/// The legs that have lately brought a node a lookup, by which it knows one that is repeated.
#[derive(Default)]
pub(super) struct RecentLegs {
    known: FxHashSet<(Address, Token)>,
    /// Oldest first, each with when its sender will have stopped repeating it.
    expiring: VecDeque<(Time, (Address, Token))>,
}

impl<I: Id, C: Context<Chord<I>>> Step<'_, I, C> {
    #[inline(always)]
    pub(super) fn start_recursive(&mut self, lookup: Lookup<I>, via: Option<Peer<I>>) {
        let (routing, expires) = (&self.rules.routing, lookup.expires);
        let deadline = node::Timer::Lookup(Timer::Deadline(lookup));
        let token = self.context.set_timer(expires - self.now, deadline);
        let routed = RoutedLookup { token, query: lookup.query(0), origin: self.me().address() };
        let insists = !routing.reroutes();
        let retry = || Box::new(Retry { ack: token, silent: Vec::new(), insists, expires });
        let retry = (routing.reroutes() || routing.retries() > 0).then(retry);
        match (via, retry) {
            (Some(via), Some(retry)) => self.forward_with_ack(routed, retry, via, true),
            (Some(via), None) => self.send_lookup(via.address(), routed.next_leg(None)),
            (None, retry) => self.handle(routed, retry),
        }
    }

    #[inline(always)]
    pub(super) fn on_route(
        &mut self,
        from: Address,
        routed: RoutedLookup<I>,
        retry: Option<Box<Retry>>,
    ) {
        if retry.as_ref().is_none_or(|retry| self.accept_leg(from, retry.ack)) {
            self.handle(routed, retry);
        }
    }

    pub(super) fn on_next_silent(&mut self, forwarding: Forwarding<I>) {
        let Forwarding { routed, mut retry, next, has_retries } = forwarding;
        if self.now >= retry.expires {
            return;
        }
        self.on_hop_silent(routed.query.ticket, next, None, has_retries);
        if self.rules.routing.reroutes() {
            retry.silent.push(next.address());
            self.handle_again(routed, retry.into());
        }
    }

    /// Acknowledges a leg, and returns whether this is the first time that it has come.
    fn accept_leg(&mut self, from: Address, ack: Token) -> bool {
        self.acknowledge(from, ack);
        let (routing, now) = (&self.rules.routing, self.now);
        if routing.retries() == 0 {
            return true;
        }
        let RecentLegs { known, expiring } = &mut self.lookup_memory().legs;
        while let Some((_, leg)) = expiring.pop_front_if(|(expires, _)| *expires < now) {
            known.remove(&leg);
        }
        expiring.push_back((now + routing.timeout.times(routing.retries() + 1), (from, ack)));
        known.insert((from, ack))
    }

    #[inline(always)]
    fn handle(&mut self, routed: RoutedLookup<I>, retry: Option<Box<Retry>>) {
        let RoutedLookup { token, query: query @ Query { key, hops, .. }, origin } = routed;
        let silent = retry.as_ref().map_or(&[][..], |retry| &retry.silent);
        match self.route(query, silent) {
            Ruling::Forward(next) if self.rules.routing.allows_hop_after(hops) => match retry {
                None => self.send_lookup(next.address(), routed.next_leg(None)),
                Some(retry) => {
                    let (next, has_retries) = (self.node.table.peer_of(next), retry.insists);
                    self.forward_with_ack(routed, retry, next, has_retries);
                }
            },
            last => {
                let decision = self.decision(key, hops, last, silent);
                match retry.filter(|_| self.rules.routing.retries() > 0) {
                    None => self
                        .send_lookup(origin, Message::Decided { token, hops, decision, ack: None }),
                    Some(retry) => self.answer_with_ack(routed, retry, decision),
                }
            }
        }
    }

    fn handle_again(&mut self, routed: RoutedLookup<I>, retry: Box<Retry>) {
        self.handle(routed, Some(retry));
    }

    fn forward_with_ack(
        &mut self,
        routed: RoutedLookup<I>,
        mut retry: Box<Retry>,
        next: Peer<I>,
        has_retries: bool,
    ) {
        let tries = (if has_retries { self.rules.routing.retries() } else { 0 }, retry.expires);
        let forwarding = Forwarding { routed, retry: Retry::clone(&retry), next, has_retries };
        self.request_lookup(next.address(), tries, Timer::Forwarding(forwarding.into()), |ack| {
            retry.ack = ack;
            routed.next_leg(Some(retry))
        });
    }

    /// At a dead end, the nodes that were passed over at their first timeout get their retries.
    #[cold]
    fn answer_with_ack(
        &mut self,
        routed: RoutedLookup<I>,
        mut retry: Box<Retry>,
        decision: Decision<I>,
    ) {
        if decision.nodes() == 0 && !retry.insists && !retry.silent.is_empty() {
            (retry.insists, retry.silent) = (true, Vec::new());
            return self.handle_again(routed, retry);
        }
        let RoutedLookup { token, query: Query { hops, .. }, origin } = routed;
        let answer = |ack| Message::Decided { token, hops, decision, ack: Some(ack) };
        let tries = (self.rules.routing.retries(), retry.expires);
        self.request_lookup(origin, tries, Timer::Answering, answer);
    }
}

impl<I: Id> RoutedLookup<I> {
    #[inline]
    fn next_leg(self, retry: Option<Box<Retry>>) -> Message<I> {
        let Self { token, query, origin } = self;
        Message::Route { token, query: Query { hops: query.hops + 1, ..query }, origin, retry }
    }
}
