//! A scenario's `rings` section.

use serde::{Deserialize, Serialize};

use super::topics::Topics;
use crate::error::{Invalid, require};
use crate::node::rings;
use crate::node::upkeep::Protocol;
use crate::sim::Setup;
use crate::time::Time;
use crate::value::is_default;

/// A layer is on if its section is there.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Rings {
    /// The most that two nodes' clocks differ by.
    #[serde(skip_serializing_if = "is_default")]
    pub clock_skew: Time,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub topics: Option<Topics>,
}

impl Setup<'_> {
    pub(in crate::sim) fn has_layers(&self) -> bool {
        *self.rings != Rings { clock_skew: self.rings.clock_skew, ..Rings::default() }
    }

    pub(in crate::sim) fn rings_rules(&self) -> Option<rings::Rules> {
        self.maintenance.filter(|_| self.has_layers())?;
        Some(rings::Rules {
            has_ended: false,
            topics: self.rings.topics.as_ref().map(|topics| topics.rules(self.ring.space())),
        })
    }

    pub(in crate::sim) fn validate_rings(&self) -> Result<(), Invalid> {
        require!(
            !self.has_layers()
                || self.maintenance.is_some_and(|upkeep| upkeep.protocol == Protocol::Zave2017),
            if self.maintenance.is_some() { "maintenance.protocol" } else { "rings" },
            "the Rings layers need a `maintenance` section with `protocol: Zave2017`"
        );
        self.rings.topics.iter().try_for_each(|topics| topics.validate(self))?;
        Ok(())
    }
}
