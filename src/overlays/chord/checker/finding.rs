//! A broken invariant, with the lists that show it.

use serde_json::json;

use super::invariants::{Graph, Invariant};
use crate::id::Id;
use crate::overlays::chord::ring::RingView;
use crate::protocol::Peer;
use crate::sim::Finding;

const MOST_NODES_SHOWN: usize = 12;

/// `culprits` are positions among the members of `graph`.
pub(super) fn breach<I: Id>(
    ring: &RingView<'_, I>,
    graph: &Graph<'_, I>,
    invariant: Invariant,
    culprits: &[usize],
) -> Finding {
    let mut finding = Finding::new(Some(invariant.name()), ring.now, invariant.breach());
    let name = |peer: &Peer<I>| ring.space.format_placed(peer.id());
    for &member in culprits.iter().take(MOST_NODES_SHOWN) {
        let (owner, list) = graph.members[member];
        let (id, successors) = (name(&owner), Vec::from_iter(list.iter().map(name)));
        let dead = Vec::from_iter(list.iter().filter(|&&entry| !graph.is_live(entry)).map(name));
        let marked =
            |entry: &Peer<I>| name(entry) + if graph.is_live(*entry) { "" } else { " (dead)" };
        finding
            .lines
            .push(format!("{id} -> [{}]", Vec::from_iter(list.iter().map(marked)).join(", ")));
        finding.nodes.push(json!({"id": id, "successors": successors, "dead": dead}));
    }
    finding
}
