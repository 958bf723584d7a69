//! A scenario's `routing` section.

use serde::{Deserialize, Serialize};

use crate::base::{Count, Fittable, Invalid, Positive, Time, require};
use crate::protocol::Timeouts;

const MAX_RETRIES: u64 = 100;
const MAX_PATHS: u64 = 100;
const MAX_RESTARTS: u64 = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Routing {
    pub style: Style,
    /// For one request.
    #[serde(skip_serializing_if = "Fittable::is_left_out")]
    pub timeout: Fittable<Time>,
    /// Shortens the timeout to this many round trips to the request's target.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout_round_trips: Option<Positive>,
    /// How many more tries must go unanswered before anything final follows from silence.
    #[serde(skip_serializing_if = "Fittable::is_left_out")]
    pub retries: Fittable<Count>,
    #[serde(skip_serializing_if = "Fittable::is_left_out")]
    pub on_timeout: Fittable<OnTimeout>,
    /// When an origin that has no answer starts again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub restart_after: Option<Time>,
    /// Whether, under `Reroute`, the origin pings the owner that it is offered.
    #[serde(skip_serializing_if = "Clone::clone")]
    pub confirm: bool,
    /// For a whole lookup.
    #[serde(skip_serializing_if = "Fittable::is_left_out")]
    pub deadline: Fittable<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_hops: Option<Count>,
    /// Whether the whole successor list offers next hops, or only its first entry.
    #[serde(skip_serializing_if = "Fittable::is_left_out")]
    pub via_successors: Fittable<bool>,
    /// Whether to prefer a next hop that is near in the network.
    pub proximity: bool,
    /// Along how many paths a user's lookup is sent.
    #[serde(skip_serializing_if = "is_one")]
    pub paths: Count,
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

fn is_one(count: &Count) -> bool {
    count.0 == 1
}

impl Default for Routing {
    fn default() -> Self {
        Self {
            style: Style::Iterative,
            timeout: Fittable::usually(Time::from_millis(500)),
            timeout_round_trips: None,
            retries: Fittable::usually(Count(0)),
            on_timeout: Fittable::usually(OnTimeout::GiveUp),
            restart_after: None,
            confirm: true,
            deadline: Fittable::usually(Time::from_secs(300)),
            max_hops: None,
            via_successors: Fittable::usually(true),
            proximity: false,
            paths: Count(1),
        }
    }
}

impl Routing {
    pub fn validate(&self) -> Result<(), Invalid> {
        require!(*self.timeout > Time::ZERO, "routing.timeout", "the timeout must be above zero");
        require!(
            *self.deadline > Time::ZERO,
            "routing.deadline",
            "the deadline must be above zero"
        );
        require!(
            self.retries.0 <= MAX_RETRIES,
            "routing.retries",
            "{} retries are over the limit of {MAX_RETRIES}",
            self.retries.0
        );
        require!(
            self.timeout_round_trips.is_none_or(|trips| trips.0 >= 1.0),
            "routing.timeout_round_trips",
            "no reply comes in less than one round trip"
        );
        require!(
            (1..=MAX_PATHS).contains(&self.paths.0),
            "routing.paths",
            "a lookup takes from 1 to {MAX_PATHS} paths"
        );
        let Some(after) = self.restart_after else { return Ok(()) };
        require!(
            after < *self.deadline,
            "routing.restart_after",
            "no lookup would start again: it is over at the {} deadline",
            *self.deadline
        );
        require!(
            after.micros().saturating_mul(MAX_RESTARTS) >= self.deadline.micros(),
            "routing.restart_after",
            "a lookup could start more than the limit of {MAX_RESTARTS} times before its deadline"
        );
        Ok(())
    }

    pub fn retries(&self) -> u32 {
        self.retries.0 as u32
    }

    pub fn timeouts(&self) -> Timeouts {
        let round_trips = self.timeout_round_trips.map(|trips| trips.0);
        Timeouts {
            timeout: *self.timeout,
            round_trips,
            retries: self.retries(),
            deadline: *self.deadline,
        }
    }

    pub fn reroutes(&self) -> bool {
        *self.on_timeout == OnTimeout::Reroute
    }

    /// Whether the legs of a recursive lookup are acknowledged.
    pub fn acknowledges_legs(&self) -> bool {
        self.reroutes() || self.retries.0 > 0
    }

    /// Whether a lookup that has made `hops` may make another.
    pub fn allows_hop_after(&self, hops: u32) -> bool {
        self.max_hops.is_none_or(|budget| u64::from(hops) < budget.0)
    }
}
