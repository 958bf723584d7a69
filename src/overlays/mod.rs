//! Who routes: a folder for each overlay, and what the floors above may ask of one.

pub(crate) mod chord;
pub(crate) mod custom;
pub(crate) mod kademlia;
pub(crate) mod program;
pub(crate) mod storage;
pub mod workbench;

use crate::base::{Invalid, PlainId, Result};
use crate::sim::random::RunSeed;
use crate::sim::search::Profile;
use crate::sim::{Action, RoundTrips, Setup};
use chord::inspect::AnyWorld;

/// An overlay with its settings. `setup` is always the engine's, as [`Overlay::complete`] has left it.
pub(crate) trait Overlay {
    /// As a sentence would start with it.
    fn name(&self) -> String;

    /// As the middle of a sentence would have it.
    fn mention(&self) -> String {
        format!("`{}`", self.name())
    }

    /// What it makes of a section or a field that is not the engine's, such as `ring.base`.
    fn usage(&self, path: &str) -> Usage;

    fn abilities(&self) -> Abilities;

    /// Its Chord, if its nodes keep a Chord ring. It can then be drawn, and must heal in a search.
    fn ring(&self) -> Option<&chord::Settings>;

    /// What a script may call its messages.
    fn message_names(&self) -> Vec<&'static str>;

    /// Tells the engine of its tasks and its workload.
    fn complete(&self, setup: &mut Setup<'_>);

    /// Whether its own settings suit the first `repeats` runs. Those of the engine are valid.
    fn validate(&self, setup: &Setup<'_>, repeats: u64) -> Result<(), Invalid>;

    /// Why a script cannot have it do `action`, if it cannot. The engine's own actions are not asked about.
    fn refusal_of(&self, action: &Action) -> Option<String>;

    /// The starting nodes that its settings name, each with its path.
    fn named_nodes(&self) -> Vec<(String, PlainId)> {
        Vec::new()
    }

    fn forecast(&self, setup: &Setup<'_>, round_trips: &RoundTrips) -> Forecast;

    /// Adds its tasks and its hard cases to what a search knows.
    fn describe_to(&self, profile: &mut Profile);

    /// The world at time zero.
    fn world(&self, setup: &Setup<'_>, seed: RunSeed, watch: Watch) -> AnyWorld;

    /// Fails if it needs something from outside the scenario that is not there, or has gone wrong.
    fn check_at_hand(&self) -> Result<(), Invalid> {
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Usage {
    Taken,
    /// It has a value of its own, which goes without saying.
    Superseded,
    /// The same, but the user would not expect that.
    Ignored,
    Refused,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Abilities {
    /// Whether its lookups go by the built-in rule alone, so that each hop can be explained.
    pub explains_hops: bool,
    /// Whether its lookups depend on nothing but the ring, so that one can stand for a whole arc.
    pub can_be_explored: bool,
    /// Whether its paths are meant to be as long as in the Chord papers.
    pub has_chords_paths: bool,
    /// Whether its hops count the step to the owner, which Chord's do not.
    pub counts_the_owner: bool,
    /// Whether its nodes are under test, so that a failed run is worth a diagnosis.
    pub is_under_test: bool,
    /// What a command needs after its scenario to run it.
    pub arguments: &'static str,
}

/// How closely a run is looked at.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Watch {
    Metrics,
    Lookups,
    /// Every pointer, even those that a frozen ring has no use for.
    Pointers,
}

pub(crate) struct Forecast {
    /// Peak bytes for one run.
    pub memory: u64,
    /// Of settings that will make lookups fail.
    pub warnings: Vec<String>,
}

impl Watch {
    pub fn traces_lookups(self) -> bool {
        self == Self::Lookups
    }
}
