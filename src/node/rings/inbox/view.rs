//! Who holds an inbox, and who is in its chain, as pure functions of one node's view.
//!
//! Node n owns the keys in (n, successor of n]. A key's holder is the first node at or after its
//! owner that holds relay mail, and its members are the first r of those.

use crate::id::Id;
use crate::node::Peer;

/// A node that holds relay mail. It is the holder of the keys from the last post's `until` to its
/// own, which is the id of its successor.
pub(crate) struct Post<I> {
    pub holder: Peer<I>,
    pub until: I,
}

/// The holders behind a node, nearest first, as its predecessor passed them on.
pub(super) struct Trail<I> {
    pub posts: Vec<Post<I>>,
    /// The list has come round the ring, and so names every holder.
    pub is_round: bool,
}

/// A node, and whether it is known to hold relay mail.
pub(super) type Placed<I> = (Peer<I>, bool);

pub(super) struct View<I> {
    me: Placed<I>,
    predecessor: Option<I>,
    /// The keys in (`start`, `head`] are those that this node and the nodes behind it own.
    start: I,
    head: I,
    behind: Vec<Post<I>>,
    is_round: bool,
    ahead: Vec<Post<I>>,
    /// r.
    replicas: usize,
}

/// Where a node stands in a key's chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    /// The holder has rank 0.
    Member {
        rank: usize,
    },
    Outside,
    /// Fewer than r previous holders are known, and the key lies behind them all.
    Unplaced,
}

// A derive would ask too little of `I`, since a peer is packed.
impl<I: Copy> Copy for Post<I> {}

impl<I: Copy> Clone for Post<I> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<I: Id> PartialEq for Post<I> {
    fn eq(&self, other: &Self) -> bool {
        self.holder == other.holder && self.until == other.until
    }
}

impl<I: Id> Trail<I> {
    /// Cuts `posts` where they come round to `me`.
    pub fn behind(me: Peer<I>, mut posts: Vec<Post<I>>) -> Self {
        let lap = one_lap(posts.iter().map(|post| post.holder.id().distance_to(me.id())));
        let is_round = lap < posts.len();
        posts.truncate(lap);
        Self { posts, is_round }
    }
}

/// How many of `distances` come before they stop growing.
fn one_lap<I: Id>(distances: impl Iterator<Item = I>) -> usize {
    let mut last = I::ZERO;
    distances.take_while(|&distance| std::mem::replace(&mut last, distance) < distance).count()
}

impl<I: Id> View<I> {
    pub fn new(
        me: Placed<I>,
        predecessor: Option<Placed<I>>,
        successors: &[Placed<I>],
        trail: &Trail<I>,
        replicas: usize,
    ) -> Self {
        let id = me.0.id();
        let predecessor = predecessor.filter(|(before, _)| before.id() != id);
        let behind = posts_behind(id, predecessor, trail, replicas);
        let ahead = one_lap(successors.iter().map(|(after, _)| id.distance_to(after.id())));
        let successors = &successors[..ahead];
        let post = |(position, &(holder, holds)): (usize, &Placed<I>)| {
            let after = successors.get(position + 1).map_or(holder, |after| after.0);
            holds.then_some(Post { holder, until: after.id() })
        };
        let predecessor = predecessor.map(|(before, _)| before.id());
        let start = behind.last().map(|post| post.holder.id()).or(predecessor).unwrap_or(id);
        let head = successors.first().map_or(id, |(head, _)| head.id());
        // On a small ring, the trail may know of a successor before the list does.
        let head = if head != id && start.is_between(id, head) { start } else { head };
        Self {
            me,
            predecessor,
            start,
            head,
            behind,
            is_round: trail.is_round || start == head,
            ahead: successors.iter().enumerate().filter_map(post).collect(),
            replicas,
        }
    }

    /// The first node at or after the owner of `key` that holds relay mail. Every path that mail
    /// takes is decided here.
    pub fn holder(&self, key: I) -> Option<Peer<I>> {
        let me = self.me.0;
        match self.is_placed(key).then(|| self.rank(key)) {
            Some(0) if self.me.1 => Some(me),
            Some(0) => self.holders_ahead().next(),
            Some(rank) => Some(self.behind[rank - 1].holder),
            None => {
                let first = self.ahead.iter().find(|post| key.is_in_arc(me.id(), post.until));
                first.map(|post| post.holder)
            }
        }
    }

    pub fn standing(&self, key: I) -> Standing {
        match self.rank(key) {
            rank if rank >= self.replicas || !self.me.1 => Standing::Outside,
            rank if self.is_placed(key) => Standing::Member { rank },
            _ => Standing::Unplaced,
        }
    }

    /// Whether `writer` is responsible for `recipient`, of whose inbox this node is the holder.
    pub fn may_write(&self, writer: I, recipient: I) -> bool {
        let me = self.me.0.id();
        if recipient.is_in_arc(me, self.head) {
            writer == self.head
        } else if self.predecessor.is_none_or(|before| recipient.is_in_arc(before, me)) {
            writer == me
        } else {
            recipient.distance_to(writer) < recipient.distance_to(me)
        }
    }

    /// r, or the number of holders on a ring that is known to have fewer.
    pub fn chain_length(&self) -> usize {
        if self.is_round { self.replicas.min(self.behind.len() + 1) } else { self.replicas }
    }

    /// Nearest first.
    pub fn behind(&self) -> &[Post<I>] {
        &self.behind
    }

    /// Those of the successor list. With none there, a list that has come round has the next.
    pub fn holders_ahead(&self) -> impl Iterator<Item = Peer<I>> {
        let round = self.behind.last().filter(|_| self.is_round && self.ahead.is_empty());
        self.ahead.iter().chain(round).map(|post| post.holder)
    }

