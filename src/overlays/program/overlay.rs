//! A ring of a user's program, as an overlay: what it can be told, and what only the built-in node can do.

use super::Program;
use crate::base::{Invalid, PlainId, require};
use crate::overlays::chord::inspect::AnyWorld;
use crate::overlays::chord::node::maintenance::{FingerMode, Protocol};
use crate::overlays::storage::{self, Store};
use crate::overlays::{Abilities, Forecast, Overlay, Usage, Watch, chord, custom};
use crate::sim::random::RunSeed;
use crate::sim::search::Profile;
use crate::sim::{Action, RoundTrips, Setup};

/// Each is read at the end.
const MOST_VALUES: u64 = 100_000;

pub(crate) struct ProgramRing {
    chord: chord::Settings,
    store: Option<Store>,
}

impl ProgramRing {
    /// A program gets the ticks of the 2003 paper, and is held to that protocol's invariants.
    pub fn new(mut chord: chord::Settings, store: Option<Store>) -> Self {
        if let Some(maintenance) = &mut chord.maintenance {
            (maintenance.protocol, maintenance.fingers) =
                (Protocol::Chord2003, FingerMode::OnePerRound);
        }
        Self { chord, store }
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
            // A program knows a node by its id alone, so it can hold no dead finger.
            Some(
                ("ring", "successors" | "start" | "overrides")
                | ("faults", "successors_repaired" | "missing_fingers" | "levels" | "newcomers")
                | ("maintenance", "stabilize" | "fix_fingers" | "check_predecessor" | "stable_base"),
            ) => Usage::Taken,
            Some(("maintenance", "protocol" | "fingers")) => Usage::Superseded,
            Some(
                ("routing", "style" | "on_timeout" | "via_successors" | "confirm")
                | ("maintenance", "evict"),
            ) => Usage::Ignored,
            None if path == "store" => Usage::Taken,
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
        Some(&self.chord)
    }

    fn message_names(&self) -> Vec<&'static str> {
        vec![custom::MESSAGE_NAME]
    }

    fn complete(&self, setup: &mut Setup<'_>) {
        self.chord.complete(setup);
        setup.has_workload = self.store.is_some();
    }

    fn validate(&self, setup: &Setup<'_>, repeats: u64) -> Result<(), Invalid> {
        self.chord.validate(setup, repeats)?;
        let Some(store) = &self.store else { return Ok(()) };
        for (field, is_set) in [
            ("store.read_copies", store.read_copies.is_some()),
            (
                "store.write_copies",
                store.write_copies.is_some() && setup.search.is_none() && !store.judge_writes,
            ),
            ("store.value_bytes", store.value_bytes != Store::default().value_bytes),
            ("store.keep_on_return", store.keep_on_return),
            ("store.without", !store.without.is_empty()),
        ] {
            require!(
                !is_set,
                field,
                "`{field}` is for the built-in store, and the program has no use for it"
            );
        }
        require!(
            store.values.0 <= MOST_VALUES,
            "store.values",
            "a program is given at most {MOST_VALUES} values"
        );
        store.validate(&self.chord.on(setup), repeats)
    }

    fn refusal_of(&self, action: &Action) -> Option<String> {
        use chord::Action::{CheckPredecessor, FixFingers, Stabilize};
        let is_known = matches!(
            chord::Action::of(action),
            Some(Stabilize(_) | FixFingers(_) | CheckPredecessor(_))
        );
        let why = "this is the built-in node's; a program has `Stabilize`, `FixFingers` and `CheckPredecessor`";
        (!is_known && action.of_overlay::<storage::Action>().is_none()).then(|| why.to_owned())
    }

    fn named_nodes(&self) -> Vec<(String, PlainId)> {
        self.chord.named_nodes()
    }

    fn forecast(&self, setup: &Setup<'_>, round_trips: &RoundTrips) -> Forecast {
        Forecast {
            warnings: Vec::from_iter(setup.late_replies(round_trips)),
            ..self.chord.forecast(setup, round_trips)
        }
    }

    fn describe_to(&self, profile: &mut Profile) {
        self.chord.describe_to(profile);
        (profile.hides_requests, profile.has_moves) = (true, self.store.is_some());
    }

    fn world(&self, setup: &Setup<'_>, seed: RunSeed, watch: Watch) -> AnyWorld {
        AnyWorld::Chord(super::world(&self.chord.on(setup), self.store.as_ref(), seed, watch))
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
