//! `churn.same_address`: a node's id keeps its address from one life to the next.
//!
//! The address then no longer tells the lives apart. An event is of an earlier life if the queue
//! numbered it before the present one began.

use rustc_hash::FxHashMap;

use super::host::Host;
use super::{Hosted, World};
use crate::base::Id;
use crate::protocol::{Address, Node, Peer, Token};

pub(super) struct Lives<I> {
    /// The address of each id that has gone, whose slot is kept for it.
    departed: FxHashMap<I, Address>,
    /// For each node that has returned, the queue's last sequence number before that.
    began: FxHashMap<Address, u64>,
}

impl<I: Id> Lives<I> {
    pub fn new(crashed: impl Iterator<Item = Peer<I>>) -> Self {
        let departed = crashed.map(|node| (node.id(), node.address())).collect();
        Self { departed, began: FxHashMap::default() }
    }

    pub fn end(&mut self, node: Peer<I>) {
        self.departed.insert(node.id(), node.address());
    }

    /// The address of `id`, if it has lived before.
    pub fn begin(&mut self, id: I, sequence: u64) -> Option<Address> {
        self.departed.remove(&id).inspect(|&address| _ = self.began.insert(address, sequence))
    }

    fn is_earlier(&self, node: Address, sequence: Option<u64>) -> bool {
        self.began.get(&node).zip(sequence).is_some_and(|(&began, sequence)| sequence <= began)
    }
}

impl<P: Hosted> Host<P> {
    /// Whether the event that is being applied was meant for an earlier life of `node`.
    #[inline]
    pub fn is_event_outdated(&self, node: Address) -> bool {
        self.lives.as_ref().is_some_and(|it| it.is_earlier(node, Some(self.queue.last_popped())))
    }

    /// Whether an earlier life of `node` set this timer.
    #[inline]
    pub fn is_timer_outdated(&self, node: Address, timer: Token) -> bool {
        self.lives.as_ref().is_some_and(|it| it.is_earlier(node, self.queue.sequence_of(timer)))
    }
}

impl<P: Hosted> World<P> {
    /// Whether the message that is being delivered misses the present life of `node`.
    #[cold]
    pub(super) fn is_missed(&self, node: Address, is_request: bool) -> bool {
        self.host.is_event_outdated(node) || is_request && self.is_rejoining(node)
    }

    /// Old pointers reach a node only once it has joined again.
    pub(super) fn is_rejoining(&self, node: Address) -> bool {
        let has_returned = self.host.lives.as_ref().is_some_and(|it| it.began.contains_key(&node));
        let id = self.nodes.get(node).filter(|_| has_returned).map(|node| node.peer().id());
        id.is_some_and(|id| self.membership.joiners.contains_key(&id))
    }
}
