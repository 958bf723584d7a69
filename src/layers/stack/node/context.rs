//! What a layer can do in a step, and how it can stand between the world and all that is below it.

use std::any::Any;
use std::marker::PhantomData;

use super::{AnyLayer, Layer, Message, Part, Report, Stack, Timer};
use crate::base::{Id, Time};
use crate::overlays::chord::node::lookup::Purpose;
use crate::overlays::chord::node::{self as chord, Chord};
use crate::protocol::{self, Address, Context, Input, LookupEvent, Peer, Protocol, Token, Traffic};

pub(crate) struct LayerContext<'a, I: Id> {
    pub node: &'a mut chord::Node<I>,
    pub below: Below<'a, I>,
    pub world: &'a mut dyn Context<Stack<I>>,
}

/// The layers after one, and Chord.
pub(crate) struct Below<'a, I> {
    pub chord: &'a Chord<I>,
    pub(super) layers: &'a [Box<dyn AnyLayer<I>>],
    pub(super) states: &'a mut [Box<dyn Any>],
}

/// The world as Chord or one layer sees it.
pub(crate) struct PartContext<'a, P: Part>(&'a mut dyn Context<Stack<P::Id>>, PhantomData<P>);

pub(crate) type ChordStep<'s, 'a, I> = chord::Step<'s, I, PartContext<'a, Chord<I>>>;

impl<I: Id> Below<'_, I> {
    pub fn pass_on(
        &mut self,
        node: &mut chord::Node<I>,
        input: Input<Stack<I>>,
        world: &mut dyn Context<Stack<I>>,
    ) {
        let is_chords = matches!(
            input,
            Input::Message { message: Message::Chord(_), .. } | Input::Timer(Timer::Chord(_))
        );
        if let Some(next) = self.layers.iter().position(|layer| !is_chords || layer.watches_chord())
        {
            let (state, states) = self.states.split_at_mut(next + 1);
            let below = Below { chord: self.chord, layers: &self.layers[next + 1..], states };
            return self.layers[next].step(
                &mut *state[next],
                input,
                LayerContext { node, below, world },
            );
        }
        let input = match input {
            Input::Message { from, message: Message::Chord(message) } => {
                Input::Message { from, message }
            }
            Input::Timer(Timer::Chord(timer)) => Input::Timer(timer),
            Input::Lookup { key, ticket } => Input::Lookup { key, ticket },
            Input::Join { bootstrap } => Input::Join { bootstrap },
            Input::Leave => Input::Leave,
            Input::Task { task, random } => Input::Task { task, random },
            Input::Message { .. } | Input::Timer(_) | Input::Command(_) => {
                unreachable!("a layer takes all that is its own")
            }
        };
        self.chord.step(node, input, &mut PartContext::of(world));
    }

    /// Has Chord do something in the midst of a layer's step.
    pub fn with_chord(
        &self,
        node: &mut chord::Node<I>,
        world: &mut dyn Context<Stack<I>>,
        act: impl FnOnce(&mut ChordStep<'_, '_, I>),
    ) {
        act(&mut chord::Step::new(node, &self.chord.rules, &mut PartContext::of(world)));
    }

    /// Has Chord look `key` up, starting at `via` if there is one. The layer gets `pending` back in a later
    /// step, by the deadline.
    pub fn look_up<L: Layer<Id = I>>(
        &self,
        node: &mut chord::Node<I>,
        world: &mut dyn Context<Stack<I>>,
        (key, via): (I, Option<Peer<I>>),
        pending: L::Pending,
    ) {
        let timer = Timer::Lookup { pending: Box::new(pending), found: None };
        let token = world.set_timer(self.chord.rules.timeouts.deadline, timer);
        self.with_chord(node, world, |chord| chord.start_lookup(key, Purpose::Layer(token), via));
    }
}

impl<I: Id> LayerContext<'_, I> {
    pub fn pass_on(&mut self, input: Input<Stack<I>>) {
        self.below.pass_on(self.node, input, self.world);
    }
}

