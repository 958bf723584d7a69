//! Recursive lookups: each node passes the lookup on, and the last answers the origin.

use super::acknowledged::Retry;
use super::{Lookup, Message, Query, Ruling, Timer};
use crate::base::Id;
use crate::overlays::chord::node::{self, Chord, Step};
use crate::protocol::{Address, Context, Peer, Token};

/// A lookup on its way. `token` names the deadline that its origin waits on.
#[derive(Clone, Copy)]
pub(super) struct RoutedLookup<I> {
    pub token: Token,
    pub query: Query<I>,
    pub origin: Address,
}

impl<I: Id, C: Context<Chord<I>>> Step<'_, I, C> {
    #[inline(always)]
    pub(super) fn start_recursive(&mut self, lookup: Lookup<I>, via: Option<Peer<I>>) {
        let deadline = node::Timer::Lookup(Timer::Deadline(lookup));
        let token = self.context.set_timer(lookup.expires - self.now, deadline);
        let (query, origin) = (lookup.query(0), self.me().address());
        let routed = || RoutedLookup { token, query, origin };
        match via {
            _ if self.rules.routing.acknowledges_legs() => {
                self.start_acknowledged(routed(), lookup.expires, via);
            }
            Some(via) => self.send_lookup(via.address(), routed().next_leg(None)),
            None => self.pass_on(routed()),
        }
    }

    #[inline(always)]
    pub(super) fn pass_on(&mut self, routed: RoutedLookup<I>) {
        let RoutedLookup { token, query: query @ Query { key, hops, .. }, origin } = routed;
        match self.route(query, &[]) {
            Ruling::Forward(next) if self.rules.routing.allows_hop_after(hops) => {
                self.send_lookup(next.address(), routed.next_leg(None));
            }
            last => {
                let decision = self.decision(key, hops, last, &[]);
                self.send_lookup(origin, Message::Decided { token, hops, decision, ack: None });
            }
        }
    }
}

impl<I: Id> RoutedLookup<I> {
    #[inline]
    pub fn next_leg(self, retry: Option<Box<Retry>>) -> Message<I> {
        let Self { token, query, origin } = self;
        Message::Route { token, query: Query { hops: query.hops + 1, ..query }, origin, retry }
    }
}
