//! A scenario's `store` section.

use serde::{Deserialize, Serialize};

use super::{Action, Value};
use crate::base::{Count, Finite, Id, Invalid, Time, Wide, is_default, require, with_id_type};
use crate::overlays::chord::Setup;
use crate::sim::random::{RunSeed, Stream};
use crate::sim::start::Placement;
use crate::sim::{self, Distribution, ScriptStep};

const KEYS: Stream = Stream(70);
const MAX_VALUES: u64 = 1_000_000_000;
const MOST_VALUES_SEARCHED: u64 = 32;
/// Of all the values together, so that the count of bytes sent cannot overflow.
const MAX_BYTES: f64 = 1e14;
const MAX_BYTES_MOVED: f64 = 1e18;
/// A version has 32 bits.
const MAX_WRITES: f64 = 4e9;
/// Of reads, and of rounds of repair.
const MAX_EVENTS: f64 = 1e12;
/// Lists grow by doubling, and a node holds a little more than it must.
const ROOM_PER_COPY: f64 = 1.5;
/// The counts that are taken at the end.
const BYTES_PER_VALUE: f64 = 12.0;
const BYTES_PER_NODE: f64 = 600.0;
/// What the oracle keeps of a value that has been written.
const BYTES_PER_WRITTEN_VALUE: f64 = 300.0;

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
    #[serde(skip_serializing_if = "is_zero")]
    pub writes_per_second: Finite,
    /// The holders that must have a write before it is acknowledged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub write_copies: Option<Count>,
    /// The holders whose replies a read waits for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub read_copies: Option<Count>,
    /// Whether `NoLostWrite` is judged once the script has started the timers, as in a search.
    #[serde(skip_serializing_if = "is_default")]
    pub judge_writes: bool,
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
            writes_per_second: Finite(0.0),
            write_copies: None,
            read_copies: None,
            judge_writes: false,
            keep_on_return: false,
            without: Vec::new(),
        }
    }
}

impl Store {
    /// For the schedules of a search, which has few values, and says when to read, write and repair.
    pub fn for_search(&self) -> Self {
        let (values, never) = (Count(self.values.0.min(MOST_VALUES_SEARCHED)), Finite(0.0));
        Self {
            values,
            repair: None,
            reads_per_second: never,
            writes_per_second: never,
            judge_writes: true,
            ..self.clone()
        }
    }

    pub fn is_written(&self, script: &[ScriptStep]) -> bool {
        let puts = |step: &ScriptStep| matches!(step.action.of_overlay(), Some(Action::Put { .. }));
        self.writes_per_second.0 > 0.0 || self.judge_writes || script.iter().any(puts)
    }

    /// A majority, unless given.
    pub fn write_copies(&self) -> u64 {
        self.write_copies.map_or(self.replicas.0 / 2 + 1, |it| it.0)
    }

    /// Unless given, the fewest among which one must have the latest write.
    pub fn read_copies(&self, script: &[ScriptStep]) -> u64 {
        let overlapping = self.replicas.0.saturating_sub(self.write_copies()) + 1;
        self.read_copies.map_or(if self.is_written(script) { overlapping } else { 1 }, |it| it.0)
    }

    /// Those of the values from before the run, rising.
    pub fn keys<I: Id>(&self, setup: &sim::Setup<'_>, seed: RunSeed) -> Vec<I> {
        let mut rng = seed.generator(KEYS);
        let mut keys =
            Vec::from_iter((0..self.values.0).map(|_| setup.ids.space().random::<I>(&mut rng)));
        keys.sort_unstable();
        keys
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
            + (self.values.0 as f64).min(self.writes_per_second.0 * setup.expected_secs())
                * BYTES_PER_WRITTEN_VALUE
    }

    /// Chord's sections have been checked, for the first `repeats` runs.
    pub fn validate(&self, setup: &Setup<'_>, repeats: u64) -> Result<(), Invalid> {
        let Self { values: Count(values), value_bytes: Count(bytes), .. } = *self;
        require!(
            values <= MAX_VALUES,
            "store.values",
            "a store has at most {MAX_VALUES} values, not {values}"
        );
        require!(
            values as f64 * bytes as f64 <= MAX_BYTES,
            "store.value_bytes",
            "{values} values of {bytes} bytes are over the limit of {MAX_BYTES:e} bytes in all"
        );
        let keys = setup.script.iter().map(|step| step.action.of_overlay().and_then(Action::key));
        for (position, key) in keys.enumerate() {
            key.map_or(Ok(()), |key| {
                setup.ids.validate_id(key, || format!("script.{position}.action"))
            })?;
        }
        require!(
            values > 0 || self.writes_per_second.0 == 0.0 && self.is_written(setup.script),
            "store.values",
            "a store has at least one value, unless all its writes are a script's `Put`s"
        );
        self.validate_rates(setup)?;
        if self.keep_on_return && setup.search.is_none() {
            setup.require_returns("store.keep_on_return")?;
        }
        self.validate_replicas(setup, repeats)
    }

    fn validate_rates(&self, setup: &Setup<'_>) -> Result<(), Invalid> {
        let seconds = setup.expected_secs();
        for (what, Finite(rate), most) in [
            ("reads", self.reads_per_second, MAX_EVENTS),
            ("writes", self.writes_per_second, MAX_WRITES),
        ] {
            let (field, count) = (format!("store.{what}_per_second"), rate * seconds);
            require!(rate >= 0.0, field, "a rate cannot be negative");
            require!(
                count <= most,
                field,
                "about {count:.1e} {what} are over the limit of {most:e} a run"
            );
            let bytes = count * self.value_bytes.0 as f64;
            require!(
                bytes <= MAX_BYTES_MOVED,
                field,
                "these {what} come to about {bytes:.1e} bytes, over the limit of {MAX_BYTES_MOVED:e} a run"
            );
        }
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
            let reach = |slot| holders(&placement, slot, replicas as usize).last();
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
        for (field, copies) in
            [("store.write_copies", self.write_copies), ("store.read_copies", self.read_copies)]
        {
            let copies = copies.map_or(1, |it| it.0);
            require!(
                (1..=replicas).contains(&copies),
                field,
                "this is from 1 to `store.replicas`, which is {replicas}, and not {copies}"
            );
        }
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

/// The slots that hold the values of the node in `slot`, each with how far on it is. That node's
/// own comes first.
pub(crate) fn holders<I>(
    placement: &Placement<I>,
    slot: usize,
    replicas: usize,
) -> impl Iterator<Item = (usize, usize)> {
    let onward = (slot..placement.ids.len()).chain(0..slot).enumerate();
    on_distinct_machines(onward, |&(_, slot)| placement.machines[slot]).take(replicas)
}

/// The first of `nodes` on each machine: virtual nodes crash together, so they count as one holder.
pub(crate) fn on_distinct_machines<T>(
    nodes: impl Iterator<Item = T>,
    machine_of: impl Fn(&T) -> u32,
) -> impl Iterator<Item = T> {
    let mut seen = Vec::new();
    nodes.filter(move |node| {
        let is_new = !seen.contains(&machine_of(node));
        seen.extend(is_new.then(|| machine_of(node)));
        is_new
    })
}

fn is_zero(rate: &Finite) -> bool {
    rate.0 == 0.0
}
