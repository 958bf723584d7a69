//! The lookup rule: what one node does with one key.

use super::Routing;
use crate::base::Id;
use crate::overlays::chord::node::{Entry, Table};
use crate::protocol::{Address, Peer};

/// What a node's table says of a key.
#[derive(Clone, Copy)]
pub(crate) enum Ruling {
    /// This entry is nearer to the key.
    Forward(Entry),
    /// The key is this node's own id.
    OwnId,
    /// The successor owns the key.
    Successor,
    /// The first that lives of the [`offer`] owns the key.
    Offer,
}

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
) -> Ruling {
    let me = table.owner().id();
    let to_key = me.distance_to(key);
    if to_key.is_below(I::ONE) {
        return Ruling::OwnId;
    }
    // A node that is its own successor covers the whole ring.
    if table.successor().is_some_and(|successor| key.is_in_arc(me, successor.id())) {
        return if routing.reroutes() { Ruling::Offer } else { Ruling::Successor };
    }
    match table.farthest_by_keys(to_key) {
        Some(next) if silent.is_empty() => Ruling::Forward(next),
        _ => next_hop(table, routing, to_key, silent).map_or(Ruling::Offer, Ruling::Forward),
    }
}

/// A lookup that has no live finger left falls back on the whole list.
#[inline(never)]
fn next_hop<I: Id>(
    table: &Table<I>,
    routing: &Routing,
    to_key: I,
    silent: &[Address],
) -> Option<Entry> {
    let among = |listed| closest_preceding_node(table, listed, to_key, silent);
    among(if *routing.via_successors { usize::MAX } else { 1 })
        .or_else(|| among(if routing.reroutes() { usize::MAX } else { 0 }))
}

/// Stoica et al. 2003, Figure 5: the known node that is farthest on, yet still before the key. As in
/// Section IV-E.3, the first `listed` successors are searched besides the fingers.
#[inline(always)]
fn closest_preceding_node<I: Id>(
    table: &Table<I>,
    listed: usize,
    to_key: I,
    silent: &[Address],
) -> Option<Entry> {
    let is_usable = |entry: &Entry| !silent.contains(&entry.address());
    let mut fingers = (0..table.fingers_within(to_key)).map(|place| table.finger_entry(place));
    let finger = fingers.rfind(is_usable);
    match table.farthest_successor(listed, to_key, silent) {
        Some((successor, distance))
            if finger.is_none_or(|it| table.is_nearer(it, successor, distance)) =>
        {
            Some(successor)
        }
        _ => finger,
    }
}

/// The successors at or past the key. A finger is never taken for the owner: live nodes that this
/// one has not heard of may come before it.
pub(super) fn offer<I: Id>(table: &Table<I>, key: I) -> Box<[Peer<I>]> {
    let me = table.owner().id();
    let reaches_key = |peer: &Peer<I>| peer.is_real() && key.is_in_arc(me, peer.id());
    let offered = table.successors().iter().copied().filter(reaches_key);
    let mut all = Vec::with_capacity(offered.clone().count());
    all.extend(offered);
    all.into()
}
