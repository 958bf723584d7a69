//! What each machine holds at the end of a run: keys, and table entries.

use super::Histogram;
use crate::id::Id;
use crate::node::{Address, Node};
use crate::sim::Setup;
use crate::sim::oracle::Oracle;
use crate::sim::random::{Concern, Luck};

/// The keys that are placed on the ring, in no order.
pub(in crate::sim) fn keys<I: Id>(setup: &Setup<'_>, luck: Luck) -> impl Iterator<Item = I> {
    let (mut rng, space) = (luck.stream(Concern::Keys), setup.ring.space());
    (0..setup.keys.count.0).map(move |_| space.random(&mut rng))
}

/// Keys per member machine.
pub(in crate::sim) fn load<I: Id>(
    keys: impl Iterator<Item = I>,
    oracle: &Oracle<I>,
    machines: &[u32],
) -> Histogram {
    let ids: Vec<I> = oracle.members().map(|member| member.id()).collect();
    // The extra place takes the keys past the last member, which wrap round to the first.
    let mut owned = vec![0u64; ids.len() + 1];
    for key in keys {
        owned[ids.partition_point(|&id| id < key)] += 1;
    }
    owned[0] += owned[ids.len()];

    let machine_of_each = oracle.members().map(|member| machines[member.address().slot()]);
    let mut owned: Vec<(u32, u64)> = machine_of_each.zip(owned).collect();
    owned.sort_unstable();
    let mut load = Histogram::new();
    for machine in owned.chunk_by(|a, b| a.0 == b.0) {
        load.record(machine.iter().map(|(_, keys)| keys).sum());
    }
    load
}

/// The distinct other nodes that each running machine knows.
pub(in crate::sim) fn table_entries<'a, I: Id>(
    nodes: impl Iterator<Item = &'a Node<I>>,
    machines: &[u32],
    ids_per_machine: usize,
) -> Histogram {
    let mut entries = Histogram::new();
    let mut known: Vec<Address> = Vec::new();
    let mut count = |machine: &[&Node<I>]| {
        known.clear();
        for node in machine {
            let others = node.table().entries().iter().filter(|peer| peer.is_real());
            known.extend(others.map(|peer| peer.address()));
        }
        known.sort_unstable();
        known.dedup();
        let own = machine.iter().filter(|node| known.binary_search(&node.peer().address()).is_ok());
        entries.record((known.len() - own.count()) as u64);
    };
    if ids_per_machine == 1 {
        nodes.for_each(|node| count(&[node]));
    } else {
        let machine_of = |node: &Node<I>| machines[node.peer().address().slot()];
        let mut nodes: Vec<_> = nodes.collect();
        nodes.sort_by_key(|node| machine_of(node));
        nodes.chunk_by(|a, b| machine_of(a) == machine_of(b)).for_each(count);
    }
    entries
}
