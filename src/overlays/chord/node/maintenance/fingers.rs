//! Keeping the fingers fresh, whatever the protocol.
//!
//! One lookup settles every slot up to its answer, so a round costs one for each distinct finger.

use std::mem;

use super::{FingerMode, Neighbors, Timer};
use crate::base::Id;
use crate::overlays::chord::node::lookup::Purpose;
use crate::overlays::chord::node::{Chord, Step, traffic};
use crate::protocol::{Address, Context, Peer};

/// How far a node has come in fixing its fingers.
#[derive(Default)]
pub(super) struct Progress {
    /// The slot whose turn is next.
    next_slot: u16,
    is_in_round: bool,
    /// Whether a refresh is being started, further up the call stack.
    is_starting: bool,
    to_start: Option<Refresh>,
}

/// A lookup of the start of one finger slot.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Refresh {
    slot: u16,
    then: Then,
}

/// Which slot is looked up as soon as that is done.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Then {
    /// None, and it is no part of a round: it replaces a finger that was silent.
    Replaced,
    None,
    Next,
    NextMissing,
}

impl<I: Id, C: Context<Chord<I>>> Step<'_, I, C> {
    /// Stoica et al. 2003, Figure 6: look the start of the next finger up. The paper of 2001 takes
    /// a random one, in Figure 7.
    ///
    /// A round that outlasts the period is left to finish, or slow rounds would pile up without end.
    pub(super) fn fix_fingers(&mut self, random: u64) {
        if self.state().fingers.is_in_round {
            return;
        }
        let slot = match self.maintenance_rules().fingers {
            FingerMode::OnePerRound => self.state().fingers.next_slot.into(),
            FingerMode::RandomOne => self.random_slot(random),
            FingerMode::All => return self.fill_fingers(),
            FingerMode::CheckAll => return self.check_fingers(),
            FingerMode::OnFailure | FingerMode::OnJoin | FingerMode::Ranges | FingerMode::Off => {
                return;
            }
        };
        self.refresh(slot, Then::None);
    }

    pub(super) fn fill_fingers(&mut self) {
        if self.maintenance_rules().fingers != FingerMode::Off {
            self.refresh(0, Then::Next);
        }
    }

    /// `answer` is the first node at or past the slot's start. Where there is a choice, that node's
    /// list has the other candidates.
    pub fn on_finger_found(&mut self, refresh: Refresh, answer: Option<Peer<I>>) {
        match answer {
            Some(first) if self.rules.slots.nearest_among > 1 && first != self.me() => {
                self.get_neighbors(first.address(), Timer::Candidates(refresh));
            }
            _ => self.end_refresh(refresh, answer),
        }
    }

    pub(super) fn on_candidates(&mut self, refresh: Refresh, neighbors: &Neighbors<I>) {
        self.end_refresh(refresh, self.nearest_candidate(neighbors.list_behind()));
    }

    pub(super) fn on_finger_silent(&mut self, silent: Peer<I>) {
        self.node.table.remove_finger(silent.address());
        self.replace_finger(silent);
    }

    /// Forgets the finger at `gone`, if there is one. With no timer to fill the gap, it is filled now.
    pub(super) fn lose_finger(&mut self, gone: Address) {
        let lost = self.node.table.remove_finger(gone);
        if let Some(lost) =
            lost.filter(|_| self.maintenance_rules().fingers == FingerMode::OnFailure)
        {
            let cause = mem::replace(self.context.traffic(), traffic::FINGERS);
            self.replace_finger(lost);
            *self.context.traffic() = cause;
        }
    }

    fn replace_finger(&mut self, lost: Peer<I>) {
        self.refresh(self.rules.slots.at(self.node.table.distance_to(lost)), Then::Replaced);
    }

    /// Takes the member that has sent a message, if that fills a gap or is nearer to its slot's start.
    /// A finger that was chosen for its delay is not displaced.
    #[inline(never)]
    pub fn learn_from(&mut self, from: Address) {
        let is_another = |sender: &Peer<I>| sender.id() != self.me().id() && self.node.has_joined();
        let Some(sender) = self.context.sender(from).filter(is_another) else { return };
        let (slots, table) = (&self.rules.slots, &mut self.node.table);
        let distance = table.distance_to(sender);
        let (slot, is_by_id) = (slots.at(distance), slots.nearest_among == 1);
        let is_worse = |old: I| slots.at(old) > slot || is_by_id && old >= distance;
        if table.finger(slots.start(slot)).is_none_or(|old| is_worse(table.distance_to(old))) {
            table.set_finger(slots.start(slot), sender, slots);
        }
    }

    pub(super) fn end_refresh(&mut self, refresh: Refresh, answer: Option<Peer<I>>) {
        let slots = &self.rules.slots;
        let (table, offset) = (&mut self.node.table, slots.start(refresh.slot.into()));
        if let Some(answer) = answer {
            table.set_finger(offset, answer, slots);
        }
        let known = table.successor().filter(|&successor| table.distance_to(successor) >= offset);
        let kept = || table.finger(offset).filter(|_| refresh.then != Then::NextMissing);
        let next = match answer.or(known).or_else(kept) {
            Some(finger) if table.distance_to(finger) >= offset => {
                slots.at(table.distance_to(finger)) + 1
            }
            // The answer came round to this node or past it, as those of all later slots would.
            Some(_) => slots.count(),
            None => u32::from(refresh.slot) + 1,
        };
        self.state().fingers.next_slot = (next % slots.count()) as u16;
        self.state().fingers.is_in_round &= refresh.then == Then::Replaced;
        match refresh.then {
            Then::Next if next < slots.count() => self.refresh(next, Then::Next),
            Then::NextMissing => self.refresh_next_missing(next),
            Then::Replaced | Then::None | Then::Next => {}
        }
    }

    /// As in p2psim: ping each finger, and look up only what is silent or missing.
    /// The slots that the successor list covers are filled from it.
    fn check_fingers(&mut self) {
        let (slots, table) = (&self.rules.slots, &self.node.table);
        let mut reach = I::ZERO;
        let is_onward = |entry: &Peer<I>| {
            entry.is_real() && mem::replace(&mut reach, table.distance_to(*entry)) < reach
        };
        let list = Vec::from_iter(table.successors().iter().copied().take_while(is_onward));
        let reach = list.last().map_or(I::ZERO, |&last| table.distance_to(last));
        let beyond = Vec::from_iter(table.fingers().filter(|&it| table.distance_to(it) > reach));
        let slot_of = |node: &Peer<I>| slots.at(table.distance_to(*node));
        let intervals = list.chunk_by(|one, next| slot_of(one) == slot_of(next));
        let intervals = Vec::from_iter(intervals.map(|nodes| (slot_of(&nodes[0]), nodes)));
        let first_beyond = beyond.first().map(slot_of);

        let mut uncovered = 0;
        for (slot, nodes) in intervals {
            // The list's last interval may have a finger that lies past the list.
            if first_beyond != Some(slot)
                && let Some(finger) = self.nearest_candidate(nodes.iter().copied())
            {
                self.node.table.set_finger(slots.start(uncovered), finger, slots);
            }
            uncovered = slot + 1;
        }
        beyond.into_iter().for_each(|finger| self.ping(finger, Timer::Finger(finger)));
        self.refresh_next_missing(uncovered);
    }

    fn refresh_next_missing(&mut self, from: u32) {
        let (slots, table) = (&self.rules.slots, &self.node.table);
        let is_missing = |&slot: &u32| {
            table.finger(slots.start(slot)).is_none_or(|it| slots.at(table.distance_to(it)) > slot)
        };
        if let Some(slot) = (from..slots.count()).find(is_missing) {
            self.refresh(slot, Then::NextMissing);
        }
    }

    /// `onward` are in ring order.
    fn nearest_candidate(&self, onward: impl Iterator<Item = Peer<I>>) -> Option<Peer<I>> {
        let onward =
            onward.take_while(|it| it.is_real()).map(|it| (self.node.table.distance_to(it), it));
        self.rules.slots.choose(onward, |node| self.context.round_trip(node.address()))
    }

    /// The slots before the successor's are all alike, and on a wide ring they are nearly all.
    fn random_slot(&self, random: u64) -> u32 {
        let (slots, table) = (&self.rules.slots, &self.node.table);
        let to_successor = table.successor().map(|successor| table.distance_to(successor));
        let first = to_successor.filter(|&gap| gap != I::ZERO).map_or(0, |gap| slots.at(gap));
        match random % u64::from(slots.count() - first) {
            0 => 0,
            further => first + further as u32,
        }
    }

    /// A lookup can end without leaving this node, and ask for the next. That is a loop and not a
    /// recursion, because a large base has thousands of slots.
    fn refresh(&mut self, slot: u32, then: Then) {
        let progress = &mut self.state().fingers;
        progress.is_in_round |= then != Then::Replaced;
        progress.to_start = Some(Refresh { slot: slot as u16, then });
        if mem::replace(&mut progress.is_starting, true) {
            return;
        }
        while let Some(refresh) = self.state().fingers.to_start.take() {
            let start = self.me().id().plus(self.rules.slots.start(refresh.slot.into()));
            self.start_lookup(start, Purpose::Finger(refresh), None);
        }
        self.state().fingers.is_starting = false;
    }
}
