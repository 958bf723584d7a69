//! A ring of a user's program, as an overlay: what it can be told, and what only the built-in node can do.

use super::Program;
use crate::base::{Invalid, PlainId};
use crate::overlays::chord::inspect::AnyWorld;
use crate::overlays::chord::node::maintenance::{FingerMode, Protocol};
use crate::overlays::{Abilities, Forecast, Overlay, Usage, Watch, chord, custom};
use crate::sim::random::RunSeed;
use crate::sim::search::Profile;
use crate::sim::{Action, RoundTrips, Setup};

pub(crate) struct ProgramRing(chord::Settings);

impl ProgramRing {
    /// A program gets the ticks of the 2003 paper, and is held to that protocol's invariants.
    pub fn new(mut chord: chord::Settings) -> Self {
        if let Some(maintenance) = &mut chord.maintenance {
            (maintenance.protocol, maintenance.fingers) =
                (Protocol::Chord2003, FingerMode::OnePerRound);
        }
        Self(chord)
    }
}

impl Overlay for ProgramRing {
    fn name(&self) -> String {
        "The program".to_owned()
    }

    fn mention(&self) -> String {
        "the program".to_owned()
    }

    fn usage(&self, path: &str) -> Usage {
        match path.split_once('.') {
            // A program knows a node by its id alone, so it can hold no wrong address.
            Some(("faults", "dead_fingers")) => Usage::Refused,
            Some(
                ("ring", "successors" | "start" | "overrides")
                | ("faults", _)
                | ("maintenance", "stabilize" | "fix_fingers" | "check_predecessor" | "stable_base"),
            ) => Usage::Taken,
            Some(("maintenance", "protocol" | "fingers")) => Usage::Superseded,
            Some(
                ("routing", "style" | "on_timeout" | "via_successors" | "confirm")
                | ("maintenance", "evict"),
            ) => Usage::Ignored,
            _ => Usage::Refused,
        }
    }

    fn abilities(&self) -> Abilities {
        Abilities {
            can_be_explored: true,
            has_chords_paths: true,
            is_under_test: true,
            arguments: " -- PROGRAM",
            ..Abilities::default()
        }
    }

    fn ring(&self) -> Option<&chord::Settings> {
        Some(&self.0)
    }

    fn message_names(&self) -> Vec<&'static str> {
        vec![custom::MESSAGE_NAME]
    }

    fn complete(&self, setup: &mut Setup<'_>) {
        self.0.complete(setup);
    }

    fn validate(&self, setup: &Setup<'_>, repeats: u64) -> Result<(), Invalid> {
        self.0.validate(setup, repeats)
    }

    fn refusal_of(&self, action: &Action) -> Option<String> {
        use chord::Action::{CheckPredecessor, FixFingers, Stabilize};
        let is_known = matches!(
            chord::Action::of(action),
            Some(Stabilize(_) | FixFingers(_) | CheckPredecessor(_))
        );
        let why = "this is the built-in node's; a program has `Stabilize`, `FixFingers` and `CheckPredecessor`";
        (!is_known).then(|| why.to_owned())
    }

    fn named_nodes(&self) -> Vec<(String, PlainId)> {
        self.0.named_nodes()
    }

    fn forecast(&self, setup: &Setup<'_>, round_trips: &RoundTrips) -> Forecast {
        Forecast {
            warnings: Vec::from_iter(setup.late_replies(round_trips)),
            ..self.0.forecast(setup, round_trips)
        }
    }

    fn describe_to(&self, profile: &mut Profile) {
        self.0.describe_to(profile);
        profile.hides_requests = true;
    }

    fn world(&self, setup: &Setup<'_>, seed: RunSeed, watch: Watch) -> AnyWorld {
        AnyWorld::Chord(super::world(&self.0.on(setup), seed, watch))
    }

    fn check_at_hand(&self) -> Result<(), Invalid> {
        if Program::is_appointed() {
            return Program::check().map_err(|error| Invalid { path: "overlay".to_owned(), error });
        }
        let help = "name it after `--`, as in `-- python3 node.py`, or use the built-in node with `--set overlay=Chord`";
        Err(Invalid::new("overlay", "this is for a user's program, and none was given")
            .help(help.to_owned()))
    }
}
