//! The step of the Rings layers, which see every input before Chord and any other layer do.

use std::mem;

use super::listener::{Listener, RingChange};
use super::{Command, Message, OwnMessage, Report, RingsNetwork, Stacked, State, Timer};
use crate::base::{Space, Time};
use crate::layers::rings_network::{Key, Peer};
use crate::layers::stack::{Below, ChordStep, Event, LayerContext, PartContext};
use crate::overlays::chord::node as chord;
use crate::overlays::chord::node::lookup::Routing;
use crate::overlays::chord::node::maintenance::{self, Neighbors, Task};
use crate::protocol::{self, Address, Context, Input, Token};

/// One step in progress. Each layer adds its handlers to this, in its own folder.
pub(super) struct Step<'a> {
    pub protocol: &'a RingsNetwork,
    pub node: &'a mut chord::Node<Key>,
    pub below: Below<'a, Key>,
    pub now: Time,
    pub context: Listener<'a>,
}

impl<'a> Step<'a> {
    pub fn new<'c: 'a>(
        protocol: &'a RingsNetwork,
        state: &'a mut State,
        context: LayerContext<'c, Key>,
    ) -> Self {
        let LayerContext { node, below, world } = context;
        let (now, me, (change, outbox)) = (world.now(), node.peer().address(), Default::default());
        Self { protocol, node, below, now, context: Listener { world, state, me, change, outbox } }
    }

    pub fn take(&mut self, input: Input<Stacked>) {
        if let Input::Message { from, .. } = input {
            self.state().last_link = Some(from);
        }
        self.dispatch(input);
        // Each of these can queue work for the others, so they run until all are idle.
        while self.process_ring_change()
            || self.process_link_outcome()
            || self.admit_next()
            || self.send_next()
        {}
        self.update_ranges();
    }

    /// Takes a message that came directly, or wrapped in a message of the links layer.
    pub fn receive(&mut self, from: Address, message: Message) {
        self.dispatch(Input::Message { from, message });
    }

    fn dispatch(&mut self, input: Input<Stacked>) {
        match Event::<RingsNetwork>::of(input) {
            Event::Message { from, message: OwnMessage::Links(it) } => {
                self.on_links_message(from, *it)
            }
            Event::Message { from, message: OwnMessage::Topics(it) } => {
                self.on_topics_message(from, *it)
            }
            Event::Message { from, message: OwnMessage::Inbox(it) } => {
                self.on_inbox_message(from, *it)
            }
            Event::Timer(_) if self.protocol.has_ended => {}
            Event::Timer(Timer::Links(timer)) => self.on_links_timer(timer),
            Event::Timer(Timer::Ranges(timer)) => self.on_ranges_timer(timer),
            Event::Timer(Timer::Topics(reading)) => self.read_next_replica(reading),
            Event::Timer(Timer::Inbox(timer)) => self.on_fetch_failed(timer),
            Event::Found(_, None) if self.protocol.has_ended => {}
            Event::Found(pending, found) => {
                self.on_storer_found(
                    pending,
                    found.map(|(storer, owner)| (self.protocol.peer_at(storer), owner)),
                );
            }
            Event::Command(Command::Links(command)) => self.on_links_command(command),
            Event::Command(Command::Topics(command)) => self.on_topics_command(command),
            Event::Command(Command::Inbox(command)) => self.on_inbox_command(command),
            Event::Other(input) => self.on_others_input(input),
        }
    }

    /// It is meant for Chord, or for another layer.
    fn on_others_input(&mut self, input: Input<Stacked>) {
        match input {
            Input::Message {
                message:
                    Message::Chord(chord::Message::Maintenance(maintenance::Message::View(
                        token,
                        neighbors,
                    ))),
                ..
            } => return self.on_neighbors(token, neighbors),
            Input::Task { task, .. }
                if self.protocol.ranges.is_some()
                    && let Some(task @ (Task::FixFingers | Task::FillFingers)) = Task::of(task) =>
            {
                return self.run_ranges_task(task);
            }
            Input::Leave if self.protocol.inbox.is_some() => self.close_chain(),
            _ => {}
        }
        if let Some(input) = self.intercept(input) {
            self.below.pass_on(self.node, input, &mut self.context);
        }
    }

    /// A peer's neighbors can bring candidates for links, and a proof for fingers.
    fn on_neighbors(&mut self, token: Token, neighbors: Neighbors<Key>) {
        let (reporter, was_awaited) = (neighbors.owner(), self.node.awaits(token));
        let names_me = neighbors.predecessor() == Some(self.me());
        if self.protocol.links.is_some() {
            self.take_report(token, neighbors);
        } else {
            let message = maintenance::Message::View(token, neighbors);
            self.with_chord(|chord| chord.on_maintenance_message(reporter.address(), &message));
        }
        if was_awaited && names_me && self.node.table.successor() == Some(reporter) {
            self.prove_locally(reporter);
        }
    }

    /// Returns whether Chord had changed anything.
    fn process_ring_change(&mut self) -> bool {
        let change = mem::take(&mut self.context.change);
        if change == RingChange::default() {
            return false;
        }
        if change.joined {
            self.take_first_links_as_hints();
        }
        if change.successors {
            self.take_successor_as_hint();
        }
        if self.protocol.inbox.is_some() {
            self.on_inbox_ring_changed(change.successors);
        }
        true
    }

    /// Returns whether a message was waiting.
    fn send_next(&mut self) -> bool {
        let Some((to, message)) = self.context.outbox.pop_front() else { return false };
        if let Some(message) = self.send_indirectly(to, message) {
            self.context.world.send(to, message);
        }
        true
    }
}

/// Helpers that every layer uses.
impl<'a> Step<'a> {
    pub fn with_chord(&mut self, act: impl FnOnce(&mut ChordStep<'_, '_, Key>)) {
        self.below.with_chord(self.node, &mut self.context, act);
    }

    pub fn me(&self) -> Peer {
        self.node.peer()
    }

    pub fn state(&mut self) -> &mut State {
        self.context.state
    }

    pub fn lacks_link(&self, peer: Address) -> bool {
        !self.context.is_connected(peer)
    }

    /// The time by this node's own clock.
    pub fn clock(&self) -> Time {
        self.now + self.context.state.skew
    }

    pub fn routing(&self) -> &'a Routing {
        &self.below.chord.rules.routing
    }

    pub fn space(&self) -> Space {
        self.below.chord.rules.maintenance.as_ref().expect("the layers need a protocol").space
    }

    pub fn send(&mut self, to: Address, message: OwnMessage) {
        self.world().send(to, message);
    }

    pub fn set_timer(&mut self, after: Time, timer: Timer) -> Token {
        self.world().set_timer(after, timer)
    }

    pub fn cancel_timer(&mut self, token: Token) -> Option<Timer> {
        self.world().cancel_timer(token)
    }

    pub fn report(&mut self, report: Report) {
        self.world().report(protocol::Report::Overlay(report));
    }

    fn world(&mut self) -> PartContext<'_, RingsNetwork> {
        PartContext::of(&mut self.context)
    }
}
