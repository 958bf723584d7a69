//! Chord and its layers, as one overlay.

use std::any::Any;

use super::node::AnyLayer;
use super::{Layer, Node, Stack};
use crate::base::{Id, Invalid, PlainId, Wide};
use crate::overlays::chord::inspect::{AnyWorld, ChordWorld};
use crate::overlays::chord::node::Chord;
use crate::overlays::chord::{self, RingChecker};
use crate::overlays::{Abilities, Forecast, Overlay, Usage, Watch};
use crate::sim::random::RunSeed;
use crate::sim::search::Profile;
use crate::sim::{Action, Attendant, Checker, NodeStore, RoundTrips, Setup, Workload, World};

/// A layer with its settings. Most of these add the layer's part to the same method of [`Overlay`].
#[expect(unused_variables, reason = "the defaults do nothing")]
pub(crate) trait LayerSettings {
    /// `None` for a path that is not its business.
    fn usage(&self, path: &str) -> Option<Usage> {
        None
    }

    /// What the whole overlay is called, if the layer gives it its name.
    fn name(&self) -> Option<&'static str> {
        None
    }

    fn limit(&self, abilities: &mut Abilities) {}

    fn message_names(&self) -> Vec<&'static str>;

    fn complete(&self, setup: &mut Setup<'_>) {}

    fn validate(&self, setup: &chord::Setup<'_>, repeats: u64) -> Result<(), Invalid>;

    /// Whether a script's `action` is for this layer.
    fn takes(&self, action: &Action) -> bool;

    fn named_nodes(&self) -> Vec<(String, PlainId)> {
        Vec::new()
    }

    /// About how many bytes it adds to a run.
    fn memory(&self, setup: &chord::Setup<'_>) -> f64;

    fn describe_to(&self, profile: &mut Profile) {}

    fn add_to_wide(&self, stack: &mut Builder<'_, Wide>);

    /// The same on a ring of up to 64 bits. Returns false if the layer is only compiled for wide ids.
    fn add_to_narrow(&self, stack: &mut Builder<'_, u64>) -> bool {
        false
    }
}

pub(crate) struct Layered {
    pub chord: chord::Settings,
    /// From the one that is nearest to the network.
    pub layers: Vec<Box<dyn LayerSettings>>,
}

/// Gives a layer's state for a slot of the starting ring.
type StateAt = Box<dyn FnMut(usize) -> Box<dyn Any>>;

/// The layers of one run, as they are added.
pub(crate) struct Builder<'a, I: Id> {
    pub setup: chord::Setup<'a>,
    pub seed: RunSeed,
    layers: Vec<(Box<dyn AnyLayer<I>>, StateAt)>,
    attendants: Vec<Attendant<Stack<I>>>,
}

impl<'a, I: Id> Builder<'a, I> {
    pub fn add<L: Layer<Id = I>>(
        &mut self,
        layer: L,
        mut state_at: impl FnMut(usize) -> L::State + 'static,
    ) {
        self.layers.push((Box::new(layer), Box::new(move |slot| Box::new(state_at(slot)))));
    }

    pub fn watch(&mut self, checker: impl Checker<Stack<I>>) {
        self.attendants.push(Attendant::Checker(Box::new(checker)));
    }

    pub fn drive(&mut self, workload: impl Workload<Stack<I>>) {
        self.attendants.push(Attendant::Workload(Box::new(workload)));
    }

    fn new(setup: chord::Setup<'a>, seed: RunSeed) -> Self {
        Self { setup, seed, layers: Vec::new(), attendants: Vec::new() }
    }

    fn world(self, watch: Watch) -> Box<dyn ChordWorld> {
        let Self { setup, seed, layers, mut attendants } = self;
        let (layers, mut states): (_, Vec<_>) = layers.into_iter().unzip();
        let around = |(slot, chord): (usize, Option<_>)| {
            Some(Node::new(chord?, states.iter_mut().map(|it| it(slot))))
        };
        World::new(
            &setup,
            seed,
            watch.traces_lookups(),
            Stack { chord: Chord::new(setup.rules()), layers },
            |start| {
                NodeStore::new(
                    chord::starting_nodes(&setup, start, seed, watch).enumerate().map(around),
                )
            },
            |world| {
                attendants.insert(0, RingChecker::attend(&setup, seed, world));
                attendants
            },
        )
    }
}

impl Overlay for Layered {
    fn name(&self) -> String {
        self.layers
            .iter()
            .find_map(|layer| layer.name())
            .map_or_else(|| self.chord.name(), str::to_owned)
    }

    fn usage(&self, path: &str) -> Usage {
        self.layers.iter().find_map(|layer| layer.usage(path)).unwrap_or(self.chord.usage(path))
    }

    fn abilities(&self) -> Abilities {
        let mut abilities = self.chord.abilities();
        self.layers.iter().for_each(|layer| layer.limit(&mut abilities));
        abilities
    }

    fn ring(&self) -> Option<&chord::Settings> {
        Some(&self.chord)
    }

    fn message_names(&self) -> Vec<&'static str> {
        self.chord
            .message_names()
            .into_iter()
            .chain(self.layers.iter().flat_map(|it| it.message_names()))
            .collect()
    }

    fn complete(&self, setup: &mut Setup<'_>) {
        self.chord.complete(setup);
        self.layers.iter().for_each(|layer| layer.complete(setup));
    }

    fn validate(&self, setup: &Setup<'_>, repeats: u64) -> Result<(), Invalid> {
        self.chord.validate(setup, repeats)?;
        self.layers.iter().try_for_each(|layer| layer.validate(&self.chord.on(setup), repeats))
    }

    fn refusal_of(&self, action: &Action) -> Option<String> {
        self.chord
            .refusal_of(action)
            .filter(|_| !self.layers.iter().any(|layer| layer.takes(action)))
    }

    fn named_nodes(&self) -> Vec<(String, PlainId)> {
        self.chord
            .named_nodes()
            .into_iter()
            .chain(self.layers.iter().flat_map(|it| it.named_nodes()))
            .collect()
    }

    fn forecast(&self, setup: &Setup<'_>, round_trips: &RoundTrips) -> Forecast {
        let of_layers: f64 = self.layers.iter().map(|it| it.memory(&self.chord.on(setup))).sum();
        let of_chord = self.chord.forecast(setup, round_trips);
        Forecast { memory: of_chord.memory.saturating_add(of_layers as u64), ..of_chord }
    }

    fn describe_to(&self, profile: &mut Profile) {
        self.chord.describe_to(profile);
        self.layers.iter().for_each(|layer| layer.describe_to(profile));
    }

    fn world(&self, setup: &Setup<'_>, seed: RunSeed, watch: Watch) -> AnyWorld {
        let mut narrow = Builder::new(self.chord.on(setup), seed);
        if setup.ids.space().is_narrow()
            && self.layers.iter().all(|it| it.add_to_narrow(&mut narrow))
        {
            return AnyWorld::Chord(narrow.world(watch));
        }
        let mut wide = Builder::new(self.chord.on(setup), seed);
        self.layers.iter().for_each(|layer| layer.add_to_wide(&mut wide));
        AnyWorld::Chord(wide.world(watch))
    }
}
