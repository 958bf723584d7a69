//! Where lookups start.

use std::iter;

use super::{Hosted, World};
use crate::base::cache::prefetch;
use crate::base::{Id, Time};
use crate::protocol::{Address, Input, Node, Traffic};
use crate::sim::random::{index_from, scramble};
use crate::sim::{Observe, Plan};

/// After this many members that cannot be the origin, the next that can is searched for.
const MOST_DRAWS: usize = 32;

impl<P: Hosted> World<P> {
    /// The member that a random `word` picks among those whose users are at work, if there are any.
    #[inline]
    pub fn origin(&self, word: u64) -> Option<Address> {
        let first = self.members[index_from(word, self.members.len())];
        if self.has_users(first) { Some(first) } else { self.another_origin(word) }
    }

    /// Plans the next random lookup, if there is one, at least `pause` from now.
    pub(super) fn plan_arrival(&mut self, pause: Time) {
        let (gap, now) = (pause + self.arrivals.gap(), self.now());
        if self.arrivals.quota > 0 && now + gap < self.arrivals.span.end {
            self.host.queue.plan_arrival(gap);
        } else if let Some(end) = self.arrivals.earliest_end {
            self.host.queue.appoint(end - now, Plan::End);
        }
    }

    #[inline(never)]
    pub(super) fn start_random_lookup(&mut self) {
        let (nodes, members) = (&self.nodes, self.members.len());
        let [next, later, last] = self.arrivals.origins();
        nodes.prefetch(self.members[index_from(later, members)]);
        prefetch(&self.members, index_from(last, members));
        let origin = self.origin(next);
        let origin_id =
            || origin.and_then(|it| nodes.get(it)).map_or(Id::ZERO, |it| it.peer().id());
        let key = self.arrivals.take(origin_id);
        match origin {
            Some(origin) => {
                self.arrivals.quota -= u64::from(self.is_measuring());
                self.open_lookup(origin, key);
            }
            None if let Some(end) = self.pauses.first_end() => {
                return self.plan_arrival(end - self.now());
            }
            None => self.arrivals.quota -= u64::from(self.is_measuring()),
        }
        self.plan_arrival(Time::ZERO);
    }

    /// `origin` is a running member.
    pub(super) fn open_lookup(&mut self, origin: Address, key: P::Id) {
        let (now, is_measured) = (self.now(), self.is_measuring());
        let origin_id = || self.nodes.get(origin).map_or(Id::ZERO, |node| node.peer().id());
        let ticket = self.host.lookups.open(origin_id, key, now, is_measured);
        self.host.digest.add(self.space.fold(key));
        if self.is_paused(origin) {
            self.step_once(origin, Traffic::LOOKUP, Input::Lookup { key, ticket });
        } else if let Some((protocol, node, mut context)) = self.enter(origin, Traffic::LOOKUP) {
            protocol.step(node, Input::Lookup { key, ticket }, &mut context);
        }
        self.hear_reports();
    }

    #[inline]
    fn has_users(&self, node: Address) -> bool {
        !self.is_paused(node) && self.protocol.has_users(|| self.machine_of(node))
    }

    #[cold]
    fn another_origin(&self, word: u64) -> Option<Address> {
        let (members, words) =
            (&self.members, iter::successors(Some(word), |&it| Some(scramble(it))));
        let drawn = words.take(MOST_DRAWS).map(|word| index_from(word, members.len()));
        let first = index_from(word, members.len());
        let places = drawn.chain(first..members.len()).chain(0..first);
        places.map(|place| members[place]).find(|&member| self.has_users(member))
    }
}
