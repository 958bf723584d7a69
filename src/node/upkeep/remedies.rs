//! Mending what stabilization cannot: a ring that loops, or that has split.
//!
//! A node has another look its own id up. In a sound ring the answer is the node itself. Any other
//! answer becomes a second successor, which is stabilized beside the first until the two meet.

use super::{Message, Protocol, Timer, View};
use crate::id::Id;
use crate::node::lookup::Purpose;
use crate::node::{Effects, Peer, Turn};

/// How many nodes a node keeps in mind.
const REMEMBERED: usize = 8;

pub(super) struct Memory<I> {
    second: Option<Peer<I>>,
    /// Oldest first: those that it was told of at its start, and then those that fell silent.
    remembered: Vec<Peer<I>>,
}

impl<I> Memory<I> {
    pub fn new(remembered: Vec<Peer<I>>) -> Self {
        Self { second: None, remembered }
    }
}

impl<I: Id, E: Effects<I>> Turn<'_, I, E> {
    /// In a loopy ring, a lookup from the successor ends on another lap.
    pub(super) fn stabilize_strongly(&mut self) {
        self.search_for_self(self.node.table.successor());
    }

    /// In a split ring, a remembered node may be in the other part.
    pub(super) fn sample(&mut self, luck: u64) {
        let remembered = &self.upkeep().remedies.remembered;
        let chosen = luck.checked_rem(remembered.len() as u64).map(|at| remembered[at as usize]);
        self.search_for_self(chosen);
    }

    /// A silent node may only be cut off.
    pub(super) fn remember(&mut self, silent: Peer<I>) {
        if !self.upkeep_rules().remembers {
            return;
        }
        let remembered = &mut self.upkeep().remedies.remembered;
        remembered.retain(|&other| other != silent);
        remembered.push(silent);
        if remembered.len() > REMEMBERED {
            remembered.remove(0);
        }
    }

    pub(in crate::node) fn on_self_searched(&mut self, answer: Option<Peer<I>>) {
        let me = self.me();
        let second = &mut self.upkeep().remedies.second;
        if let Some(other) = answer.filter(|answer| answer.id() != me.id())
            && second.is_none_or(|second| other.is_between(me, second))
        {
            *second = Some(other);
        }
        self.ask_second();
    }

    pub(super) fn on_view_of_second(&mut self, view: &View<I>) {
        let (me, second, head) = (self.me(), view.owner(), self.node.table.successor());
        if self.upkeep().remedies.second != Some(second) {
            return;
        }
        if let Some(closer) = view.closer_than(second, me) {
            self.upkeep().remedies.second = Some(closer);
            return self.ask_second();
        }
        self.send_upkeep(second.address(), Message::Notify(me));
        if head.is_none_or(|head| second.is_between(me, head)) {
            // The two change places: to forget the old head could cut the ring in two.
            self.upkeep().remedies.second = head.filter(|&head| head != me);
            match self.upkeep_rules().protocol {
                Protocol::Chord2001 => self.replace_head(second),
                Protocol::Chord2003 => self.put_in_front(second),
                Protocol::Zave2017 => self.try_closer(second, 0),
            }
        }
    }

    pub(super) fn on_second_silent(&mut self, silent: Peer<I>) {
        self.upkeep().remedies.second.take_if(|second| *second == silent);
    }

    fn search_for_self(&mut self, via: Option<Peer<I>>) {
        if let Some(via) = via.filter(|&via| via != self.me()) {
            self.start_lookup_via(via, self.me().id(), Purpose::SelfSearch);
        }
    }

    fn ask_second(&mut self) {
        let head = self.node.table.successor();
        let second = &mut self.upkeep().remedies.second;
        second.take_if(|second| Some(*second) == head);
        if let Some(second) = *second {
            self.ask_view(second.address(), Timer::SecondSuccessor(second));
        }
    }
}
