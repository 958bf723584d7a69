//! Mending what stabilization cannot: a ring that loops, or that has split.
//!
//! A node has another look its own id up. In a sound ring the answer is the node itself. Any other
//! answer becomes a second successor, which is stabilized beside the first until the two meet.

use std::mem;

use super::{Maintainer, Message, Neighbors, Timer, with_protocol};
use crate::base::Id;
use crate::overlays::chord::node::lookup::Purpose;
use crate::overlays::chord::node::{Chord, Step};
use crate::protocol::{Context, Peer};

/// How many nodes a node remembers.
const REMEMBERED: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Remedy {
    StrongStabilize,
    Sample,
}

pub(super) struct Memory<I> {
    /// For each remedy. A round is skipped while the last is under way.
    is_searching: [bool; 2],
    second: Option<Peer<I>>,
    /// Oldest first: those that it was told of at its start, and then those that fell silent.
    remembered: Vec<Peer<I>>,
}

impl<I> Memory<I> {
    pub fn new(remembered: Vec<Peer<I>>) -> Self {
        Self { is_searching: [false; 2], second: None, remembered }
    }
}

impl<I: Id, C: Context<Chord<I>>> Step<'_, I, C> {
    /// Strong stabilization, after Liben-Nowell, Balakrishnan and Karger 2002: in a loopy ring, a
    /// lookup from the successor ends on another lap.
    pub(super) fn strong_stabilize(&mut self) {
        self.search_for_self(Remedy::StrongStabilize, self.node.table.successor());
    }

    /// In a split ring, a remembered node may be in the other part.
    pub(super) fn sample(&mut self, random: u64) {
        let remembered = &self.state().remedies.remembered;
        let chosen = random.checked_rem(remembered.len() as u64).map(|at| remembered[at as usize]);
        self.search_for_self(Remedy::Sample, chosen);
    }

    /// A silent node may only be cut off.
    pub(super) fn remember(&mut self, silent: Peer<I>) {
        if !self.maintenance_rules().remembers {
            return;
        }
        let remembered = &mut self.state().remedies.remembered;
        remembered.retain(|&other| other != silent);
        remembered.push(silent);
        if remembered.len() > REMEMBERED {
            remembered.remove(0);
        }
    }

    pub fn on_self_searched(&mut self, remedy: Remedy, answer: Option<Peer<I>>) {
        self.state().remedies.is_searching[remedy as usize] = false;
        let me = self.me();
        let second = &mut self.state().remedies.second;
        if let Some(other) = answer.filter(|answer| answer.id() != me.id())
            && second.is_none_or(|second| other.is_between(me, second))
        {
            *second = Some(other);
        }
        self.ask_second();
    }

    pub(super) fn on_neighbors_of_second(&mut self, neighbors: &Neighbors<I>) {
        let (me, second, successor) = (self.me(), neighbors.owner(), self.node.table.successor());
        if self.state().remedies.second != Some(second) {
            return;
        }
        if let Some(closer) = neighbors.closer_than(second, me) {
            self.state().remedies.second = Some(closer);
            return self.ask_second();
        }
        self.send(second.address(), Message::Notify(me));
        if successor.is_none_or(|successor| second.is_between(me, successor)) {
            // The two change places: to forget the old successor could cut the ring in two.
            self.state().remedies.second = successor.filter(|&successor| successor != me);
            with_protocol!(self, protocol => protocol.adopt_successor(second));
        }
    }

    pub(super) fn on_second_silent(&mut self, silent: Peer<I>) {
        self.state().remedies.second.take_if(|second| *second == silent);
    }

    fn search_for_self(&mut self, remedy: Remedy, via: Option<Peer<I>>) {
        if let Some(via) = via.filter(|&via| via != self.me())
            && !mem::replace(&mut self.state().remedies.is_searching[remedy as usize], true)
        {
            self.start_lookup(self.me().id(), Purpose::SelfSearch(remedy), Some(via));
        }
    }

    fn ask_second(&mut self) {
        let successor = self.node.table.successor();
        let second = &mut self.state().remedies.second;
        second.take_if(|second| Some(*second) == successor);
        if let Some(second) = *second {
            self.get_neighbors(second.address(), Timer::SecondSuccessor(second));
        }
    }
}
