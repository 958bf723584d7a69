//! A scenario's `search` section.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::{Schedule, Searcher};
use crate::base::{Count, Invalid, PlainId, require};
use crate::sim::{Action, Setup};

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

    /// Checks what can be without playing a step.
    pub fn validate(&self, setup: &Setup<'_>) -> Result<(), Invalid> {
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
        let ids = setup.ids.size().saturating_add(self.joiners.len());
        if ids > MAX_IDS {
            let message = format!(
                "this ring is too large to search: its members and joiners are {ids} ids, and the \
                 limit is {MAX_IDS}"
            );
            let help = "start with 3 or 4 `ring.members`, and as many `search.joiners`";
            return Err(Invalid::new("search", message).help(help.to_owned()));
        }
        require!(
            !setup.same_address || self.allows(Fault::Rejoin),
            "churn.same_address",
            "no node returns in this search: add `Rejoin` to `search.faults`"
        );
        validate_surroundings(setup)?;
        self.validate_ids(setup, &setup.starting_ids())
    }

    /// For a `field` that would damage the ring, if it `is_set`.
    pub fn refuse(is_set: bool, field: &str) -> Result<(), Invalid> {
        require!(
            !is_set,
            field,
            "`{field}` cannot go with `search`, which starts from an ideal ring and chooses every \
             fault itself"
        );
        Ok(())
    }

    fn validate_ids(&self, setup: &Setup<'_>, members: &[PlainId]) -> Result<(), Invalid> {
        for (field, ids, are_members) in
            [("joiners", &self.joiners, false), ("stable_base", &self.stable_base, true)]
        {
            let mut seen = FxHashSet::default();
            for (position, &id) in ids.iter().enumerate() {
                let path = format!("search.{field}.{position}");
                setup.ids.validate_id(id, || path.clone())?;
                require!(seen.insert(id), path, "the id {id} is repeated");
                let wrong = if are_members { "is not in" } else { "is already in" };
                require!(
                    members.contains(&id) == are_members,
                    path,
                    "{id} {wrong} the starting ring"
                );
            }
        }

        Ok(())
    }
}

fn validate_surroundings(setup: &Setup<'_>) -> Result<(), Invalid> {
    require!(
        setup.maintenance.is_some(),
        "search",
        "a search needs a protocol: add a `maintenance` section, even an empty one"
    );
    require!(
        setup.ids.ids_per_machine() == 1,
        "ring.virtual_nodes",
        "in a search a machine has one id"
    );
    for (is_set, field) in [
        (setup.churn.is_some(), "churn"),
        (!setup.script.is_empty(), "script"),
        (setup.network.loss.0 > 0.0, "network.loss"),
        (setup.network.queueing().is_some(), setup.network.queueing().unwrap_or_default()),
        (setup.network.obstacle().is_some(), setup.network.obstacle().unwrap_or_default()),
    ] {
        Search::refuse(is_set, field)?;
    }
    Ok(())
}

impl Searcher<'_> {
    /// Refuses a search in which nobody joins or fails, for an overlay with no moves of its own.
    pub fn require_a_step(&self) -> Result<(), Invalid> {
        let (search, trial) = (self.search, self.start(self.blank(0, Schedule::USUAL_PACE)));
        let mut departures =
            self.profile.members.iter().flat_map(|&id| [Action::crash(id), Action::leave(id)]);
        if !search.joiners.is_empty()
            || search.allows(Fault::FalseSuspicion)
            || departures.any(|step| trial.admit(step).is_some())
        {
            return Ok(());
        }
        let reason = match search.allows(Fault::Crash) || search.allows(Fault::Leave) {
            true => "the stable base and the protocol's assumptions let no member fail",
            false => "`search.faults` lets no member fail",
        };
        let message = format!("nothing can happen in this search: nobody joins, and {reason}");
        Err(Invalid::new("search", message)
            .help("name some free ids in `search.joiners`".to_owned()))
    }
}
