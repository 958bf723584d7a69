//! The claims that topics are held to. Each monitor returns what it saw go wrong, in words.

pub(super) mod agreement;
pub(super) mod caps;
pub(super) mod own_writes;
pub(super) mod resurrection;

use std::fmt::{self, Display};

use super::state_of;
use crate::id::Id;
use crate::node::Address;
use crate::node::rings::topics::{Carrier, Place, Rules};
use crate::sim::world::World;
use crate::time::Time;

/// The copy of a node that has none.
pub(super) static NOTHING: Carrier = Carrier::EMPTY;

/// One node's copy of one topic.
pub(super) struct Sighting<'w, I> {
    pub world: &'w World<I>,
    pub rules: &'w Rules,
    pub node: Address,
    pub place: Place,
    pub topic: I,
    pub copy: &'w Carrier,
    /// The node's own.
    pub clock: Time,
}

impl<'w, I: Id> Sighting<'w, I> {
    /// `None` if `node` is not running.
    pub fn of(world: &'w World<I>, node: Address, place: Place, topic: I) -> Option<Self> {
        let rules = world.rules.rings.as_ref()?.topics.as_ref()?;
        let (clock, state) = state_of(world, world.nodes.get(node)?)?;
        let copy = state.copy(place, topic).unwrap_or(&NOTHING);
        Some(Self { world, rules, node, place, topic, copy, clock })
    }
}

/// Such as `topic 12 in the cache of 40`.
impl<I: Id> Display for Sighting<'_, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (space, node) = (self.world.space, self.world.spell(self.node));
        let place = if self.place == Place::Store { "store" } else { "cache" };
        write!(f, "topic {} in the {place} of {node}", space.spell(space.plain(self.topic)))
    }
}
