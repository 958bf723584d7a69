//! What a liar does.

use std::convert::Infallible;

use super::Dishonest;
use crate::base::Id;
use crate::layers::stack::{Layer, LayerContext, Message, Stack};
use crate::overlays::chord::node as chord;
use crate::protocol::{Input, Peer, Traffic, Vocabulary};

pub(super) struct Rules<I> {
    pub dishonest: Dishonest,
    /// The nodes of the starting liars, in ring order. No liar knows more of the membership.
    pub known: Vec<Peer<I>>,
}

impl<I: Id> Vocabulary for Rules<I> {
    type Id = I;
    type Message = Infallible;
    type Timer = Infallible;
    type Command = Infallible;
    type Report = Infallible;
}

impl<I: Id> Layer for Rules<I> {
    type State = ();
    type Pending = Infallible;

    const MAINTENANCE_TRAFFIC: &[(Traffic, &str)] = &[];

    fn joiner(&self, _: Peer<I>) {}

    fn has_users(&self, machine: u32) -> bool {
        !self.dishonest.contains(machine)
    }

    fn step(&self, (): &mut (), input: Input<Stack<I>>, mut context: LayerContext<'_, I>) {
        let me = context.node.peer();
        match input {
            Input::Message { from, message: Message::Chord(chord::Message::Lookup(request)) }
                if let Some(key) = request.users_key()
                    && self.dishonest.contains(context.world.machine_of(me.address())) =>
            {
                let LayerContext { node, below, world } = context;
                let owner = self.first_liar(key, me);
                below.with_chord(node, world, |chord| chord.answer(from, request, owner));
            }
            input => context.pass_on(input),
        }
    }
}

impl<I: Id> Rules<I> {
    /// At or after `key`, among those that the liar `me` knows.
    fn first_liar(&self, key: I, me: Peer<I>) -> Peer<I> {
        let after = self.known.partition_point(|liar| liar.id() < key);
        let first = self.known.get(after).or(self.known.first()).copied();
        first.filter(|it| key.distance_to(it.id()) < key.distance_to(me.id())).unwrap_or(me)
    }
}
