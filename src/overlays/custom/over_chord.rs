//! A user's protocol as a layer on Chord.

use std::convert::Infallible;

use super::adapter::{Adapter, Message, Node, Sample, Timer};
use super::{Input, Protocol, script};
use crate::id::Id;
use crate::overlays::layered::{self, Event, Layer, LayerContext, Layered};
use crate::protocol::{self, Address, Context, LookupEvent, Peer, Report, Token, Traffic};
use crate::time::Time;

impl<P: Protocol, I: Id> Layer for Adapter<P, I> {
    type Id = I;
    type State = Node<P, I>;
    type Message = Message<P, I>;
    type Timer = Timer<P, I>;
    type Command = Infallible;
    type Report = Sample;

    const MAINTENANCE_TRAFFIC: &[(Traffic, &str)] = &[(script::TASKS, "tasks")];
    const TAKES_LOOKUPS: bool = true;
    const IS_FOREIGN: bool = true;

    fn joiner(&self, me: Peer<I>) -> Node<P, I> {
        self.joiner(me)
    }

    fn step(
        &self,
        node: &mut Node<P, I>,
        event: Event<Self>,
        layer: &mut LayerContext<'_, Self, impl Context<Layered<Self>>>,
    ) {
        let (chord, world) = layer.node_and_world();
        let world = &mut AsLayer(world);
        let context = self.context(node.me, world, Some(chord));
        let mut take = |input, context| self.take(node, input, context);
        let for_chord = match event {
            Event::Message { from, message } => {
                take(protocol::Input::Message { from, message }, context)
            }
            Event::Timer(timer) => take(protocol::Input::Timer(timer), context),
            Event::Lookup { key, ticket } => take(protocol::Input::Lookup { key, ticket }, context),
            Event::Task(task) => take(protocol::Input::Task { task, random: 0 }, context),
            Event::Leave => take(protocol::Input::Leave, context),
            Event::Answered(owner) => self.give(node, Input::ChordAnswered(owner), context),
            Event::Missed(silent) => self.give(node, Input::ChordMissed(silent), context),
            Event::Found { .. } => Vec::new(),
        };
        for (ticket, key, via) in for_chord {
            layer.look_up_for_user(key, ticket, via);
        }
    }

    fn lookup_behind(timer: &Timer<P, I>) -> Option<Token> {
        <Self as protocol::Protocol>::lookup_behind(timer)
    }
}

/// The world, which takes what the protocol sends and sets as the layer's.
struct AsLayer<'a, C>(&'a mut C);

impl<P: Protocol, I: Id, C: Context<Layered<Adapter<P, I>>>> Context<Adapter<P, I>>
    for AsLayer<'_, C>
{
    fn now(&self) -> Time {
        self.0.now()
    }

    fn send(&mut self, to: Address, message: Message<P, I>) {
        self.0.send(to, layered::Message::Layer(message));
    }

    fn set_timer(&mut self, after: Time, timer: Timer<P, I>) -> Token {
        self.0.set_timer(after, layered::Timer::Layer(timer))
    }

    fn cancel_timer(&mut self, token: Token) -> Option<Timer<P, I>> {
        self.0.cancel_timer(token)?.of_the_layer()
    }

    fn is_timer_set(&self, token: Token) -> bool {
        self.0.is_timer_set(token)
    }

    fn machine_of(&self, node: Address) -> u32 {
        self.0.machine_of(node)
    }

    fn round_trip(&self, peer: Address) -> Option<Time> {
        self.0.round_trip(peer)
    }

    fn traffic(&mut self) -> &mut Traffic {
        self.0.traffic()
    }

    fn is_tracing(&self) -> bool {
        self.0.is_tracing()
    }

    fn report_lookup(&mut self, ticket: Token, event: LookupEvent<'_, I>) {
        self.0.report_lookup(ticket, event);
    }

    /// It is Chord that joins.
    fn report(&mut self, report: Report<Sample>) {
        if let Report::Overlay(sample) = report {
            self.0.report(Report::Overlay(layered::Report::Layer(sample)));
        }
    }
}
