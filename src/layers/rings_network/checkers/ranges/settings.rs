//! Checking a scenario's `rings.ranges` section.

use crate::base::{Invalid, Time, require};
use crate::layers::rings_network::Setup;
use crate::layers::rings_network::node::ranges::Ranges;

const MAX_ATTEMPTS: f64 = 1e12;

impl Ranges {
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
        let attempts = setup.expected_secs() / pause * setup.ids.size() as f64;
        require!(
            attempts <= MAX_ATTEMPTS,
            "rings.ranges.pace",
            "up to {attempts:.1e} attempts are over the limit of {MAX_ATTEMPTS:e} a run"
        );
        Ok(())
    }
}
