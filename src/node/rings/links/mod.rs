//! A node that can talk only to the peers that it has a link to.

mod admission;
mod delivery;
mod message;
mod post;
mod signalling;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};

pub(crate) use delivery::{Failure, Hop, Label};
pub(crate) use message::{Command, Message, MessageKind, Report, Timer};

use crate::id::Id;
use crate::node::{self, Address, Effects, Node, Peer, Turn, rings};
use crate::time::Time;

/// How many closed links a node keeps in mind, while other nodes may still name those peers.
const CLOSED_LINKS_REMEMBERED: usize = 64;

pub(crate) struct Rules {
    /// How long it takes to create an offer.
    pub gathering: Time,
    /// How long an answered offer may take to become a link.
    pub generation: Time,
    pub hop_budget: u32,
    pub without: Vec<LinkRule>,
}

/// A rule that can be taken out, to show why it is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum LinkRule {
    /// Without it, a message for a node is routed as a lookup of its id would be.
    OneHandoff,
    LinkedOnly,
    ReplyVia,
    Retracing,
    Precedence,
    CounterOffer,
    RequestTokens,
}

pub(crate) struct State<I> {
    linked: BTreeSet<Address>,
    /// A peer that is known without being in the table: a joiner's bootstrap, or a leaf's guard.
    guard: Option<Peer<I>>,
    /// A leaf neither makes offers nor accepts them.
    is_leaf: bool,
    /// Whether some node has taken this one for its successor, so that delivery can find it.
    is_notified: bool,
    /// Links close only when a peer has gone.
    closed: VecDeque<Address>,
    /// The last number given to a parcel or to an offer.
    serial: u32,
    handshakes: BTreeMap<Address, signalling::Handshake>,
    /// What has come of asking for links, and has not been acted on yet.
    settled: VecDeque<(Peer<I>, Outcome)>,
    admission: admission::State<I>,
    return_paths: VecDeque<post::ReturnPath<I>>,
}

/// What comes of asking for a link.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outcome {
    Linked,
    /// There is no link, and no reason to doubt that the peer lives.
    Failed,
    /// The peer is dead, or delivery cannot reach it.
    Unanswered,
    Gone,
}

impl Rules {
    fn keeps(&self, rule: LinkRule) -> bool {
        !self.without.contains(&rule)
    }
}

impl<I: Id> State<I> {
    pub fn new(is_member: bool, is_leaf: bool) -> Self {
        Self {
            linked: BTreeSet::new(),
            guard: None,
            is_leaf,
            is_notified: is_member,
            closed: VecDeque::new(),
            serial: 0,
            handshakes: BTreeMap::new(),
            settled: VecDeque::new(),
            admission: admission::State::new(),
            return_paths: VecDeque::new(),
        }
    }

    /// Makes this end of a link that needs no handshake.
    pub fn link(&mut self, peer: Address) {
        self.linked.insert(peer);
    }

    pub fn link_to_guard(&mut self, guard: Peer<I>) {
        self.link(guard.address());
        self.guard = Some(guard);
    }

    pub fn is_linked(&self, peer: Address) -> bool {
        self.linked.contains(&peer)
    }

    pub fn linked(&self) -> impl ExactSizeIterator<Item = Address> {
        self.linked.iter().copied()
    }

    pub(super) fn guard(&self) -> Option<Peer<I>> {
        self.guard
    }

    pub fn is_leaf(&self) -> bool {
        self.is_leaf
    }

    /// Whether only a link made outside the ring can bring this node back in.
    pub fn needs_guard(&self) -> bool {
        self.guard.is_none() && (self.is_leaf || self.linked.is_empty())
    }

    fn next_serial(&mut self) -> u32 {
        self.serial = self.serial.wrapping_add(1);
        self.serial
    }
}

impl<I: Id> Node<I> {
    pub fn links(&self) -> Option<&State<I>> {
        self.rings()?.links.as_ref()
    }

    /// Never true of a node without the links layer, which can talk to anyone.
    pub(in crate::node) fn lacks_link(&self, peer: Address) -> bool {
        self.links().is_some_and(|links| !links.is_linked(peer) && peer != self.peer().address())
    }
}

