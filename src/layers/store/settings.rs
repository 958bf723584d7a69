//! A scenario's `store` section.

use serde::{Deserialize, Serialize};

use super::node::{Rules, Value};
use super::start;
use crate::base::{Count, Finite, Invalid, Time, Wide, require, with_id_type};
use crate::overlays::chord::Setup;
use crate::sim::random::RunSeed;
use crate::sim::start::Placement;
use crate::sim::{self, Distribution};

const MAX_VALUES: u64 = 1_000_000_000;
const MOST_VALUES_SEARCHED: u64 = 32;
/// Of all the values together, so that the count of bytes sent cannot overflow.
const MAX_BYTES: f64 = 1e14;
const MAX_BYTES_READ: f64 = 1e18;
/// Of reads, and of rounds of repair.
const MAX_EVENTS: f64 = 1e12;
/// Lists grow by doubling, and a node holds a little more than it must.
const ROOM_PER_COPY: f64 = 1.5;
/// The counts that are taken at the end.
const BYTES_PER_VALUE: f64 = 12.0;
const BYTES_PER_NODE: f64 = 600.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Store {
    pub values: Count,
    /// The machines that hold each value, its owner's included.
    pub replicas: Count,
    pub value_bytes: Count,
    /// The period of repair, or `None` for none.
    pub repair: Option<Distribution>,
    pub reads_per_second: Finite,
    /// Whether a machine that returns still has its copies.
    pub keep_on_return: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub without: Vec<Safeguard>,
}

/// A rule that can be taken out, to show why it is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Safeguard {
    AcknowledgedHandOver,
}

impl Default for Store {
    fn default() -> Self {
        Self {
            values: Count(10_000),
            replicas: Count(3),
            value_bytes: Count(1_000),
            repair: Some(Distribution::Constant(Time::from_secs(60))),
            reads_per_second: Finite(1.0),
            keep_on_return: false,
            without: Vec::new(),
        }
    }
}

impl Store {
    /// For the schedules of a search, which has few values, reads none and says when to repair.
    pub fn for_search(&self) -> Self {
        let values = Count(self.values.0.min(MOST_VALUES_SEARCHED));
        Self { values, repair: None, reads_per_second: Finite(0.0), ..self.clone() }
    }

    pub(super) fn rules<I>(&self) -> Rules<I> {
        let waits_for_acknowledgement = !self.without.contains(&Safeguard::AcknowledgedHandOver);
        Rules::new(self.replicas.0 as usize, self.value_bytes.0, waits_for_acknowledgement)
    }

    /// About how many bytes it adds to a run.
    pub fn memory(&self, setup: &Setup<'_>) -> f64 {
        let value = with_id_type!(setup.ids.space(), I => size_of::<Value<I>>()) as f64;
        let away = setup.churn.filter(|_| self.keep_on_return);
        let machines = setup.ids.machines();
        let away = away.map_or(0.0, |churn| churn.machines_away(machines) / machines as f64);
        let copies = self.replicas.0 as f64 * (1.0 + away) * ROOM_PER_COPY;
        self.values.0 as f64 * (value * (copies + 1.0) + BYTES_PER_VALUE)
            + setup.ids.size() as f64 * BYTES_PER_NODE
    }

    /// Chord's sections have been checked, for the first `repeats` runs.
    pub fn validate(&self, setup: &Setup<'_>, repeats: u64) -> Result<(), Invalid> {
        let Self { values: Count(values), value_bytes: Count(bytes), .. } = *self;
        require!(
            (1..=MAX_VALUES).contains(&values),
            "store.values",
            "a store has from 1 to {MAX_VALUES} values, not {values}"
        );
        require!(
            values as f64 * bytes as f64 <= MAX_BYTES,
            "store.value_bytes",
            "{values} values of {bytes} bytes are over the limit of {MAX_BYTES:e} bytes in all"
        );
        self.validate_rates(setup)?;
        if self.keep_on_return && setup.search.is_none() {
            setup.require_returns("store.keep_on_return")?;
        }
        self.validate_replicas(setup, repeats)
    }

    fn validate_rates(&self, setup: &Setup<'_>) -> Result<(), Invalid> {
        let (seconds, rate) = (setup.expected_secs(), self.reads_per_second.0);
        require!(rate >= 0.0, "store.reads_per_second", "a rate cannot be negative");
        require!(
            rate * seconds <= MAX_EVENTS,
            "store.reads_per_second",
            "about {:.1e} reads are over the limit of {MAX_EVENTS:e} a run",
            rate * seconds
        );
        let read_bytes = rate * seconds * self.value_bytes.0 as f64;
        require!(
            read_bytes <= MAX_BYTES_READ,
            "store.reads_per_second",
            "about {read_bytes:.1e} bytes would be read, over the limit of {MAX_BYTES_READ:e} a run"
        );
        let Some(period) = self.repair else { return Ok(()) };
        period.validate_period("store.repair")?;
        let rounds = seconds / period.mean_secs() * setup.ids.size() as f64;
        require!(
            rounds <= MAX_EVENTS,
            "store.repair",
            "about {rounds:.1e} rounds of repair are over the limit of {MAX_EVENTS:e} a run"
        );
        Ok(())
    }

    /// For a node's list to reach the other holders, in each of the first `repeats` runs.
    pub fn successors_needed(&self, setup: &sim::Setup<'_>, repeats: u64) -> u64 {
        let replicas = self.replicas.0.clamp(1, setup.ids.machines() as u64);
        let needed_for = |repeat| {
            let placement =
                Placement::<Wide>::new(&setup.ids, RunSeed { seed: setup.seed, repeat });
            let reach = |slot| start::holders(&placement, slot, replicas as usize).last();
            (0..placement.ids.len()).filter_map(reach).map(|(steps, _)| steps as u64).max()
        };
        // Virtual nodes of one machine may follow each other, and count once.
        let drawn = (0..repeats).take_while(|_| setup.ids.ids_per_machine() > 1);
        drawn.filter_map(needed_for).fold(replicas - 1, u64::max)
    }

    fn validate_replicas(&self, setup: &Setup<'_>, repeats: u64) -> Result<(), Invalid> {
        let (replicas, machines) = (self.replicas.0, setup.ids.machines() as u64);
        require!(
            (1..=machines).contains(&replicas),
            "store.replicas",
            "this ring can keep from 1 to {machines} replicas, one on each machine, not {replicas}"
        );
        let needed = self.successors_needed(setup, repeats);
        let r = setup.ring.successors.0;
        if r >= needed {
            return Ok(());
        }
        let message = format!("a successor list of {r} is too short to hold {replicas} replicas");
        Err(Invalid::new("store.replicas", message)
            .help(format!("raise `ring.successors` to at least {needed}, or leave it out")))
    }
}
