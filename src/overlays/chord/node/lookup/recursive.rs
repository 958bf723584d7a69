//! Recursive lookups: each node passes the lookup on, and the last answers the origin.

use super::{Lookup, Message, Query, Ruling, Timer};
use crate::id::Id;
use crate::overlays::chord::node::{self, Chord, Step, Table};
use crate::protocol::{Address, Context, Peer, Token};
use crate::time::Time;

/// A lookup on its way. `token` names the deadline that its origin waits on.
pub(super) struct RoutedLookup<I> {
    pub token: Token,
    pub query: Query<I>,
    pub origin: Address,
}

/// What a lookup carries besides when it may be rerouted.
#[derive(Clone)]
pub(crate) struct Retry {
    /// The sender's timer, which the receiver acknowledges.
    pub ack: Token,
    silent: Vec<Address>,
    /// Nobody reroutes a lookup that its origin has given up.
    expires: Time,
}

/// A node waits for `next` to acknowledge a lookup.
pub(crate) struct Forwarding<I> {
    routed: RoutedLookup<I>,
    retry: Retry,
    next: Peer<I>,
}

impl<I: Id, C: Context<Chord<I>>> Step<'_, I, C> {
    #[inline(always)]
    pub(super) fn start_recursive(&mut self, lookup: Lookup<I>, via: Option<Peer<I>>) {
        let deadline = node::Timer::Lookup(Timer::Deadline(lookup));
        let token = self.context.set_timer(self.rules.routing.deadline, deadline);
        let routed = RoutedLookup { token, query: lookup.query(0), origin: self.me().address() };
        let retry = || Box::new(Retry { ack: token, silent: Vec::new(), expires: lookup.expires });
        let retry = self.rules.routing.reroutes().then(retry);
        match via {
            Some(via) => self.forward(routed, retry, via.address(), |_| via),
            None => self.handle(routed, retry),
        }
    }

    #[inline(always)]
    pub(super) fn on_route(
        &mut self,
        from: Address,
        routed: RoutedLookup<I>,
        retry: Option<Box<Retry>>,
    ) {
        if let Some(retry) = &retry {
            self.acknowledge(from, retry.ack);
        }
        self.handle(routed, retry);
    }

    pub(super) fn on_next_silent(&mut self, forwarding: Forwarding<I>) {
        let Forwarding { routed, mut retry, next } = forwarding;
        if self.now < retry.expires {
            self.on_hop_silent(routed.query.ticket, next, None);
            retry.silent.push(next.address());
            self.handle(routed, Some(retry.into()));
        }
    }

    #[inline(always)]
    fn handle(&mut self, routed: RoutedLookup<I>, retry: Option<Box<Retry>>) {
        let RoutedLookup { token, query: query @ Query { key, hops, .. }, origin } = routed;
        let silent = retry.as_ref().map_or(&[][..], |retry| &retry.silent);
        match self.route(query, silent) {
            Ruling::Forward(next) if self.rules.routing.allows_hop_after(hops) => {
                self.forward(routed, retry, next.address(), |table| table.peer_of(next));
            }
            last => {
                let decision = self.decision(key, hops, last, silent);
                self.send_lookup(origin, Message::Decided { token, hops, decision });
            }
        }
    }

    /// Only a lookup that may be rerouted needs to know which `peer` is at `next`.
    #[inline(always)]
    fn forward(
        &mut self,
        routed: RoutedLookup<I>,
        mut retry: Option<Box<Retry>>,
        next: Address,
        peer: impl FnOnce(&Table<I>) -> Peer<I>,
    ) {
        let RoutedLookup { token, query, origin } = routed;
        if let Some(retry) = &mut retry {
            let next = peer(&self.node.table);
            retry.ack = self.await_ack(Forwarding { routed, retry: Retry::clone(retry), next });
        }
        let query = Query { hops: query.hops + 1, ..query };
        self.send_lookup(next, Message::Route { token, query, origin, retry });
    }

    fn await_ack(&mut self, forwarding: Forwarding<I>) -> Token {
        self.await_reply(forwarding.retry.expires, Timer::Forwarding(forwarding.into()))
    }
}
