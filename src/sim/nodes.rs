//! The nodes that are running.

use crate::id::Id;
use crate::node::{Address, Node};

pub(super) struct Nodes<I> {
    slots: Vec<Option<Node<I>>>,
}

impl<I: Id> Nodes<I> {
    pub fn new(slots: Vec<Option<Node<I>>>) -> Self {
        Self { slots }
    }

    pub fn get(&self, address: Address) -> Option<&Node<I>> {
        let node = self.slots.get(address.slot())?.as_ref()?;
        (node.peer().address() == address).then_some(node)
    }

    #[inline]
    pub fn get_mut(&mut self, address: Address) -> Option<&mut Node<I>> {
        let node = self.slots.get_mut(address.slot())?.as_mut()?;
        (node.peer().address() == address).then_some(node)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Node<I>> {
        self.slots.iter().flatten()
    }
}
