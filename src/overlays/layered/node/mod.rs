//! A Chord node with a layer's state beside it. Each input goes to one of the two.

mod context;
mod message;

use std::borrow::Borrow;

pub(crate) use context::LayerContext;
pub(crate) use message::{Message, Report, Timer};

use crate::id::Id;
use crate::overlays::chord::node::{self as chord, Chord};
use crate::protocol::{
    self, Address, Context, Input, Peer, Protocol, TaskId, Token, Traffic, Wire,
};

/// The rules of a layer. A value of it holds the settings that the nodes share.
pub(crate) trait Layer: Sized + 'static {
    type Id: Id;
    type State;
    type Message: Wire + Clone + 'static;
    type Timer;
    type Command;
    type Report;

    /// Its own classes of messages that count as maintenance, each with its metric's ending.
    const MAINTENANCE_TRAFFIC: &[(Traffic, &str)];

    /// Whether it gets the users' lookups in Chord's place, and hears how those that it passes on fare.
    const TAKES_LOOKUPS: bool = false;
    /// Whether it is a user's code.
    const IS_FOREIGN: bool = false;

    fn joiner(&self, me: Peer<Self::Id>) -> Self::State;

    fn step(
        &self,
        state: &mut Self::State,
        event: Event<Self>,
        context: &mut LayerContext<'_, Self, impl Context<Layered<Self>>>,
    );

    /// The ticket of the user's lookup that cannot end without the node that set `timer`.
    fn lookup_behind(_timer: &Self::Timer) -> Option<Token> {
        None
    }
}

/// What a layer is asked to react to.
pub(crate) enum Event<L: Layer> {
    Message {
        from: Address,
        message: L::Message,
    },
    Timer(L::Timer),
    Command(L::Command),
    /// The lookup that was started with `pending` has ended at `referrer`, which named `owner`.
    Found {
        pending: L::Timer,
        referrer: Address,
        owner: Peer<L::Id>,
    },
    /// The node is about to leave gracefully.
    Leave,
    /// A round of one of its own tasks.
    Task(TaskId),
    /// The rest are only for a layer that takes lookups.
    Lookup {
        key: L::Id,
        ticket: Token,
    },
    Answered(Peer<L::Id>),
    Missed(Peer<L::Id>),
}

pub(crate) struct Layered<L: Layer> {
    pub chord: Chord<L::Id>,
    pub layer: L,
}

pub(crate) struct Node<L: Layer> {
    chord: chord::Node<L::Id>,
    /// Boxed, so that a hop, which never reads it, does not fetch it.
    pub state: Box<L::State>,
}

impl<L: Layer> Protocol for Layered<L> {
    type Id = L::Id;
    type Node = Node<L>;
    type Message = Message<L>;
    type Timer = Timer<L>;
    type Command = L::Command;
    type Report = Report<L>;

    fn step(&self, node: &mut Node<L>, input: Input<Self>, world: &mut impl Context<Self>) {
        let Node { chord, state } = node;
        let context = &mut LayerContext::new(&self.chord, chord, world);
        let mut to_layer = |event, context: &mut _| self.layer.step(state, event, context);
        match input {
            Input::Message { from, message: Message::Chord(message) } => {
                context.pass_to_chord(Input::Message { from, message });
            }
            Input::Message { from, message: Message::Layer(message) } => {
                to_layer(Event::Message { from, message }, context);
            }
            Input::Timer(Timer::Chord(timer)) => context.pass_to_chord(Input::Timer(timer)),
            Input::Timer(Timer::Layer(timer)) => to_layer(Event::Timer(timer), context),
            Input::Timer(Timer::Repeat(repeat)) => repeat.fire(context.world()),
            Input::Command(command) => to_layer(Event::Command(command), context),
            Input::Lookup { key, ticket } if L::TAKES_LOOKUPS => {
                to_layer(Event::Lookup { key, ticket }, context)
            }
            Input::Task { task, .. } if task.number >= TaskId::FIRST_OF_A_WRAPPER => {
                to_layer(Event::Task(task), context)
            }
            Input::Lookup { key, ticket } => context.pass_to_chord(Input::Lookup { key, ticket }),
            Input::Join { bootstrap } => context.pass_to_chord(Input::Join { bootstrap }),
            Input::Task { task, random } => context.pass_to_chord(Input::Task { task, random }),
            Input::Leave => {
                to_layer(Event::Leave, context);
                context.pass_to_chord(Input::Leave);
            }
        }
        while let Some(event) = context.take_event() {
            to_layer(event, context);
        }
    }

    fn lookup_behind(timer: &Timer<L>) -> Option<Token> {
        match timer {
            Timer::Chord(timer) => Chord::lookup_behind(timer),
            Timer::Layer(timer) => L::lookup_behind(timer),
            Timer::Repeat(_) => None,
        }
    }
}

impl<L: Layer> Node<L> {
    pub fn new(chord: chord::Node<L::Id>, state: L::State) -> Self {
        Self { chord, state: Box::new(state) }
    }
}

impl<L: Layer> protocol::Node for Node<L> {
    type Id = L::Id;

    fn peer(&self) -> Peer<L::Id> {
        self.chord.peer()
    }

    fn known(&self) -> impl Iterator<Item = Address> {
        self.chord.known()
    }
}

impl<L: Layer> Borrow<chord::Node<L::Id>> for Node<L> {
    fn borrow(&self) -> &chord::Node<L::Id> {
        &self.chord
    }
}
