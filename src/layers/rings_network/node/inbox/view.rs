//! Who holds an inbox, and who is in its chain, as pure functions of one node's view.
//!
//! Node n owns the keys in (n, successor of n]. A key's holder is the first node at or after its
//! owner that holds relay mail, and its members are the first r of those.

use crate::base::Id;
use crate::layers::rings_network::{Key, Peer};

/// A node that holds relay mail, and where its keys end. They run from the previous holder's
/// `until` to this `until`, which is the id of its successor.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct HolderArc {
    pub holder: Peer,
    pub until: Key,
}

/// The holders behind a node, nearest first, as its predecessor passed them on.
pub(super) struct PreviousHolders {
    pub arcs: Vec<HolderArc>,
    /// The list has come round the ring, and so names every holder.
    pub is_full_circle: bool,
}

/// A node, and whether it is known to hold relay mail.
pub(super) type Placed = (Peer, bool);

pub(super) struct View {
    me: Placed,
    predecessor: Option<Key>,
    /// The keys in (`start`, `successor`] are those that this node and the nodes behind it own.
    start: Key,
    successor: Key,
    behind: Vec<HolderArc>,
    is_full_circle: bool,
    ahead: Vec<HolderArc>,
    /// r, the length of a chain.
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

impl PreviousHolders {
    /// Cuts `arcs` where they come round to `me`.
    pub fn behind(me: Peer, mut arcs: Vec<HolderArc>) -> Self {
        let lap = one_lap(arcs.iter().map(|arc| arc.holder.id().distance_to(me.id())));
        let is_full_circle = lap < arcs.len();
        arcs.truncate(lap);
        Self { arcs, is_full_circle }
    }
}

/// How many of `distances` come before they stop growing.
fn one_lap(distances: impl Iterator<Item = Key>) -> usize {
    let mut last = Key::ZERO;
    distances.take_while(|&distance| std::mem::replace(&mut last, distance) < distance).count()
}

impl View {
    pub fn new(
        me: Placed,
        predecessor: Option<Placed>,
        successors: &[Placed],
        previous_holders: &PreviousHolders,
        replicas: usize,
    ) -> Self {
        let id = me.0.id();
        let predecessor = predecessor.filter(|(before, _)| before.id() != id);
        let behind = arcs_behind(id, predecessor, previous_holders, replicas);
        let ahead = one_lap(successors.iter().map(|(after, _)| id.distance_to(after.id())));
        let successors = &successors[..ahead];
        let arc = |(position, &(holder, holds)): (usize, &Placed)| {
            let after = successors.get(position + 1).map_or(holder, |after| after.0);
            holds.then_some(HolderArc { holder, until: after.id() })
        };
        let predecessor = predecessor.map(|(before, _)| before.id());
        let start = behind.last().map(|arc| arc.holder.id()).or(predecessor).unwrap_or(id);
        let successor = successors.first().map_or(id, |(successor, _)| successor.id());
        // On a small ring, the previous holders may include a successor that the list lacks.
        let successor =
            if successor != id && start.is_between(id, successor) { start } else { successor };
        Self {
            me,
            predecessor,
            start,
            successor,
            behind,
            is_full_circle: previous_holders.is_full_circle || start == successor,
            ahead: successors.iter().enumerate().filter_map(arc).collect(),
            replicas,
        }
    }

    /// The first node at or after the owner of `key` that holds relay mail. Every path that mail
    /// takes is decided here.
    pub fn holder(&self, key: Key) -> Option<Peer> {
        let me = self.me.0;
        match self.is_placed(key).then(|| self.rank(key)) {
            Some(0) if self.me.1 => Some(me),
            Some(0) => self.holders_ahead().next(),
            Some(rank) => Some(self.behind[rank - 1].holder),
            None => {
                let first = self.ahead.iter().find(|arc| key.is_in_arc(me.id(), arc.until));
                first.map(|arc| arc.holder)
            }
        }
    }

    pub fn standing(&self, key: Key) -> Standing {
        match self.rank(key) {
            rank if rank >= self.replicas || !self.me.1 => Standing::Outside,
            rank if self.is_placed(key) => Standing::Member { rank },
            _ => Standing::Unplaced,
        }
    }

