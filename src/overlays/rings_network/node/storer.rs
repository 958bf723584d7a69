//! Finding the node that stores a key. Node n stores (n, successor of n], so it is the node whose
//! decision ends the key's lookup.

use std::mem;

use super::{PendingLookup, Step, Timer};
use crate::overlays::chord::node::lookup::Purpose;
use crate::overlays::chord::node::maintenance::Zave2017;
use crate::overlays::rings_network::{Key, Peer};

impl Step<'_> {
    /// Looks `key` up. `pending` is resumed when the lookup has ended, and never within this call.
    pub(super) fn find_storer(&mut self, key: Key, pending: PendingLookup) {
        // A node would answer for its own id, which the node before it stores.
        let via = self.node.table.successor().filter(|_| key == self.me().id());
        self.find_storer_via(via, key, pending);
    }

    /// The same, starting at `via` if there is one.
    pub(super) fn find_storer_via(&mut self, via: Option<Peer>, key: Key, pending: PendingLookup) {
        let token = self.set_timer(*self.routing().deadline, Timer::Lookup(pending));
        self.chord().start_lookup(key, Purpose::Wrapper(token), via);
    }

    /// Returns whether any lookup had ended.
    pub(super) fn process_ended_lookups(&mut self) -> bool {
        let ended = mem::take(&mut self.context.found);
        for &(token, found) in &ended {
            if let Some(Timer::Lookup(pending)) = self.cancel_timer(token) {
                self.on_storer_found(
                    pending,
                    found.map(|(storer, owner)| (self.protocol.peer_at(storer), owner)),
                );
            }
        }
        !ended.is_empty()
    }

    /// `found` is the key's storer and its owner, or `None` if the lookup failed.
    pub(super) fn on_storer_found(&mut self, pending: PendingLookup, found: Option<(Peer, Peer)>) {
        let (storer, owner) = found.unzip();
        match pending {
            PendingLookup::Ranges(request) => self.on_range_found(request, owner),
            PendingLookup::Successor => {
                if let Some(owner) = owner {
                    Zave2017 { step: &mut self.chord() }.try_if_closer(owner);
                }
            }
            PendingLookup::Topics(pending) => self.on_replica_found(pending, storer),
            PendingLookup::Carrier(key) => self.on_carrier_owner_found(key, storer),
        }
    }
}
