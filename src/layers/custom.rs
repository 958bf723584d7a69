//! A user's protocol that runs over Chord, as a layer.

use std::convert::Infallible;

use super::stack::{
    self, Builder, Event, Interposer, Layer, LayerContext, LayerSettings, PartContext, Stack,
};
use crate::base::{Id, Invalid, Wide};
use crate::overlays::chord::node::lookup::Purpose;
use crate::overlays::custom::{self, Adapter, Custom, Node, OwnChecker, Protocol, Runs, Sample};
use crate::overlays::{Abilities, chord};
use crate::protocol::{Context, Input, LookupEvent, Peer, TaskId, Traffic};
use crate::sim::search::Profile;
use crate::sim::{Action, Setup};

impl<P: Protocol> LayerSettings for Custom<P> {
    fn name(&self) -> Option<&'static str> {
        Some(P::NAME)
    }

    fn limit(&self, abilities: &mut Abilities) {
        *abilities = Self::abilities_alone();
    }

    fn message_names(&self) -> Vec<&'static str> {
        Self::names_of_messages()
    }

    fn complete(&self, setup: &mut Setup<'_>) {
        self.add_tasks_to(setup);
    }

    fn validate(&self, setup: &chord::Setup<'_>, _: u64) -> Result<(), Invalid> {
        self.validate_settings(setup)
    }

    fn takes(&self, action: &Action) -> bool {
        self.has_task(action)
    }

    fn memory(&self, setup: &chord::Setup<'_>) -> f64 {
        Self::memory(self, setup) as f64
    }

    fn describe_to(&self, profile: &mut Profile) {
        self.describe_tasks_to(profile);
    }

    fn add_to_wide(&self, stack: &mut Builder<'_, Wide>) {
        add(self, stack);
    }

    fn add_to_narrow(&self, stack: &mut Builder<'_, u64>) -> bool {
        add(self, stack);
        true
    }
}

fn add<P: Protocol, I: Id>(custom: &Custom<P>, stack: &mut Builder<'_, I>) {
    let (setup, seed) = (stack.setup, stack.seed);
    stack.add(Adapter::new(custom.0.clone(), &setup, seed), custom.starting_nodes(&setup, seed));
    stack.watch(OwnChecker::new(custom.0.clone()));
}

impl<P: Protocol, I: Id> Layer for Adapter<P, I> {
    type State = Node<P, I>;
    type Pending = Infallible;

    const MAINTENANCE_TRAFFIC: &[(Traffic, &str)] = &[(custom::TASKS, "tasks")];
    const COMES_TO_REST: bool = false;

    fn joiner(&self, me: Peer<I>) -> Node<P, I> {
        self.joiner(me)
    }

    fn step(&self, own: &mut Node<P, I>, input: Input<Stack<I>>, context: LayerContext<'_, I>) {
        let LayerContext { node, mut below, world } = context;
        let (mut for_own, mut for_below) = match Event::<Self>::of(input) {
            Event::Message { from, message } => (Some(Input::Message { from, message }), None),
            Event::Timer(timer) => (Some(Input::Timer(timer)), None),
            Event::Other(Input::Lookup { key, ticket }) => {
                (Some(Input::Lookup { key, ticket }), None)
            }
            Event::Other(Input::Task { task, random })
                if task.number >= TaskId::FIRST_OF_A_LAYER =>
            {
                (Some(Input::Task { task, random }), None)
            }
            Event::Other(Input::Leave) => (Some(Input::Leave), Some(Input::Leave)),
            Event::Other(input) => (None, Some(input)),
        };
        let mut listener = Listener::<P, I> { world, heard: Vec::new() };
        // The protocol may leave lookups to Chord, and hears of those that end there at once.
        loop {
            let (heard, me) = (listener.heard.pop(), own.me);
            let mut world = PartContext::of(listener.world);
            let context = self.context(me, &mut world, Some(node));
            let for_chord = match (for_own.take(), heard) {
                (Some(input), _) => self.take(own, input, context),
                (_, Some(input)) => self.give(own, input, context),
                _ if let Some(input) = for_below.take() => {
                    below.pass_on(node, input, &mut listener);
                    continue;
                }
                _ => return,
            };
            for (ticket, key, via) in for_chord {
                below.with_chord(node, &mut listener, |chord| {
                    chord.start_lookup(key, Purpose::User(ticket), via)
                });
            }
        }
    }
}

/// Hears how the users' lookups fare in Chord.
struct Listener<'a, P: Protocol, I: Id> {
    world: &'a mut dyn Context<Stack<I>>,
    heard: Vec<custom::Input<P, I>>,
}

impl<P: Protocol, I: Id> Interposer for Listener<'_, P, I> {
    type Id = I;

    fn world(&self) -> &dyn Context<Stack<I>> {
        self.world
    }

    fn world_mut(&mut self) -> &mut dyn Context<Stack<I>> {
        self.world
    }

    fn on_lookup_event(&mut self, event: &LookupEvent<'_, I>) {
        match *event {
            LookupEvent::Ended { answer: Ok(owner), .. } => {
                self.heard.push(custom::Input::ChordAnswered(owner))
            }
            LookupEvent::HopSilent(silent) | LookupEvent::OwnerSilent(silent) => {
                self.heard.push(custom::Input::ChordMissed(silent))
            }
            _ => {}
        }
    }
}

impl<P: Protocol, I: Id> Runs<P> for Stack<I> {
    fn own(node: &stack::Node<I>) -> &Node<P, I> {
        node.state()
    }

    fn sample(report: &stack::Report<I>) -> Option<&Sample> {
        report.of_layer()
    }
}
