//! How many lookups each machine routes.

use std::mem;

use crate::protocol::Address;
use crate::sim::measure::Histogram;

/// A machine's sample is taken when it departs, or when the run ends.
pub(super) struct RoutingLoad {
    by_slot: Vec<u32>,
    /// The machine whose nodes are being added up, with their sum so far.
    closing: Option<(u32, u64)>,
    by_machine: Histogram,
}

impl RoutingLoad {
    pub fn new(slots: usize) -> Self {
        Self { by_slot: vec![0; slots], closing: None, by_machine: Histogram::new() }
    }

    pub fn make_room_for(&mut self, node: Address) {
        self.by_slot.resize(self.by_slot.len().max(node.slot() + 1), 0);
    }

    #[inline]
    pub fn count(&mut self, node: Address) {
        let count = &mut self.by_slot[node.slot()];
        *count = count.saturating_add(1);
    }

    /// The nodes of one machine are closed one after the other.
    pub fn close(&mut self, node: Address, machine: u32) {
        if let Some((_, sum)) = self.closing.take_if(|(other, _)| *other != machine) {
            self.by_machine.record(sum);
        }
        let count = mem::take(&mut self.by_slot[node.slot()]);
        self.closing.get_or_insert((machine, 0)).1 += u64::from(count);
    }

    /// Every node has been closed.
    pub fn finish(&mut self) -> Histogram {
        self.closing.take().into_iter().for_each(|(_, sum)| self.by_machine.record(sum));
        self.by_machine.clone()
    }
}
