//! The origin pings the nodes that it was offered, in order. The first to reply is the answer.

use super::{Cause, Lookup, Style, Timer};
use crate::id::Id;
use crate::node::{Address, Effects, Message, Peer, Report, Turn};

/// The origin waits for the first of the nodes that `namer` has `offered`.
pub(crate) struct Confirming<I> {
    pub(super) lookup: Lookup<I>,
    pub(super) hops: u32,
    pub(super) namer: Address,
    pub(super) offered: Box<[Peer<I>]>,
}

impl<I: Id, E: Effects<I>> Turn<'_, I, E> {
    pub(super) fn confirm(&mut self, confirming: Confirming<I>) {
        let Confirming { lookup, hops, .. } = confirming;
        let Some(&first) = confirming.offered.first() else {
            return self.end_lookup(lookup, hops, Err(Cause::DeadEnd));
        };
        let token = self.await_reply(lookup.expires, Timer::Confirming(confirming));
        self.effects.send(first.address(), Message::Ping(token));
    }

    pub(super) fn on_owner_confirmed(&mut self, confirming: Confirming<I>) {
        let Confirming { lookup, hops, offered, .. } = confirming;
        self.end_lookup(lookup, hops, Ok(offered[0]));
    }

    pub(super) fn on_owner_silent(&mut self, confirming: Confirming<I>) {
        let Confirming { lookup, hops, namer, offered } = confirming;
        if self.now >= lookup.expires {
            return self.end_lookup(lookup, hops, Err(Cause::Deadline));
        }
        if let Some(ticket) = lookup.ticket() {
            self.effects.report(Report::OwnerSilent { ticket, peer: offered[0] });
        }
        let is_iterative = self.rules.routing.style == Style::Iterative;
        self.give_up_on(offered[0], is_iterative.then_some(namer));
        self.confirm(Confirming { lookup, hops, namer, offered: offered[1..].into() });
    }
}
