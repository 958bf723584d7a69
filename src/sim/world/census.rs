//! What each machine holds at the end of a run: keys, and table entries.

use super::{Overlay, World};
use crate::protocol::{Address, Node};
use crate::sim::measure::Histogram;

impl<P: Overlay> World<P> {
    /// The keys that are placed on the ring, in no order.
    pub fn keys(&self) -> impl Iterator<Item = P::Id> + use<P> {
        let (space, (count, mut rng)) = (self.space, self.keys.clone());
        (0..count).map(move |_| space.random(&mut rng))
    }

    /// Keys per member machine.
    pub(super) fn load(&self) -> Histogram {
        let members: Vec<_> = self.oracle().members().collect();
        let mut by_slot = vec![0u64; self.slots()];
        self.keys().for_each(|key| by_slot[P::owner(&members, key).address().slot()] += 1);
        let slots = members.iter().map(|member| member.address().slot());
        per_machine(slots.map(|slot| (self.host.machines[slot], by_slot[slot])).collect())
    }

    /// The distinct other nodes that each running machine knows.
    pub(super) fn table_entries(&self) -> Histogram {
        let (mut entries, mut known) = (Histogram::new(), Vec::<Address>::new());
        let mut count = |machine: &[&P::Node]| {
            known.clear();
            machine.iter().for_each(|node| known.extend(node.known()));
            known.sort_unstable();
            known.dedup();
            let own =
                machine.iter().filter(|node| known.binary_search(&node.peer().address()).is_ok());
            entries.record((known.len() - own.count()) as u64);
        };
        if self.has_virtual_nodes {
            let machine_of = |node: &P::Node| self.host.machines[node.peer().address().slot()];
            let mut nodes: Vec<_> = self.nodes.iter().collect();
            nodes.sort_unstable_by_key(|node| machine_of(node));
            nodes.chunk_by(|a, b| machine_of(a) == machine_of(b)).for_each(count);
        } else {
            self.nodes.iter().for_each(|node| count(&[node]));
        }
        entries
    }
}

/// The sum of each machine's counts.
fn per_machine(mut counts: Vec<(u32, u64)>) -> Histogram {
    counts.sort_unstable();
    let mut sums = Histogram::new();
    for machine in counts.chunk_by(|a, b| a.0 == b.0) {
        sums.record(machine.iter().map(|(_, count)| count).sum());
    }
    sums
}
