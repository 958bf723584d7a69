//! The Chord ring inside a world, for those who may read every node and change none.

use std::borrow::Borrow;
use std::iter;

use super::node::{Chord, Node, Report, Rules};
use crate::base::{Id, Space, Time};
use crate::protocol::{Address, Peer};
use crate::sim::{Hosted, Members, Observe, Oracle, World};

/// Chord, or an overlay that wraps it. Chord's checkers and its search work on either.
pub(crate) trait OnChord: Hosted<Node: Borrow<Node<Self::Id>>> {
    fn chord_rules(&self) -> &Rules;

    fn chord_report(report: &Self::Report) -> Option<&Report<Self::Id>>;

    /// The finger in each slot, for a node that may hold the right nodes in the wrong slots.
    fn stated_fingers(_node: &Self::Node) -> Option<&[Option<Peer<Self::Id>>]> {
        None
    }
}

impl<I: Id> OnChord for Chord<I> {
    fn chord_rules(&self) -> &Rules {
        &self.rules
    }

    fn chord_report(report: &Report<I>) -> Option<&Report<I>> {
        Some(report)
    }
}

/// It hides the overlay's type, so that its readers are not compiled again for each wrapper.
pub(super) struct RingView<'a, I> {
    pub space: Space,
    pub now: Time,
    pub is_measuring: bool,
    pub rules: &'a Rules,
    pub nodes: &'a dyn Nodes<I>,
    pub oracle: &'a Oracle<I>,
    /// The running members, in no order.
    pub members: &'a [Address],
    /// Every address has a slot below this.
    pub slots: usize,
    world: &'a dyn Observe,
}

/// The nodes that are running.
pub(super) trait Nodes<I> {
    fn get(&self, address: Address) -> Option<&Node<I>>;

    fn iter(&self) -> Box<dyn Iterator<Item = &Node<I>> + '_>;

    fn stated_fingers(&self, address: Address) -> Option<&[Option<Peer<I>>]>;
}

impl<P: OnChord> Nodes<P::Id> for World<P> {
    fn get(&self, address: Address) -> Option<&Node<P::Id>> {
        self.nodes.get(address).map(Borrow::borrow)
    }

    fn iter(&self) -> Box<dyn Iterator<Item = &Node<P::Id>> + '_> {
        Box::new(self.nodes.iter().map(Borrow::borrow))
    }

    fn stated_fingers(&self, address: Address) -> Option<&[Option<Peer<P::Id>>]> {
        P::stated_fingers(self.nodes.get(address)?)
    }
}

/// The finger in each slot of the node that runs at `address`.
pub(crate) fn fingers_of<P: OnChord>(
    world: &World<P>,
    address: Address,
) -> Option<Vec<Option<Peer<P::Id>>>> {
    let ring = RingView::of(world);
    let node = ring.nodes.get(address)?;
    Some((0..ring.rules.slots.count()).map(|slot| ring.finger_of(node, slot)).collect())
}

impl<'a, I: Id> RingView<'a, I> {
    pub fn of<P: OnChord<Id = I>>(world: &'a World<P>) -> Self {
        Self {
            space: world.space,
            now: world.now(),
            is_measuring: world.is_measuring(),
            rules: world.protocol.chord_rules(),
            nodes: world,
            oracle: world.oracle(),
            members: &world.members,
            slots: world.slots(),
            world,
        }
    }

    pub fn is_running(&self, node: Address) -> bool {
        self.nodes.get(node).is_some()
    }

    /// The finger that `node` should have for `slot`, which may be the node itself.
    pub fn true_finger(&self, node: Peer<I>, slot: u32) -> Peer<I> {
        let slots = &self.rules.slots;
        let first = self.oracle.at_or_after(node.id().plus(slots.start(slot)));
        if slots.nearest_among == 1 {
            return first;
        }
        let next = |last: &Peer<I>| Some(self.oracle.at_or_after(last.id().plus(I::ONE)));
        let onward =
            iter::successors(Some(first), next).map(|it| (node.id().distance_to(it.id()), it));
        slots
            .choose(onward, |it| self.world.round_trip(node.address(), it.address()))
            .unwrap_or(first)
    }

    /// The id of a running node, for a message.
    pub fn name_of(&self, node: Address) -> String {
        self.nodes.get(node).map(|it| self.space.format_placed(it.peer().id())).unwrap_or_default()
    }
}
