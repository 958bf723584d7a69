//! One attempt at a range: a lookup, and then perhaps a handshake with the peer that it names.

use super::slots::last_served;
use super::{RangeRule, Report, Request, Slots, Timer};
use crate::base::{Id, Time};
use crate::layers::rings_network::node::{PendingLookup, Step, traffic};
use crate::layers::rings_network::{Key, Peer};
use crate::protocol::{Context, Token};

#[derive(Clone, Copy)]
pub(super) struct Attempt {
    pub request: Request,
    /// The lookup's answer, kept while that peer is being linked to.
    pub proof: Option<Peer>,
    /// The slots whose hints have changed since it began.
    pub outdated: Slots,
    expires: Time,
    timer: Token,
}

impl Step<'_> {
    pub(super) fn attempt(&mut self, yields: u8) {
        let (rules, space, ranges) = (self.range_rules(), self.space(), self.ranges());
        let Some(slot) = ranges.wanted(space).next_from(ranges.next_slot) else { return };
        ranges.last_request = ranges.last_request.wrapping_add(1);
        let request = Request { number: ranges.last_request, slot };
        // A timer inherits the traffic class of the step that set it, which may be any.
        *self.context.traffic() = traffic::FINGERS;
        self.report_ranges(Report::Asked { request, yields });
        self.keep_attempt(request, None, Slots::default(), rules.lookup_timeout);
        self.find_storer(
            self.me().id().plus(space.power_of_two(slot)),
            PendingLookup::Ranges(request),
        );
    }

    /// `owner` is `None` if the lookup failed.
    pub(crate) fn on_range_found(&mut self, request: Request, owner: Option<Peer>) {
        self.expire_if_due(request, self.now);
        let (rules, table) = (self.range_rules(), &self.node.table);
        // An owner between this node and the slot's start comes from a ring that skips this node.
        let offset = self.space().power_of_two(request.slot);
        let is_valid = |owner: &Peer| !(Key::ONE..offset).contains(&table.distance_to(*owner));
        match (owner.filter(is_valid), self.open_attempt(request)) {
            (None, None) => {}
            (None, Some(_)) => self.fail(request),
            (Some(owner), None) if !rules.keeps(RangeRule::RequestTokens) => {
                self.apply(request, owner);
            }
            (Some(_), None) => self.report_ranges(Report::Stale),
            (Some(owner), Some(Attempt { outdated, .. })) => {
                self.drop_attempt(request);
                if outdated.meets(self.range_of(request, Some(owner))) {
                    self.supersede(request);
                } else if owner.id() != self.me().id() && self.lacks_link(owner.address()) {
                    self.keep_attempt(request, Some(owner), outdated, rules.lease);
                    self.connect(owner);
                } else {
                    self.apply(request, owner);
                }
            }
        }
    }

    /// Ends any attempt that was waiting for a link to `peer`.
    pub(crate) fn on_finger_admitted(&mut self, peer: Peer, is_linked: bool) {
        let waiting = |attempt: &&Attempt| attempt.proof == Some(peer);
        while let Some(ranges) = &self.state().ranges
            && let Some(&Attempt { request, expires, .. }) = ranges.attempts.iter().find(waiting)
        {
            if is_linked && self.now < expires {
                self.drop_attempt(request);
                self.apply(request, peer);
                self.find_storer_via(Some(peer), self.me().id(), PendingLookup::Successor);
            } else {
                self.fail(request);
            }
        }
    }

    pub(super) fn expire_if_due(&mut self, request: Request, at: Time) {
        if self.open_attempt(request).is_some_and(|attempt| at >= attempt.expires) {
            self.fail(request);
        }
    }

    /// Churn is no fault of the network's, so this does not count as a failure.
    pub(super) fn supersede(&mut self, request: Request) {
        self.drop_attempt(request);
        self.report_ranges(Report::Superseded(request));
    }

    /// The slots that `owner` would prove. Until it is known, there is only the one asked for.
    pub(super) fn range_of(&self, request: Request, owner: Option<Peer>) -> Slots {
        Slots::span(request.slot, self.last_of(request, owner))
    }

    fn last_of(&self, request: Request, owner: Option<Peer>) -> u32 {
        let rules = self.range_rules();
        let owner = owner.filter(|_| rules.keeps(RangeRule::Batching));
        owner.map_or(request.slot, |owner| last_served(self.space(), &self.node.table, owner))
    }

    fn apply(&mut self, request: Request, owner: Peer) {
        let slots = self.range_of(request, Some(owner));
        self.report_ranges(Report::Applied { request, slots });
        self.prove(request.slot, slots, owner);
        self.ranges().next_slot = self.last_of(request, Some(owner)) + 1;
        self.on_progress();
    }

    /// The next attempt passes over this range, so that it cannot hold up those above it.
    fn fail(&mut self, request: Request) {
        let proof = self.drop_attempt(request).and_then(|attempt| attempt.proof);
        self.ranges().next_slot = self.last_of(request, proof) + 1;
        let pause = self.back_off();
        self.report_ranges(Report::Failed { request, pause });
    }

    fn keep_attempt(
        &mut self,
        request: Request,
        proof: Option<Peer>,
        outdated: Slots,
        lasts: Time,
    ) {
        let expires = self.now + lasts;
        let timer = self.set_ranges_timer(lasts, Timer::Expiry(request, expires));
        self.ranges().attempts.push(Attempt { request, proof, outdated, expires, timer });
    }

    fn drop_attempt(&mut self, request: Request) -> Option<Attempt> {
        let attempt = self.open_attempt(request)?;
        self.ranges().attempts.retain(|attempt| attempt.request != request);
        self.cancel_timer(attempt.timer);
        Some(attempt)
    }

    fn open_attempt(&mut self, request: Request) -> Option<Attempt> {
        self.ranges().attempts.iter().copied().find(|attempt| attempt.request == request)
    }
}
