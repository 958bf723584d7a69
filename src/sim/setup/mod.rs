//! The settings of one run that the engine needs, and the checks that span them.

mod length;
mod script;

use rustc_hash::FxHashSet;

use super::random::RunSeed;
use super::script::named_joiners;
use super::search::Search;
use super::start::{Failures, Ids, Start};
use super::{Churn, Distribution, Keys, Lookups, Network, RoundTrips, ScriptStep};
use crate::base::{Invalid, PlainId, Time, Wide, require};
use crate::protocol::{TaskId, Timeouts};

#[derive(Clone)]
pub(crate) struct Setup<'a> {
    pub seed: u64,
    pub ids: Ids<'a>,
    pub failures: Failures<'a>,
    pub keys: &'a Keys,
    pub network: &'a Network,
    pub lookups: &'a Lookups,
    /// Whether hops and timeouts are also counted level by level.
    pub by_level: bool,
    pub timeouts: Timeouts,
    /// `None` leaves the nodes' tables frozen, and lets nobody join.
    pub maintenance: Option<Maintenance>,
    pub churn: Option<&'a Churn>,
    /// Whether a node that returns has its old address.
    pub same_address: bool,
    /// Whether a checker has timers of its own, which keep even a frozen ring living.
    pub has_workload: bool,
    pub script: &'a [ScriptStep],
    pub search: Option<&'a Search>,
    pub warmup: Time,
    pub duration: Option<Time>,
}

/// When a protocol's maintenance runs.
#[derive(Clone, Default)]
pub(crate) struct Maintenance {
    /// Each task that has a timer, with its period.
    pub periods: Vec<(TaskId, Distribution)>,
    /// What a new member does at once, in order.
    pub after_join: Vec<TaskId>,
    /// With the timers off, nodes do only what the script tells them.
    pub timers: bool,
    /// How many of the starting nodes never depart.
    pub stable_base: usize,
    /// Whether nodes read who has sent a message from its header.
    pub reads_headers: bool,
    /// If not, a timer that fell due in a pause ticks once when that ends.
    pub skips_missed_rounds: bool,
}

