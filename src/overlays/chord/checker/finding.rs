//! A broken invariant, with the lists that show it.

use super::invariants::{Graph, Invariant};
use crate::base::Id;
use crate::overlays::chord::inspect::ShownNode;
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
        let absent = |is_running: bool| {
            let is_so =
                |it: &&Peer<I>| !graph.is_live(**it) && ring.is_running(it.address()) == is_running;
            list.iter().filter(is_so).map(name).collect()
        };
        let shown = ShownNode { id, successors, dead: absent(false), joining: absent(true) };
        finding.nodes.push(serde_json::json!(shown));
    }
    finding
}
