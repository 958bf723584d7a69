//! A Chord node: one step function over its own state.
//!
//! To read the lookup, start at `lookup/rule.rs`. `maintenance/` has a file for each protocol.

pub(crate) mod lookup;
pub(crate) mod maintenance;
mod message;
mod slots;
mod table;
#[cfg(test)]
mod tests;

use std::convert::Infallible;
use std::marker::PhantomData;

pub(crate) use message::{Message, Report, Timer, traffic};
pub(crate) use slots::Slots;
pub(crate) use table::{Entry, Table};

use crate::base::{Id, Time, cache};
use crate::protocol::{self, Address, Context, Input, Peer, Protocol, Timeouts, Token, Vocabulary};
use lookup::Routing;
use maintenance::{Neighbors, Task};

/// The protocol, on ids that fit in an `I`.
pub(crate) struct Chord<I> {
    pub rules: Rules,
    id: PhantomData<I>,
}

/// The settings that every node of a ring shares.
pub(crate) struct Rules {
    pub routing: Routing,
    pub timeouts: Timeouts,
    pub slots: Slots,
    /// Whether a node takes the members that it hears from as fingers.
    pub learns: bool,
    /// Whether nodes keep a list or a predecessor, which lie outside their rows in memory.
    pub reads_outside_rows: bool,
    /// `None` on a frozen ring.
    pub maintenance: Option<maintenance::Rules>,
}

pub(crate) struct Node<I> {
    pub table: Table<I>,
    /// Most nodes of a frozen ring never need any.
    memory: Option<Box<Memory<I>>>,
}

/// What a node keeps besides its table.
struct Memory<I> {
    maintenance: maintenance::State<I>,
    lookups: Option<Box<lookup::Memory<I>>>,
}

/// One step in progress: a node, and what it can do. An overlay that wraps Chord makes these too.
pub(crate) struct Step<'a, I, C> {
    node: &'a mut Node<I>,
    rules: &'a Rules,
    now: Time,
    context: &'a mut C,
}

impl<I> Chord<I> {
    pub fn new(rules: Rules) -> Self {
        Self { rules, id: PhantomData }
    }
}

impl<I: Id> Vocabulary for Chord<I> {
    type Id = I;
    type Message = Message<I>;
    type Timer = Timer<I>;
    type Command = Infallible;
    type Report = Report<I>;

    fn lookup_behind(timer: &Timer<I>) -> Option<Token> {
        if let Timer::Lookup(timer) = timer { timer.ticket() } else { None }
    }
}

impl<I: Id> Protocol for Chord<I> {
    type Node = Node<I>;

    #[inline(always)]
    fn step(&self, node: &mut Node<I>, input: Input<Self>, context: &mut impl Context<Self>) {
        let mut step = Step::new(node, &self.rules, context);
        match input {
            Input::Message { from, message } => step.on_message(from, message),
            Input::Timer(Timer::Lookup(timer)) => step.on_lookup_timeout(timer),
            Input::Timer(Timer::Maintenance(timer)) => step.on_maintenance_timeout(timer),
            Input::Timer(Timer::Repeat(repeat)) => repeat.fire(step.context),
            Input::Lookup { key, ticket } => {
                step.start_lookup(key, lookup::Purpose::User(ticket), None)
            }
            Input::Join { bootstrap } => step.join(bootstrap),
            Input::Leave => step.leave(),
            Input::Task { task, random } => {
                Task::of(task).into_iter().for_each(|it| step.run_task(it, random))
            }
        }
    }
}

impl<I: Id> Node<I> {
    pub fn new(table: Table<I>, maintenance: Option<maintenance::State<I>>) -> Self {
        let memory = maintenance.map(|maintenance| Box::new(Memory { maintenance, lookups: None }));
        Self { table, memory }
    }

    pub fn peer(&self) -> Peer<I> {
        self.table.owner()
    }

    pub fn predecessor(&self) -> Option<Peer<I>> {
        self.memory.as_ref()?.maintenance.predecessor
    }

    pub fn neighbors(&self) -> Neighbors<I> {
        Neighbors::new(self.peer(), self.predecessor(), self.table.successors())
    }

    /// A joiner has no list until it is a member.
    pub fn has_joined(&self) -> bool {
        !self.table.successors().is_empty()
    }

    #[inline(always)]
    pub(super) fn prefetch(&self) {
        self.table.prefetch();
        cache::prefetch_start(self.memory.as_deref().map_or(std::ptr::null(), std::ptr::from_ref));
    }

    fn memory(&mut self) -> &mut Memory<I> {
        let maintenance = || maintenance::State::new(None, Vec::new());
        self.memory
            .get_or_insert_with(|| Box::new(Memory { maintenance: maintenance(), lookups: None }))
    }
}

impl<I: Id> protocol::Node for Node<I> {
    type Id = I;

    #[inline]
    fn peer(&self) -> Peer<I> {
        self.peer()
    }

    fn known(&self) -> impl Iterator<Item = Address> {
        self.table.entries().filter(|peer| peer.is_real()).map(|peer| peer.address())
    }

    fn others_known(&self) -> usize {
        self.table.others_known()
    }
}

impl<'a, I: Id, C: Context<Chord<I>>> Step<'a, I, C> {
    #[inline]
    pub fn new(node: &'a mut Node<I>, rules: &'a Rules, context: &'a mut C) -> Self {
        Self { node, rules, now: context.now(), context }
    }

    #[inline(always)]
    fn on_message(&mut self, from: Address, message: Message<I>) {
        if self.rules.learns && !message.is_from_a_leaver() {
            self.learn_from(from);
        }
        match message {
            Message::Lookup(message) => self.on_lookup_message(from, message),
            Message::Maintenance(message) => self.on_maintenance_message(from, &message),
            Message::Ping(token) => self.acknowledge(from, token),
            Message::Ack(token) => self.on_ack(token),
        }
    }

    /// Sends the `message` that names `timer`, which fires once that and its `retries` have gone
    /// unanswered, or at the `limit`.
    #[inline(always)]
    fn request(
        &mut self,
        to: Address,
        retries: u32,
        limit: Time,
        timer: Timer<I>,
        message: impl FnOnce(Token) -> Message<I>,
    ) -> Token {
        Timeouts { retries, deadline: limit, ..self.rules.timeouts }.request(
            self.context,
            to,
            timer,
            message,
        )
    }

    fn acknowledge(&mut self, sender: Address, token: Token) {
        self.context.send(sender, Message::Ack(token));
    }

    fn on_ack(&mut self, token: Token) {
        if let Some(Timer::Lookup(timer)) = self.context.cancel_timer(token) {
            self.on_lookup_ack(timer);
        }
    }

    fn report(&mut self, report: Report<I>) {
        self.context.report(protocol::Report::Overlay(report));
    }

    fn me(&self) -> Peer<I> {
        self.node.peer()
    }
}