impl Setup<'_> {
    pub fn run_seed(&self, repeat: u64) -> RunSeed {
        RunSeed { seed: self.seed, repeat }
    }

    /// Whether anything but lookups happens to the ring.
    pub fn is_living(&self) -> bool {
        let is_changing = self.maintenance.is_some() || self.churn.is_some();
        is_changing || !self.script.is_empty() || self.has_workload
    }

    /// For a `field` that is about the machines that return.
    pub fn require_returns(&self, field: &str) -> Result<(), Invalid> {
        let by_churn = self.churn.is_some_and(|it| it.offline.is_some() || it.trace.is_some());
        if by_churn || !named_joiners(self.script).is_empty() {
            return Ok(());
        }
        let help =
            "machines return by `churn.offline`, a `churn.trace`, or a script's `Join(id: ...)`";
        Err(Invalid::new(field, "no machine returns in this scenario").help(help.to_owned()))
    }

    /// Whether the maintenance timers run from the start.
    pub fn has_timers(&self) -> bool {
        self.maintenance.as_ref().is_some_and(|maintenance| maintenance.timers)
    }

    /// The periods of maintenance that never vary, each once.
    pub fn constant_periods(&self) -> Vec<Time> {
        let mut constant = Vec::new();
        for (_, period) in self.maintenance.iter().flat_map(|maintenance| &maintenance.periods) {
            if let Distribution::Constant(time) = *period
                && !constant.contains(&time)
            {
                constant.push(time);
            }
        }
        constant
    }

    /// The slots of the stable base, spread evenly round the ring.
    pub fn stable_slots(&self) -> impl Iterator<Item = usize> + use<> {
        let size = self.ids.size();
        let count = self.maintenance.as_ref().map_or(0, |it| it.stable_base.min(size));
        (0..count).map(move |index| index * size / count)
    }

    /// The ids that the first repeat places, in ring order, the crashed ones included.
    pub fn starting_ids(&self) -> Vec<PlainId> {
        let ids = self.start(0).placement.ids;
        ids.iter().map(|&id| self.ids.space().plain(id)).collect()
    }

    /// A warning, if replies that outlast the timeout will make live nodes look dead.
    pub fn late_replies(&self, round_trips: &RoundTrips) -> Option<String> {
        let Timeouts { timeout, retries, .. } = self.timeouts;
        let late = round_trips.harmfully_late(timeout, retries > 0)?;
        (self.ids.size() > 1 && self.search.is_none()).then(|| {
            format!(
                "about {:.2}% of round trips outlast the {timeout} timeout, so live nodes will be \
                 taken for dead; raise it, or leave `routing.timeout` and `routing.retries` out",
                100.0 * late
            )
        })
    }

    /// Checks each section by itself. The ids have been checked.
    pub fn validate_sections(&self) -> Result<(), Invalid> {
        self.keys.validate()?;
        self.network.validate()?;
        self.lookups.validate()?;
        if self.timeouts.round_trips.is_some() {
            self.network.require_pair_delays("routing.timeout_round_trips")?;
        }
        let Some(churn) = self.churn else { return Ok(()) };
        churn.validate()?;
        require!(
            self.maintenance.is_some(),
            "churn",
            "joins need a protocol, so `maintenance` cannot be `None`"
        );
        Ok(())
    }

    /// Whether each of the first `repeats` timed runs can go ahead. `named` are the starting nodes
    /// that the overlay's settings name, each with its path.
    pub fn validate_runs(
        &self,
        repeats: u64,
        named: Vec<(String, PlainId)>,
    ) -> Result<(), Invalid> {
        self.validate_script()?;
        self.validate_length()?;
        if self.same_address {
            self.require_returns("churn.same_address")?;
        }
        let machines = self.ids.machines();
        require!(
            self.failures.crashed.of(machines) < machines,
            "faults.crashed",
            "this crashes all {machines} nodes, and leaves none alive"
        );
        let mut seen = FxHashSet::default();
        for (path, id) in self.failures.named_nodes() {
            require!(seen.insert(id), path, "the id {id} is repeated among the faults");
        }
        let named: Vec<_> =
            self.failures.named_nodes().chain(named).chain(self.starting_origins()).collect();
        if named.is_empty() && !self.script_names_nodes() {
            return Ok(());
        }
        // Each repeat draws its own ring and its own crashes, and each must suit the ids.
        (0..repeats).try_for_each(|repeat| self.validate_start(&named, &self.start(repeat)))
    }

    fn start(&self, repeat: u64) -> Start<Wide> {
        Start::new(&self.ids, &self.failures, self.run_seed(repeat))
    }

    fn validate_start(
        &self,
        named: &[(String, PlainId)],
        start: &Start<Wide>,
    ) -> Result<(), Invalid> {
        let slot_of = |id| start.placement.slot_of(self.ids.space().place(id));
        for (path, id) in named {
            self.ids.validate_id(*id, || path.clone())?;
            if slot_of(*id).is_none() {
                return Err(self.no_such_node(path, format!("{id} is not a member of the ring")));
            }
        }
        let is_running = |slot| start.is_running(slot);
        require!(start.slots().any(is_running), "faults", "these faults leave no node alive");
        for (path, origin) in self.starting_origins() {
            require!(
                slot_of(origin).is_some_and(is_running),
                path,
                "a lookup cannot start at {origin}, which the faults have silenced"
            );
        }
        self.validate_script_on(start)
    }

    fn no_such_node(&self, path: &str, message: String) -> Invalid {
        let help = "fix the ids with `ring.members`, or list them with `chordsim ring`";
        Invalid::new(path, message).help(self.ids.members.is_none().then(|| help.to_owned()))
    }

    /// The origins of exact lookups, with their paths, but for those that may join later.
    fn starting_origins(&self) -> impl Iterator<Item = (String, PlainId)> {
        let mut joiners = named_joiners(self.script);
        joiners.extend(self.traced_ids());
        let origins = self.lookups.list.iter().map(|lookup| lookup.from).enumerate();
        let starting = origins.filter(move |(_, origin)| !joiners.contains(origin));
        starting.map(|(position, origin)| (format!("lookups.list.{position}.from"), origin))
    }
}
