//! Section 2.2: a bucket of up to k nodes for each bit, least recently seen first.

use std::ops::Range;

use smallvec::SmallVec;

use crate::overlay::{Id, Peer, Start};

/// A bucket's depth is the length of the prefix that its nodes share with this one.
pub(super) struct Buckets<I> {
    me: I,
    /// All the buckets, the farthest first.
    peers: Vec<Peer<I>>,
    /// Where each ends, as far as the deepest that has had a node.
    ends: SmallVec<[u32; 16]>,
}

impl<I: Id> Buckets<I> {
    pub fn empty(me: Peer<I>) -> Self {
        Self { me: me.id(), peers: Vec::new(), ends: SmallVec::new() }
    }

    /// Each is a random `k` of its subtree.
    pub fn starting(me: Peer<I>, k: usize, ring: &mut Start<'_, I>) -> Self {
        let (mut buckets, mut subtree, mut picked) = (Self::empty(me), ring.peers(), Vec::new());
        while subtree.len() > 1 {
            let depth = buckets.ends.len() as u32;
            let middle = me.id().prefix(depth).plus(I::nth_bit(depth));
            let (low, high) = subtree.split_at(subtree.partition_point(|it| it.id() < middle));
            let other;
            (subtree, other) = if me.id() < middle { (low, high) } else { (high, low) };
            // Floyd's way to draw a sample.
            picked.clear();
            for last in other.len().saturating_sub(k)..other.len() {
                let drawn = ring.random_below(last + 1);
                picked.push(if picked.contains(&drawn) { last } else { drawn });
            }
            buckets.peers.extend(picked.iter().map(|&place| other[place]));
            buckets.ends.push(buckets.peers.len() as u32);
        }
        // A copy has no room to spare, and leaves no hole in the heap as shrinking would.
        Self { peers: buckets.peers.to_vec(), ..buckets }
    }

    pub fn all(&self) -> &[Peer<I>] {
        &self.peers
    }

    pub fn depth_of(&self, id: I) -> u32 {
        self.me.common_prefix(id)
    }

    pub fn bucket(&self, depth: u32) -> &[Peer<I>] {
        &self.peers[self.range(depth)]
    }

    /// The bucket of `key` and those that are deeper, which is where its nearest are most likely to be.
    pub fn onward_from(&self, key: I) -> &[Peer<I>] {
        &self.peers[self.range(self.depth_of(key)).start..]
    }

    /// The `k` that are nearest to `key`, in no order, of those that are not `passed_over`.
    pub fn nearest(&self, key: I, k: usize, passed_over: &[Peer<I>]) -> Vec<Peer<I>> {
        let (depth, mut nearest) = (self.depth_of(key), Vec::with_capacity(2 * k));
        // The key's own bucket is the nearest. A deeper one comes next if the key differs from this
        // node at its bit, and else after all that are deeper still. Then come the farther ones.
        let differs = |&bit: &u32| self.me.xor(key).shifted_left(bit) >= I::nth_bit(0);
        let deeper = depth..self.ends.len() as u32;
        let farther = (0..depth.min(deeper.end)).rev();
        let order = deeper.clone().filter(differs).chain(deeper.rev().filter(|it| !differs(it)));
        for bucket in order.chain(farther) {
            let sure = nearest.len();
            nearest.extend_from_slice(self.bucket(bucket));
            if !passed_over.is_empty() {
                nearest.retain(|peer| !passed_over.contains(peer));
            }
            if nearest.len() > k {
                nearest[sure..].select_nth_unstable_by_key(k - sure, |it| it.id().xor(key));
                nearest.truncate(k);
            }
            if nearest.len() == k {
                break;
            }
        }
        nearest
    }

    /// Makes `peer` the most recently seen of its bucket. Returns false if there is no room for it.
    pub fn touch(&mut self, peer: Peer<I>, k: usize) -> bool {
        let depth = self.depth_of(peer.id());
        let range = self.range(depth);
        let bucket = &mut self.peers[range.clone()];
        if let Some(place) = bucket.iter().position(|known| known.id() == peer.id()) {
            // It may have returned at another address.
            bucket[place] = peer;
            bucket[place..].rotate_left(1);
        } else if bucket.len() < k {
            self.ends.resize(self.ends.len().max(depth as usize + 1), self.peers.len() as u32);
            self.peers.insert(range.end, peer);
            self.ends[depth as usize..].iter_mut().for_each(|end| *end += 1);
        } else {
            return false;
        }
        true
    }

    pub fn remove(&mut self, peer: Peer<I>) {
        let depth = self.depth_of(peer.id());
        if let Some(place) = self.range(depth).find(|&place| self.peers[place] == peer) {
            self.peers.remove(place);
            self.ends[depth as usize..].iter_mut().for_each(|end| *end -= 1);
        }
    }

    fn range(&self, depth: u32) -> Range<usize> {
        let end =
            |depth: u32| self.ends.get(depth as usize).map_or(self.peers.len(), |&it| it as usize);
        depth.checked_sub(1).map_or(0, end)..end(depth)
    }
}
