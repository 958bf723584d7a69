//! What a node tells the engine about a user's lookup.

use super::Peer;
use crate::base::Id;

pub(crate) enum LookupEvent<'a, I: Copy> {
    /// The node has routed the key.
    Routed,
    /// Only while tracing: what it made of the key, `hops` from the origin.
    Decided { hops: u32, decision: &'a Decision<I> },
    /// Only while tracing, in place of that: `from` led to `to`, which is `hops` from the origin.
    Referred { from: Peer<I>, to: Peer<I>, hops: u32 },
    /// Only while tracing: the last of those referrals gave this answer.
    Concluded { hops: u32, owner: Option<Peer<I>> },
    /// The origin took `next` from the shortlist that `asked` sent.
    Picked { asked: Peer<I>, next: Peer<I> },
    /// A next hop did not reply.
    HopSilent(Peer<I>),
    /// A node that was offered as the owner did not reply.
    OwnerSilent(Peer<I>),
    /// The lookup is over, at its origin.
    Ended { hops: u32, answer: Result<Peer<I>, Cause> },
}

/// A lookup's path for a message, with the middle of a long one left out.
pub(crate) fn abridged_path(mut nodes: Vec<String>) -> String {
    const LONGEST: usize = 12;
    if nodes.len() > LONGEST {
        nodes.splice(LONGEST - 2..nodes.len() - 1, ["…".to_owned()]);
    }
    nodes.join(" -> ")
}

/// What one node makes of one key.
#[derive(Clone)]
#[repr(u64)] // A narrower tag stalls the word-by-word copy that follows its writing.
pub(crate) enum Decision<I: Copy> {
    /// This node is nearer to the key.
    Forward(Peer<I>),
    /// All of these are, and the origin is to pick the one that is nearest to it in the network.
    Shortlist(Box<[Peer<I>]>),
    /// This node owns the key.
    Answer(Peer<I>),
    /// The first of these that lives owns the key. With none, the lookup is at a dead end.
    Offer(Box<[Peer<I>]>),
}

impl<I: Id> Decision<I> {
    /// How many nodes it names.
    #[inline]
    pub fn nodes(&self) -> usize {
        match self {
            Self::Forward(_) | Self::Answer(_) => 1,
            Self::Shortlist(nodes) | Self::Offer(nodes) => nodes.len(),
        }
    }

    /// The first node that this names as the owner.
    pub fn first_owner(&self) -> Option<Peer<I>> {
        match self {
            Self::Forward(_) | Self::Shortlist(_) => None,
            Self::Answer(owner) => Some(*owner),
            Self::Offer(owners) => owners.first().copied(),
        }
    }
}

/// Why a lookup ended without an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    Unreachable,
    HopBudget,
    DeadEnd,
    Deadline,
    OriginLeft,
}

impl Cause {
    pub const ALL: [Self; 5] =
        [Self::Unreachable, Self::HopBudget, Self::DeadEnd, Self::Deadline, Self::OriginLeft];

    pub fn name(self) -> &'static str {
        match self {
            Self::Unreachable => "unreachable",
            Self::HopBudget => "hop_budget",
            Self::DeadEnd => "dead_end",
            Self::Deadline => "deadline",
            Self::OriginLeft => "origin_left",
        }
    }
}
