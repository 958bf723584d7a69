//! Choosing, among next hops that are about as good, the one that is nearest in the network.
//!
//! Stoica et al. 2003, Section V-F. With `routing.proximity` a table
//! holds each finger together with the nodes that follow it.

use crate::base::Id;
use crate::overlays::chord::node::{Chord, Entry, Step};
use crate::protocol::{Address, Context, LookupEvent, Peer, Token};

impl<I: Id, C: Context<Chord<I>>> Step<'_, I, C> {
    /// The choice of a node that will send the lookup on itself.
    pub(super) fn nearest_hop(&self, farthest: Entry, silent: &[Address]) -> Entry {
        self.nearest(self.shortlist(farthest, silent), Entry::address)
    }

    /// The origin's choice from the shortlist that `asked` has sent.
    pub(super) fn pick(
        &mut self,
        ticket: Option<Token>,
        asked: Peer<I>,
        shortlist: &[Peer<I>],
    ) -> Peer<I> {
        let next = self.nearest(shortlist.iter().copied(), Peer::address);
        self.report_lookup(ticket, LookupEvent::Picked { asked, next });
        next
    }

    /// The best finger and its followers, as far as the `farthest` node before the key.
    pub(super) fn shortlist(
        &self,
        farthest: Entry,
        silent: &[Address],
    ) -> impl DoubleEndedIterator<Item = Entry> {
        let table = &self.node.table;
        let distance = table.distance_to(table.peer_of(farthest));
        let slot_start = I::bit(distance.top_bit());
        let nearer = table.fingers_within(slot_start)..table.fingers_within(distance);
        // Followers that run on past the key show its predecessor, which every path must visit.
        let nearer = if nearer.len() + 1 < table.successors().len() { 0..0 } else { nearer };
        let entries = nearer.map(|place| table.finger_entry(place));
        entries.filter(|entry| !silent.contains(&entry.address())).chain([farthest])
    }

    /// Of those that are equally near, the one that makes the most progress.
    fn nearest<T: Copy>(
        &self,
        shortlist: impl DoubleEndedIterator<Item = T>,
        address: impl Fn(T) -> Address,
    ) -> T {
        let round_trip = |&candidate: &T| self.context.round_trip(address(candidate));
        shortlist.rev().min_by_key(round_trip).expect("it is never empty")
    }
}
