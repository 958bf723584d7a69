//! The sections of a scenario that Chord reads, and the checks that span them.

mod faults;
mod maintenance;
mod ring;
mod shape;

pub(crate) use faults::Faults;
pub(crate) use maintenance::Maintenance;
pub(crate) use ring::{Override, Ring};
pub(crate) use shape::Shape;

use std::ops::Deref;

use super::node::Rules;
pub(crate) use super::node::lookup::Routing;
use super::node::maintenance::Safeguard;
use crate::base::{Invalid, is_default, require};
use crate::sim::search::Search;
use crate::sim::{self};

#[derive(Clone)]
pub(crate) struct Settings {
    pub ring: Ring,
    pub routing: Routing,
    pub faults: Faults,
    pub maintenance: Option<Maintenance>,
}

/// Those beside the engine's, to which it dereferences.
#[derive(Clone, Copy)]
pub(crate) struct Setup<'a> {
    pub engine: &'a sim::Setup<'a>,
    pub settings: &'a Settings,
    pub ring: &'a Ring,
    pub routing: Routing,
    pub faults: &'a Faults,
    pub maintenance: Option<&'a Maintenance>,
}

impl Settings {
    pub fn on<'a>(&'a self, engine: &'a sim::Setup<'a>) -> Setup<'a> {
        let Self { ring, routing, faults, maintenance } = self;
        Setup {
            engine,
            settings: self,
            ring,
            routing: *routing,
            faults,
            maintenance: maintenance.as_ref(),
        }
    }
}

impl<'a> Deref for Setup<'a> {
    type Target = sim::Setup<'a>;

    fn deref(&self) -> &Self::Target {
        self.engine
    }
}

impl Setup<'_> {
    pub fn rules(&self) -> Rules {
        Rules {
            routing: self.routing,
            timeouts: self.routing.timeouts(),
            slots: self.ring.slots(),
            reads_outside_rows: self.maintenance.is_some() || self.ring.list_length() > 1,
            learns: self.maintenance.is_some_and(|it| it.learn),
            maintenance: self.maintenance.map(|it| it.rules(self.ring)),
        }
    }

    pub fn validate(&self) -> Result<(), Invalid> {
        self.ring.validate()?;
        self.maintenance.map_or(Ok(()), |maintenance| maintenance.validate(self.ring))?;
        if self.ring.nearest_among.0 > 1 {
            self.network.require_pair_delays("ring.nearest_among")?;
        }
        self.validate_proximity()?;
        let bits = self.ring.bits.0;
        require!(
            self.faults.levels.iter().flatten().all(|level| level.0 < bits),
            "faults.levels",
            "a ring of {bits} bits has the levels 0 to {}",
            bits - 1
        );
        require!(
            is_default(&self.ring.start) || !self.faults.successors_repaired,
            "faults.successors_repaired",
            "a ring that starts split or loopy cannot have its successors repaired"
        );
        self.search.map_or(Ok(()), |search| self.validate_search(search))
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

    fn validate_search(&self, search: &Search) -> Result<(), Invalid> {
        Search::refuse(!is_default(&self.ring.start), "ring.start")?;
        Search::refuse(!self.ring.overrides.is_empty(), "ring.overrides")?;
        require!(
            self.ring.nearest_among.0 == 1,
            "ring.nearest_among",
            "a search has no network in which one node is nearer than another"
        );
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
