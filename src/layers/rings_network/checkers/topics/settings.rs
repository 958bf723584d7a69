//! A scenario's `rings.topics` section.

use serde::{Deserialize, Serialize};

use crate::base::{Count, Finite, Fraction, Invalid, Space, Time, require};
use crate::layers::rings_network::Setup;
use crate::layers::rings_network::node::topics::{Rules, Safeguard, Shares};

const MAX_TOPICS: u64 = 1_000_000;
const MAX_VALUES_A_WRITE: u64 = 100_000;
const MAX_BYTES: u64 = u32::MAX as u64;
/// The clock counts microseconds.
const MAX_PER_SECOND: f64 = 1e5;
const MAX_EVENTS: f64 = 1e12;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Topics {
    pub replicas: Count,
    /// The period of each node's repair round.
    pub repair: Time,
    pub horizon: Time,
    /// What a plain write asks for.
    pub lifetime: Time,
    pub tolerance: Time,
    /// The horizon and the tolerance together, unless given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub collect_after: Option<Time>,
    pub max_elements: Count,
    pub max_tombstones: Count,
    pub tombstone_shares: Shares,
    pub byte_budget: Count,
    pub value_bytes: Count,
    pub without: Vec<Safeguard>,
    /// Without it, only the script uses the topics.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workload: Option<Workload>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Workload {
    pub topics: Count,
    /// How many nodes use each topic.
    pub clients: Count,
    pub per_second: Rates,
    /// The share of writes that are of a value which the topic holds or has had removed.
    pub rewrites: Fraction,
    /// The share of writes that the writer follows with another in the same instant.
    pub back_to_back: Fraction,
    pub extend_values: Count,
    /// The horizon, unless given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extend_lifetime: Option<Time>,
    pub registries: Count,
    /// The share of nodes that list themselves in every registry.
    pub registrants: Fraction,
    pub heartbeat: Time,
    pub lease: Time,
    /// How long before the end of the run the workload stops.
    pub quiet: Time,
}

/// Poisson arrivals, over the whole ring.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Rates {
    pub writes: Finite,
    pub extends: Finite,
    pub overwrites: Finite,
    pub removals: Finite,
    pub reads: Finite,
    pub clock_steps: Finite,
}

impl Default for Topics {
    fn default() -> Self {
        Self {
            replicas: Count(3),
            repair: Time::from_secs(30),
            horizon: Time::from_secs(100 * 60),
            lifetime: Time::from_secs(10 * 60),
            tolerance: Time::from_secs(3),
            collect_after: None,
            max_elements: Count(1024),
            max_tombstones: Count(1024),
            tombstone_shares: Shares::default(),
            byte_budget: Count(64 << 20),
            value_bytes: Count(256),
            without: Vec::new(),
            workload: None,
        }
    }
}

impl Default for Workload {
    fn default() -> Self {
        Self {
            topics: Count(8),
            clients: Count(8),
            per_second: Rates::default(),
            rewrites: Fraction(0.2),
            back_to_back: Fraction(0.1),
            extend_values: Count(4),
            extend_lifetime: None,
            registries: Count(0),
            registrants: Fraction(1.0),
            heartbeat: Time::from_secs(30),
            lease: Time::from_secs(10 * 60),
            quiet: Time::ZERO,
        }
    }
}

impl Default for Rates {
    fn default() -> Self {
        let never = Finite(0.0);
        Self {
            writes: Finite(0.2),
            extends: never,
            overwrites: never,
            removals: Finite(0.05),
            reads: Finite(0.5),
            clock_steps: never,
        }
    }
}

impl Topics {
    pub fn rules(&self, space: Space) -> Rules {
        Rules {
            space,
            replicas: self.replicas.0 as u8,
            horizon: self.horizon,
            tolerance: self.tolerance,
            collect_after: self.collect_after.unwrap_or(self.horizon + self.tolerance),
            max_elements: self.max_elements.0 as usize,
            max_tombstones: self.max_tombstones.0 as usize,
            byte_budget: self.byte_budget.0,
            shares: self.tombstone_shares,
            without: self.without.clone(),
        }
    }