impl<'a, P: Part> PartContext<'a, P> {
    pub fn of(world: &'a mut dyn Context<Stack<P::Id>>) -> Self {
        Self(world, PhantomData)
    }
}

/// The methods of [`Context`] that go straight to the world that `$world` and `$world_mut` give.
macro_rules! pass_through {
    ($id:ty, $this:ident, $world:expr, $world_mut:expr) => {
        fn now(&$this) -> Time {
            $world.now()
        }

        fn is_timer_set(&$this, token: Token) -> bool {
            $world.is_timer_set(token)
        }

        fn machine_of(&$this, node: Address) -> u32 {
            $world.machine_of(node)
        }

        fn round_trip(&$this, peer: Address) -> Option<Time> {
            $world.round_trip(peer)
        }

        fn sender(&$this, from: Address) -> Option<Peer<$id>> {
            $world.sender(from)
        }

        fn traffic(&mut $this) -> &mut Traffic {
            $world_mut.traffic()
        }

        fn is_tracing(&$this) -> bool {
            $world.is_tracing()
        }
    };
}

impl<P: Part> Context<P> for PartContext<'_, P> {
    pass_through!(P::Id, self, self.0, self.0);

    fn send(&mut self, to: Address, message: P::Message) {
        self.0.send(to, P::message(message));
    }

    fn set_timer(&mut self, after: Time, timer: P::Timer) -> Token {
        self.0.set_timer(after, P::timer(timer))
    }

    fn cancel_timer(&mut self, token: Token) -> Option<P::Timer> {
        P::own_timer(self.0.cancel_timer(token)?)
    }

    fn is_connected(&self, peer: Address) -> bool {
        self.0.is_connected(peer)
    }

    fn report_lookup(&mut self, ticket: Token, event: LookupEvent<'_, P::Id>) {
        self.0.report_lookup(ticket, event);
    }

    fn report(&mut self, report: protocol::Report<P::Report>) {
        self.0.report(match report {
            protocol::Report::Joined => protocol::Report::Joined,
            protocol::Report::JoinFailed => protocol::Report::JoinFailed,
            protocol::Report::Overlay(report) => protocol::Report::Overlay(P::report(report)),
        });
    }
}

/// What a layer hands to those below it in the world's place, so as to hear or change what they do.
pub(crate) trait Interposer {
    type Id: Id;

    fn world(&self) -> &dyn Context<Stack<Self::Id>>;

    fn world_mut(&mut self) -> &mut dyn Context<Stack<Self::Id>>;

    fn on_send(&mut self, to: Address, message: Message<Self::Id>) {
        self.world_mut().send(to, message);
    }

    fn on_report(&mut self, report: protocol::Report<Report<Self::Id>>) {
        self.world_mut().report(report);
    }

    fn on_lookup_event(&mut self, _event: &LookupEvent<'_, Self::Id>) {}

    fn connects(&self, peer: Address) -> bool {
        self.world().is_connected(peer)
    }
}

impl<T: Interposer> Context<Stack<T::Id>> for T {
    pass_through!(T::Id, self, self.world(), self.world_mut());

    fn send(&mut self, to: Address, message: Message<T::Id>) {
        self.on_send(to, message);
    }

    fn set_timer(&mut self, after: Time, timer: Timer<T::Id>) -> Token {
        self.world_mut().set_timer(after, timer)
    }

    fn cancel_timer(&mut self, token: Token) -> Option<Timer<T::Id>> {
        self.world_mut().cancel_timer(token)
    }

    fn is_connected(&self, peer: Address) -> bool {
        self.connects(peer)
    }

    fn report_lookup(&mut self, ticket: Token, event: LookupEvent<'_, T::Id>) {
        self.on_lookup_event(&event);
        self.world_mut().report_lookup(ticket, event);
    }

    fn report(&mut self, report: protocol::Report<Report<T::Id>>) {
        self.on_report(report);
    }
}
