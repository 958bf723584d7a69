//! A node that stores values: those of its own arc, and those of the few arcs before it.

mod hand_over;
mod holdings;
mod message;
mod read;
mod repair;

use std::marker::PhantomData;

pub(crate) use holdings::{Arc, Holdings, Value};
pub(crate) use message::{Command, MESSAGE_NAMES, Message, Pending, Served, Timer, traffic};

use crate::base::Id;
use crate::layers::stack::{Event, Layer, LayerContext, PartContext, Stack};
use crate::protocol::{Address, Input, Peer, Token, Traffic, Vocabulary};
use message::Copies;
use repair::Lease;

pub(crate) struct Rules<I> {
    replicas: usize,
    value_bytes: u64,
    waits_for_acknowledgement: bool,
    id: PhantomData<I>,
}

pub(crate) struct State<I> {
    pub holdings: Holdings<I>,
    /// The last that Chord knew, which is where the node's own arc starts.
    pub predecessor: Option<I>,
    leases: Vec<Lease<I>>,
}

/// One step in progress.
struct Step<'s, 'a, I: Id> {
    rules: &'s Rules<I>,
    state: &'s mut State<I>,
    context: LayerContext<'a, I>,
}

impl<I> Rules<I> {
    pub fn new(replicas: usize, value_bytes: u64, waits_for_acknowledgement: bool) -> Self {
        Self { replicas, value_bytes, waits_for_acknowledgement, id: PhantomData }
    }
}

impl<I> Default for State<I> {
    fn default() -> Self {
        Self { holdings: Holdings::default(), predecessor: None, leases: Vec::new() }
    }
}

impl<I: Id> Vocabulary for Rules<I> {
    type Id = I;
    type Message = Message<I>;
    type Timer = Timer<I>;
    type Command = Command<I>;
    type Report = Served;
}

impl<I: Id> Layer for Rules<I> {
    type State = State<I>;
    type Pending = Pending<I>;

    const MAINTENANCE_TRAFFIC: &[(Traffic, &str)] = &[(traffic::REPAIR, "store")];

    fn joiner(&self, _: Peer<I>) -> State<I> {
        State::default()
    }

    fn step(&self, state: &mut State<I>, input: Input<Stack<I>>, mut context: LayerContext<'_, I>) {
        let event = match Event::<Self>::of(input) {
            Event::Other(input) if !matches!(input, Input::Leave) => return context.pass_on(input),
            own => own,
        };
        state.predecessor = context.node.predecessor().map(Peer::id).or(state.predecessor);
        let mut step = Step { rules: self, state, context };
        match event {
            Event::Command(Command::Repair { random }) => step.repair(random),
            Event::Command(Command::Read { value, serial }) => step.read(value, serial),
            Event::Message { from, message: Message::Repair(it) } => {
                step.on_repair_message(from, *it)
            }
            Event::Message { from, message: Message::Read(it) } => step.on_read_message(from, it),
            Event::Found(Pending::Read(read), Some((referrer, owner))) => {
                step.ask_owner(read, referrer, owner)
            }
            Event::Found(Pending::Stray(key), Some((_, owner))) => step.offer(key, owner),
            // A lookup that fails is a read that fails, or is left to the next round.
            Event::Found(_, None) => {}
            Event::Timer(Timer::Asking(read)) => step.ask_next(read),
            Event::Timer(Timer::Repeat(repeat)) => repeat.fire(&mut step.world()),
            Event::Other(leave) => {
                step.leave();
                step.context.pass_on(leave);
            }
        }
    }
}

impl<I: Id> Step<'_, '_, I> {
    fn world(&mut self) -> PartContext<'_, Rules<I>> {
        PartContext::of(self.context.world)
    }

    fn request(&mut self, to: Address, timer: Timer<I>, message: impl FnOnce(Token) -> Message<I>) {
        let timeouts = self.context.below.chord.rules.timeouts.without_deadline();
        timeouts.request(&mut self.world(), to, timer, message);
    }

    fn look_up(&mut self, key: I, pending: Pending<I>) {
        let LayerContext { node, below, world } = &mut self.context;
        below.look_up::<Rules<I>>(node, *world, (key, None), pending);
    }

    fn me(&self) -> Peer<I> {
        self.context.node.peer()
    }

    /// `None` until the node has heard of a predecessor.
    fn own_arc(&self) -> Option<Arc<I>> {
        self.state.predecessor.map(|after| Arc { after, until: self.me().id() })
    }

    /// The nodes that hold copies of this one's values, nearest first.
    fn replica_holders(&self) -> Vec<Peer<I>> {
        self.following(self.rules.replicas - 1)
    }

    /// A successor on each of the next `count` machines, as far as the list goes.
    fn following(&self, count: usize) -> Vec<Peer<I>> {
        let onward = [self.me()].into_iter().chain(self.successors());
        self.on_distinct_machines(onward).skip(1).take(count).collect()
    }

    fn successors(&self) -> impl Iterator<Item = Peer<I>> {
        self.context.node.table.successors().iter().copied().filter(|entry| entry.is_real())
    }

    fn on_distinct_machines(
        &self,
        nodes: impl Iterator<Item = Peer<I>>,
    ) -> impl Iterator<Item = Peer<I>> {
        on_distinct_machines(nodes, |node| self.context.world.machine_of(node.address()))
    }

    fn copies(&self, values: Vec<Value<I>>) -> Copies<I> {
        Copies { values, bytes_each: self.rules.value_bytes }
    }
}

/// The first of `nodes` on each machine: virtual nodes crash together, so they count as one holder.
pub(crate) fn on_distinct_machines<T>(
    nodes: impl Iterator<Item = T>,
    machine_of: impl Fn(&T) -> u32,
) -> impl Iterator<Item = T> {
    let mut seen = Vec::new();
    nodes.filter(move |node| {
        let is_new = !seen.contains(&machine_of(node));
        seen.extend(is_new.then(|| machine_of(node)));
        is_new
    })
}
