//! The nodes that are running.

use super::queue::Lead;
use crate::cache::{on_huge_pages, prefetch_place};
use crate::id::Id;
use crate::node::{Address, Node};

pub(super) struct Nodes<I> {
    slots: Vec<Option<Node<I>>>,
    /// An unused address for each slot that has been vacated.
    vacant: Vec<Address>,
}

impl<I: Id> Nodes<I> {
    pub fn new(slots: impl ExactSizeIterator<Item = Option<Node<I>>>) -> Self {
        Self { slots: on_huge_pages(slots), vacant: Vec::new() }
    }

    #[inline]
    pub fn get(&self, address: Address) -> Option<&Node<I>> {
        let node = self.slots.get(address.slot())?.as_ref()?;
        (node.peer().address() == address).then_some(node)
    }

    #[inline]
    pub fn get_mut(&mut self, address: Address) -> Option<&mut Node<I>> {
        let node = self.slots.get_mut(address.slot())?.as_mut()?;
        (node.peer().address() == address).then_some(node)
    }

    #[inline(always)]
    pub fn prefetch(&self, address: Address, lead: Lead) {
        match (lead, self.slots.get(address.slot())) {
            (Lead::Far, _) => prefetch_place(&self.slots, address.slot()),
            (Lead::Near, Some(Some(node))) => node.prefetch(),
            _ => {}
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Node<I>> {
        self.slots.iter().flatten()
    }

    /// Gives a new node an address that no node has had.
    pub fn add(&mut self, new_node: impl FnOnce(Address) -> Node<I>) -> Address {
        let address = self.vacant.pop().unwrap_or_else(|| {
            self.slots.push(None);
            Address::first(self.slots.len() - 1)
        });
        self.slots[address.slot()] = Some(new_node(address));
        address
    }

    pub fn remove(&mut self, address: Address) {
        self.slots[address.slot()] = None;
        self.vacant.extend(address.next_occupant());
    }
}
