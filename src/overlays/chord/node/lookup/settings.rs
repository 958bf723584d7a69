//! A scenario's `routing` section.

use serde::{Deserialize, Serialize};

use crate::error::{Invalid, require};
use crate::time::Time;
use crate::value::Count;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Routing {
    pub style: Style,
    /// For one request.
    pub timeout: Time,
    pub on_timeout: OnTimeout,
    /// For a whole lookup.
    pub deadline: Time,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_hops: Option<Count>,
    /// Whether the whole successor list offers next hops, or only its first entry.
    pub via_successors: bool,
    /// Whether to prefer a next hop that is near in the network.
    pub proximity: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Style {
    Iterative,
    Recursive,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum OnTimeout {
    GiveUp,
    Reroute,
}

impl Default for Routing {
    fn default() -> Self {
        Self {
            style: Style::Iterative,
            timeout: Time::from_millis(500),
            on_timeout: OnTimeout::GiveUp,
            deadline: Time::from_secs(300),
            max_hops: None,
            via_successors: true,
            proximity: false,
        }
    }
}

impl Routing {
    pub fn validate(&self) -> Result<(), Invalid> {
        require!(self.timeout > Time::ZERO, "routing.timeout", "the timeout must be above zero");
        require!(self.deadline > Time::ZERO, "routing.deadline", "the deadline must be above zero");
        Ok(())
    }

    pub fn reroutes(&self) -> bool {
        self.on_timeout == OnTimeout::Reroute
    }

    /// Whether a lookup that has made `hops` may make another.
    pub fn allows_hop_after(&self, hops: u32) -> bool {
        self.max_hops.is_none_or(|budget| u64::from(hops) < budget.0)
    }
}
