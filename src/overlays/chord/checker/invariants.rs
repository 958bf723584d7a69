//! Zave's invariants, as pure functions of the members' successor lists. The first four are those of
//! Zave 2012, Section 4.2, and the others those of Zave 2017, Section IV.

use crate::base::Id;
use crate::protocol::Peer;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Invariant {
    AtLeastOneRing,
    AtMostOneRing,
    OrderedRing,
    ConnectedAppendages,
    OneLiveSuccessor,
    SufficientPrincipals,
    NoDuplicates,
    OrderedSuccessorLists,
}

impl Invariant {
    pub const ALL: [Self; 8] = [
        Self::AtLeastOneRing,
        Self::AtMostOneRing,
        Self::OrderedRing,
        Self::ConnectedAppendages,
        Self::OneLiveSuccessor,
        Self::SufficientPrincipals,
        Self::NoDuplicates,
        Self::OrderedSuccessorLists,
    ];

    /// Those that every protocol is held to.
    pub const OF_THE_RING: &[Self] = Self::ALL.split_at(4).0;

    pub fn name(self) -> &'static str {
        match self {
            Self::AtLeastOneRing => "AtLeastOneRing",
            Self::AtMostOneRing => "AtMostOneRing",
            Self::OrderedRing => "OrderedRing",
            Self::ConnectedAppendages => "ConnectedAppendages",
            Self::OneLiveSuccessor => "OneLiveSuccessor",
            Self::SufficientPrincipals => "SufficientPrincipals",
            Self::NoDuplicates => "NoDuplicates",
            Self::OrderedSuccessorLists => "OrderedSuccessorLists",
        }
    }

    /// What is wrong when it does not hold.
    pub fn breach(self) -> &'static str {
        match self {
            Self::AtLeastOneRing => "no member reaches itself along best successors",
            Self::AtMostOneRing => "the ring has split into several",
            Self::OrderedRing => "a ring member's best successor skips another ring member",
            Self::ConnectedAppendages => "a member cannot reach the ring",
            Self::OneLiveSuccessor => "a list has no live entry",
            Self::SufficientPrincipals => "fewer than r+1 members are skipped by no list",
            Self::NoDuplicates => "a list repeats an entry or names its owner",
            Self::OrderedSuccessorLists => "a list is not in ring order",
        }
    }
}

/// The name and the meaning of each invariant of the ring that these `lists` break. They are those of
/// the live members, in ring order.
pub(crate) fn ring_breaches<I: Id>(
    lists: &[(Peer<I>, Vec<Peer<I>>)],
) -> Vec<(&'static str, &'static str)> {
    let graph = Graph::new(lists.iter().map(|(owner, list)| (*owner, &list[..])).collect());
    let broken = Invariant::OF_THE_RING.iter().filter(|&&it| graph.culprits(it, 0).is_some());
    broken.map(|it| (it.name(), it.breach())).collect()
}

/// The live members at one moment, in ring order, each with its list.
pub(super) struct Graph<'a, I> {
    pub members: Vec<(Peer<I>, &'a [Peer<I>])>,
    /// For each member, the position of its first live entry.
    best: Vec<Option<usize>>,
    /// The members that reach themselves along best successors, ring by ring.
    rings: Vec<Vec<usize>>,
}

