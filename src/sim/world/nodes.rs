//! The nodes that are running.

use crate::base::cache::{on_huge_pages, prefetch};
use crate::protocol::{Address, Node};

pub(crate) struct NodeStore<N> {
    slots: Vec<Slot<N>>,
    /// An unused address for each slot that has been vacated.
    vacant: Vec<Address>,
    /// So many of the first slots are never used again.
    pub(super) reserved: usize,
}

/// All that a hop touches, in one run of cache lines.
#[repr(C, align(32))]
struct Slot<N> {
    /// The lookups that the node has routed.
    routed: u32,
    node: Option<N>,
}

impl<N: Node> NodeStore<N> {
    pub fn new(nodes: impl ExactSizeIterator<Item = Option<N>>) -> Self {
        Self {
            slots: on_huge_pages(nodes.map(|node| Slot { routed: 0, node })),
            vacant: Vec::new(),
            reserved: 0,
        }
    }

    #[inline]
    pub fn get(&self, address: Address) -> Option<&N> {
        let node = self.slots.get(address.slot())?.node.as_ref()?;
        (node.peer().address() == address).then_some(node)
    }

    #[inline]
    pub fn get_mut(&mut self, address: Address) -> Option<&mut N> {
        Some(self.with_load(address)?.0)
    }

    /// The same, with its count of the lookups that it has routed.
    #[inline]
    pub(super) fn with_load(&mut self, address: Address) -> Option<(&mut N, &mut u32)> {
        let Slot { routed, node } = self.slots.get_mut(address.slot())?;
        Some((node.as_mut().filter(|node| node.peer().address() == address)?, routed))
    }

    #[inline]
    pub(super) fn prefetch(&self, address: Address) {
        prefetch(&self.slots, address.slot());
    }

    pub fn iter(&self) -> impl Iterator<Item = &N> {
        self.slots.iter().filter_map(|slot| slot.node.as_ref())
    }

    pub(super) fn routed(&self, address: Address) -> u32 {
        self.slots[address.slot()].routed
    }

    /// One that no node has had.
    pub(super) fn unused_address(&mut self) -> Address {
        self.vacant.pop().unwrap_or_else(|| {
            self.slots.push(Slot { routed: 0, node: None });
            Address::first(self.slots.len() - 1)
        })
    }

    pub(super) fn insert(&mut self, node: N) {
        let slot = node.peer().address().slot();
        self.slots[slot] = Slot { routed: 0, node: Some(node) };
    }

    pub(super) fn remove(&mut self, address: Address) {
        self.slots[address.slot()].node = None;
    }

    pub(super) fn reuse_slot_of(&mut self, address: Address) {
        self.vacant.extend(address.next_occupant().filter(|it| it.slot() >= self.reserved));
    }
}
