//! Plain Chord, as an overlay.

use super::inspect::AnyWorld;
use super::node::Chord;
use super::{Action, MESSAGE_NAMES, RingChecker, Settings, starting_nodes};
use crate::base::{Invalid, PlainId, notation, with_id_type};
use crate::overlays::{Abilities, Forecast, Overlay, Usage, Watch};
use crate::sim::random::RunSeed;
use crate::sim::search::Profile;
use crate::sim::{self, NodeStore, RoundTrips, Setup, World};

impl Overlay for Settings {
    fn name(&self) -> String {
        self.maintenance.as_ref().map_or("Chord".to_owned(), |it| notation::write(&it.protocol))
    }

    fn usage(&self, path: &str) -> Usage {
        // A whole section that is not Chord's belongs to a layer.
        if path.contains('.') { Usage::Taken } else { Usage::Refused }
    }

    fn abilities(&self) -> Abilities {
        Abilities {
            explains_hops: self.routing.paths.0 == 1,
            can_be_explored: true,
            has_chords_paths: self.ring.base.0 == 2,
            ..Abilities::default()
        }
    }

    fn ring(&self) -> Option<&Settings> {
        Some(self)
    }

    fn message_names(&self) -> Vec<&'static str> {
        MESSAGE_NAMES.to_vec()
    }

    fn complete(&self, setup: &mut Setup<'_>) {
        setup.timeouts = self.routing.timeouts();
        setup.maintenance = self.maintenance.as_ref().map(|it| it.timing(&self.ring));
    }

    fn validate(&self, setup: &Setup<'_>, _: u64) -> Result<(), Invalid> {
        self.on(setup).validate()
    }

    fn refusal_of(&self, action: &sim::Action) -> Option<String> {
        Action::of(action).is_none().then(|| "the overlay has no such task or action".to_owned())
    }

    fn named_nodes(&self) -> Vec<(String, PlainId)> {
        self.ring.named_nodes()
    }

    fn forecast(&self, setup: &Setup<'_>, round_trips: &RoundTrips) -> Forecast {
        self.on(setup).forecast(round_trips)
    }

    fn describe_to(&self, profile: &mut Profile) {
        super::search::describe(self, profile);
    }

    fn world(&self, engine: &Setup<'_>, seed: RunSeed, watch: Watch) -> AnyWorld {
        let setup = &self.on(engine);
        AnyWorld::Chord(with_id_type!(engine.ids.space(), I => World::new(
            engine,
            seed,
            watch.traces_lookups(),
            Chord::<I>::new(setup.rules()),
            |start| NodeStore::new(starting_nodes(setup, start, seed, watch)),
            |world| vec![RingChecker::attend(setup, seed, world)],
        )))
    }
}
