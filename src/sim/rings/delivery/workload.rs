//! A scenario's `rings.delivery` section, and the stream of messages that it describes.

use std::collections::VecDeque;

use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::error::{Invalid, require};
use crate::id::Id;
use crate::node::{Address, Node, Peer};
use crate::sim::Setup;
use crate::sim::poisson::Poisson;
use crate::sim::random::{self, Concern, Luck, Stream};
use crate::sim::world::World;
use crate::time::Time;
use crate::value::{Fraction, Positive};

const MAX_MESSAGES: f64 = 1e12;
/// Messages for the departed go to the latest of them.
const DEPARTED_KEPT: usize = 1_024;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Delivery {
    pub per_second: Positive,
    /// The share of messages that are for a node that has departed, once one has.
    pub gone: Fraction,
}

/// Poisson arrivals, each from a random member to another node.
pub(super) struct Workload<I> {
    poisson: Poisson,
    senders: Stream,
    gone: f64,
    departed: VecDeque<Peer<I>>,
    rng: Stream,
}

impl Default for Delivery {
    fn default() -> Self {
        Self { per_second: Positive(10.0), gone: Fraction(0.0) }
    }
}

impl Delivery {
    pub fn validate(&self, setup: &Setup<'_>) -> Result<(), Invalid> {
        require!(
            setup.rings.links.is_some(),
            "rings.delivery",
            "delivery goes over links: add a `rings.links` section, even an empty one"
        );
        require!(
            setup.search.is_none(),
            "rings.delivery",
            "a search chooses each message itself, and needs only `rings.links`"
        );
        require!(
            setup.duration.is_some(),
            "rings.delivery",
            "messages arrive until the run ends, so it needs a `duration`"
        );
        let messages = self.per_second.0 * setup.end().map_or(0.0, Time::secs);
        require!(
            messages <= MAX_MESSAGES,
            "rings.delivery.per_second",
            "about {messages:.1e} messages are over the limit of {MAX_MESSAGES:e} a run"
        );
        Ok(())
    }
}

impl<I: Id> Workload<I> {
    pub fn new(settings: &Delivery, luck: Luck) -> Self {
        Self {
            poisson: Poisson::new(settings.per_second),
            senders: luck.stream(Concern::Senders),
            gone: settings.gone.0,
            departed: VecDeque::new(),
            rng: luck.stream(Concern::Destinations),
        }
    }

    /// The time until the next message.
    pub fn gap(&mut self) -> Time {
        self.poisson.gap(&mut self.senders)
    }

    pub fn on_departed(&mut self, node: Peer<I>) {
        if self.departed.len() == DEPARTED_KEPT {
            self.departed.pop_front();
        }
        self.departed.push_back(node);
    }

    /// A sender and a destination, unless the sender is all alone.
    pub fn draw(&mut self, world: &World<I>) -> Option<(Address, Peer<I>)> {
        let members = &world.origins;
        let from = random::index(&mut self.senders, members.len());
        if self.rng.random_bool(self.gone) && !self.departed.is_empty() {
            let to = self.departed[random::index(&mut self.rng, self.departed.len())];
            return Some((members[from], to));
        }
        let to = (from + 1 + random::index(&mut self.rng, members.len() - 1)) % members.len();
        let to = world.nodes.get(members[to]).filter(|_| to != from).map(Node::peer)?;
        Some((members[from], to))
    }
}
