//! A message's header names its sender, and says whether that has joined. That is kept here once for
//! each node, so that no message grows by it. It outlasts the node, as a message in flight does.

use crate::base::Id;
use crate::protocol::{Address, Peer};

pub(super) struct Headers<I>(Vec<Option<Peer<I>>>);

impl<I: Id> Headers<I> {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    pub fn set(&mut self, node: Peer<I>, has_joined: bool) {
        let slot = node.address().slot();
        self.0.resize(self.0.len().max(slot + 1), None);
        self.0[slot] = has_joined.then_some(node);
    }

    pub fn of(&self, sender: Address) -> Option<Peer<I>> {
        self.0.get(sender.slot())?.filter(|node| node.address() == sender)
    }
}
