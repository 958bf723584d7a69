//! The origin pings the nodes that it was offered, in order. The first to reply is the answer.

use super::{Lookup, Style, Timer};
use crate::base::Id;
use crate::overlays::chord::node::{self, Chord, Message, Step};
use crate::protocol::{Address, Cause, Context, LookupEvent, Peer};

/// The origin waits for the first of the nodes that `referrer` has `offered`.
pub(crate) struct Confirming<I> {
    pub(super) lookup: Lookup<I>,
    pub(super) hops: u32,
    pub(super) referrer: Address,
    pub(super) offered: Box<[Peer<I>]>,
}

impl<I: Id, C: Context<Chord<I>>> Step<'_, I, C> {
    pub(super) fn confirm(&mut self, confirming: Confirming<I>) {
        let Confirming { lookup, hops, .. } = confirming;
        let Some(&first) = confirming.offered.first() else {
            return self.end_lookup(lookup, hops, Err(Cause::DeadEnd));
        };
        let (timer, limit) =
            (node::Timer::Lookup(Timer::Confirming(confirming)), lookup.expires - self.now);
        self.request(first.address(), self.rules.routing.retries(), limit, timer, Message::Ping);
    }

    pub(super) fn on_owner_confirmed(&mut self, confirming: Confirming<I>) {
        let Confirming { lookup, hops, referrer, offered } = confirming;
        self.end_lookup(lookup, hops, Ok((referrer, offered[0])));
    }

    pub(super) fn on_owner_silent(&mut self, confirming: Confirming<I>) {
        let Confirming { lookup, hops, referrer, offered } = confirming;
        if self.now >= lookup.expires {
            return self.end_lookup(lookup, hops, Err(Cause::Deadline));
        }
        self.report_lookup(lookup.ticket(), LookupEvent::OwnerSilent(offered[0]));
        let is_iterative = self.rules.routing.style == Style::Iterative;
        self.give_up_on(offered[0], is_iterative.then_some(referrer));
        self.confirm(Confirming { lookup, hops, referrer, offered: offered[1..].into() });
    }
}
