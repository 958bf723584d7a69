//! A scenario's `search` section.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Searcher;
use crate::error::{Invalid, require};
use crate::id::PlainId;
use crate::node::upkeep::Safeguard;
use crate::sim::{Faults, Setup};
use crate::value::{Count, is_default};

/// Past this, a random schedule all but never brings the right few nodes together.
const MAX_IDS: usize = 32;
const MAX_STEPS: u64 = 1_000;
const MAX_SCHEDULES: u64 = 1_000_000_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Search {
    pub joiners: Vec<PlainId>,
    /// Starting members that never fail.
    pub stable_base: Vec<PlainId>,
    pub faults: Vec<Fault>,
    pub grain: Grain,
    /// The most that one schedule takes, before the faults stop.
    pub steps: Count,
    pub schedules: Count,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Fault {
    Crash,
    Leave,
    /// A node that has gone comes back under its id.
    Rejoin,
    /// A request times out although its target lives, or its reply is on the way.
    FalseSuspicion,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Grain {
    Operations,
    Messages,
    /// The two in turn.
    Both,
}

impl Default for Search {
    fn default() -> Self {
        Self {
            joiners: Vec::new(),
            stable_base: Vec::new(),
            faults: vec![Fault::Crash],
            grain: Grain::Both,
            steps: Count(100),
            schedules: Count(100_000),
        }
    }
}

impl Search {
    pub fn allows(&self, fault: Fault) -> bool {
        self.faults.contains(&fault)
    }

    /// The grain of one schedule, which is never [`Grain::Both`].
    pub fn grain_of(&self, schedule: u64) -> Grain {
        match self.grain {
            Grain::Both if schedule.is_multiple_of(2) => Grain::Operations,
            Grain::Both => Grain::Messages,
            only => only,
        }
    }

    pub(in crate::sim) fn validate(&self, setup: &Setup<'_>) -> Result<(), Invalid> {
        require!(
            (1..=MAX_STEPS).contains(&self.steps.0),
            "search.steps",
            "a schedule has from 1 to {MAX_STEPS} steps, not {}",
            self.steps.0
        );
        require!(
            (1..=MAX_SCHEDULES).contains(&self.schedules.0),
            "search.schedules",
            "a search has from 1 to {MAX_SCHEDULES} schedules, not {}",
            self.schedules.0
        );
        let ids = setup.ring.size().saturating_add(self.joiners.len());
        if ids > MAX_IDS {
            let message = format!(
                "this ring is too large to search: its members and joiners are {ids} ids, and the \
                 limit is {MAX_IDS}"
            );
            let help = "start with 3 or 4 `ring.members`, and as many `search.joiners`";
            return Err(Invalid::new("search", message).help(help.to_owned()));
        }
        validate_surroundings(setup)?;
        let searcher = Searcher::new(setup, self);
        self.validate_ids(setup, searcher.members())?;
        let has_moves =
            !self.joiners.is_empty() || self.allows(Fault::FalseSuspicion) || setup.has_layers();
        if !has_moves && !searcher.can_fail() {
            let reason = match self.allows(Fault::Crash) || self.allows(Fault::Leave) {
                true => "the stable base and the protocol's assumptions let no member fail",
                false => "`search.faults` lets no member fail",
            };
            let message = format!("nothing can happen in this search: nobody joins, and {reason}");
            let help = "name some free ids in `search.joiners`".to_owned();
            return Err(Invalid::new("search", message).help(help));
        }
        Ok(())
    }

    fn validate_ids(&self, setup: &Setup<'_>, members: &[PlainId]) -> Result<(), Invalid> {
        for (field, ids, are_members) in
            [("joiners", &self.joiners, false), ("stable_base", &self.stable_base, true)]
        {
            let mut seen = BTreeSet::new();
            for (position, &id) in ids.iter().enumerate() {
                let path = format!("search.{field}.{position}");
                setup.ring.validate_id(id, || path.clone())?;
                require!(seen.insert(id), path, "the id {id} is repeated");
                let wrong = if are_members { "is not in" } else { "is already in" };
                require!(
                    members.contains(&id) == are_members,
                    path,
                    "{id} {wrong} the starting ring"
                );
            }
        }
        let is_unguarded =
            setup.maintenance.is_some_and(|it| it.without.contains(&Safeguard::PrincipalGuard));
        require!(
            !is_unguarded || self.stable_base.len() <= setup.ring.list_length(),
            "search.stable_base",
            "a stable base does the work of `PrincipalGuard`, so taking that out would show nothing"
        );
        Ok(())
    }
}

fn validate_surroundings(setup: &Setup<'_>) -> Result<(), Invalid> {
    let Setup { ring, .. } = setup;
    require!(
        setup.maintenance.is_some(),
        "search",
        "a search needs a protocol: add a `maintenance` section, even an empty one"
    );
    require!(ring.ids_per_machine() == 1, "ring.virtual_nodes", "in a search a machine has one id");
    for (is_set, field) in [
        (!is_default(&ring.start), "ring.start"),
        (!ring.overrides.is_empty(), "ring.overrides"),
        (*setup.faults != Faults::default(), "faults"),
        (setup.churn.is_some(), "churn"),
        (!setup.script.is_empty(), "script"),
        (setup.network.loss.0 > 0.0, "network.loss"),
    ] {
        require!(
            !is_set,
            field,
            "`{field}` cannot go with `search`, which starts from an ideal ring and chooses every \
             fault itself"
        );
    }
    Ok(())
}
