//! A node that can talk only to the peers that it has a link to.
//!
//! Where the Rings Network's documentation is silent, these rules are ours:
//!
//! - A stabilization query waits for its link, so that no handshake delays an answer. All other requests go by delivery.
//! - Links are unlimited in number, and close only when a peer departs.
//! - An unlinked successor is presumed dead once its link closes, or after answering no offer for `generation`.
//! - An unanswered offer is not resent. The next round or attempt makes a new one.
//! - A node linked to nobody in its table routes over whatever links it has. A member with no links at all gets
//!   one to a random member.
//! - A failed join is retried through the same bootstrap, while that lives.
//! - Finger policies other than `Ranges` adopt a finger first, and link to it in the next round.

mod admission;
mod delivery;
mod message;
mod outgoing;
mod signalling;

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub(crate) use delivery::{Failure, Hop, Label};
pub(crate) use message::{Command, MESSAGE_NAMES, Message, Report, Timer};

use crate::base::Time;
use crate::layers::rings_network::node::{self, Stacked, Step};
use crate::layers::rings_network::{Key, Peer};
use crate::overlays::chord::node as chord;
use crate::overlays::chord::node::maintenance::{self, Task};
use crate::protocol::{Address, Input};

/// How many closed links a node remembers, while other nodes may still name those peers.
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

pub(crate) struct State {
    /// Sorted.
    linked: Vec<Address>,
    /// A peer that is known without being in the table: a joiner's bootstrap, or a leaf's guard.
    guard: Option<Peer>,
    /// A leaf neither makes offers nor accepts them.
    is_leaf: bool,
    /// Whether some node has taken this one for its successor, so that delivery can find it.
    is_notified: bool,
    /// The latest peers whose links have closed, which happens only when a peer has gone.
    closed: VecDeque<Address>,
    /// The last number given to a parcel or to an offer.
    serial: u32,
    handshakes: FxHashMap<Address, signalling::Handshake>,
    /// What has come of asking for links, and has not been acted on yet.
    settled: VecDeque<(Peer, Outcome)>,
    admission: admission::State,
    return_paths: VecDeque<outgoing::ReturnPath>,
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

impl State {
    pub fn new(is_member: bool, is_leaf: bool) -> Self {
        Self {
            linked: Vec::new(),
            guard: None,
            is_leaf,
            is_notified: is_member,
            closed: VecDeque::new(),
            serial: 0,
            handshakes: FxHashMap::default(),
            settled: VecDeque::new(),
            admission: admission::State::new(),
            return_paths: VecDeque::new(),
        }
    }

    /// Keeps a query for a peer that has no link yet.
    pub(super) fn postpone(&mut self, query: maintenance::Query<Key>) {
        self.admission.postpone(query);
    }

    /// Makes this end of a link that needs no handshake.
    pub fn link(&mut self, peer: Address) {
        if let Err(position) = self.linked.binary_search(&peer) {
            self.linked.insert(position, peer);
        }
    }

    pub fn link_to_guard(&mut self, guard: Peer) {
        self.link(guard.address());
        self.guard = Some(guard);
    }

    pub fn is_linked(&self, peer: Address) -> bool {
        self.linked.binary_search(&peer).is_ok()
    }

    pub fn linked(&self) -> impl ExactSizeIterator<Item = Address> {
        self.linked.iter().copied()
    }

    pub(super) fn guard(&self) -> Option<Peer> {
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

impl<'a> Step<'a> {
    /// Sees an input before Chord does, and passes on what Chord is to take.
    pub(super) fn intercept(&mut self, input: Input<Stacked>) -> Option<Input<Stacked>> {
        match input {
            _ if self.state().links.is_none() => {}
            Input::Join { bootstrap } => {
                return Some(Input::Join { bootstrap: self.attach(bootstrap) });
            }
            Input::Leave => {
                for peer in self.links().linked.clone() {
                    self.send_links(peer, Message::Close);
                }
            }
            Input::Task { task, .. } => match Task::of(task) {
                Some(Task::Stabilize) if self.links().admission.is_busy() => return None,
                Some(Task::FixFingers) => self.connect_fingers(),
                _ => {}
            },
            Input::Message {
                message:
                    node::Message::Chord(chord::Message::Maintenance(maintenance::Message::Notify(_))),
                ..
            } => {
                self.links().is_notified = true;
            }
            _ => {}
        }
        Some(input)
    }

    pub(super) fn on_links_message(&mut self, from: Address, message: Message) {
        match message {
            Message::Parcel(parcel) => self.route_parcel(parcel),
            Message::Retrace(retrace) => self.retrace(retrace),
            Message::WithReplyVia { reply_via, request } => {
                self.on_lookup_with_reply_via(from, reply_via, request)
            }
            Message::Handed { from, answer } => self.receive(from, answer),
            Message::Close => self.on_closed(from),
        }
    }

    pub(super) fn on_links_timer(&mut self, timer: Timer) {
        match timer {
            Timer::Offer(peer) => self.on_offer_timer(peer),
            Timer::Answer(peer) => self.on_answer_timer(peer),
        }
    }

    pub(super) fn on_links_command(&mut self, command: Command) {
        match command {
            Command::Send(to) => self.deliver(to, delivery::Payload::Probe),
            Command::Connect(peer) => self.connect(peer),
            Command::Dialled { peer, offerer, is_open, is_member } => {
                self.on_dialled(peer, offerer, is_open, is_member);
            }
            Command::Closed(peer) => self.on_closed(peer),
        }
    }

    /// Acts on the outcome of one request for a link. Returns whether there was one.
    pub(super) fn process_link_outcome(&mut self) -> bool {
        let Some((peer, outcome)) =
            self.state().links.as_mut().and_then(|it| it.settled.pop_front())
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
    fn attach(&mut self, offered: Peer) -> Peer {
        self.links().guard.unwrap_or_else(|| {
            self.links().link_to_guard(offered);
            self.report_links(Report::Attached(offered));
            offered
        })
    }

    /// `Ranges` links to a finger before it takes it. The other policies take it first.
    fn connect_fingers(&mut self) {
        if self.state().ranges.is_none() {
            Vec::from_iter(self.node.table.fingers())
                .into_iter()
                .for_each(|finger| self.connect(finger));
        }
    }

    fn on_closed(&mut self, peer: Address) {
        let links = self.links();
        let Ok(position) = links.linked.binary_search(&peer) else { return };
        links.linked.remove(position);
        links.guard.take_if(|guard| guard.address() == peer);
        if links.closed.len() == CLOSED_LINKS_REMEMBERED {
            links.closed.pop_front();
        }
        links.closed.push_back(peer);
        self.node.table.remove_finger(peer);
    }

    fn send_links(&mut self, to: Address, message: Message) {
        self.send(to, node::OwnMessage::Links(Box::new(message)));
    }

    fn report_links(&mut self, report: Report) {
        self.report(node::Report::Links(report));
    }

    fn links(&mut self) -> &mut State {
        self.state().links.as_mut().expect("only a node with links is told of them")
    }

    fn link_rules(&self) -> &'a Rules {
        self.protocol.links.as_ref().expect("only a node with links is told of them")
    }
}
