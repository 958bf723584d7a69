//! All the settings of one run, and the checks that span its sections.

use std::collections::BTreeSet;

use super::random::Luck;
use super::ring::Start;
use super::{Faults, Keys, Lookups, Network, Ring};
use crate::error::{Invalid, require};
use crate::id::{Id, PlainId, with_id_type};
use crate::node::lookup::Routing;
use crate::time::Time;

const MAX_LOOKUPS: f64 = 1e12;

#[derive(Clone, Copy)]
pub(crate) struct Setup<'a> {
    pub seed: u64,
    pub ring: &'a Ring,
    pub keys: &'a Keys,
    pub network: &'a Network,
    pub routing: &'a Routing,
    pub lookups: &'a Lookups,
    pub faults: &'a Faults,
    pub warmup: Time,
    pub duration: Option<Time>,
}

impl Setup<'_> {
    pub(super) fn luck(&self, repeat: u64) -> Luck {
        Luck { seed: self.seed, repeat }
    }

    /// When measuring stops, if that is fixed.
    pub(super) fn end(&self) -> Option<Time> {
        self.duration.map(|duration| self.warmup + duration)
    }

    /// About how long the run lasts in virtual time.
    pub(super) fn expected_secs(&self) -> f64 {
        let arriving = || self.lookups.quota(None).unwrap_or(0) as f64 / self.lookups.per_second.0;
        self.warmup.secs() + self.duration.map_or_else(arriving, Time::secs)
    }

    /// About how many random lookups start, those of the warm-up included.
    pub(super) fn expected_lookups(&self) -> f64 {
        let rate = self.lookups.per_second.0;
        match self.lookups.quota(self.duration) {
            Some(0) => 0.0,
            Some(quota) => {
                (self.expected_secs() * rate).min(self.warmup.secs() * rate + quota as f64)
            }
            None => self.expected_secs() * rate,
        }
    }

    /// Whether each of the first `repeats` runs can go ahead.
    pub fn validate(&self, repeats: u64) -> Result<(), Invalid> {
        self.ring.validate()?;
        self.keys.validate()?;
        self.network.validate()?;
        self.routing.validate()?;
        self.lookups.validate()?;
        self.validate_length()?;
        self.validate_named_nodes(repeats)
    }

    fn validate_length(&self) -> Result<(), Invalid> {
        require!(self.duration != Some(Time::ZERO), "duration", "the duration must be above zero");
        let lookups = self.expected_lookups();
        require!(
            lookups <= MAX_LOOKUPS,
            "lookups",
            "about {lookups:.1e} lookups are over the limit of {MAX_LOOKUPS:e} a run"
        );
        require!(
            self.expected_secs() <= Time::LIMIT.secs(),
            "lookups.per_second",
            "this run would last longer than the limit of 100 simulated years"
        );
        for (position, lookup) in self.lookups.list.iter().enumerate() {
            self.ring.validate_id(lookup.key, || format!("lookups.list.{position}.key"))?;
            if let Some((at, end)) = lookup.at.zip(self.end()) {
                require!(at < end, format!("lookups.list.{position}.at"), "the run ends at {end}");
            }
        }
        Ok(())
    }

    fn validate_named_nodes(&self, repeats: u64) -> Result<(), Invalid> {
        let machines = self.ring.machines();
        require!(
            self.faults.crashed.of(machines) < machines,
            "faults.crashed",
            "this crashes all {machines} nodes, and leaves none alive"
        );
        let mut named: Vec<_> = self.faults.named_nodes().collect();
        let mut seen = BTreeSet::new();
        for (path, id) in &named {
            require!(seen.insert(id), path, "the id {id} is repeated among the faults");
        }
        named.extend(self.ring.named_nodes());
        let origins = self.lookups.list.iter().enumerate();
        named.extend(origins.map(|(position, lookup)| (origin_path(position), lookup.from)));
        if named.is_empty() {
            return Ok(());
        }
        // Each repeat draws its own ring and its own crashes, and each must suit the ids.
        with_id_type!(self.ring.space(), I => {
            (0..repeats).try_for_each(|repeat| self.validate_start::<I>(&named, repeat))
        })
    }

    fn validate_start<I: Id>(
        &self,
        named: &[(String, PlainId)],
        repeat: u64,
    ) -> Result<(), Invalid> {
        let start = Start::<I>::new(self.ring, self.faults, self.luck(repeat));
        let slot_of = |id| start.placement.slot_of(self.ring.space().place(id));
        for (path, id) in named {
            self.ring.validate_id(*id, || path.clone())?;
            if slot_of(*id).is_none() {
                let help = "fix the ids with `ring.members`, or list them with `chordsim ring`";
                let help = self.ring.members.is_none().then(|| help.to_owned());
                return Err(
                    Invalid::new(path, format!("{id} is not a member of the ring")).help(help)
                );
            }
        }
        let is_alive = |slot| start.fate(slot).answers();
        require!(start.slots().any(is_alive), "faults", "these faults leave no node alive");
        for (position, lookup) in self.lookups.list.iter().enumerate() {
            require!(
                slot_of(lookup.from).is_some_and(is_alive),
                origin_path(position),
                "a lookup cannot start at {}, which the faults have silenced",
                lookup.from
            );
        }
        Ok(())
    }
}

fn origin_path(position: usize) -> String {
    format!("lookups.list.{position}.from")
}
