//! The lookup rule: what one node does with one key.

use super::Routing;
use crate::id::Id;
use crate::overlays::chord::node::Table;
use crate::protocol::{Address, Decision, Peer};

/// Stoica et al. 2003, Figure 5: if the key lies between this node and its successor, the successor
/// owns it. Otherwise the lookup goes on at the closest preceding node.
///
/// It passes over the nodes that this lookup has found `silent`.
#[inline(always)]
pub(crate) fn find_successor<I: Id>(
    table: &Table<I>,
    routing: &Routing,
    key: I,
    silent: &[Address],
) -> Decision<I> {
    let me = table.owner();
    if key == me.id() {
        return Decision::Answer(me);
    }
    // A node that is its own successor covers the whole ring.
    if let Some(successor) = table.successor()
        && key.is_in_arc(me.id(), successor.id())
    {
        return if routing.reroutes() { offer(table, key) } else { Decision::Answer(successor) };
    }
    match closest_preceding_node(table, routing, key, silent) {
        Some(next) => Decision::Forward(next),
        None => offer(table, key),
    }
}

/// Stoica et al. 2003, Figure 5: the known node that is farthest on, yet still before the key. As in
/// Section IV-E.3, the successor list is searched besides the fingers.
#[inline(always)]
fn closest_preceding_node<I: Id>(
    table: &Table<I>,
    routing: &Routing,
    key: I,
    silent: &[Address],
) -> Option<Peer<I>> {
    let to_key = table.owner().id().distance_to(key);
    let usable = |peer: &Peer<I>| peer.is_real() && !silent.contains(&peer.address());

    let preceding = &table.fingers()[..table.fingers_within(to_key)];
    let mut best = preceding.iter().copied().rfind(usable);
    let mut progress = best.map_or(I::ZERO, |finger| table.distance_to(finger));

    // Faulty maintenance can leave the list in any order, so it is scanned and not searched.
    let offered = if routing.via_successors { usize::MAX } else { 1 };
    for &successor in table.successors().iter().take(offered) {
        let distance = table.distance_to(successor);
        if progress < distance && distance < to_key && usable(&successor) {
            (best, progress) = (Some(successor), distance);
        }
    }
    best
}

/// The successors at or past the key. A finger is never taken for the owner: live nodes that this
/// one has not heard of may come before it.
fn offer<I: Id>(table: &Table<I>, key: I) -> Decision<I> {
    let me = table.owner().id();
    let reaches_key = |peer: &Peer<I>| peer.is_real() && key.is_in_arc(me, peer.id());
    Decision::Offer(table.successors().iter().copied().filter(reaches_key).collect())
}
