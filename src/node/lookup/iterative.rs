//! Iterative lookups: the origin asks each node on the path in turn.

use super::{Cause, Decision, Lookup, Message, Query, Timer};
use crate::id::Id;
use crate::node::{Address, Effects, Peer, Token, Turn};

/// The origin waits for `asked`, which is `hops` along the path and was named by `namer`.
pub(crate) struct Asking<I> {
    pub(super) lookup: Lookup<I>,
    asked: Peer<I>,
    namer: Address,
    hops: u32,
    /// Only a lookup that may reroute has to know its way back.
    trail: Option<Box<Trail<I>>>,
}

struct Trail<I> {
    /// The nodes between the origin and the one being asked.
    passed: Vec<Peer<I>>,
    silent: Vec<Address>,
}

/// The nodes that a lookup has found silent. Few lookups meet any, so a message boxes them.
pub(crate) struct Silent(pub Vec<Address>);

impl<I: Id, E: Effects<I>> Turn<'_, I, E> {
    pub(super) fn start_iterative(&mut self, lookup: Lookup<I>, via: Option<Peer<I>>) {
        let new_trail = || Box::new(Trail { passed: Vec::new(), silent: Vec::new() });
        let trail = self.rules.routing.reroutes().then(new_trail);
        let (asked, hops) = via.map_or((self.me(), 0), |via| (via, 1));
        self.ask(Asking { lookup, asked, namer: self.me().address(), hops, trail });
    }

    #[inline(always)]
    pub(super) fn on_ask(
        &mut self,
        origin: Address,
        token: Token,
        query: Query<I>,
        silent: &[Address],
    ) {
        let decision = self.decide(query, silent);
        self.report_decision(query, &decision);
        self.send_lookup(origin, Message::Decided { token, hops: query.hops, decision });
    }

    pub(super) fn on_decision(&mut self, mut asking: Asking<I>, decision: &Decision<I>) {
        let namer = asking.asked.address();
        match *decision {
            Decision::Forward(next) if self.rules.routing.allows_hop_after(asking.hops) => {
                if let Some(trail) = &mut asking.trail {
                    trail.passed.push(asking.asked);
                }
                self.ask(Asking { asked: next, namer, hops: asking.hops + 1, ..asking });
            }
            Decision::Shortlist(ref shortlist) => {
                let next = self.pick(asking.lookup.ticket(), asking.asked, shortlist);
                self.on_decision(asking, &Decision::Forward(next));
            }
            _ => self.conclude(asking.lookup, asking.hops, namer, decision),
        }
    }

    /// Gives up, or goes back to ask the node before for its next-best choice.
    pub(super) fn on_asked_silent(&mut self, asking: Asking<I>) {
        let Asking { lookup, asked, namer, hops, mut trail } = asking;
        let hops = hops - 1;
        if self.now >= lookup.expires {
            return self.end_lookup(lookup, hops, Err(Cause::Deadline));
        }
        self.on_hop_silent(lookup.ticket(), asked, Some(namer));
        let Some((before, mut trail)) =
            trail.as_mut().and_then(|trail| trail.passed.pop()).zip(trail)
        else {
            return self.end_lookup(lookup, hops, Err(Cause::Unreachable));
        };
        trail.silent.push(asked.address());
        let namer = trail.passed.last().unwrap_or(&self.me()).address();
        self.ask(Asking { lookup, asked: before, namer, hops, trail: Some(trail) });
    }

    fn ask(&mut self, asking: Asking<I>) {
        let query = asking.lookup.query(asking.hops);
        let silent = asking.trail.as_ref().map_or(&[][..], |trail| &trail.silent);
        if asking.hops == 0 {
            let decision = self.decide(query, silent);
            self.report_decision(query, &decision);
            return self.on_decision(asking, &decision);
        }
        let silent = (!silent.is_empty()).then(|| Box::new(Silent(silent.to_vec())));
        let asked = asking.asked.address();
        let token = self.await_reply(asking.lookup.expires, Timer::Asking(asking));
        self.send_lookup(asked, Message::Ask { token, query, silent });
    }
}