    /// Whether `writer` is responsible for `recipient`, of whose inbox this node is the holder.
    pub fn may_write(&self, writer: Key, recipient: Key) -> bool {
        let me = self.me.0.id();
        if recipient.is_in_arc(me, self.successor) {
            writer == self.successor
        } else if self.predecessor.is_none_or(|before| recipient.is_in_arc(before, me)) {
            writer == me
        } else {
            recipient.distance_to(writer) < recipient.distance_to(me)
        }
    }

    /// r, or the number of holders on a ring that is known to have fewer.
    pub fn chain_length(&self) -> usize {
        if self.is_full_circle { self.replicas.min(self.behind.len() + 1) } else { self.replicas }
    }

    /// Nearest first.
    pub fn behind(&self) -> &[HolderArc] {
        &self.behind
    }

    /// The holders in the successor list. If it has none, and the previous holders go all the way
    /// round the ring, the farthest of them is the next.
    pub fn holders_ahead(&self) -> impl Iterator<Item = Peer> {
        let round = self.behind.last().filter(|_| self.is_full_circle && self.ahead.is_empty());
        self.ahead.iter().chain(round).map(|arc| arc.holder)
    }

    /// The list of previous holders for this node's successor.
    pub fn holders_to_pass_on(&self) -> Vec<HolderArc> {
        let own = self.me.1.then_some(HolderArc { holder: self.me.0, until: self.successor });
        own.into_iter().chain(self.behind.iter().copied()).take(self.replicas).collect()
    }

    /// How many of the holders behind this node are at or after the owner of `key`.
    fn rank(&self, key: Key) -> usize {
        let back = key.distance_to(self.successor);
        self.behind.partition_point(|arc| arc.until.distance_to(self.successor) <= back)
    }

    fn is_placed(&self, key: Key) -> bool {
        self.is_full_circle || key.is_in_arc(self.start, self.successor)
    }
}

/// Brings `previous_holders` into line with the predecessor, which the node knows of more recently.
fn arcs_behind(
    me: Key,
    predecessor: Option<Placed>,
    previous_holders: &PreviousHolders,
    replicas: usize,
) -> Vec<HolderArc> {
    let mut nearer = predecessor.map_or(me, |(before, _)| before.id());
    let mut arcs = Vec::with_capacity(replicas.min(previous_holders.arcs.len() + 1));
    if let Some((holder, true)) = predecessor {
        arcs.push(HolderArc { holder, until: me });
    }
    for &HolderArc { holder, until } in &previous_holders.arcs {
        if arcs.len() < replicas && holder.id().distance_to(me) > nearer.distance_to(me) {
            let until = if until.is_in_arc(holder.id(), nearer) { until } else { nearer };
            arcs.push(HolderArc { holder, until });
            nearer = holder.id();
        }
    }
    arcs
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::Address;

    /// Nodes at every other one of 16 positions, or some of them, each holding mail or not.
    struct Ring(Vec<Placed>);

    fn at(position: u64) -> Key {
        Key::from_top_word(position << 60)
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

        fn node(&self, index: usize) -> Placed {
            self.0[index % self.0.len()]
        }

        /// By the definition: walk from the key's owner.
        fn members(&self, key: Key, r: usize) -> Vec<Key> {
            let owns = |&n: &usize| key.is_in_arc(self.node(n).0.id(), self.node(n + 1).0.id());
            let owner = (0..self.0.len()).find(owns).unwrap();
            let lap = (owner..owner + self.0.len()).map(|n| self.node(n));
            lap.filter(|node| node.1).map(|node| node.0.id()).take(r).collect()
        }

        /// Passes lists round the ring until they have settled.
        fn views(&self, r: usize) -> Vec<View> {
            let (size, mut passed, mut views) = (self.0.len(), Vec::new(), Vec::new());
            for n in size..4 * size {
                let previous_holders = PreviousHolders::behind(self.node(n).0, passed);
                let list = [self.node(n + 1), self.node(n + 2)];
                let view =
                    View::new(self.node(n), Some(self.node(n - 1)), &list, &previous_holders, r);
                passed = view.holders_to_pass_on();
                views.push(view);
            }
            views.split_off(2 * size)
        }
    }

    fn every_ring(mut check: impl FnMut(&Ring, usize, &View, Key)) {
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
        let previous_holders = PreviousHolders::behind(ring.node(3).0, Vec::new());
        let view =
            View::new(ring.node(3), Some(ring.node(2)), &[ring.node(4)], &previous_holders, 3);
        assert_eq!(view.standing(at(5)), Standing::Member { rank: 1 });
        assert_eq!(view.standing(at(3)), Standing::Unplaced);
    }
}
