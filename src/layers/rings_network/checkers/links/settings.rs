//! A scenario's `rings.links` section, and the script's `Links` actions.

use serde::{Deserialize, Serialize};

use crate::base::{Count, Fraction, Invalid, PlainId, Time, require};
use crate::layers::rings_network::Setup;
use crate::layers::rings_network::node::links::{self, LinkRule};
use crate::sim::Distribution;

const MAX_HOP_BUDGET: u64 = 1_000_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Links {
    /// The chance that a starting node is linked to an entry of its table.
    pub linked: Fraction,
    /// Pairs that start without a link, whatever their tables say.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unlinked: Vec<(PlainId, PlainId)>,
    /// The share of the starting nodes that stay linked to one guard.
    pub leaves: Fraction,
    /// How long it takes to create an offer.
    pub gathering: Time,
    /// From an offer's answer to its link.
    pub handshake: Distribution,
    pub handshake_failure: Fraction,
    /// The longest that a handshake may take.
    pub generation: Time,
    /// How long a peer may stay silent before it is taken for dead.
    pub liveness: Time,
    pub hop_budget: Count,
    pub without: Vec<LinkRule>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Action {
    /// `to` need not be in the ring.
    Send {
        from: PlainId,
        to: PlainId,
    },
    Connect {
        from: PlainId,
        to: PlainId,
    },
}

impl Default for Links {
    fn default() -> Self {
        let (min, max) = (Time::from_millis(500), Time::from_millis(1_500));
        Self {
            linked: Fraction(1.0),
            unlinked: Vec::new(),
            leaves: Fraction(0.0),
            gathering: Time::from_millis(200),
            handshake: Distribution::Uniform { min, max },
            handshake_failure: Fraction(0.0),
            generation: Time::from_secs(180),
            liveness: Time::from_secs(45),
            hop_budget: Count(256),
            without: Vec::new(),
        }
    }
}

impl Links {
    pub fn rules(&self) -> links::Rules {
        links::Rules {
            gathering: self.gathering,
            generation: self.generation,
            hop_budget: self.hop_budget.0 as u32,
            without: self.without.clone(),
        }
    }

    pub fn validate(&self, setup: &Setup<'_>) -> Result<(), Invalid> {
        self.handshake.validate("rings.links.handshake")?;
        for (field, time) in [("generation", self.generation), ("liveness", self.liveness)] {
            require!(time > Time::ZERO, format!("rings.links.{field}"), "this must be above zero");
        }
        require!(
            (1..=MAX_HOP_BUDGET).contains(&self.hop_budget.0),
            "rings.links.hop_budget",
            "the hop budget must be from 1 to {MAX_HOP_BUDGET}"
        );
        require!(self.leaves.0 < 1.0, "rings.links.leaves", "some node must be left as a guard");
        require!(
            self.leaves.0 == 0.0 || setup.search.is_none(),
            "rings.links.leaves",
            "a ring with leaves cannot become ideal, which is what a search asks of it"
        );
        require!(
            *setup.routing.timeout == self.liveness,
            "routing.timeout",
            "with links, a request waits for `rings.links.liveness`: set that instead"
        );
        require!(
            !setup.routing.proximity,
            "routing.proximity",
            "with links, lookups are recursive and cannot route by proximity"
        );
        Ok(())
    }

    /// Every id that is named, with its path.
    pub fn named_nodes(&self) -> impl Iterator<Item = (String, PlainId)> {
        self.unlinked.iter().enumerate().flat_map(|(position, &(one, other))| {
            [one, other].map(|id| (format!("rings.links.unlinked.{position}"), id))
        })
    }
}

impl Action {
    pub fn ends(self) -> (PlainId, PlainId) {
        let (Self::Send { from, to } | Self::Connect { from, to }) = self;
        (from, to)
    }

    pub fn validate(self, setup: &Setup<'_>, path: &str) -> Result<(), Invalid> {
        require!(setup.rings.links.is_some(), path, "this needs a `rings.links` section");
        let (from, to) = self.ends();
        require!(from != to, path, "`from` and `to` are the same node");
        setup.ids.validate_id(to, || path.to_owned())
    }
}
