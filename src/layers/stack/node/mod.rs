//! A Chord node with each layer's state beside it.

mod context;
mod message;

use std::any::Any;
use std::borrow::Borrow;
use std::collections::VecDeque;

pub(crate) use context::{Below, ChordStep, Interposer, LayerContext, PartContext};
pub(crate) use message::{Command, Event, Message, Part, Report, Timer};

use crate::base::Id;
use crate::overlays::chord::node::{self as chord, Chord};
use crate::protocol::{self, Address, Context, Input, Peer, Protocol, Token, Traffic, Vocabulary};
use message::Found;

/// The rules of a layer. A value of it holds the settings that the nodes share. Its types tell its
/// messages, timers and reports from every other layer's.
pub(crate) trait Layer: Vocabulary {
    type State: 'static;
    /// What it will do once a lookup of its own has ended.
    type Pending: 'static;

    /// Its own classes of messages that count as maintenance, each with its metric's ending.
    const MAINTENANCE_TRAFFIC: &[(Traffic, &str)];
    /// False for a user's code.
    const COMES_TO_REST: bool = true;
    /// If not, Chord's messages and timers pass it by, and its state need not be fetched from memory.
    const WATCHES_CHORD: bool = true;

    fn joiner(&self, me: Peer<Self::Id>) -> Self::State;

    /// Whether random lookups may start on a `machine`.
    fn has_users(&self, _machine: u32) -> bool {
        true
    }

    /// Gets every input that the layers before it have passed on. [`Event::of`] says whose it is.
    fn step(
        &self,
        state: &mut Self::State,
        input: Input<Stack<Self::Id>>,
        context: LayerContext<'_, Self::Id>,
    );
}

/// The same with its types erased.
pub(crate) trait AnyLayer<I: Id>: Any {
    fn maintenance_traffic(&self) -> &'static [(Traffic, &'static str)];
    fn comes_to_rest(&self) -> bool;
    fn watches_chord(&self) -> bool;
    fn has_users(&self, machine: u32) -> bool;
    fn joiner(&self, me: Peer<I>) -> Box<dyn Any>;
    fn step(&self, state: &mut dyn Any, input: Input<Stack<I>>, context: LayerContext<'_, I>);
}

pub(crate) struct Stack<I> {
    pub chord: Chord<I>,
    pub(super) layers: Vec<Box<dyn AnyLayer<I>>>,
}

pub(crate) struct Node<I> {
    pub chord: chord::Node<I>,
    /// One for each layer.
    states: Box<[Box<dyn Any>]>,
}

/// Keeps the ends of the layers' lookups until the step that brought them is over.
struct EndedLookups<'a, I: Id> {
    world: &'a mut dyn Context<Stack<I>>,
    ended: VecDeque<(Token, Found<I>)>,
}

impl<L: Layer> AnyLayer<L::Id> for L {
    fn maintenance_traffic(&self) -> &'static [(Traffic, &'static str)] {
        L::MAINTENANCE_TRAFFIC
    }

    fn comes_to_rest(&self) -> bool {
        L::COMES_TO_REST
    }

    fn watches_chord(&self) -> bool {
        L::WATCHES_CHORD
    }

    fn has_users(&self, machine: u32) -> bool {
        Layer::has_users(self, machine)
    }

    fn joiner(&self, me: Peer<L::Id>) -> Box<dyn Any> {
        Box::new(Layer::joiner(self, me))
    }

    fn step(
        &self,
        state: &mut dyn Any,
        input: Input<Stack<L::Id>>,
        context: LayerContext<'_, L::Id>,
    ) {
        Layer::step(
            self,
            state.downcast_mut().expect("each layer made its own state"),
            input,
            context,
        );
    }
}

impl<I: Id> Stack<I> {
    /// It must be among them.
    pub fn layer<L: Layer>(&self) -> &L {
        self.layers
            .iter()
            .find_map(|it| (&**it as &dyn Any).downcast_ref())
            .expect("the layer is on")
    }

    pub fn layer_mut<L: Layer>(&mut self) -> &mut L {
        self.layers
            .iter_mut()
            .find_map(|it| (&mut **it as &mut dyn Any).downcast_mut())
            .expect("the layer is on")
    }
}

impl<I: Id> Vocabulary for Stack<I> {
    type Id = I;
    type Message = Message<I>;
    type Timer = Timer<I>;
    type Command = Command;
    type Report = Report<I>;

    fn lookup_behind(timer: &Timer<I>) -> Option<Token> {
        match timer {
            Timer::Chord(timer) => Chord::lookup_behind(timer),
            Timer::Layer { ticket, .. } => *ticket,
            Timer::Lookup { .. } => None,
        }
    }
}

impl<I: Id> Protocol for Stack<I> {
    type Node = Node<I>;

    fn step(&self, node: &mut Node<I>, input: Input<Self>, world: &mut impl Context<Self>) {
        let mut below =
            Below { chord: &self.chord, layers: &self.layers, states: &mut node.states };
        let mut world = EndedLookups { world, ended: VecDeque::new() };
        below.pass_on(&mut node.chord, input, &mut world);
        while let Some((token, found)) = world.ended.pop_front() {
            if let Some(Timer::Lookup { pending, .. }) = world.cancel_timer(token) {
                below.pass_on(
                    &mut node.chord,
                    Input::Timer(Timer::Lookup { pending, found }),
                    &mut world,
                );
            }
        }
    }
}

impl<I: Id> Interposer for EndedLookups<'_, I> {
    type Id = I;

    fn world(&self) -> &dyn Context<Stack<I>> {
        self.world
    }

    fn world_mut(&mut self) -> &mut dyn Context<Stack<I>> {
        self.world
    }

    fn on_report(&mut self, report: protocol::Report<Report<I>>) {
        match report {
            protocol::Report::Overlay(Report::Chord(chord::Report::Found { token, found })) => {
                self.ended.push_back((token, found))
            }
            report => self.world.report(report),
        }
    }
}

impl<I: Id> Node<I> {
    pub fn new(chord: chord::Node<I>, states: impl Iterator<Item = Box<dyn Any>>) -> Self {
        Self { chord, states: states.collect() }
    }

    pub fn peer(&self) -> Peer<I> {
        self.chord.peer()
    }

    /// The state of a layer that is on.
    pub fn state<S: 'static>(&self) -> &S {
        self.states.iter().find_map(|state| state.downcast_ref()).expect("the layer is on")
    }

    pub fn state_mut<S: 'static>(&mut self) -> &mut S {
        self.states.iter_mut().find_map(|state| state.downcast_mut()).expect("the layer is on")
    }
}

impl<I: Id> protocol::Node for Node<I> {
    type Id = I;

    fn peer(&self) -> Peer<I> {
        self.peer()
    }

    fn known(&self) -> impl Iterator<Item = Address> {
        self.chord.known()
    }
}

impl<I> Borrow<chord::Node<I>> for Node<I> {
    fn borrow(&self) -> &chord::Node<I> {
        &self.chord
    }
}
