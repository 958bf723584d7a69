//! The sections of a scenario that Chord reads, and the checks that span them.

mod faults;
mod maintenance;
mod ring;
mod shape;

pub(crate) use faults::Faults;
pub(crate) use maintenance::Maintenance;
pub(crate) use ring::{Override, Ring};
pub(crate) use shape::Shape;

use super::node::Rules;
pub(crate) use super::node::lookup::Routing;
use super::node::maintenance::Safeguard;
use crate::error::{Invalid, require};
use crate::id::PlainId;
use crate::sim::search::Search;
use crate::sim::start::Ids;
use crate::sim::{self, Churn, Keys, Lookups, Network, ScriptStep};
use crate::time::Time;
use crate::value::is_default;

#[derive(Clone, Copy)]
pub(crate) struct Setup<'a> {
    pub seed: u64,
    pub ring: &'a Ring,
    pub keys: &'a Keys,
    pub network: &'a Network,
    pub routing: Routing,
    pub lookups: &'a Lookups,
    pub faults: &'a Faults,
    pub maintenance: Option<&'a Maintenance>,
    pub churn: Option<&'a Churn>,
    pub same_address: bool,
    /// Whether the nodes of a frozen ring have predecessors, which no lookup needs.
    pub keeps_predecessors: bool,
    pub script: &'a [ScriptStep],
    pub search: Option<&'a Search>,
    pub warmup: Time,
    pub duration: Option<Time>,
}

impl<'a> Setup<'a> {
    /// The part that is not about Chord.
    pub fn engine(&self) -> sim::Setup<'a> {
        let Self { seed, keys, network, lookups, churn, script, warmup, duration, .. } = *self;
        sim::Setup {
            seed,
            ids: self.ids(),
            failures: self.faults.failures(),
            keys,
            network,
            lookups,
            timeout: *self.routing.timeout,
            retries: self.routing.retries(),
            deadline: *self.routing.deadline,
            same_address: self.same_address,
            has_workload: false,
            maintenance: self.maintenance.map(|maintenance| maintenance.timing(self.ring)),
            churn,
            script,
            warmup,
            duration,
        }
    }

    pub fn ids(&self) -> Ids<'a> {
        self.ring.ids()
    }

    pub fn rules(&self) -> Rules {
        Rules {
            routing: self.routing,
            slots: self.ring.slots(),
            maintenance: self.maintenance.map(|it| it.rules(self.ring)),
        }
    }

    /// Checks what a search and a timed run both need.
    pub fn validate_sections(&self) -> Result<(), Invalid> {
        self.ring.validate()?;
        self.maintenance.map_or(Ok(()), |maintenance| maintenance.validate(self.ring))?;
        self.validate_shared_sections()?;
        if self.ring.nearest_among.0 > 1 {
            self.network.require_pair_delays("ring.nearest_among")?;
        }
        self.validate_proximity()
    }

    /// The part of that which any overlay needs.
    pub fn validate_shared_sections(&self) -> Result<(), Invalid> {
        self.ids().validate()?;
        self.routing.validate()?;
        self.engine().validate_sections()?;
        if self.routing.timeout_round_trips.is_some() {
            self.network.require_pair_delays("routing.timeout_round_trips")?;
        }
        Ok(())
    }

    /// Whether each of the first `repeats` timed runs can go ahead. `named` are the starting nodes
    /// that a wrapper's settings name, each with its path.
    pub fn validate_runs(
        &self,
        engine: &sim::Setup<'_>,
        repeats: u64,
        named: Vec<(String, PlainId)>,
    ) -> Result<(), Invalid> {
        require!(
            is_default(&self.ring.start) || !self.faults.successors_repaired,
            "faults.successors_repaired",
            "a ring that starts split or loopy cannot have its successors repaired"
        );
        engine.validate_runs(repeats, [self.ring.named_nodes(), named].concat())
    }

    fn validate_proximity(&self) -> Result<(), Invalid> {
        if !self.routing.proximity {
            return Ok(());
        }
        require!(
            self.maintenance.is_none(),
            "routing.proximity",
            "this needs a frozen ring: `maintenance` does not keep the nodes that follow a finger"
        );
        require!(
            self.ring.slots().are_plain(),
            "routing.proximity",
            "this chooses among the nodes that follow a plain finger, and so cannot go with \
             `ring.base` or `ring.nearest_among`"
        );
        self.network.require_pair_delays("routing.proximity")
    }

    pub fn validate_search(&self, search: &Search) -> Result<(), Invalid> {
        search.validate(&self.engine())?;
        Search::refuse(!is_default(&self.ring.start), "ring.start")?;
        Search::refuse(!self.ring.overrides.is_empty(), "ring.overrides")?;
        require!(
            self.ring.nearest_among.0 == 1,
            "ring.nearest_among",
            "a search has no network in which one node is nearer than another"
        );
        Search::refuse(!is_default(self.faults), "faults")?;
        let is_unguarded =
            self.maintenance.is_some_and(|it| it.without.contains(&Safeguard::PrincipalGuard));
        require!(
            !is_unguarded || search.stable_base.len() <= self.ring.list_length(),
            "search.stable_base",
            "a stable base does the work of `PrincipalGuard`, so taking that out would show nothing"
        );
        Ok(())
    }
}
