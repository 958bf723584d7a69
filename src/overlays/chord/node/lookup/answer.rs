//! A layer may answer a user's lookup that reaches its node, in the place of the lookup rule.

use super::recursive::RoutedLookup;
use super::{Message, Query};
use crate::base::Id;
use crate::overlays::chord::node::{Chord, Step};
use crate::protocol::{Address, Context, Decision, LookupEvent, Peer};

impl<I: Id> Message<I> {
    /// The key, if this asks a node to route a user's lookup.
    pub fn users_key(&self) -> Option<I> {
        let (Self::Ask { query, .. } | Self::Route { query, .. }) = self else { return None };
        query.ticket.map(|_| query.key)
    }
}

impl<I: Id, C: Context<Chord<I>>> Step<'_, I, C> {
    /// Names `owner` in reply to a `request` that has a [`Message::users_key`].
    pub fn answer(&mut self, from: Address, request: Message<I>, owner: Peer<I>) {
        let (routed @ RoutedLookup { token, query, origin }, retry) = match request {
            Message::Ask { token, query, .. } => {
                (RoutedLookup { token, query, origin: from }, None)
            }
            Message::Route { token, query, origin, retry } => {
                (RoutedLookup { token, query, origin }, retry)
            }
            Message::Decided { .. } => return,
        };
        if retry.as_ref().is_some_and(|retry| !self.accept_leg(from, retry)) {
            return;
        }
        let (Query { hops, ticket, .. }, decision) = (query, Decision::Answer(owner));
        self.report_lookup(ticket, LookupEvent::Routed);
        if self.context.is_tracing() {
            self.report_lookup(ticket, LookupEvent::Decided { hops, decision: &decision });
        }
        match retry {
            Some(retry) => self.send_answer(routed, &retry, decision),
            None => self.send_lookup(origin, Message::Decided { token, hops, decision, ack: None }),
        }
    }
}
