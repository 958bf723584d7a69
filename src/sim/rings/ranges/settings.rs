//! A scenario's `rings.ranges` section.

use serde::{Deserialize, Serialize};

use crate::error::{Invalid, require};
use crate::id::Space;
use crate::node::rings::ranges::{self, RangeRule};
use crate::sim::Setup;
use crate::time::Time;

const MAX_ATTEMPTS: f64 = 1e12;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Ranges {
    /// The pause after progress, and after yielding.
    pub pace: Time,
    pub phase_window: Time,
    pub lookup_timeout: Time,
    /// How long a proof is kept while its peer is being linked to.
    pub lease: Time,
    pub first_retry: Time,
    pub longest_retry: Time,
    pub without: Vec<RangeRule>,
}

impl Default for Ranges {
    fn default() -> Self {
        Self {
            pace: Time::from_secs(1),
            phase_window: Time::from_secs(10),
            lookup_timeout: Time::from_secs(10),
            lease: Time::from_secs(210),
            first_retry: Time::from_secs(2),
            longest_retry: Time::from_secs(60),
            without: Vec::new(),
        }
    }
}

impl Ranges {
    pub fn rules(self, space: Space) -> ranges::Rules {
        let Self { pace, phase_window, lookup_timeout, lease, first_retry, longest_retry, without } =
            self;
        ranges::Rules {
            space,
            pace,
            phase_window,
            lookup_timeout,
            lease,
            first_retry,
            longest_retry,
            without,
        }
    }

    pub fn validate(&self, setup: &Setup<'_>) -> Result<(), Invalid> {
        for (field, time) in [
            ("pace", self.pace),
            ("lookup_timeout", self.lookup_timeout),
            ("lease", self.lease),
            ("first_retry", self.first_retry),
        ] {
            require!(time > Time::ZERO, format!("rings.ranges.{field}"), "this must be above zero");
        }
        require!(
            self.first_retry <= self.longest_retry,
            "rings.ranges.first_retry",
            "`first_retry` is {}, which is above the `longest_retry` of {}",
            self.first_retry,
            self.longest_retry
        );
        let pause = self.pace.min(self.first_retry).secs();
        let attempts = setup.expected_secs() / pause * setup.ring.size() as f64;
        require!(
            attempts <= MAX_ATTEMPTS,
            "rings.ranges.pace",
            "up to {attempts:.1e} attempts are over the limit of {MAX_ATTEMPTS:e} a run"
        );
        Ok(())
    }
}
