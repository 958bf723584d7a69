//! The step of a node that has layers. Plain Chord runs inside it unchanged.

use std::mem;

use super::interposer::{Interposer, RingChange};
use super::{Chord, Command, Message, Node, Report, RingsNetwork, State, Timer};
use crate::id::Space;
use crate::overlays::chord::node as chord;
use crate::overlays::chord::node::lookup::Routing;
use crate::overlays::chord::node::maintenance::{self, Neighbors, Task};
use crate::overlays::rings_network::{Key, Peer};
use crate::protocol::{self, Address, Context, Input, Protocol, Token};
use crate::time::Time;

/// One step in progress. Each layer adds its handlers to this, in its own folder.
pub(super) struct Step<'a> {
    pub protocol: &'a RingsNetwork,
    pub node: &'a mut chord::Node<Key>,
    pub now: Time,
    pub context: Interposer<'a>,
}

impl<'a> Step<'a> {
    pub fn new(
        protocol: &'a RingsNetwork,
        node: &'a mut Node,
        world: &'a mut dyn Context<RingsNetwork>,
    ) -> Self {
        let (now, me, Node { chord, state }) = (world.now(), node.peer().address(), node);
        let (change, found, outbox) = Default::default();
        Self {
            protocol,
            node: chord,
            now,
            context: Interposer { world, state, me, change, found, outbox },
        }
    }

    pub fn take(&mut self, input: Input<RingsNetwork>) {
        for (traffic, input) in self.inputs_to_take(input) {
            *self.context.traffic() = traffic;
            if let Input::Message { from, .. } = input {
                self.state().last_link = Some(from);
            }
            self.dispatch(input);
            // Each of these can queue work for the others, so they run until all are idle.
            while self.process_ring_change()
                || self.process_ended_lookups()
                || self.process_link_outcome()
                || self.admit_next()
                || self.send_next()
            {}
            self.update_ranges();
        }
    }

    /// Takes a message that came directly, or wrapped in a message of the links layer.
    pub fn receive(&mut self, from: Address, message: Message) {
        match message {
            Message::Links(message) => self.on_links_message(from, *message),
            Message::Topics(message) => self.on_topics_message(from, *message),
            Message::Inbox(message) => self.on_inbox_message(from, *message),
            Message::Chord(chord::Message::Maintenance(maintenance::Message::Neighbors(
                token,
                neighbors,
            ))) => {
                self.on_neighbors(token, neighbors);
            }
            Message::Chord(message) => self.pass_to_chord(Input::Message { from, message }),
        }
    }

    fn dispatch(&mut self, input: Input<RingsNetwork>) {
        match input {
            Input::Message { from, message } => self.receive(from, message),
            Input::Timer(timer) => self.on_timer(timer),
            Input::Command(Command::Suspend(lasting)) => self.suspend(lasting),
            Input::Command(Command::Links(command)) => self.on_links_command(command),
            Input::Command(Command::Topics(command)) => self.on_topics_command(command),
            Input::Command(Command::Inbox(command)) => self.on_inbox_command(command),
            Input::Lookup { key, ticket } => self.pass_to_chord(Input::Lookup { key, ticket }),
            Input::Join { bootstrap } => self.pass_to_chord(Input::Join { bootstrap }),
            Input::Leave => {
                if self.protocol.inbox.is_some() {
                    self.close_chain();
                }
                self.pass_to_chord(Input::Leave);
            }
            Input::Task { task, random } => match Task::of(task) {
                task @ (Task::FixFingers | Task::FillFingers) if self.protocol.ranges.is_some() => {
                    self.run_ranges_task(task)
                }
                _ => self.pass_to_chord(Input::Task { task, random }),
            },
        }
    }

    fn on_timer(&mut self, timer: Timer) {
        match timer {
            Timer::Chord(timer) => self.pass_to_chord(Input::Timer(timer)),
            _ if self.protocol.has_ended => {}
            Timer::Lookup(pending) => self.on_storer_found(pending, None),
            // A longer suspension has overtaken the one that set it.
            Timer::Resume(_) => {}
            Timer::Links(timer) => self.on_links_timer(timer),
            Timer::Ranges(timer) => self.on_ranges_timer(timer),
            Timer::Topics(reading) => self.read_next_replica(reading),
            Timer::Inbox(timer) => self.on_fetch_failed(timer),
        }
    }

    fn pass_to_chord(&mut self, input: Input<Chord>) {
        if let Some(input) = self.intercept(input) {
            self.protocol.chord.step(self.node, input, &mut self.context);
        }
    }

    /// A peer's neighbors can bring candidates for links, and a proof for fingers.
    fn on_neighbors(&mut self, token: Token, neighbors: Neighbors<Key>) {
        let (reporter, was_awaited) = (neighbors.owner(), self.node.awaits(token));
        let names_me = neighbors.predecessor() == Some(self.me());
        if self.protocol.links.is_some() {
            self.take_report(token, neighbors);
        } else {
            let message = maintenance::Message::Neighbors(token, neighbors);
            self.chord().on_maintenance_message(reporter.address(), &message);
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
    pub fn chord(&mut self) -> chord::Step<'_, Key, Interposer<'a>> {
        chord::Step::new(self.node, &self.protocol.chord.rules, &mut self.context)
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
        &self.protocol.chord.rules.routing
    }

    pub fn space(&self) -> Space {
        self.protocol.chord.rules.maintenance.as_ref().expect("the layers need a protocol").space
    }

    pub fn send(&mut self, to: Address, message: Message) {
        self.context.send_any(to, message);
    }

    pub fn set_timer(&mut self, after: Time, timer: Timer) -> Token {
        self.context.world.set_timer(after, timer)
    }

    pub fn cancel_timer(&mut self, token: Token) -> Option<Timer> {
        self.context.world.cancel_timer(token)
    }

    pub fn report(&mut self, report: Report) {
        self.context.world.report(protocol::Report::Overlay(report));
    }
}
