//! A scenario's `rings.delivery` section, and the stream of messages that it describes.

use std::collections::VecDeque;

use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::base::{Fraction, Invalid, Positive, Time, require};
use crate::layers::rings_network::checkers::stream;
use crate::layers::rings_network::node::Node;
use crate::layers::rings_network::{Peer, Setup, World};
use crate::protocol::Address;
use crate::sim::Poisson;
use crate::sim::random::{self, Generator, RunSeed};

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
pub(super) struct Workload {
    poisson: Poisson,
    senders: Generator,
    gone: f64,
    departed: VecDeque<Peer>,
    rng: Generator,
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

impl Workload {
    pub fn new(settings: &Delivery, seed: RunSeed) -> Self {
        Self {
            poisson: Poisson::new(settings.per_second),
            senders: seed.generator(stream::SENDERS),
            gone: settings.gone.0,
            departed: VecDeque::new(),
            rng: seed.generator(stream::DESTINATIONS),
        }
    }

    /// The time until the next message.
    pub fn gap(&mut self) -> Time {
        self.poisson.gap(&mut self.senders)
    }

    pub fn on_departed(&mut self, node: Peer) {
        if self.departed.len() == DEPARTED_KEPT {
            self.departed.pop_front();
        }
        self.departed.push_back(node);
    }

    /// A sender and a destination, unless the sender is all alone.
    pub fn draw(&mut self, world: &World) -> Option<(Address, Peer)> {
        let members = &world.members;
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
