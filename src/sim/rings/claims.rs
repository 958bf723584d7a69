//! The invariants that the layers are held to.

use serde::{Deserialize, Serialize};

/// Each has a metric, `violations.NAME`, in its layer's list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Claim {
    /// Every greedy hop is nearer to the destination.
    DistanceFalls,
    /// No message crosses its destination twice.
    OneCrossing,
    /// No message takes more than two hops for each node.
    BoundedRoute,
    /// A ring that is ideal, with each node linked to its successor, delivers to every live node.
    ConvergedDelivers,
    /// Simultaneous offers make one link: never two, and none only if the network fails them.
    OneLink,
    /// A node has at most one attempt at a finger out.
    OneFingerOperation,
    /// No report that is late, repeated or unasked for changes a list or a finger.
    NoStaleReport,
    /// A topic's replicas are equal once it has been quiet.
    ReplicasAgree,
    /// No copy of a topic serves what it has held a removal of, or what is past the horizon.
    NoResurrection,
    /// No copy of a topic forgets a removal while a node still serves what that covers.
    SafeCollection,
    /// A node's cache lists its own writes, in the order of their issue.
    OwnWritesInOrder,
    /// No topic is over its caps, and no store over its budget or its shares.
    TopicCaps,
    /// An acknowledged hold was on every member of its chain.
    HeldByEveryMember,
    /// Mail is lost only with every member that held it.
    NoLossWithSurvivor,
    /// A node sends at most two digest messages in a periodic pass.
    TwoDigestsAPass,
    /// A member notices the loss of a chain neighbour within a probe period and its patience.
    LossIsNoticed,
    /// The lists of previous holders settle within r(L + 1) passes.
    HolderListsSettle,
}
