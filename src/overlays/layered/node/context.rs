//! What a layer can do in a step, and what Chord sees of the world from inside it.

use super::{Event, Layer, Layered, Message, Report, Timer};
use crate::overlays::chord::node::lookup::Purpose;
use crate::overlays::chord::node::{self as chord, Chord};
use crate::protocol::{self, Address, Context, Input, LookupEvent, Peer, Protocol, Token, Traffic};
use crate::time::Time;

pub(crate) struct LayerContext<'a, L: Layer, C> {
    chord: &'a Chord<L::Id>,
    node: &'a mut chord::Node<L::Id>,
    inner: ChordContext<'a, L, C>,
}

/// Wraps what Chord sends and sets, and keeps what the layer is to hear of its lookups.
struct ChordContext<'a, L: Layer, C> {
    world: &'a mut C,
    events: Vec<Event<L>>,
}

impl<'a, L: Layer, C: Context<Layered<L>>> LayerContext<'a, L, C> {
    pub(super) fn new(
        chord: &'a Chord<L::Id>,
        node: &'a mut chord::Node<L::Id>,
        world: &'a mut C,
    ) -> Self {
        Self { chord, node, inner: ChordContext { world, events: Vec::new() } }
    }

    pub fn node(&self) -> &chord::Node<L::Id> {
        self.node
    }

    pub fn machine_of(&self, node: Address) -> u32 {
        self.inner.world.machine_of(node)
    }

    pub fn send(&mut self, to: Address, message: L::Message) {
        self.world().send(to, Message::Layer(message));
    }

    /// Sends the `message` that names `timer`, with the timeout and the retries of Chord's requests.
    pub fn request(
        &mut self,
        to: Address,
        timer: L::Timer,
        message: impl FnOnce(Token) -> L::Message,
    ) {
        let patience = self.chord.rules.routing.patience(|| self.inner.world.round_trip(to));
        patience.request(self.world(), to, Timer::Layer(timer), |it| Message::Layer(message(it)));
    }

    pub fn cancel_timer(&mut self, token: Token) -> Option<L::Timer> {
        self.world().cancel_timer(token)?.of_the_layer()
    }

    /// Has Chord look `key` up. It ends in [`Event::Found`], or else `pending` fires as a timer.
    pub fn look_up(&mut self, key: L::Id, pending: L::Timer) {
        let token =
            self.inner.world.set_timer(*self.chord.rules.routing.deadline, Timer::Layer(pending));
        let mut step = chord::Step::new(self.node, &self.chord.rules, &mut self.inner);
        step.start_lookup(key, Purpose::Wrapper(token), None);
    }

    /// Leaves a user's lookup to Chord, with `via` as its first hop if there is one.
    pub fn look_up_for_user(&mut self, key: L::Id, ticket: Token, via: Option<Peer<L::Id>>) {
        let mut step = chord::Step::new(self.node, &self.chord.rules, &mut self.inner);
        step.start_lookup(key, Purpose::User(ticket), via);
    }

    pub fn node_and_world(&mut self) -> (&chord::Node<L::Id>, &mut C) {
        (self.node, self.inner.world)
    }

    pub fn report(&mut self, report: L::Report) {
        self.world().report(protocol::Report::Overlay(Report::Layer(report)));
    }

    pub(super) fn world(&mut self) -> &mut C {
        self.inner.world
    }

    pub(super) fn pass_to_chord(&mut self, input: Input<Chord<L::Id>>) {
        self.chord.step(self.node, input, &mut self.inner);
    }

    pub(super) fn take_event(&mut self) -> Option<Event<L>> {
        self.inner.events.pop()
    }
}

impl<L: Layer, C: Context<Layered<L>>> ChordContext<'_, L, C> {
    fn end_lookup(&mut self, token: Token, found: Option<(Address, Peer<L::Id>)>) {
        let Some(pending) = self.world.cancel_timer(token).and_then(Timer::of_the_layer) else {
            return;
        };
        self.events.push(match found {
            Some((referrer, owner)) => Event::Found { pending, referrer, owner },
            None => Event::Timer(pending),
        });
    }
}

impl<L: Layer, C: Context<Layered<L>>> Context<Chord<L::Id>> for ChordContext<'_, L, C> {
    fn now(&self) -> Time {
        self.world.now()
    }

    fn send(&mut self, to: Address, message: chord::Message<L::Id>) {
        self.world.send(to, Message::Chord(message));
    }

    fn set_timer(&mut self, after: Time, timer: chord::Timer<L::Id>) -> Token {
        self.world.set_timer(after, Timer::Chord(timer))
    }

    fn cancel_timer(&mut self, token: Token) -> Option<chord::Timer<L::Id>> {
        if let Timer::Chord(timer) = self.world.cancel_timer(token)? { Some(timer) } else { None }
    }

    fn is_timer_set(&self, token: Token) -> bool {
        self.world.is_timer_set(token)
    }

    fn machine_of(&self, node: Address) -> u32 {
        self.world.machine_of(node)
    }

    fn round_trip(&self, peer: Address) -> Option<Time> {
        self.world.round_trip(peer)
    }

    fn traffic(&mut self) -> &mut Traffic {
        self.world.traffic()
    }

    fn is_tracing(&self) -> bool {
        self.world.is_tracing()
    }

    fn report_lookup(&mut self, ticket: Token, event: LookupEvent<'_, L::Id>) {
        match event {
            _ if !L::TAKES_LOOKUPS => {}
            LookupEvent::Ended { answer: Ok(owner), .. } => {
                self.events.push(Event::Answered(owner))
            }
            LookupEvent::HopSilent(silent) | LookupEvent::OwnerSilent(silent) => {
                self.events.push(Event::Missed(silent))
            }
            _ => {}
        }
        self.world.report_lookup(ticket, event);
    }

    fn report(&mut self, report: protocol::Report<chord::Report<L::Id>>) {
        use protocol::Report::{JoinFailed, Joined, Overlay};
        match report {
            Joined => self.world.report(Joined),
            JoinFailed => self.world.report(JoinFailed),
            Overlay(chord::Report::Found { token, found }) => self.end_lookup(token, found),
            Overlay(report) => self.world.report(Overlay(Report::Chord(report))),
        }
    }
}
