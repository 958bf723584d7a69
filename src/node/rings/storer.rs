//! Finding the node that stores a key. Node n stores (n, successor of n], so it is the node whose
//! decision ends the key's lookup.

use std::mem;

use super::{Errand, Timer};
use crate::id::Id;
use crate::node::lookup::Purpose;
use crate::node::{Address, Effects, Peer, Token, Turn};

/// A lookup that has ended in this step, with the token of its errand, its storer and its owner.
pub(super) struct Found<I>(Token, Option<(Peer<I>, Peer<I>)>);

impl<I: Id, E: Effects<I>> Turn<'_, I, E> {
    /// Looks `key` up, and hands `errand` to [`Turn::on_storer_found`], though never from in here.
    pub(super) fn find_storer(&mut self, key: I, errand: Errand<I>) {
        // A node would answer for its own id, which the node before it stores.
        let via = self.node.table.successor().filter(|_| key == self.me().id());
        self.find_storer_via(via, key, errand);
    }

    /// The same, starting at `via` if there is one.
    pub(super) fn find_storer_via(&mut self, via: Option<Peer<I>>, key: I, errand: Errand<I>) {
        let token = self.set_rings_timer(self.rules.routing.deadline, Timer::Seeking(errand));
        match via {
            Some(via) => self.start_lookup_via(via, key, Purpose::Layer(token)),
            None => self.start_lookup(key, Purpose::Layer(token)),
        }
    }

    pub(in crate::node) fn tell_layer(&mut self, errand: Token, gap: Option<(Address, Peer<I>)>) {
        let gap = gap.map(|(storer, owner)| (self.effects.peer_at(storer), owner));
        self.rings().found.push(Found(errand, gap));
    }

    /// Returns whether any lookup had ended.
    pub(super) fn hand_back_storers(&mut self) -> bool {
        let found = mem::take(&mut self.rings().found);
        for &Found(token, gap) in &found {
            if let Some(Timer::Seeking(errand)) = self.cancel_rings_timer(token) {
                self.on_storer_found(errand, gap);
            }
        }
        !found.is_empty()
    }
}
