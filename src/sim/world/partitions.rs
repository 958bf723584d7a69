//! Which machines can reach each other.

use rustc_hash::FxHashMap;

use crate::protocol::Address;

/// Each partition makes a side of its own. Machines that none has named are on side 0.
#[derive(Default)]
pub(super) struct Partitions {
    sides: u64,
    of_machine: FxHashMap<u32, u64>,
    /// Nodes that departed while cut off. Their last messages are still in flight, and their slots
    /// may have passed to other machines.
    of_departed: FxHashMap<Address, u64>,
}

impl Partitions {
    #[inline]
    pub fn is_whole(&self) -> bool {
        self.sides == 0
    }

    pub fn cut_off(&mut self, machines: impl Iterator<Item = u32>) {
        self.sides += 1;
        self.of_machine.extend(machines.map(|machine| (machine, self.sides)));
    }

    pub fn on_departure(&mut self, node: Address, machine: u32) {
        self.of_departed.extend(self.of_machine.get(&machine).map(|&side| (node, side)));
    }

    /// `machine` is `None` once `node` has departed.
    pub fn side_of(&self, node: Address, machine: Option<u32>) -> u64 {
        let side = machine.map_or(self.of_departed.get(&node), |it| self.of_machine.get(&it));
        side.copied().unwrap_or(0)
    }
}
