//! A user's protocol as one of the engine's.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::sync::Arc;

use super::context::ForChord;
use super::{Context, Input, MESSAGE_NAME, Protocol, Ticket, script};
use crate::base::{Id, Space};
use crate::overlays::chord::node as chord;
use crate::protocol::{
    self, Address, Cause, LookupEvent, Peer, Repeat, Size, Timeouts, Token, Wire,
};
use crate::sim::Setup;
use crate::sim::random::{Generator, RunSeed, Stream};

const NODES: Stream = Stream(81);

pub(crate) struct Adapter<P, I> {
    pub protocol: Arc<P>,
    pub space: Space,
    pub timeouts: Timeouts,
    pub is_maintained: bool,
    pub rng: RefCell<Generator>,
    id: PhantomData<I>,
}

pub(crate) struct Node<P: Protocol, I: Id> {
    pub me: Peer<I>,
    pub own: P::Node<I>,
}

pub(crate) enum Message<P: Protocol, I: Id> {
    /// With its sender's id.
    Own(I, P::Message<I>),
    Answer {
        ticket: Ticket,
        owner: Option<Peer<I>>,
        hops: u32,
    },
}

pub(crate) enum Timer<P: Protocol, I: Id> {
    Own(P::Timer<I>),
    /// Of the lookup with this ticket.
    Deadline(Token),
    Repeat(Box<Repeat<Message<P, I>>>),
}

/// For the metric at this position.
pub(crate) struct Sample {
    pub metric: usize,
    pub sample: u64,
}

impl<P: Protocol, I: Id> Adapter<P, I> {
    pub fn new(protocol: Arc<P>, setup: &Setup<'_>, seed: RunSeed) -> Self {
        Self {
            protocol,
            space: setup.ids.space(),
            timeouts: setup.timeouts,
            is_maintained: setup.maintenance.is_some(),
            rng: seed.generator(NODES).into(),
            id: PhantomData,
        }
    }

    pub fn joiner(&self, me: Peer<I>) -> Node<P, I> {
        let own = self.protocol.joiner(me);
        Node { me, own: own.expect("`joiner` gives a node for every id, or for none") }
    }

    pub fn context<'a>(
        &'a self,
        me: Peer<I>,
        world: &'a mut dyn protocol::Context<Self>,
        chord: Option<&'a chord::Node<I>>,
    ) -> Context<'a, P, I> {
        let is_tracing = world.is_tracing();
        Context { adapter: self, me, world, is_tracing, chord, for_chord: Vec::new() }
    }

    /// Returns the lookups that the node leaves to Chord.
    pub fn take(
        &self,
        node: &mut Node<P, I>,
        input: protocol::Input<Self>,
        mut context: Context<'_, P, I>,
    ) -> Vec<ForChord<I>> {
        let input = self.translate(input, &mut context);
        input.map(|input| self.give(node, input, context)).unwrap_or_default()
    }

    /// The same for an input in the user's terms.
    pub fn give(
        &self,
        node: &mut Node<P, I>,
        input: Input<P, I>,
        mut context: Context<'_, P, I>,
    ) -> Vec<ForChord<I>> {
        self.protocol.step(&mut node.own, input, &mut context);
        context.for_chord
    }

    /// `None` for an input that is not the user's business.
    #[inline]
    fn translate(
        &self,
        input: protocol::Input<Self>,
        context: &mut Context<'_, P, I>,
    ) -> Option<Input<P, I>> {
        use protocol::Input::*;
        match input {
            Message { from, message: self::Message::Own(id, message) } => {
                return Some(Input::Message(Peer::new(id, from), message));
            }
            Timer(self::Timer::Own(timer)) => return Some(Input::Timer(timer)),
            Lookup { key, ticket: lookup } => {
                let deadline =
                    context.world.set_timer(self.timeouts.deadline, self::Timer::Deadline(lookup));
                return Some(Input::Lookup(
                    key,
                    Ticket { lookup, origin: context.me.address(), deadline },
                ));
            }
            Join { bootstrap } => return Some(Input::Join(bootstrap)),
            Leave => return Some(Input::Leave),
            Task { task, .. } => return script::position_of(task).map(Input::Tick),
            Message { message: self::Message::Answer { ticket, owner, hops }, .. } => {
                context.answer(ticket, owner, hops);
            }
            Timer(self::Timer::Deadline(lookup)) => {
                let ended = LookupEvent::Ended { hops: 0, answer: Err(Cause::Deadline) };
                context.world.report_lookup(lookup, ended);
            }
            Timer(self::Timer::Repeat(repeat)) => repeat.fire(context.world),
        }
        None
    }
}

impl<P: Protocol, I: Id> protocol::Vocabulary for Adapter<P, I> {
    type Id = I;
    type Message = Message<P, I>;
    type Timer = Timer<P, I>;
    type Command = std::convert::Infallible;
    type Report = Sample;

    fn lookup_behind(timer: &Timer<P, I>) -> Option<Token> {
        if let Timer::Deadline(lookup) = *timer { Some(lookup) } else { None }
    }
}

impl<P: Protocol, I: Id> protocol::Protocol for Adapter<P, I> {
    type Node = Node<P, I>;

    fn step(
        &self,
        node: &mut Node<P, I>,
        input: protocol::Input<Self>,
        world: &mut impl protocol::Context<Self>,
    ) {
        self.take(node, input, self.context(node.me, world, None));
    }
}

impl<P: Protocol, I: Id> protocol::Node for Node<P, I> {
    type Id = I;

    fn peer(&self) -> Peer<I> {
        self.me
    }

    fn known(&self) -> impl Iterator<Item = Address> {
        P::known(&self.own).into_iter().map(Peer::address)
    }
}

impl<P: Protocol, I: Id> Wire for Message<P, I> {
    fn name(&self) -> &'static str {
        if let Self::Own(_, message) = self { P::name_of(message) } else { MESSAGE_NAME }
    }

    fn size(&self) -> Size {
        match self {
            Self::Own(_, message) => {
                Size { payload: P::payload_of(message), ..Size::of_ids(P::ids_in(message)) }
            }
            Self::Answer { owner, .. } => Size::of_ids(owner.is_some().into()),
        }
    }

    fn tokens(&self) -> [Option<Token>; 2] {
        [None; 2]
    }
}

impl<P: Protocol, I: Id> Clone for Message<P, I> {
    fn clone(&self) -> Self {
        match *self {
            Self::Own(id, ref message) => Self::Own(id, message.clone()),
            Self::Answer { ticket, owner, hops } => Self::Answer { ticket, owner, hops },
        }
    }
}

impl<P: Protocol, I: Id> From<Repeat<Message<P, I>>> for Timer<P, I> {
    fn from(repeat: Repeat<Message<P, I>>) -> Self {
        Self::Repeat(repeat.into())
    }
}
