//! All the settings of one run, and the checks that span its sections.

use std::collections::BTreeSet;

use super::living::named_joiners;
use super::network::Latency;
use super::random::Luck;
use super::ring::Start;
use super::search::Search;
use super::{Churn, Cue, Faults, Keys, Lookups, Maintenance, Network, Ring, Rings};
use crate::error::{Invalid, require};
use crate::id::{Id, PlainId, with_id_type};
use crate::node::lookup::Routing;
use crate::time::Time;

#[derive(Clone, Copy)]
pub(crate) struct Setup<'a> {
    pub seed: u64,
    pub ring: &'a Ring,
    pub keys: &'a Keys,
    pub network: &'a Network,
    pub routing: &'a Routing,
    pub lookups: &'a Lookups,
    pub faults: &'a Faults,
    pub maintenance: Option<&'a Maintenance>,
    pub churn: Option<&'a Churn>,
    pub rings: &'a Rings,
    pub script: &'a [Cue],
    pub search: Option<&'a Search>,
    pub warmup: Time,
    pub duration: Option<Time>,
}

impl Setup<'_> {
    pub(super) fn luck(&self, repeat: u64) -> Luck {
        Luck { seed: self.seed, repeat }
    }

    /// Whether anything but lookups happens to the ring.
    pub fn is_living(&self) -> bool {
        self.maintenance.is_some() || self.churn.is_some() || !self.script.is_empty()
    }

    /// Whether each of the first `repeats` runs can go ahead.
    pub fn validate(&self, repeats: u64) -> Result<(), Invalid> {
        self.ring.validate()?;
        self.keys.validate()?;
        self.network.validate()?;
        self.routing.validate()?;
        self.lookups.validate()?;
        self.maintenance.map_or(Ok(()), |maintenance| maintenance.validate(self.ring))?;
        if let Some(churn) = self.churn {
            churn.validate()?;
            require!(
                self.maintenance.is_some(),
                "churn",
                "joins need a protocol: add a `maintenance` section, even an empty one"
            );
        }
        self.validate_rings()?;
        if let Some(search) = self.search {
            return search.validate(self);
        }
        self.validate_script()?;
        require!(
            !self.routing.proximity || matches!(self.network.latency, Latency::PerPair(_)),
            "routing.proximity",
            "no node is nearer than another unless `network.latency` is `PerLink`, `Euclidean`, \
             `TransitStub` or `Matrix`"
        );
        require!(
            !self.routing.proximity || self.maintenance.is_none(),
            "routing.proximity",
            "this needs a frozen ring: `maintenance` does not keep the nodes that follow a finger"
        );
        self.validate_length()?;
        self.validate_named_nodes(repeats)
    }

    fn validate_named_nodes(&self, repeats: u64) -> Result<(), Invalid> {
        let machines = self.ring.machines();
        require!(
            self.faults.crashed.of(machines) < machines,
            "faults.crashed",
            "this crashes all {machines} nodes, and leaves none alive"
        );
        require!(
            self.ring.start == Default::default() || !self.faults.successors_repaired,
            "faults.successors_repaired",
            "a ring that starts split or loopy cannot have its successors repaired"
        );
        let mut named: Vec<_> = self.faults.named_nodes().collect();
        let mut seen = BTreeSet::new();
        for (path, id) in &named {
            require!(seen.insert(id), path, "the id {id} is repeated among the faults");
        }
        named.extend(self.ring.named_nodes());
        named.extend(self.rings.named_nodes());
        named.extend(self.starting_origins());
        if named.is_empty() && !self.script_names_nodes() {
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
        for (path, origin) in self.starting_origins() {
            require!(
                slot_of(origin).is_some_and(is_alive),
                path,
                "a lookup cannot start at {origin}, which the faults have silenced"
            );
        }
        self.rehearse(&start)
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
