//! The origin pings the nodes that it was offered, in order. The first to reply is the answer.

use super::{Cause, Lookup, Timer};
use crate::id::Id;
use crate::node::{Effects, Message, Peer, Report, Turn};

/// The origin waits for the first of `offered`.
pub(crate) struct Confirming<I> {
    lookup: Lookup<I>,
    hops: u32,
    offered: Box<[Peer<I>]>,
}

impl<I: Id, E: Effects<I>> Turn<'_, I, E> {
    pub(super) fn confirm(&mut self, lookup: Lookup<I>, hops: u32, offered: Box<[Peer<I>]>) {
        let Some(&first) = offered.first() else {
            return self.end_lookup(lookup, hops, Err(Cause::DeadEnd));
        };
        let confirming = Confirming { lookup, hops, offered };
        let token = self.await_reply(lookup.expires, Timer::Confirming(confirming));
        self.effects.send(first.address(), Message::Ping(token));
    }

    pub(super) fn on_owner_confirmed(&mut self, confirming: Confirming<I>) {
        let Confirming { lookup, hops, offered } = confirming;
        self.end_lookup(lookup, hops, Ok(offered[0]));
    }

    pub(super) fn on_owner_silent(&mut self, confirming: Confirming<I>) {
        let Confirming { lookup, hops, offered } = confirming;
        if self.now >= lookup.expires {
            return self.end_lookup(lookup, hops, Err(Cause::Deadline));
        }
        if let Some(ticket) = lookup.ticket() {
            self.effects.report(Report::OwnerSilent { ticket, peer: offered[0] });
        }
        self.confirm(lookup, hops, offered[1..].into());
    }
}
