//! Recursive lookups whose legs are acknowledged, so that they can be rerouted or repeated.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::iterative::Silent;
use super::recursive::RoutedLookup;
use super::{Message, Query, Ruling, Timer};
use crate::base::{Id, Time};
use crate::overlays::chord::node::{Chord, Step};
use crate::protocol::{Address, Context, Decision, Peer, Token};

/// What such a lookup carries besides.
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
    /// This and the next two are as in the [`Retry`] that was sent.
    silent: Option<Box<Silent>>,
    expires: Time,
    insists: bool,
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
    #[inline(never)]
    pub(super) fn start_acknowledged(
        &mut self,
        routed: RoutedLookup<I>,
        expires: Time,
        via: Option<Peer<I>>,
    ) {
        let insists = !self.rules.routing.reroutes();
        let retry = Box::new(Retry { ack: routed.token, silent: Vec::new(), insists, expires });
        match via {
            Some(via) => self.forward(routed, retry, via, true),
            None => self.handle(routed, retry),
        }
    }

    #[inline(never)]
    pub(super) fn on_leg(&mut self, from: Address, routed: RoutedLookup<I>, retry: Box<Retry>) {
        if self.accept_leg(from, &retry) {
            self.handle(routed, retry);
        }
    }

    /// Acknowledges a leg, and returns whether it is new.
    pub(super) fn accept_leg(&mut self, from: Address, retry: &Retry) -> bool {
        self.acknowledge(from, retry.ack);
        self.rules.routing.retries() == 0 || self.is_first_copy((from, retry.ack))
    }

    pub(super) fn send_answer(
        &mut self,
        routed: RoutedLookup<I>,
        retry: &Retry,
        decision: Decision<I>,
    ) {
        let RoutedLookup { token, query: Query { hops, .. }, origin } = routed;
        let answer = |ack| Message::Decided { token, hops, decision, ack };
        match self.rules.routing.retries() {
            0 => self.send_lookup(origin, answer(None)),
            retries => {
                self.request_lookup(origin, (retries, retry.expires), Timer::Answering, |ack| {
                    answer(Some(ack))
                })
            }
        }
    }

    pub(super) fn on_next_silent(&mut self, forwarding: Forwarding<I>) {
        let Forwarding { routed, silent, expires, insists, next, has_retries } = forwarding;
        if self.now >= expires {
            return;
        }
        self.on_hop_silent(routed.query.ticket, next, None, has_retries);
        if self.rules.routing.reroutes() {
            let mut silent = silent.map_or_else(Vec::new, |silent| silent.0);
            silent.push(next.address());
            self.handle(routed, Retry { ack: routed.token, silent, insists, expires }.into());
        }
    }

    fn handle(&mut self, routed: RoutedLookup<I>, mut retry: Box<Retry>) {
        let query @ Query { key, hops, .. } = routed.query;
        let decision = match self.route(query, &retry.silent) {
            Ruling::Forward(next) if self.rules.routing.allows_hop_after(hops) => {
                let (next, has_retries) = (self.node.table.peer_of(next), retry.insists);
                return self.forward(routed, retry, next, has_retries);
            }
            last => self.decision(key, hops, last, &retry.silent),
        };
        let is_dead_end = decision.nodes() == 0 && !retry.insists && !retry.silent.is_empty();
        if is_dead_end && self.rules.routing.retries() > 0 {
            // At a dead end, the nodes that were passed over at their first timeout get retries.
            (retry.insists, retry.silent) = (true, Vec::new());
            self.handle(routed, retry);
        } else {
            self.send_answer(routed, &retry, decision);
        }
    }

    #[inline(always)]
    fn forward(
        &mut self,
        routed: RoutedLookup<I>,
        mut retry: Box<Retry>,
        next: Peer<I>,
        has_retries: bool,
    ) {
        let tries = (if has_retries { self.rules.routing.retries() } else { 0 }, retry.expires);
        let (silent, Retry { expires, insists, .. }) = (Silent::of(&retry.silent), &*retry);
        let forwarding =
            Forwarding { routed, silent, expires: *expires, insists: *insists, next, has_retries };
        self.request_lookup(next.address(), tries, Timer::Forwarding(forwarding), |ack| {
            retry.ack = ack;
            routed.next_leg(Some(retry))
        });
    }

    fn is_first_copy(&mut self, leg: (Address, Token)) -> bool {
        let (routing, now) = (&self.rules.routing, self.now);
        let RecentLegs { known, expiring } = &mut self.lookup_memory().legs;
        while let Some((_, old)) = expiring.pop_front_if(|(expires, _)| *expires < now) {
            known.remove(&old);
        }
        expiring.push_back((now + routing.timeout.times(routing.retries() + 1), leg));
        known.insert(leg)
    }
}
