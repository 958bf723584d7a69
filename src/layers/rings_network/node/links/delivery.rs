//! Delivery toward a node. A lookup may cross its key, but a message must not pass its node.

use super::signalling::Signal;
use super::{LinkRule, Message, Report};
use crate::layers::rings_network::Peer;
use crate::layers::rings_network::node::{self, Step};
use crate::protocol::{Address, Size, Wire};

/// A message on its way to a node that its sender has no link to.
pub(crate) struct Parcel {
    label: Label,
    hops: u32,
    has_crossed: bool,
    payload: Payload,
}

/// What names a parcel.
#[derive(Clone, Copy)]
pub(crate) struct Label {
    pub from: Peer,
    pub serial: u32,
    pub to: Peer,
    /// Whether the node's user sent it, and not one of its protocols.
    pub is_probe: bool,
}

pub(super) enum Payload {
    Probe,
    Message(node::Message),
    /// An answer that the destination is to hand to `origin`.
    Reflected {
        origin: Address,
        answer: node::Message,
    },
    /// `path` is the nodes that it has left so far.
    Signal {
        signal: Signal,
        path: Vec<Address>,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Hop {
    /// Meant to come nearer, as the last hop does too.
    Greedy,
    /// Meant to cross the destination, and marked so.
    Handoff,
}

/// Why a route ends short of its destination.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Failure {
    /// It would have to cross the destination a second time.
    Unreachable,
    HopBudget,
    /// There is no link to pass it over.
    NoLink,
}

impl Parcel {
    pub fn message(&self) -> Option<&node::Message> {
        if let Payload::Message(message) = &self.payload { Some(message) } else { None }
    }

    /// Its label names its two ends.
    pub fn size(&self) -> Size {
        match &self.payload {
            Payload::Probe => Size::of_ids(2),
            Payload::Message(carried) => Size::of_ids(2) + carried.size(),
            Payload::Reflected { answer, .. } => Size::of_ids(3) + answer.size(),
            Payload::Signal { path, .. } => Size::of_ids(2 + path.len()),
        }
    }

    pub(super) fn name(&self) -> &'static str {
        match &self.payload {
            Payload::Probe => "Links(Probe)",
            Payload::Message(carried) | Payload::Reflected { answer: carried, .. } => {
                carried.name()
            }
            Payload::Signal { signal, .. } => signal.name(),
        }
    }
}

impl Step<'_> {
    pub(super) fn deliver(&mut self, to: Peer, payload: Payload) {
        let (serial, is_probe) = (self.links().next_serial(), matches!(payload, Payload::Probe));
        let label = Label { from: self.me(), serial, to, is_probe };
        self.route_parcel(Parcel { label, hops: 0, has_crossed: false, payload });
    }

    pub(super) fn route_parcel(&mut self, mut parcel: Parcel) {
        let (label, me) = (parcel.label, self.me());
        if label.to == me {
            self.report_links(Report::Ended { label, failure: None });
            return self.unwrap_parcel(label.from, parcel.payload);
        }
        match self.next_hop(&parcel) {
            Ok((next, hop)) => {
                parcel.hops += 1;
                parcel.has_crossed |= hop == Hop::Handoff;
                if let Payload::Signal { path, .. } = &mut parcel.payload {
                    path.push(me.address());
                }
                self.report_links(Report::Forwarded { label, next, hop });
                self.send_links(next.address(), Message::Parcel(parcel));
            }
            Err(failure) => self.report_links(Report::Ended { label, failure: Some(failure) }),
        }
    }

    fn next_hop(&self, parcel: &Parcel) -> Result<(Peer, Hop), Failure> {
        let (rules, table, to) = (self.link_rules(), &self.node.table, parcel.label.to);
        let is_linked = |peer: &Peer| !self.lacks_link(peer.address());
        if parcel.hops >= rules.hop_budget {
            return Err(Failure::HopBudget);
        }
        if is_linked(&to) {
            return Ok((to, Hop::Greedy));
        }
        let links = self.context.state.links.as_ref().ok_or(Failure::NoLink)?;
        let known = table.entries().chain(links.guard);
        let known = known.filter(|&peer| peer.is_real() && peer != self.me());
        // A joiner that has lost its bootstrap may be linked only to peers outside its table.
        let is_stranded = !known.clone().any(|peer| is_linked(&peer));
        let others = links.linked.iter().take_while(|_| is_stranded);
        let known = known.chain(others.map(|&address| self.protocol.peer_at(address)));
        let usable = known.filter(|peer| is_linked(peer) || !rules.keeps(LinkRule::LinkedOnly));

        let distance = |peer: &Peer| table.distance_to(*peer);
        let on_the_way = usable.clone().filter(|peer| distance(peer) < distance(&to));
        let (next, hop) = match (on_the_way.max_by_key(distance), usable.min_by_key(distance)) {
            (Some(nearest), _) => (nearest, Hop::Greedy),
            (None, None) => return Err(Failure::NoLink),
            (None, Some(first)) if !rules.keeps(LinkRule::OneHandoff) => (first, Hop::Greedy),
            (None, Some(_)) if parcel.has_crossed => return Err(Failure::Unreachable),
            (None, Some(first)) => (first, Hop::Handoff),
        };
        if is_linked(&next) { Ok((next, hop)) } else { Err(Failure::NoLink) }
    }

    fn unwrap_parcel(&mut self, from: Peer, payload: Payload) {
        match payload {
            Payload::Probe => {}
            Payload::Message(message) => self.receive(from.address(), message),
            Payload::Reflected { origin, .. } if self.lacks_link(origin) => {}
            Payload::Reflected { origin, answer } => {
                self.send_links(origin, Message::Handed { from: from.address(), answer });
            }
            Payload::Signal { signal, path } => self.on_signal(from, signal, path),
        }
    }
}
