//! Forgetting a node that did not reply.

use super::{Message, News, Protocol};
use crate::id::Id;
use crate::node::{Address, Effects, Peer, Turn};

impl<I: Id, E: Effects<I>> Turn<'_, I, E> {
    /// This node waited in vain for `silent`, of which it had heard from `namer`.
    pub(in crate::node) fn give_up_on(&mut self, silent: Peer<I>, namer: Option<Address>) {
        if !self.rules.upkeep.as_ref().is_some_and(|rules| rules.evict) {
            return;
        }
        self.remember(silent);
        self.evict(silent.address());
        if let Some(namer) = namer.filter(|&namer| namer != self.me().address()) {
            self.send_upkeep(namer, Message::Evict(silent.address()));
        }
    }

    /// The protocol is about to drop `silent` from this node's list, or as its predecessor.
    pub(super) fn take_for_dead(&mut self, silent: Peer<I>) {
        self.announce(News::Suspected(silent.address()));
        self.remember(silent);
        if self.upkeep_rules().evict {
            self.node.table.remove_finger(silent.address());
        }
    }

    pub(super) fn evict(&mut self, silent: Address) {
        self.node.table.remove_finger(silent);
        if self.upkeep_rules().protocol == Protocol::Chord2003 {
            self.evict_from_list(silent);
        }
    }
}
