//! A node that stores values: those of its own arc, and those of the few arcs before it.

mod access;
mod hand_over;
mod holdings;
mod message;
mod repair;
mod write;

use std::marker::PhantomData;

pub(crate) use holdings::{Arc, Holdings};
pub(crate) use message::{MESSAGE_NAMES, Message, Pending, Timer};
use rustc_hash::FxHashMap;

use crate::base::Id;
use crate::layers::stack::{Event, Layer, LayerContext, PartContext, Stack};
use crate::overlays::storage::{Answer, Request, Value, on_distinct_machines, traffic};
use crate::protocol::{Address, Input, Peer, Timeouts, Traffic, Vocabulary};
use access::Access;
use message::{AccessMessage, Copies};
use repair::Lease;
use write::{Copying, PutName};

pub(crate) struct Rules<I> {
    pub replicas: usize,
    pub write_copies: usize,
    pub read_copies: usize,
    pub is_written: bool,
    pub value_bytes: u64,
    pub waits_for_acknowledgement: bool,
    pub id: PhantomData<I>,
}

pub(crate) struct State<I> {
    pub holdings: Holdings<I>,
    /// The last that Chord knew, which is where the node's own arc starts.
    pub predecessor: Option<I>,
    leases: Vec<Lease<I>>,
    /// The reads and writes that it has begun, by their tickets.
    accesses: FxHashMap<u64, Access<I>>,
    puts: FxHashMap<PutName, Copying>,
}

/// One step in progress.
struct Step<'s, 'a, I: Id> {
    rules: &'s Rules<I>,
    state: &'s mut State<I>,
    context: LayerContext<'a, I>,
}

impl<I> Default for State<I> {
    fn default() -> Self {
        let (holdings, predecessor, leases, accesses, puts) = Default::default();
        Self { holdings, predecessor, leases, accesses, puts }
    }
}

impl<I: Id> Vocabulary for Rules<I> {
    type Id = I;
    type Message = Message<I>;
    type Timer = Timer<I>;
    type Command = Request<I>;
    type Report = Answer;
}

impl<I: Id> Layer for Rules<I> {
    type State = State<I>;
    type Pending = Pending<I>;

    const MAINTENANCE_TRAFFIC: &[(Traffic, &str)] = &[(traffic::REPAIR, "store")];
    const WATCHES_CHORD: bool = false;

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
            Event::Command(Request::Repair { random }) => step.repair(random),
            Event::Command(Request::Get { ticket, value } | Request::Put { ticket, value, .. }) => {
                step.access(ticket, value)
            }
            Event::Message { from, message: Message::Repair(it) } => {
                step.on_repair_message(from, *it)
            }
            Event::Message { from, message: Message::Access(token, it) } => {
                step.on_access_message(from, token, it)
            }
            Event::Found(Pending::Access(ticket), found) => step.on_owner_found(ticket, found),
            Event::Found(Pending::Stray(key), Some((_, owner))) => step.offer(key, owner),
            // That is left to the next round.
            Event::Found(Pending::Stray(_), None) => {}
            Event::Timer(Timer::Asking(ticket, holder)) => step.on_reply(ticket, holder, None),
            Event::Timer(Timer::Copying(put)) => step.on_copied(put, false),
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

    fn request(
        &mut self,
        timeouts: Timeouts,
        to: Address,
        timer: Timer<I>,
        message: AccessMessage<I>,
    ) {
        timeouts.request(&mut self.world(), to, timer, |token| Message::Access(token, message));
    }

    fn timeouts(&self) -> Timeouts {
        self.context.below.chord.rules.timeouts.without_deadline()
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
        let mut following = Vec::with_capacity(count);
        following.extend(self.on_distinct_machines(onward).skip(1).take(count));
        following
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
