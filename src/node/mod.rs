//! A Chord node: one step function over its own state.
//!
//! Nothing here can see the membership, another node, a clock or a random generator.

mod effects;
mod kind;
pub(crate) mod lookup;
mod peer;
pub(crate) mod rings;
mod table;
pub(crate) mod upkeep;

pub(crate) use effects::{Command, Effects, Input, Message, Report, Timer, Token};
pub(crate) use kind::MessageKind;
pub(crate) use peer::{Address, Peer};
pub(crate) use table::Table;

use crate::cache::prefetch;
use crate::id::Id;
use crate::time::Time;
use upkeep::{Upkeep, View};

/// The settings that every node of a ring shares.
pub(crate) struct Rules {
    pub routing: lookup::Routing,
    /// `None` on a frozen ring.
    pub upkeep: Option<upkeep::Rules>,
    /// `None` for plain Chord.
    pub rings: Option<rings::Rules>,
}

pub(crate) struct Node<I> {
    table: Table<I>,
    upkeep: Option<Box<Upkeep<I>>>,
}

impl<I: Id> Node<I> {
    pub fn new(table: Table<I>, upkeep: Option<Upkeep<I>>) -> Self {
        Self { table, upkeep: upkeep.map(Box::new) }
    }

    /// Reacts to one input. Everything that a node ever does, it does in here.
    #[inline(always)]
    pub fn step(
        &mut self,
        rules: &Rules,
        now: Time,
        input: Input<I>,
        effects: &mut impl Effects<I>,
    ) {
        if rules.rings.is_some() {
            self.step_with_layers(rules, now, input, effects);
        } else {
            Turn { node: self, rules, now, effects }.take(input);
        }
    }

    /// Brings what a step will read into the cache.
    #[inline]
    pub fn prefetch(&self) {
        if I::WIDTH <= u64::BITS {
            prefetch::<6, _>(self.table.entries());
        } else {
            prefetch::<10, _>(self.table.entries());
        }
        if let Some(upkeep) = &self.upkeep {
            prefetch::<2, _>(std::slice::from_ref(&**upkeep));
        }
    }

    pub fn peer(&self) -> Peer<I> {
        self.table.owner()
    }

    pub fn table(&self) -> &Table<I> {
        &self.table
    }

    pub fn predecessor(&self) -> Option<Peer<I>> {
        self.upkeep.as_ref()?.predecessor
    }

    pub fn view(&self) -> View<I> {
        View::new(self.peer(), self.predecessor(), self.table.successors())
    }
}

/// One step in progress. Each sub-protocol adds its handlers to this, in its own file.
struct Turn<'a, I, E> {
    node: &'a mut Node<I>,
    rules: &'a Rules,
    now: Time,
    effects: &'a mut E,
}

impl<I: Id, E: Effects<I>> Turn<'_, I, E> {
    #[inline(always)]
    fn take(&mut self, input: Input<I>) {
        match input {
            Input::Message { from, ref message } => self.on_message(from, message),
            Input::Timer(Timer::Lookup(timer)) => self.on_lookup_timer(timer),
            Input::Timer(Timer::Upkeep(timer)) => self.on_upkeep_timer(timer),
            Input::Command(Command::Lookup { key, ticket }) => {
                self.start_lookup(key, lookup::Purpose::User(ticket));
            }
            Input::Command(Command::Join { bootstrap }) => self.join(bootstrap),
            Input::Command(Command::Leave) => self.leave(),
            Input::Command(Command::Chore { chore, luck }) => self.do_chore(chore, luck),
            // The layers take their own inputs before this.
            Input::Timer(Timer::Rings(_)) | Input::Command(Command::Rings(_)) => {}
        }
    }

    #[inline(always)]
    fn on_message(&mut self, from: Address, message: &Message<I>) {
        match *message {
            Message::Lookup(ref message) => self.on_lookup_message(from, message),
            Message::Upkeep(ref message) => self.on_upkeep_message(from, message),
            Message::Ping(token) => self.effects.send(from, Message::Ack(token)),
            Message::Ack(token) => match self.effects.cancel_timer(token) {
                Some(Timer::Lookup(timer)) => self.on_lookup_ack(timer),
                Some(Timer::Upkeep(_) | Timer::Rings(_)) | None => {}
            },
            Message::Rings(_) => {}
        }
    }

    fn me(&self) -> Peer<I> {
        self.node.peer()
    }
}
