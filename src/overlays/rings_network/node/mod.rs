//! A node of the Rings Network: a `Zave2017` node, and the layers round it.

pub(crate) mod inbox;
mod interposer;
pub(crate) mod links;
mod message;
pub(crate) mod ranges;
mod size;
mod step;
mod storer;
mod suspension;
pub(crate) mod topics;

use std::borrow::Borrow;
use std::collections::BTreeMap;

pub(crate) use message::{Command, MESSAGE_NAMES, Message, PendingLookup, Report, Timer, traffic};
use step::Step;

use super::{Key, Peer};
use crate::overlays::chord::node as chord;
use crate::protocol::{self, Address, Context, Input, Protocol, Token};
use crate::time::Time;

type Chord = chord::Chord<Key>;

/// Chord's rules, and those of each layer that is on.
pub(crate) struct RingsNetwork {
    pub chord: Chord,
    pub links: Option<links::Rules>,
    pub ranges: Option<ranges::Ranges>,
    pub topics: Option<topics::Rules>,
    pub inbox: Option<inbox::Rules>,
    /// The id behind every address that has been handed out. In the Rings Network a node's id is
    /// its address, so this tells a node nothing new, and nothing of who still runs.
    pub ids: BTreeMap<Address, Key>,
    /// The run is over and only lookups go on, so the layers' timers are ignored.
    pub has_ended: bool,
}

pub(crate) struct Node {
    pub chord: chord::Node<Key>,
    pub state: State,
}

/// What a node keeps for each layer that is on.
#[derive(Default)]
pub(crate) struct State {
    /// How far this node's clock is ahead of the simulation's.
    pub skew: Time,
    /// The peer that delivered the latest message, whoever first sent it.
    last_link: Option<Address>,
    suspension: Option<suspension::Suspension>,
    pub links: Option<links::State>,
    pub ranges: Option<ranges::State>,
    pub topics: Option<topics::State>,
    pub inbox: Option<inbox::State>,
}

impl Protocol for RingsNetwork {
    type Id = Key;
    type Node = Node;
    type Message = Message;
    type Timer = Timer;
    type Command = Command;
    type Report = Report;

    fn step(&self, node: &mut Node, input: Input<Self>, context: &mut impl Context<Self>) {
        Step::new(self, node, context).take(input);
    }

    fn lookup_behind(timer: &Timer) -> Option<Token> {
        if let Timer::Chord(timer) = timer { Chord::lookup_behind(timer) } else { None }
    }
}

impl RingsNetwork {
    pub fn peer_at(&self, address: Address) -> Peer {
        Peer::new(self.ids[&address], address)
    }
}

impl Node {
    /// Each layer's checker gives it that layer's state, before its first step.
    pub fn around(chord: chord::Node<Key>) -> Self {
        Self { chord, state: State::default() }
    }

    pub fn peer(&self) -> Peer {
        self.chord.peer()
    }

    pub fn links(&self) -> Option<&links::State> {
        self.state.links.as_ref()
    }

    pub fn inbox(&self) -> Option<&inbox::State> {
        self.state.inbox.as_ref()
    }
}

impl protocol::Node for Node {
    type Id = Key;

    fn peer(&self) -> Peer {
        self.peer()
    }

    fn known(&self) -> impl Iterator<Item = Address> {
        self.chord.known()
    }
}

impl Borrow<chord::Node<Key>> for Node {
    fn borrow(&self) -> &chord::Node<Key> {
        &self.chord
    }
}
