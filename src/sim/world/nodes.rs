//! The nodes that are running.

use crate::cache::{on_huge_pages, prefetch_place};
use crate::protocol::{Address, Node};
use crate::sim::queue::PrefetchDistance;

pub(crate) struct NodeStore<N> {
    slots: Vec<Option<N>>,
    /// An unused address for each slot that has been vacated.
    vacant: Vec<Address>,
}

impl<N: Node> NodeStore<N> {
    pub fn new(slots: impl ExactSizeIterator<Item = Option<N>>) -> Self {
        Self { slots: on_huge_pages(slots), vacant: Vec::new() }
    }

    #[inline]
    pub fn get(&self, address: Address) -> Option<&N> {
        let node = self.slots.get(address.slot())?.as_ref()?;
        (node.peer().address() == address).then_some(node)
    }

    #[inline]
    pub fn get_mut(&mut self, address: Address) -> Option<&mut N> {
        let node = self.slots.get_mut(address.slot())?.as_mut()?;
        (node.peer().address() == address).then_some(node)
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, address: Address, distance: PrefetchDistance) {
        match (distance, self.slots.get(address.slot())) {
            (PrefetchDistance::Far, _) => prefetch_place(&self.slots, address.slot()),
            (PrefetchDistance::Near, Some(Some(node))) => node.prefetch(),
            _ => {}
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &N> {
        self.slots.iter().flatten()
    }

    /// Gives a new node an address that no node has had.
    pub(super) fn add(&mut self, new_node: impl FnOnce(Address) -> N) -> Address {
        let address = self.vacant.pop().unwrap_or_else(|| {
            self.slots.push(None);
            Address::first(self.slots.len() - 1)
        });
        self.slots[address.slot()] = Some(new_node(address));
        address
    }

    pub(super) fn remove(&mut self, address: Address) {
        self.slots[address.slot()] = None;
        self.vacant.extend(address.next_occupant());
    }
}
