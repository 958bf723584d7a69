//! A node of the Rings Network: a `Zave2017` node, and the layers round it.

pub(crate) mod inbox;
pub(crate) mod links;
mod listener;
mod message;
pub(crate) mod ranges;
mod size;
mod step;
mod storer;
pub(crate) mod topics;

use std::collections::BTreeMap;

pub(crate) use message::{
    Command, MESSAGE_NAMES, OwnMessage, PendingLookup, Report, Timer, traffic,
};
use step::Step;

use super::{Key, Peer};
use crate::base::Time;
use crate::layers::stack::{self, Layer, LayerContext, Stack};
use crate::protocol::{Address, Input, Traffic, Vocabulary};

/// A whole node's, with Chord and any other layer.
pub(crate) type Stacked = Stack<Key>;
pub(crate) type Node = stack::Node<Key>;
pub(crate) type Message = stack::Message<Key>;
pub(crate) type AnyReport = stack::Report<Key>;

/// The rules of each layer that is on.
pub(crate) struct RingsNetwork {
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

/// What a node keeps for each layer that is on.
#[derive(Default)]
pub(crate) struct State {
    /// How far this node's clock is ahead of the simulation's.
    pub skew: Time,
    /// The peer that delivered the latest message, whoever first sent it.
    last_link: Option<Address>,
    pub links: Option<links::State>,
    pub ranges: Option<ranges::State>,
    pub topics: Option<topics::State>,
    pub inbox: Option<inbox::State>,
}

impl Vocabulary for RingsNetwork {
    type Id = Key;
    type Message = OwnMessage;
    type Timer = Timer;
    type Command = Command;
    type Report = Report;
}

impl Layer for RingsNetwork {
    type State = State;
    type Pending = PendingLookup;

    const MAINTENANCE_TRAFFIC: &[(Traffic, &str)] = &[
        (traffic::TOPIC_REPAIR, "topic_repair"),
        (traffic::INBOX_REPAIR, "inbox_repair"),
        (traffic::INBOX_VIEWS, "inbox_views"),
        (traffic::INBOX_PROBES, "inbox_probes"),
    ];

    fn joiner(&self, _: Peer) -> State {
        State::default()
    }

    fn step(&self, state: &mut State, input: Input<Stacked>, context: LayerContext<'_, Key>) {
        Step::new(self, state, context).take(input);
    }
}

impl RingsNetwork {
    pub fn peer_at(&self, address: Address) -> Peer {
        Peer::new(self.ids[&address], address)
    }
}

impl Node {
    pub fn rings(&self) -> &State {
        self.state()
    }

    pub fn links(&self) -> Option<&links::State> {
        self.rings().links.as_ref()
    }

    pub fn inbox(&self) -> Option<&inbox::State> {
        self.rings().inbox.as_ref()
    }
}
