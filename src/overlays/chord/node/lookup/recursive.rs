//! Recursive lookups: each node passes the lookup on, and the last answers the origin.

use super::{Lookup, Message, Query, Timer};
use crate::id::Id;
use crate::overlays::chord::node::{self, Chord, Step};
use crate::protocol::{Address, Context, Decision, Peer, Token};
use crate::time::Time;

/// A lookup on its way. `token` names the deadline that its origin waits on.
pub(super) struct RoutedLookup<I> {
    pub token: Token,
    pub query: Query<I>,
    pub origin: Address,
}

/// What a lookup carries besides when it may be rerouted.
pub(crate) struct Retry {
    /// The sender's timer, which the receiver acknowledges.
    pub ack: Token,
    detour: Detour,
}

/// What a node needs in order to send a lookup another way.
#[derive(Clone)]
struct Detour {
    silent: Vec<Address>,
    /// Nobody reroutes a lookup that its origin has given up.
    expires: Time,
}

/// A node waits for `next` to acknowledge a lookup.
pub(crate) struct Forwarding<I> {
    routed: RoutedLookup<I>,
    detour: Detour,
    next: Peer<I>,
}

impl<I: Id, C: Context<Chord<I>>> Step<'_, I, C> {
    pub(super) fn start_recursive(&mut self, lookup: Lookup<I>, via: Option<Peer<I>>) {
        let deadline = node::Timer::Lookup(Timer::Deadline(lookup));
        let token = self.context.set_timer(self.rules.routing.deadline, deadline);
        let routed = RoutedLookup { token, query: lookup.query(0), origin: self.me().address() };
        let detour = Detour { silent: Vec::new(), expires: lookup.expires };
        let detour = self.rules.routing.reroutes().then_some(detour);
        match via {
            Some(via) => self.forward(routed, detour, via),
            None => self.handle(routed, detour),
        }
    }

    #[inline(always)]
    pub(super) fn on_route(
        &mut self,
        from: Address,
        routed: RoutedLookup<I>,
        retry: Option<&Retry>,
    ) {
        if let Some(retry) = retry {
            self.context.send(from, node::Message::Ack(retry.ack));
        }
        self.handle(routed, retry.map(|retry| retry.detour.clone()));
    }

    pub(super) fn on_next_silent(&mut self, forwarding: Forwarding<I>) {
        let Forwarding { routed, mut detour, next } = forwarding;
        if self.now < detour.expires {
            self.on_hop_silent(routed.query.ticket, next, None);
            detour.silent.push(next.address());
            self.handle(routed, Some(detour));
        }
    }

    #[inline(always)]
    fn handle(&mut self, routed: RoutedLookup<I>, detour: Option<Detour>) {
        let RoutedLookup { token, query, origin } = routed;
        let decision = self.route(query, detour.as_ref().map_or(&[], |detour| &detour.silent));

        match decision {
            Decision::Forward(next) if self.rules.routing.allows_hop_after(query.hops) => {
                self.forward(routed, detour, next);
            }
            decision => {
                self.send_lookup(origin, Message::Decided { token, hops: query.hops, decision });
            }
        }
    }

    #[inline(always)]
    fn forward(&mut self, routed: RoutedLookup<I>, detour: Option<Detour>, next: Peer<I>) {
        let RoutedLookup { token, query, origin } = routed;
        let retry = detour.map(|detour| {
            let forwarding = Box::new(Forwarding { routed, detour: detour.clone(), next });
            let ack = self.await_reply(detour.expires, Timer::Forwarding(forwarding));
            Box::new(Retry { ack, detour })
        });
        let query = Query { hops: query.hops + 1, ..query };
        self.send_lookup(next.address(), Message::Route { token, query, origin, retry });
    }
}