impl<'a, I: Id> Graph<'a, I> {
    pub fn new(members: Vec<(Peer<I>, &'a [Peer<I>])>) -> Self {
        let mut graph = Self { members, best: Vec::new(), rings: Vec::new() };
        let best = |(owner, (_, list)): (usize, &(_, &[Peer<I>]))| {
            list.iter().find_map(|&entry| graph.position(entry, owner + 1))
        };
        graph.best = graph.members.iter().enumerate().map(best).collect();
        graph.rings = cycles(&graph.best);
        graph
    }

    /// The members that show `invariant` to be broken, if it is. Lists have `r` entries.
    pub fn culprits(&self, invariant: Invariant, r: usize) -> Option<Vec<usize>> {
        let all = || 0..self.members.len();
        let those = |test: &dyn Fn(usize) -> bool| {
            Some(all().filter(|&member| test(member)).collect::<Vec<_>>())
                .filter(|found| !found.is_empty())
        };
        match invariant {
            Invariant::AtLeastOneRing => self.rings.is_empty().then(|| all().collect()),
            Invariant::AtMostOneRing => (self.rings.len() > 1).then(|| self.rings.concat()),
            Invariant::OrderedRing => self.first_skip().map(Vec::from),
            // Every walk along best successors ends on a ring or at a member that has none.
            Invariant::ConnectedAppendages | Invariant::OneLiveSuccessor => {
                those(&|member| self.best[member].is_none())
            }
            Invariant::SufficientPrincipals => {
                (self.principals().len() <= r).then(|| all().collect())
            }
            Invariant::NoDuplicates => those(&|member| self.has_duplicate(member)),
            Invariant::OrderedSuccessorLists => those(&|member| !self.is_in_order(member)),
        }
    }

    /// The members that no adjacent pair skips, in any list with its owner in front.
    pub fn principals(&self) -> Vec<Peer<I>> {
        // Each skip adds one at the first member that it passes over, and takes one off after.
        let mut steps = vec![0i64; self.members.len() + 1];
        for (owner, &(mut from, list)) in self.members.iter().enumerate() {
            let mut at = owner;
            for &to in list {
                let is_member = self.members.get(at).is_some_and(|(at, _)| at.id() == from.id());
                let first_skipped = at + usize::from(is_member);
                at = self.rank(to.id(), first_skipped);
                steps[first_skipped] += 1;
                steps[at] -= 1;
                steps[0] += i64::from(to.id() <= from.id());
                // An entry for a node that has gone passes over one that is back under its id.
                let namesake = self.members.get(at).filter(|(member, _)| member.id() == to.id());
                if to.is_real() && namesake.is_some_and(|(member, _)| *member != to) {
                    steps[at] += 1;
                    steps[at + 1] -= 1;
                }
                from = to;
            }
        }
        let mut skips = 0;
        let unskipped = self.members.iter().zip(steps).filter(|(_, step)| {
            skips += step;
            skips == 0
        });
        unskipped.map(|((member, _), _)| *member).collect()
    }

    pub fn is_live(&self, entry: Peer<I>) -> bool {
        self.position(entry, 0).is_some()
    }

    /// A ring member, the next ring member, and the best successor that skips it.
    fn first_skip(&self) -> Option<[usize; 3]> {
        let mut ring = self.rings.concat();
        ring.sort_unstable();
        ring.iter().zip(ring.iter().cycle().skip(1)).find_map(|(&member, &next)| {
            Some([member, next, self.best[member].filter(|&best| best != next)?])
        })
    }

    fn distances(&self, member: usize) -> impl Iterator<Item = I> {
        let (owner, list) = self.members[member];
        list.iter().map(move |entry| owner.id().distance_to(entry.id()))
    }

    fn is_in_order(&self, member: usize) -> bool {
        self.distances(member).is_sorted_by(|nearer, farther| nearer < farther)
    }

    fn has_duplicate(&self, member: usize) -> bool {
        if self.is_in_order(member) {
            return self.distances(member).next() == Some(I::ZERO);
        }
        let mut distances: Vec<_> = self.distances(member).chain([I::ZERO]).collect();
        distances.sort_unstable();
        distances.array_windows().any(|[a, b]| a == b)
    }

    fn position(&self, entry: Peer<I>, guess: usize) -> Option<usize> {
        let rank = self.rank(entry.id(), guess);
        self.members.get(rank).is_some_and(|(member, _)| *member == entry).then_some(rank)
    }

    /// How many members have ids below `id`. In a healthy ring `guess` is right.
    fn rank(&self, id: I, guess: usize) -> usize {
        let id_at = |rank: usize| self.members.get(rank).map(|(member, _)| member.id());
        // A dead entry lies just before the member that is guessed.
        let is_right =
            guess > 0 && id_at(guess - 1).is_some_and(|it| it < id) && id_at(guess) >= Some(id);
        if is_right { guess } else { self.members.partition_point(|(member, _)| member.id() < id) }
    }
}

fn cycles(next: &[Option<usize>]) -> Vec<Vec<usize>> {
    let mut cycles = Vec::new();
    // For each position, the start of the walk that first came by.
    let mut walked_from = vec![usize::MAX; next.len()];
    for start in 0..next.len() {
        let mut at = Some(start);
        while let Some(new) = at.filter(|&at| walked_from[at] == usize::MAX) {
            walked_from[new] = start;
            at = next[new];
        }
        if let Some(first) = at.filter(|&at| walked_from[at] == start) {
            let onward = |&at: &usize| next[at].filter(|&next| next != first);
            cycles.push(std::iter::successors(Some(first), onward).collect());
        }
    }
    cycles
}
