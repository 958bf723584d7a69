//! Choosing, among next hops that are about as good, the one that is nearest in the network.
//!
//! Stoica et al. 2003, Section V-F. With `routing.proximity` a table
//! holds each finger together with the nodes that follow it.

use super::{Query, Style, find_successor};
use crate::id::Id;
use crate::overlays::chord::node::{Chord, Step};
use crate::protocol::{Address, Context, Decision, LookupEvent, Peer, Token};

impl<I: Id, C: Context<Chord<I>>> Step<'_, I, C> {
    /// The lookup rule, with the choice of a next hop left to whoever will send to it.
    #[inline(never)]
    pub(super) fn find_successor_nearby(&self, query: Query<I>, silent: &[Address]) -> Decision<I> {
        let routing = &self.rules.routing;
        let farthest = match find_successor(&self.node.table, routing, query.key, silent) {
            Decision::Forward(farthest) => farthest,
            last => return last,
        };
        let shortlist = self.shortlist(farthest, silent);
        if routing.style == Style::Iterative && query.hops > 0 {
            Decision::Shortlist(shortlist)
        } else {
            Decision::Forward(self.nearest(&shortlist))
        }
    }

    /// The origin's choice from the shortlist that `asked` has sent.
    #[inline(never)]
    pub(super) fn pick(
        &mut self,
        ticket: Option<Token>,
        asked: Peer<I>,
        shortlist: &[Peer<I>],
    ) -> Peer<I> {
        let next = self.nearest(shortlist);
        self.report_lookup(ticket, LookupEvent::Picked { asked, next });
        next
    }

    /// The best finger and its followers, as far as the `farthest` node before the key.
    fn shortlist(&self, farthest: Peer<I>, silent: &[Address]) -> Box<[Peer<I>]> {
        let table = &self.node.table;
        let distance = table.distance_to(farthest);
        let (slot_start, end) = (I::bit(distance.top_bit()), table.fingers_within(distance));
        let nearer = &table.fingers()[table.fingers_within(slot_start)..end];
        // Followers that run on past the key show its predecessor, which every path must visit.
        if nearer.len() + 1 < table.successors().len() {
            return [farthest].into();
        }
        let live = nearer.iter().copied().filter(|peer| !silent.contains(&peer.address()));
        live.chain([farthest]).collect()
    }

    /// Of those that are equally near, the one that makes the most progress.
    fn nearest(&self, shortlist: &[Peer<I>]) -> Peer<I> {
        let farthest_first = shortlist.iter().copied().rev();
        farthest_first.min_by_key(|&peer| self.context.round_trip(peer)).expect("it is never empty")
    }
}
