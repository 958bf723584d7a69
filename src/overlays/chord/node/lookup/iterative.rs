//! Iterative lookups: the origin asks each node on the path in turn.

use super::{Lookup, Message, Query, Ruling, Timer};
use crate::base::Id;
use crate::overlays::chord::node::{Chord, Step};
use crate::protocol::{Address, Cause, Context, Decision, Peer, Token};

/// Few paths are longer.
const USUAL_HOPS: usize = 12;

/// The origin waits for `asked`, which is `hops` along the path and was named by `referrer`.
pub(crate) struct Asking<I> {
    pub(super) lookup: Lookup<I>,
    asked: Peer<I>,
    referrer: Address,
    hops: u32,
    /// Only a lookup that may reroute has to know its way back.
    path: Option<Box<Path<I>>>,
}

/// How the lookup got here.
struct Path<I> {
    /// The nodes between the origin and the one being asked.
    passed: Vec<Peer<I>>,
    silent: Vec<Address>,
    /// Whether it has found no way round the silent nodes, and so gives each hop its retries.
    insists: bool,
}

/// The nodes that a lookup has found silent. Few lookups meet any, so a message boxes them.
#[derive(Clone)]
pub(crate) struct Silent(pub Vec<Address>);

impl<I: Id, C: Context<Chord<I>>> Step<'_, I, C> {
    pub(super) fn start_iterative(&mut self, lookup: Lookup<I>, via: Option<Peer<I>>) {
        let path = self.rules.routing.reroutes().then(|| {
            // If `via` is silent, a user's lookup goes back to the origin. A joiner has no table to go back to.
            let has_way_back = via.is_some() && lookup.ticket().is_some();
            let mut passed = Vec::with_capacity(USUAL_HOPS);
            passed.extend(has_way_back.then(|| self.me()));
            Box::new(Path { passed, silent: Vec::new(), insists: false })
        });
        let (asked, hops) = via.map_or((self.me(), 0), |via| (via, 1));
        self.ask(Asking { lookup, asked, referrer: self.me().address(), hops, path });
    }

    #[inline(always)]
    pub(super) fn on_ask(
        &mut self,
        origin: Address,
        token: Token,
        query: Query<I>,
        silent: &[Address],
    ) {
        let Query { key, hops, .. } = query;
        let ruling = self.route(query, silent);
        let reply = |decision| Message::Decided { token, hops, decision, ack: None };
        match ruling {
            Ruling::Forward(next) if !self.origin_picks(hops) => {
                self.send_lookup(origin, reply(Decision::Forward(self.node.table.peer_of(next))))
            }
            _ => self.send_lookup(origin, reply(self.decision(key, hops, ruling, silent))),
        }
    }

    #[inline(always)]
    pub(super) fn on_decision(&mut self, asking: Asking<I>, decision: Decision<I>) {
        let Asking { lookup, asked, referrer, hops, mut path } = asking;
        let next = match decision {
            Decision::Forward(next) => Some(next),
            Decision::Shortlist(ref shortlist) => {
                Some(self.pick(lookup.ticket(), asked, shortlist))
            }
            // A dead end: the nodes that were passed over at their first timeout now get their retries.
            Decision::Offer(ref offered)
                if offered.is_empty()
                    && self.rules.routing.retries() > 0
                    && path.as_mut().is_some_and(|path| path.starts_to_insist()) =>
            {
                return self.ask(Asking { lookup, asked, referrer, hops, path });
            }
            Decision::Answer(_) | Decision::Offer(_) => None,
        };
        let Some(next) = next.filter(|_| self.rules.routing.allows_hop_after(hops)) else {
            return self.conclude(lookup, hops, asked.address(), decision);
        };
        if let Some(path) = &mut path {
            path.passed.push(asked);
        }
        let referrer = asked.address();
        self.ask_another(Asking { lookup, asked: next, referrer, hops: hops + 1, path });
    }

    /// Gives up, or goes back to ask the node before for its next-best choice.
    pub(super) fn on_asked_silent(&mut self, asking: Asking<I>) {
        let has_had_retries = !asking.may_go_round();
        let Asking { lookup, asked, referrer, hops, mut path } = asking;
        let hops = hops - 1;
        if self.now >= lookup.expires {
            return self.end_lookup(lookup, hops, Err(Cause::Deadline));
        }
        self.on_hop_silent(lookup.ticket(), asked, Some(referrer), has_had_retries);
        let Some((before, mut path)) = path.as_mut().and_then(|path| path.passed.pop()).zip(path)
        else {
            return self.end_lookup(lookup, hops, Err(Cause::Unreachable));
        };
        path.silent.push(asked.address());
        let referrer = path.passed.last().unwrap_or(&self.me()).address();
        self.ask(Asking { lookup, asked: before, referrer, hops, path: Some(path) });
    }

    fn ask(&mut self, asking: Asking<I>) {
        if asking.hops > 0 {
            return self.ask_another(asking);
        }
        let ruling = self.route(asking.lookup.query(0), asking.silent());
        let decision = self.decision(asking.lookup.key, 0, ruling, asking.silent());
        self.on_decision(asking, decision);
    }

    #[inline(always)]
    fn ask_another(&mut self, asking: Asking<I>) {
        let (asked, query) = (asking.asked.address(), asking.lookup.query(asking.hops));
        let silent = Silent::of(asking.silent());
        let retries = if asking.may_go_round() { 0 } else { self.rules.routing.retries() };
        let ask = |token| Message::Ask { token, query, silent };
        self.request_lookup(asked, (retries, asking.lookup.expires), Timer::Asking(asking), ask);
    }
}

impl Silent {
    #[inline(always)]
    pub(super) fn of(nodes: &[Address]) -> Option<Box<Self>> {
        (!nodes.is_empty()).then(|| Box::new(Self(nodes.to_vec())))
    }
}

impl<I> Path<I> {
    /// Forgets the silent nodes, so as to try each in full. False if that is of no use, or was done before.
    fn starts_to_insist(&mut self) -> bool {
        let is_worth_it = !self.insists && !self.silent.is_empty();
        if is_worth_it {
            (self.insists, self.silent) = (true, Vec::new());
        }
        is_worth_it
    }
}

impl<I> Asking<I> {
    /// Whether the lookup takes another way at the first timeout.
    fn may_go_round(&self) -> bool {
        self.path.as_ref().is_some_and(|path| !path.insists && !path.passed.is_empty())
    }

    fn silent(&self) -> &[Address] {
        self.path.as_ref().map_or(&[], |path| &path.silent)
    }
}
