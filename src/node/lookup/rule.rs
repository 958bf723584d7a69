//! The lookup rule: what one node does with one key.

use super::Routing;
use crate::id::Id;
use crate::node::{Address, Peer, Table};

#[repr(u64)] // A narrower tag stalls the word-by-word copy that follows its writing.
pub(crate) enum Decision<I> {
    /// This node is nearer to the key.
    Forward(Peer<I>),
    /// All of these are, and the origin is to pick the one that is nearest to it in the network.
    Shortlist(Box<[Peer<I>]>),
    /// This node owns the key.
    Answer(Peer<I>),
    /// The first of these that lives owns the key. With none, the lookup is at a dead end.
    Offer(Box<[Peer<I>]>),
}

impl<I: Id> Decision<I> {
    /// The first node that this names as the owner.
    pub fn first_owner(&self) -> Option<Peer<I>> {
        match self {
            Self::Forward(_) | Self::Shortlist(_) => None,
            Self::Answer(owner) => Some(*owner),
            Self::Offer(owners) => owners.first().copied(),
        }
    }
}

/// Applies the rule to `key`, passing over the nodes that this lookup has found `silent`.
#[inline(always)]
pub(crate) fn decide<I: Id>(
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
    match closest_preceding(table, routing, key, silent) {
        Some(next) => Decision::Forward(next),
        None => offer(table, key),
    }
}

/// The known node that is farthest on, yet still before the key.
#[inline(always)]
fn closest_preceding<I: Id>(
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
