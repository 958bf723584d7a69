//! Recursive lookups: each node passes the lookup on, and the last answers the origin.

use super::{Decision, Lookup, Message, Query, Timer};
use crate::id::Id;
use crate::node::{self, Address, Effects, Peer, Token, Turn};
use crate::time::Time;

/// A lookup on its way. `token` names the deadline that its origin waits on.
pub(super) struct Journey<I> {
    pub token: Token,
    pub query: Query<I>,
    pub origin: Address,
}

/// What a lookup carries besides when it may be rerouted.
pub(crate) struct Care {
    /// The sender's timer, which the receiver acknowledges.
    pub(in crate::node) ack: Token,
    detour: Detour,
}

#[derive(Clone)]
struct Detour {
    silent: Vec<Address>,
    /// Nobody reroutes a lookup that its origin has given up.
    expires: Time,
}

/// A node waits for `next` to acknowledge a lookup.
pub(crate) struct Forwarding<I> {
    journey: Journey<I>,
    detour: Detour,
    next: Peer<I>,
}

impl<I: Id, E: Effects<I>> Turn<'_, I, E> {
    pub(super) fn start_recursive(&mut self, lookup: Lookup<I>, via: Option<Peer<I>>) {
        let deadline = node::Timer::Lookup(Timer::Deadline(lookup));
        let token = self.effects.set_timer(self.rules.routing.deadline, deadline);
        let journey = Journey { token, query: lookup.query(0), origin: self.me().address() };
        let detour = Detour { silent: Vec::new(), expires: lookup.expires };
        let detour = self.rules.routing.reroutes().then_some(detour);
        match via {
            Some(via) => self.forward(journey, detour, via),
            None => self.route(journey, detour),
        }
    }

    #[inline(always)]
    pub(super) fn on_route(&mut self, from: Address, journey: Journey<I>, care: Option<&Care>) {
        if let Some(care) = care {
            self.effects.send(from, node::Message::Ack(care.ack));
        }
        self.route(journey, care.map(|care| care.detour.clone()));
    }

    pub(super) fn on_next_silent(&mut self, forwarding: Forwarding<I>) {
        let Forwarding { journey, mut detour, next } = forwarding;
        if self.now < detour.expires {
            self.on_hop_silent(journey.query.ticket, next, None);
            detour.silent.push(next.address());
            self.route(journey, Some(detour));
        }
    }

    #[inline(always)]
    fn route(&mut self, journey: Journey<I>, detour: Option<Detour>) {
        let Journey { token, query, origin } = journey;
        let decision = self.decide(query, detour.as_ref().map_or(&[], |detour| &detour.silent));
        self.report_decision(query, &decision);
        match decision {
            Decision::Forward(next) if self.rules.routing.allows_hop_after(query.hops) => {
                self.forward(journey, detour, next);
            }
            decision => {
                self.send_lookup(origin, Message::Decided { token, hops: query.hops, decision });
            }
        }
    }

    #[inline(always)]
    fn forward(&mut self, journey: Journey<I>, detour: Option<Detour>, next: Peer<I>) {
        let Journey { token, query, origin } = journey;
        let care = detour.map(|detour| {
            let forwarding = Box::new(Forwarding { journey, detour: detour.clone(), next });
            let ack = self.await_reply(detour.expires, Timer::Forwarding(forwarding));
            Box::new(Care { ack, detour })
        });
        let query = Query { hops: query.hops + 1, ..query };
        self.send_lookup(next.address(), Message::Route { token, query, origin, care });
    }
}
