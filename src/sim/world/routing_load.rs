//! How many lookups each machine routes.

use crate::sim::measure::Histogram;

/// A machine's sample is taken when it departs, or when the run ends.
pub(super) struct RoutingLoad {
    /// The machine whose nodes are being added up, with their sum so far.
    closing: Option<(u32, u64)>,
    by_machine: Histogram,
}

impl RoutingLoad {
    pub fn new() -> Self {
        Self { closing: None, by_machine: Histogram::new() }
    }

    /// The nodes of one machine are closed one after the other.
    pub fn close(&mut self, machine: u32, routed: u32) {
        if let Some((_, sum)) = self.closing.take_if(|(other, _)| *other != machine) {
            self.by_machine.record(sum);
        }
        self.closing.get_or_insert((machine, 0)).1 += u64::from(routed);
    }

    /// Every node has been closed.
    pub fn finish(&mut self) -> Histogram {
        self.closing.take().into_iter().for_each(|(_, sum)| self.by_machine.record(sum));
        self.by_machine.clone()
    }
}
