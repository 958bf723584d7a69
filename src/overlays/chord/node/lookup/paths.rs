//! `routing.paths`: a user's lookup starts at several fingers, and the answer nearest after the key wins.
//!
//! No live node lies between a key and its owner, so a false answer cannot beat the true one.

use super::{Lookup, Purpose, Ruling, find_successor};
use crate::base::Id;
use crate::overlays::chord::node::{Chord, Step};
use crate::protocol::{Address, Cause, Context, LookupEvent, Peer, Token};

/// A lookup whose paths have not all ended.
pub(super) struct OpenPaths<I> {
    open: usize,
    /// With its hops. Of two that are as good, the earlier.
    best: Option<(u32, Result<Peer<I>, Cause>)>,
}

impl<I: Id, C: Context<Chord<I>>> Step<'_, I, C> {
    /// Returns false if there is no more than one way to go.
    #[inline(never)]
    pub(super) fn start_paths(&mut self, lookup: Lookup<I>, ticket: Token) -> bool {
        let (table, routing) = (&self.node.table, &self.rules.routing);
        let (mut first_hops, mut taken) = (Vec::new(), Vec::<Address>::new());
        while (taken.len() as u64) < routing.paths.0
            && let Ruling::Forward(next) = find_successor(table, routing, lookup.key, &taken)
        {
            first_hops.push(table.peer_of(next));
            taken.push(next.address());
        }
        if first_hops.len() < 2 || !routing.allows_hop_after(0) {
            return false;
        }
        self.context.report_lookup(ticket, LookupEvent::Routed);
        self.lookup_memory().paths.insert(ticket, OpenPaths { open: first_hops.len(), best: None });
        for (path, via) in (0..).zip(first_hops) {
            self.attempt(Lookup { purpose: Purpose::Path(ticket, path), ..lookup }, Some(via));
        }
        true
    }

    pub(super) fn on_path_ended(
        &mut self,
        key: I,
        ticket: Token,
        ending: (u32, Result<Peer<I>, Cause>),
    ) {
        let all = &mut self.lookup_memory().paths;
        let Some(OpenPaths { open, best }) = all.remove(&ticket) else { return };
        let rank = |(_, answer): &(u32, Result<Peer<I>, Cause>)| {
            (answer.is_err(), answer.ok().map(|owner| key.distance_to(owner.id())))
        };
        let best @ (hops, answer) =
            best.filter(|best| rank(best) <= rank(&ending)).unwrap_or(ending);
        if open > 1 {
            all.insert(ticket, OpenPaths { open: open - 1, best: Some(best) });
        } else {
            self.context.report_lookup(ticket, LookupEvent::Ended { hops, answer });
        }
    }
}
