//! The claims that topics are held to. Each monitor returns what it saw go wrong, in words.

pub(super) mod agreement;
pub(super) mod caps;
pub(super) mod own_writes;
pub(super) mod resurrection;

use std::fmt::{self, Display};

use super::state_of;
use crate::base::Time;
use crate::layers::rings_network::node::topics::{Carrier, Place, Rules};
use crate::layers::rings_network::{Key, World};
use crate::protocol::Address;

/// The copy of a node that has none.
pub(super) static EMPTY: Carrier = Carrier::EMPTY;

/// One node's copy of one topic.
pub(super) struct ObservedCopy<'w> {
    pub world: &'w World,
    pub rules: &'w Rules,
    pub node: Address,
    pub place: Place,
    pub topic: Key,
    pub copy: &'w Carrier,
    /// The time by the node's own clock.
    pub clock: Time,
}

impl<'w> ObservedCopy<'w> {
    /// `None` if `node` is not running.
    pub fn of(world: &'w World, node: Address, place: Place, topic: Key) -> Option<Self> {
        let rules = world.rings().topics.as_ref()?;
        let (clock, state) = state_of(world, world.nodes.get(node)?)?;
        let copy = state.copy(place, topic).unwrap_or(&EMPTY);
        Some(Self { world, rules, node, place, topic, copy, clock })
    }
}

/// Such as `topic 12 in the cache of 40`.
impl Display for ObservedCopy<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (space, node) = (self.world.space, self.world.name_of(self.node));
        let place = if self.place == Place::Store { "store" } else { "cache" };
        write!(f, "topic {} in the {place} of {node}", space.format_placed(self.topic))
    }
}
