//! How the layers learn what Chord does, and carry all that a node sends over its links.

use std::collections::VecDeque;

use super::{AnyReport, Message, Stacked, State};
use crate::layers::rings_network::Key;
use crate::layers::stack::Interposer;
use crate::overlays::chord::node as chord;
use crate::protocol::{Address, Context, Report};

pub(super) struct Listener<'a> {
    pub world: &'a mut dyn Context<Stacked>,
    pub state: &'a mut State,
    pub me: Address,
    pub change: RingChange,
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

impl Interposer for Listener<'_> {
    type Id = Key;

    fn world(&self) -> &dyn Context<Stacked> {
        self.world
    }

    fn world_mut(&mut self) -> &mut dyn Context<Stacked> {
        self.world
    }

    fn on_send(&mut self, to: Address, message: Message) {
        match self.state.links {
            Some(_) => self.outbox.push_back((to, message)),
            None => self.world.send(to, message),
        }
    }

    fn on_report(&mut self, report: Report<AnyReport>) {
        match report {
            Report::Joined => self.change.joined = true,
            Report::Overlay(AnyReport::Chord(ref report)) => match *report {
                chord::Report::Postponed(query) => {
                    return self.state.links.iter_mut().for_each(|it| it.postpone(query));
                }
                chord::Report::PredecessorChanged => self.change.predecessor = true,
                chord::Report::SuccessorsChanged => self.change.successors = true,
                _ => {}
            },
            _ => {}
        }
        self.world.report(report);
    }

    /// Without the links layer, a node can talk to anyone.
    fn connects(&self, peer: Address) -> bool {
        peer == self.me || self.state.links.as_ref().is_none_or(|links| links.is_linked(peer))
    }
}
