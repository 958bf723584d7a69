//! What each machine has at the end of a run: table entries, lookups routed, and keys.

use rustc_hash::FxHashMap;

use super::{Hosted, World};
use crate::protocol::{Address, Node, distinct};
use crate::sim::FixedMembers;
use crate::sim::measure::{Histogram, Metrics};

impl<P: Hosted> World<P> {
    /// The keys that are placed on the ring, in no order.
    pub fn keys(&self) -> impl Iterator<Item = P::Id> + use<P> {
        let (space, (count, mut rng)) = (self.space, self.keys.clone());
        (0..count).map(move |_| space.random(&mut rng))
    }

    pub(super) fn take_census(&mut self, metrics: &mut Metrics) {
        let mut entries = Histogram::new();
        let (machines, routing_load) = (&self.host.machines, &mut self.host.routing_load);
        let addresses = self.nodes.iter().map(|node| node.peer().address());
        let mut count = |machine: &[Address]| {
            for &address in machine {
                routing_load.close(machines[address.slot()], self.nodes.routed(address));
            }
            let nodes = machine.iter().filter_map(|&address| self.nodes.get(address));
            if let [only] = machine {
                return entries.record(self.nodes.get(*only).map_or(0, Node::others_known) as u64);
            }
            // The machine's own nodes are counted in, whether or not they are known, and then out.
            let known = nodes.flat_map(Node::known).chain(machine.iter().copied());
            entries.record((distinct(known) - machine.len()) as u64);
        };
        if self.has_virtual_nodes {
            let mut by_machine = FxHashMap::<u32, Vec<Address>>::default();
            for node in addresses {
                by_machine.entry(machines[node.slot()]).or_default().push(node);
            }
            by_machine.values().for_each(|nodes| count(nodes));
        } else {
            addresses.for_each(|node| count(&[node]));
        }
        metrics.histogram("table_entries", entries);
        let handled = routing_load.finish();
        if handled.max() > 0.0 {
            metrics.histogram("lookups.handled", handled);
        }
        if self.keys.0 > 0 {
            metrics.histogram("load", self.load());
        }
    }

    /// Keys per member machine.
    fn load(&self) -> Histogram {
        let members: FixedMembers<_> = self.oracle().members().collect();
        let mut by_slot = vec![0u64; self.slots()];
        self.keys().for_each(|key| by_slot[P::owner(&members, key).address().slot()] += 1);
        let mut by_machine = FxHashMap::<u32, u64>::default();
        for slot in self.oracle().members().map(|member| member.address().slot()) {
            *by_machine.entry(self.host.machines[slot]).or_default() += by_slot[slot];
        }
        let mut load = Histogram::new();
        by_machine.into_values().for_each(|keys| load.record(keys));
        load
    }
}
