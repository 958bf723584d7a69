//! Sections 2.2 and 2.3: learning from every message, refreshing idle buckets, and joining.

use super::lookup::Purpose;
use super::{Message, Node, Step, Timer};
use crate::overlay::{Id, Peer};

impl<I: Id> Step<'_, '_, I> {
    /// A newcomer to a full bucket waits in its replacement cache. The oldest entry is pinged.
    pub(super) fn learn(&mut self, peer: Peer<I>) {
        if !self.context.is_maintained() || peer.id() == self.context.me().id() {
            return;
        }
        self.node.failures.clear(peer);
        if self.node.buckets.touch(peer, self.rules.k) {
            return;
        }
        let (cache, depth) = (&mut self.node.replacements, self.node.buckets.depth_of(peer.id()));
        if !cache.touch(peer, self.rules.k) {
            cache.remove(cache.bucket(depth)[0]);
            cache.touch(peer, self.rules.k);
        }
        if !self.replace_a_stale_contact(depth) && !self.node.pinging.contains(&depth) {
            self.node.pinging.push(depth);
            let oldest = self.node.buckets.bucket(depth)[0];
            self.context.request(oldest, Timer::Ping(oldest), Message::Ping);
        }
    }

    pub(super) fn end_ping(&mut self, oldest: Peer<I>) {
        let depth = self.node.buckets.depth_of(oldest.id());
        self.node.pinging.retain(|&pinging| pinging != depth);
    }

    pub(super) fn count_failure(&mut self, silent: Peer<I>) {
        let depth = self.node.buckets.depth_of(silent.id());
        self.node.replacements.remove(silent);
        if self.context.is_maintained() && self.node.buckets.bucket(depth).contains(&silent) {
            self.node.failures.add(silent);
            self.replace_a_stale_contact(depth);
        }
    }

    /// Section 4.1: a stale contact goes only when a replacement is waiting, so that a node which is
    /// cut off keeps its buckets. The most recently seen comes first.
    fn replace_a_stale_contact(&mut self, depth: u32) -> bool {
        let Node { buckets, replacements, failures, .. } = &mut *self.node;
        let stale = failures.stale().into_iter().find(|it| buckets.depth_of(it.id()) == depth);
        let Some((stale, &newcomer)) = stale.zip(replacements.bucket(depth).last()) else {
            return false;
        };
        failures.clear(stale);
        buckets.remove(stale);
        replacements.remove(newcomer);
        buckets.touch(newcomer, self.rules.k)
    }

    /// A joiner looks itself up.
    pub(super) fn join(&mut self, member: Peer<I>) {
        self.learn(member);
        self.start_lookup(self.context.me().id(), Purpose::Join);
    }

    pub(super) fn end_join(&mut self, has_joined: bool) {
        self.context.end_join(has_joined);
        if has_joined {
            self.refresh_buckets(self.depth_of_nearest(), &[]);
        }
    }

    pub(super) fn refresh(&mut self) {
        let used = std::mem::take(&mut self.node.used);
        self.refresh_buckets(self.depth_of_nearest() + 1, &used);
    }

    /// Looks up a random id in the range of each of the `count` farthest buckets, but for the `used`.
    fn refresh_buckets(&mut self, count: u32, used: &[u32]) {
        for depth in (0..count).filter(|depth| !used.contains(depth)) {
            let start = self.context.me().id().xor(I::nth_bit(depth)).prefix(depth + 1);
            let random = self.context.random_id();
            self.start_lookup(start.plus(random.minus(random.prefix(depth + 1))), Purpose::Refresh);
        }
    }

    /// That of the nearest neighbour's bucket.
    fn depth_of_nearest(&self) -> u32 {
        let buckets = &self.node.buckets;
        buckets.all().last().map_or(0, |nearest| buckets.depth_of(nearest.id()))
    }
}