impl<'a, I: Id, E: Effects<I>> Turn<'a, I, E> {
    /// Sees a plain input before Chord does, and passes on what Chord is to take.
    pub(super) fn screen(&mut self, input: node::Input<I>) -> Option<node::Input<I>> {
        use node::Command::{Chore, Join, Leave};
        use node::upkeep::{self, Message::*};
        match input {
            _ if self.node.links().is_none() => {}
            node::Input::Command(Join { bootstrap }) => {
                let bootstrap = self.attach(bootstrap);
                return Some(node::Input::Command(Join { bootstrap }));
            }
            node::Input::Command(Leave) => {
                for peer in self.links().linked.clone() {
                    self.send_links(peer, Message::Close);
                }
            }
            node::Input::Command(Chore { chore: upkeep::Chore::Stabilize, .. })
                if self.links().admission.is_busy() =>
            {
                return None;
            }
            node::Input::Command(Chore { chore: upkeep::Chore::FixFingers, .. }) => {
                self.connect_fingers();
            }
            node::Input::Message { message: node::Message::Upkeep(Notify(_)), .. } => {
                self.links().is_notified = true;
            }
            _ => {}
        }
        Some(input)
    }

    pub(super) fn on_links_message(&mut self, from: Address, message: Message<I>) {
        match message {
            Message::Parcel(parcel) => self.route_parcel(parcel),
            Message::Retrace(retrace) => self.retrace(retrace),
            Message::Vouched { reply_via, request } => self.on_vouched(from, reply_via, request),
            Message::Handed { from, answer } => self.receive(from, answer),
            Message::Close => self.on_closed(from),
        }
    }

    pub(super) fn on_links_timer(&mut self, timer: Timer<I>) {
        match timer {
            Timer::Offer(peer) => self.on_offer_timer(peer),
            Timer::Answer(peer) => self.on_answer_timer(peer),
        }
    }

    pub(super) fn on_links_command(&mut self, command: Command<I>) {
        match command {
            Command::Send(to) => self.deliver(to, delivery::Payload::Probe),
            Command::Connect(peer) => self.connect(peer),
            Command::Dialled { peer, offerer, is_open, is_member } => {
                self.on_dialled(peer, offerer, is_open, is_member);
            }
            Command::Closed(peer) => self.on_closed(peer),
        }
    }

    /// Tells whoever may be waiting what came of one request for a link, if any has ended.
    pub(super) fn hand_back_link(&mut self) -> bool {
        let Some((peer, outcome)) =
            self.rings().links.as_mut().and_then(|it| it.settled.pop_front())
        else {
            return false;
        };
        if matches!(outcome, Outcome::Unanswered | Outcome::Gone) {
            self.node.table.remove_finger(peer.address());
        }
        self.resume_admission(peer, outcome);
        self.on_finger_admitted(peer, outcome == Outcome::Linked);
        true
    }

    /// A joiner stays with its first bootstrap for as long as that lives.
    fn attach(&mut self, offered: Peer<I>) -> Peer<I> {
        self.links().guard.unwrap_or_else(|| {
            self.links().link_to_guard(offered);
            self.report_links(Report::Attached(offered));
            offered
        })
    }

    /// `Ranges` links to a finger before it takes it. The other policies take it first.
    fn connect_fingers(&mut self) {
        if self.rings().ranges.is_none() {
            self.node.table.fingers().to_vec().into_iter().for_each(|finger| self.connect(finger));
        }
    }

    fn on_closed(&mut self, peer: Address) {
        let links = self.links();
        if !links.linked.remove(&peer) {
            return;
        }
        links.guard.take_if(|guard| guard.address() == peer);
        if links.closed.len() == CLOSED_LINKS_REMEMBERED {
            links.closed.pop_front();
        }
        links.closed.push_back(peer);
        self.node.table.remove_finger(peer);
    }

    fn send_links(&mut self, to: Address, message: Message<I>) {
        self.send_rings(to, rings::Message::Links(message));
    }

    fn report_links(&mut self, report: Report<I>) {
        self.report_rings(rings::Report::Links(report));
    }

    fn links(&mut self) -> &mut State<I> {
        self.rings().links.as_mut().expect("only a node with links is told of them")
    }

    fn link_rules(&self) -> &'a Rules {
        self.rings_rules().links.as_ref().expect("only a node with links is told of them")
    }
}
