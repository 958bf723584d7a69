//! Which slots are proved, and what takes a proof away.

use super::attempt::Attempt;
use super::slots::last_served;
use super::{RangeRule, Report, Slots};
use crate::layers::rings_network::Peer;
use crate::layers::rings_network::node::Step;

impl Step<'_> {
    /// A member has been linked to. If an attempt was waiting for that, its proof comes first.
    pub(crate) fn on_peer_admitted(&mut self, peer: Peer) {
        self.on_finger_admitted(peer, true);
        self.take_hint(peer);
    }

    pub(crate) fn take_successor_as_hint(&mut self) {
        let successor = self.node.table.successor();
        if let Some(successor) = successor.filter(|successor| !self.lacks_link(successor.address()))
        {
            self.take_hint(successor);
        }
    }

    /// A joiner has no table when it links to its bootstrap and to its predecessor.
    pub(crate) fn take_first_links_as_hints(&mut self) {
        let Some(links) = self.context.state.links.as_ref() else { return };
        let first = links.guard().into_iter().chain(self.node.predecessor());
        let linked: Vec<_> = first.filter(|peer| links.is_linked(peer.address())).collect();
        linked.into_iter().for_each(|peer| self.take_hint(peer));
    }

    /// The successor has answered this node's query, and named it as its predecessor.
    pub(crate) fn prove_locally(&mut self, successor: Peer) {
        if self.state().ranges.is_none() {
            return;
        }
        let (rules, table) = (self.range_rules(), &self.node.table);
        let is_batched = rules.keeps(RangeRule::Batching);
        let last = if is_batched { last_served(self.space(), table, successor) } else { 0 };
        let slots = Slots::span(0, last);
        for Attempt { request, .. } in self.ranges().attempts.clone() {
            if request.slot <= last {
                self.supersede(request);
                self.on_progress();
            }
        }
        self.prove(0, slots, successor);
    }

    /// `slots` start at `first`, and `owner` is their finger.
    pub(super) fn prove(&mut self, first: u32, slots: Slots, owner: Peer) {
        let space = self.space();
        self.node.table.set_finger(space.power_of_two(first), owner, &self.below.chord.rules.slots);
        self.notice_new_hints();
        let ranges = self.ranges();
        let before = ranges.proved;
        (ranges.proved, ranges.reopened) = (before.with(slots), ranges.reopened.without(slots));
        if ranges.proved != before && ranges.proved == Slots::all(space) {
            self.report_ranges(Report::Complete);
        }
    }

    /// Whatever changed a slot's hint, that slot alone loses its proof and its attempt.
    pub(super) fn notice_new_hints(&mut self) {
        let (space, table) = (self.space(), &self.node.table);
        let seen = self.context.state.ranges.as_ref();
        let Some(seen) = seen.filter(|ranges| table.fingers().ne(ranges.hints.iter().copied()))
        else {
            return;
        };
        let (changed, hints) =
            (Slots::changed(space, &seen.hints, table), table.fingers().collect());
        self.report_ranges(Report::HintsChanged(changed));
        let ranges = self.ranges();
        (ranges.hints, ranges.proved) = (hints, ranges.proved.without(changed));
        ranges.attempts.iter_mut().for_each(|it| it.outdated = it.outdated.with(changed));
        for Attempt { request, proof, .. } in ranges.attempts.clone() {
            if changed.meets(self.range_of(request, proof)) {
                self.supersede(request);
            }
        }
    }

    /// Periodic revalidation, which waits for other work only while that work is succeeding.
    pub(super) fn reopen_next_range(&mut self) {
        let (space, ranges) = (self.space(), self.ranges());
        if !ranges.wanted(space).is_empty() && !ranges.schedule.is_failing() {
            return;
        }
        let Some(first) = ranges.proved.next_from(ranges.next_reopened) else { return };
        let table = &self.node.table;
        let last =
            last_served(space, table, table.finger(space.power_of_two(first)).unwrap_or(self.me()));
        let ranges = self.ranges();
        ranges.reopened = ranges.reopened.with(Slots::span(first, last));
        ranges.next_reopened = last + 1;
    }

    /// Takes `peer` for the slots whose start it is nearer to than their finger is.
    fn take_hint(&mut self, peer: Peer) {
        let is_member = self.node.table.successor().is_some();
        if self.state().ranges.is_none() || !is_member || peer.id() == self.me().id() {
            return;
        }
        let (space, table) = (self.space(), &mut self.node.table);
        let distance = table.distance_to(peer);
        let offset = space.power_of_two(space.log2(distance));
        if table.finger(offset).is_none_or(|finger| distance < table.distance_to(finger)) {
            table.set_finger(offset, peer, &self.below.chord.rules.slots);
        }
    }
}