    pub fn validate(&self, setup: &Setup<'_>) -> Result<(), Invalid> {
        let path = |field: &str| format!("rings.topics.{field}");
        require!(
            setup.ids.ids_per_machine() == 1,
            "ring.virtual_nodes",
            "topics need one id a machine, or two replicas could share a machine unawares"
        );
        let most = Rules::MAX_REPLICAS.min(setup.ids.space().size().unwrap_or(u64::MAX));
        require!(
            (1..=most).contains(&self.replicas.0),
            path("replicas"),
            "a topic has from 1 to {most} replicas on this ring"
        );
        require!(self.horizon > Time::ZERO, path("horizon"), "the horizon must be above zero");
        self.validate_lifetime(self.lifetime, &path("lifetime"))?;
        require!(
            self.value_bytes.0 <= MAX_BYTES,
            path("value_bytes"),
            "a value has at most {MAX_BYTES} bytes"
        );
        validate_period(self.repair, setup.ids.size() as f64, setup, &path("repair"))?;
        self.workload.as_ref().map_or(Ok(()), |workload| workload.validate(self, setup))
    }

    pub(super) fn validate_lifetime(&self, lifetime: Time, path: &str) -> Result<(), Invalid> {
        require!(lifetime > Time::ZERO, path, "a lifetime must be above zero");
        require!(
            lifetime <= self.horizon,
            path,
            "a `lifetime` of {lifetime} is longer than the horizon of {}",
            self.horizon
        );
        Ok(())
    }
}

impl Workload {
    fn validate(&self, topics: &Topics, setup: &Setup<'_>) -> Result<(), Invalid> {
        let path = |field: &str| format!("rings.topics.workload.{field}");
        require!(
            setup.search.is_none(),
            "rings.topics.workload",
            "a workload cannot go with `search`, which chooses every write and read itself"
        );
        for (field, Count(count), least, most) in [
            ("topics", self.topics, u64::from(self.registries.0 == 0), MAX_TOPICS),
            ("registries", self.registries, 0, MAX_TOPICS),
            ("clients", self.clients, 1, MAX_TOPICS),
            ("extend_values", self.extend_values, 1, MAX_VALUES_A_WRITE),
        ] {
            require!((least..=most).contains(&count), path(field), "expected {least} to {most}");
        }
        for (field, rate) in self.per_second.named() {
            let path = path(&format!("per_second.{field}"));
            require!(
                (0.0..=MAX_PER_SECOND).contains(&rate),
                path,
                "expected a rate from 0 to {MAX_PER_SECOND}"
            );
            validate_events(rate, setup, &path)?;
        }
        if let Some(lifetime) = self.extend_lifetime {
            topics.validate_lifetime(lifetime, &path("extend_lifetime"))?;
        }
        let descriptors = self.registries.0 as f64 * setup.ids.size() as f64;
        validate_period(self.heartbeat, descriptors, setup, &path("heartbeat"))?;
        require!(
            self.quiet == Time::ZERO || setup.duration.is_some_and(|length| self.quiet < length),
            path("quiet"),
            "a quiet end needs a `duration` that is longer"
        );
        Ok(())
    }
}

impl Rates {
    pub(super) fn named(&self) -> [(&'static str, f64); 6] {
        [
            ("writes", self.writes.0),
            ("extends", self.extends.0),
            ("overwrites", self.overwrites.0),
            ("removals", self.removals.0),
            ("reads", self.reads.0),
            ("clock_steps", self.clock_steps.0),
        ]
    }
}

/// Of something that `count` timers do.
fn validate_period(period: Time, count: f64, setup: &Setup<'_>, path: &str) -> Result<(), Invalid> {
    require!(period > Time::ZERO, path, "a period of zero would stop the clock");
    validate_events(count / period.secs(), setup, path)
}

fn validate_events(per_second: f64, setup: &Setup<'_>, path: &str) -> Result<(), Invalid> {
    let events = per_second * setup.expected_secs();
    require!(
        events <= MAX_EVENTS,
        path,
        "about {events:.1e} of these are over the limit of {MAX_EVENTS:e} a run"
    );
    Ok(())
}
