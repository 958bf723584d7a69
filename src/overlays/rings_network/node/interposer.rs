//! Stands between a node's Chord and the world, which is how the layers learn what Chord does.

use std::collections::VecDeque;

use super::{Chord, Message, Report, RingsNetwork, State, Timer};
use crate::overlays::chord::node as chord;
use crate::overlays::rings_network::{Key, Peer};
use crate::protocol::{self, Address, Context, LookupEvent, Token, Traffic};
use crate::time::Time;

pub(super) struct Interposer<'a> {
    pub world: &'a mut dyn Context<RingsNetwork>,
    pub state: &'a mut State,
    pub me: Address,
    pub change: RingChange,
    /// The layers' lookups that have ended, each with the key's storer and its owner.
    pub found: Vec<(Token, Option<(Address, Peer)>)>,
    /// With links, what the node sends waits in here until a way has been found for it.
    pub outbox: VecDeque<(Address, Message)>,
}

/// What Chord has changed in this step. The nodes that a run starts with never join.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct RingChange {
    pub joined: bool,
    pub predecessor: bool,
    pub successors: bool,
}

impl Interposer<'_> {
    pub fn send_any(&mut self, to: Address, message: Message) {
        match self.state.links {
            Some(_) => self.outbox.push_back((to, message)),
            None => self.world.send(to, message),
        }
    }
}

impl Context<Chord> for Interposer<'_> {
    fn now(&self) -> Time {
        self.world.now()
    }

    fn send(&mut self, to: Address, message: chord::Message<Key>) {
        self.send_any(to, Message::Chord(message));
    }

    fn set_timer(&mut self, after: Time, timer: chord::Timer<Key>) -> Token {
        self.world.set_timer(after, Timer::Chord(timer))
    }

    fn cancel_timer(&mut self, token: Token) -> Option<chord::Timer<Key>> {
        if let Timer::Chord(timer) = self.world.cancel_timer(token)? { Some(timer) } else { None }
    }

    fn is_timer_set(&self, token: Token) -> bool {
        self.world.is_timer_set(token)
    }

    fn machine_of(&self, node: Address) -> u32 {
        self.world.machine_of(node)
    }

    fn round_trip(&self, peer: Address) -> Option<Time> {
        self.world.round_trip(peer)
    }

    /// Without the links layer, a node can talk to anyone.
    fn is_connected(&self, peer: Address) -> bool {
        peer == self.me || self.state.links.as_ref().is_none_or(|links| links.is_linked(peer))
    }

    fn traffic(&mut self) -> &mut Traffic {
        self.world.traffic()
    }

    fn is_tracing(&self) -> bool {
        self.world.is_tracing()
    }

    fn report_lookup(&mut self, ticket: Token, event: LookupEvent<'_, Key>) {
        self.world.report_lookup(ticket, event);
    }

    fn report(&mut self, report: protocol::Report<chord::Report<Key>>) {
        use protocol::Report::{JoinFailed, Joined, Overlay};
        match report {
            Joined => {
                self.change.joined = true;
                self.world.report(Joined);
            }
            JoinFailed => self.world.report(JoinFailed),
            Overlay(chord::Report::Found { token, found }) => self.found.push((token, found)),
            Overlay(chord::Report::Postponed(query)) => {
                self.state.links.iter_mut().for_each(|links| links.postpone(query));
            }
            Overlay(report) => {
                self.change.predecessor |= matches!(report, chord::Report::PredecessorChanged);
                self.change.successors |= matches!(report, chord::Report::SuccessorsChanged);
                self.world.report(Overlay(Report::Chord(report)));
            }
        }
    }
}
