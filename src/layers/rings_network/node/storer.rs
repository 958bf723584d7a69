//! Finding the node that stores a key. Node n stores (n, successor of n], so it is the node whose
//! decision ends the key's lookup.

use super::{PendingLookup, RingsNetwork, Step};
use crate::layers::rings_network::{Key, Peer};
use crate::overlays::chord::node::maintenance::Zave2017;

impl Step<'_> {
    /// Looks `key` up. `pending` is resumed when the lookup has ended, and never within this call.
    pub(super) fn find_storer(&mut self, key: Key, pending: PendingLookup) {
        // A node would answer for its own id, which the node before it stores.
        let via = self.node.table.successor().filter(|_| key == self.me().id());
        self.find_storer_via(via, key, pending);
    }

    /// The same, starting at `via` if there is one.
    pub(super) fn find_storer_via(&mut self, via: Option<Peer>, key: Key, pending: PendingLookup) {
        self.below.look_up::<RingsNetwork>(self.node, &mut self.context, (key, via), pending);
    }

    /// `found` is the key's storer and its owner, or `None` if the lookup failed.
    pub(super) fn on_storer_found(&mut self, pending: PendingLookup, found: Option<(Peer, Peer)>) {
        let (storer, owner) = found.unzip();
        match pending {
            PendingLookup::Ranges(request) => self.on_range_found(request, owner),
            PendingLookup::Successor => {
                if let Some(owner) = owner {
                    self.with_chord(|step| Zave2017 { step }.try_if_closer(owner));
                }
            }
            PendingLookup::Topics(pending) => self.on_replica_found(pending, storer),
            PendingLookup::Carrier(key) => self.on_carrier_owner_found(key, storer),
        }
    }
}
