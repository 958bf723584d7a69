//! The Rings Network's layers over `Zave2017`. This file only dispatches.

pub(crate) mod inbox;
pub(crate) mod links;
pub(crate) mod ranges;
mod step;
mod storer;
mod suspension;
pub(crate) mod topics;

use super::{Address, Effects, MessageKind, Node, Peer, Token, Turn};
use crate::id::Id;
use crate::time::Time;

/// The rules of each layer that is on.
pub(crate) struct Rules {
    /// The run is over and only lookups go on, so the layers' timers set nothing off.
    pub has_ended: bool,
    pub links: Option<links::Rules>,
    pub ranges: Option<ranges::Ranges>,
    pub topics: Option<topics::Rules>,
    pub inbox: Option<inbox::Rules>,
}

/// What a node keeps for each layer that is on.
pub(crate) struct State<I> {
    /// How far this node's clock is ahead of the simulation's.
    pub skew: Time,
    /// The peer that delivered the latest message, whoever first sent it.
    last_link: Address,
    found: Vec<storer::Found<I>>,
    suspension: Option<suspension::Suspension<I>>,
    pub links: Option<links::State<I>>,
    pub ranges: Option<ranges::State<I>>,
    pub topics: Option<topics::State<I>>,
    pub inbox: Option<inbox::State<I>>,
}

pub(crate) enum Message<I> {
    Links(links::Message<I>),
    Topics(topics::Message<I>),
    Inbox(inbox::Message<I>),
}

pub(crate) enum Timer<I> {
    /// Holds an errand while its lookup is out.
    Seeking(Errand<I>),
    /// Ends a suspension that was to last until this time.
    Resume(Time),
    Links(links::Timer<I>),
    Ranges(ranges::Timer),
    Topics(topics::Reading<I>),
    Inbox(inbox::Timer),
}

pub(crate) enum Command<I> {
    Suspend(Time),
    Links(links::Command<I>),
    Topics(topics::Command<I>),
    Inbox(inbox::Command<I>),
}

pub(crate) enum Report<I> {
    Links(links::Report<I>),
    Ranges(ranges::Report),
    Topics(topics::Report<I>),
    Inbox(inbox::Report),
}

/// What a layer will do once [`Turn::find_storer`] has an answer.
pub(crate) enum Errand<I> {
    Ranges(ranges::Request),
    /// The connect lookup: a newly linked peer may know of a nearer successor.
    Successor,
    Topics(topics::Errand<I>),
    /// The inbox hands off the carrier at this key.
    Carrier(I),
}

/// What one step did to a node's place in the ring. The nodes that a run starts with never join.
#[derive(Clone, Copy, Default, PartialEq)]
struct Change {
    joined: bool,
    predecessor: bool,
    successors: bool,
}

impl<I> Message<I> {
    pub(super) fn kind(&self) -> MessageKind {
        match self {
            Self::Links(message) => message.kind(),
            Self::Topics(message) => MessageKind::Topics(message.kind()),
            Self::Inbox(_) => MessageKind::Rings,
        }
    }
}

impl<I: Id> State<I> {
    /// With no layer's state yet: each layer equips the node with its own.
    pub fn new(skew: Time) -> Self {
        Self {
            skew,
            last_link: Address::NOWHERE,
            found: Vec::new(),
            suspension: None,
            links: None,
            ranges: None,
            topics: None,
            inbox: None,
        }
    }
}

impl<I: Id> Node<I> {
    pub fn rings(&self) -> Option<&State<I>> {
        self.upkeep.as_ref()?.rings.as_deref()
    }

    pub fn rings_mut(&mut self) -> Option<&mut State<I>> {
        self.upkeep.as_mut()?.rings.as_deref_mut()
    }

    pub fn equip(&mut self, state: State<I>) {
        self.upkeep.as_mut().expect("the layers need a protocol").rings = Some(Box::new(state));
    }
}

impl<'a, I: Id, E: Effects<I>> Turn<'a, I, E> {
    fn on_rings_message(&mut self, from: Address, message: Message<I>) {
        match message {
            Message::Links(message) => self.on_links_message(from, message),
            Message::Topics(message) => self.on_topics_message(from, message),
            Message::Inbox(message) => self.on_inbox_message(from, message),
        }
    }

    fn on_rings_timer(&mut self, timer: Timer<I>) {
        match timer {
            Timer::Seeking(errand) => self.on_storer_found(errand, None),
            // A longer suspension has overtaken the one that set it.
            Timer::Resume(_) => {}
            Timer::Links(timer) => self.on_links_timer(timer),
            Timer::Ranges(timer) => self.on_ranges_timer(timer),
            Timer::Topics(reading) => self.read_next_replica(reading),
            Timer::Inbox(timer) => self.on_fetch_failed(timer),
        }
    }

    fn on_rings_command(&mut self, command: Command<I>) {
        match command {
            Command::Suspend(lasting) => self.suspend(lasting),
            Command::Links(command) => self.on_links_command(command),
            Command::Topics(command) => self.on_topics_command(command),
            Command::Inbox(command) => self.on_inbox_command(command),
        }
    }

    /// `gap` is the key's storer and its owner, or `None` if the lookup failed.
    fn on_storer_found(&mut self, errand: Errand<I>, gap: Option<(Peer<I>, Peer<I>)>) {
        let (storer, owner) = gap.unzip();
        match errand {
            Errand::Ranges(request) => self.on_range_found(request, owner),
            Errand::Successor => owner.into_iter().for_each(|owner| self.try_if_closer(owner)),
            Errand::Topics(errand) => self.on_replica_found(errand, storer),
            Errand::Carrier(key) => self.on_carrier_owner_found(key, storer),
        }
    }

    /// Comes after the step that made the change.
    fn on_ring_changed(&mut self, change: Change) {
        if change.joined {
            self.take_first_links_as_hints();
        }
        if change.successors {
            self.take_head_as_hint();
        }
        if self.rings_rules().inbox.is_some() {
            self.on_inbox_ring_changed(change.successors);
        }
    }

    fn send_rings(&mut self, to: Address, message: Message<I>) {
        self.effects.send(to, super::Message::Rings(Box::new(message)));
    }

    fn set_rings_timer(&mut self, after: Time, timer: Timer<I>) -> Token {
        self.effects.set_timer(after, super::Timer::Rings(Box::new(timer)))
    }

    fn cancel_rings_timer(&mut self, token: Token) -> Option<Timer<I>> {
        match self.effects.cancel_timer(token)? {
            super::Timer::Rings(timer) => Some(*timer),
            _ => None,
        }
    }

    fn report_rings(&mut self, report: Report<I>) {
        self.effects.report(super::Report::Rings(report));
    }

    /// The time by this node's own clock.
    fn clock(&mut self) -> Time {
        self.now + self.rings().skew
    }

    fn rings(&mut self) -> &mut State<I> {
        self.node.rings_mut().expect("every node is equipped before its first step")
    }

    fn rings_rules(&self) -> &'a Rules {
        self.rules.rings.as_ref().expect("only a ring with layers takes their steps")
    }
}