    /// The list of previous holders for this node's successor.
    pub fn trail_onward(&self) -> Vec<Post<I>> {
        let own = self.me.1.then_some(Post { holder: self.me.0, until: self.head });
        own.into_iter().chain(self.behind.iter().copied()).take(self.replicas).collect()
    }

    /// How many of the holders behind this node are at or after the owner of `key`.
    fn rank(&self, key: I) -> usize {
        let back = key.distance_to(self.head);
        self.behind.partition_point(|post| post.until.distance_to(self.head) <= back)
    }

    fn is_placed(&self, key: I) -> bool {
        self.is_round || key.is_in_arc(self.start, self.head)
    }
}

/// Brings `trail` into line with the predecessor, of which the node has later news.
fn posts_behind<I: Id>(
    me: I,
    predecessor: Option<Placed<I>>,
    trail: &Trail<I>,
    replicas: usize,
) -> Vec<Post<I>> {
    let mut nearer = predecessor.map_or(me, |(before, _)| before.id());
    let mut posts = Vec::with_capacity(replicas.min(trail.posts.len() + 1));
    if let Some((holder, true)) = predecessor {
        posts.push(Post { holder, until: me });
    }
    for &Post { holder, until } in &trail.posts {
        if posts.len() < replicas && holder.id().distance_to(me) > nearer.distance_to(me) {
            let until = if until.is_in_arc(holder.id(), nearer) { until } else { nearer };
            posts.push(Post { holder, until });
            nearer = holder.id();
        }
    }
    posts
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::node::Address;

    /// Nodes at every other one of 16 positions, or some of them, each holding mail or not.
    struct Ring(Vec<Placed<u64>>);

    const fn at(position: u64) -> u64 {
        position << 60
    }

    impl Ring {
        /// Each base-3 digit of `code` is one node: absent, storage-less or a holder.
        fn new(code: usize) -> Self {
            let node = |n: usize| {
                let digit = code / 3usize.pow(n as u32) % 3;
                (digit > 0).then_some((Peer::new(at(2 * n as u64), Address::first(n)), digit == 2))
            };
            Self((0..7).filter_map(node).collect())
        }

        fn node(&self, index: usize) -> Placed<u64> {
            self.0[index % self.0.len()]
        }

        /// By the definition: walk from the key's owner.
        fn members(&self, key: u64, r: usize) -> Vec<u64> {
            let owns = |&n: &usize| key.is_in_arc(self.node(n).0.id(), self.node(n + 1).0.id());
            let owner = (0..self.0.len()).find(owns).unwrap();
            let lap = (owner..owner + self.0.len()).map(|n| self.node(n));
            lap.filter(|node| node.1).map(|node| node.0.id()).take(r).collect()
        }

        /// Passes lists round the ring until they have settled.
        fn views(&self, r: usize) -> Vec<View<u64>> {
            let (size, mut passed, mut views) = (self.0.len(), Vec::new(), Vec::new());
            for n in size..4 * size {
                let trail = Trail::behind(self.node(n).0, passed);
                let list = [self.node(n + 1), self.node(n + 2)];
                let view = View::new(self.node(n), Some(self.node(n - 1)), &list, &trail, r);
                passed = view.trail_onward();
                views.push(view);
            }
            views.split_off(2 * size)
        }
    }

    fn every_ring(mut check: impl FnMut(&Ring, usize, &View<u64>, u64)) {
        for ring in (0..3usize.pow(7)).map(Ring::new).filter(|ring| ring.0.len() > 2) {
            for r in [1, 2, 4] {
                for view in ring.views(r) {
                    (0..16).for_each(|key| check(&ring, r, &view, at(key)));
                }
            }
        }
    }

    #[test]
    fn a_view_names_the_true_holder_or_none_and_knows_its_own_rank() {
        every_ring(|ring, r, view, key| {
            let members = ring.members(key, r);
            let rank = members.iter().position(|&member| member == view.me.0.id());
            let standing = rank.map_or(Standing::Outside, |rank| Standing::Member { rank });
            assert_eq!(view.standing(key), standing);
            match view.holder(key) {
                Some(holder) => assert_eq!(holder.id(), members[0]),
                None => assert_eq!(rank, None),
            }
            if rank.is_some() {
                assert_eq!(view.chain_length(), members.len());
            }
        });
    }

    #[test]
    fn the_holder_takes_mail_from_the_responsible_node_and_from_no_other_holder() {
        every_ring(|ring, _, view, recipient| {
            if view.standing(recipient.plus(at(1))) != (Standing::Member { rank: 0 }) {
                return;
            }
            let ids = || ring.0.iter().map(|node| node.0.id());
            let responsible = ids().min_by_key(|&id| recipient.distance_to(id)).unwrap();
            assert!(view.may_write(responsible, recipient));
            for (other, _) in ring.0.iter().filter(|node| node.1 && node.0.id() != responsible) {
                assert!(!view.may_write(other.id(), recipient));
            }
        });
    }

    #[test]
    fn a_short_list_leaves_far_keys_unplaced() {
        let ring = Ring::new(3usize.pow(7) - 1);
        let trail = Trail::behind(ring.node(3).0, Vec::new());
        let view = View::new(ring.node(3), Some(ring.node(2)), &[ring.node(4)], &trail, 3);
        assert_eq!(view.standing(at(5)), Standing::Member { rank: 1 });
        assert_eq!(view.standing(at(3)), Standing::Unplaced);
    }
}
