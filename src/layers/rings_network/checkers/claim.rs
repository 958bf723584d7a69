//! The invariants that the layers are held to. Each has a metric, `violations.NAME`.

/// Every greedy hop is nearer to the destination.
pub const DISTANCE_FALLS: &str = "DistanceFalls";
/// No message crosses its destination twice.
pub const ONE_CROSSING: &str = "OneCrossing";
/// No message takes more than two hops for each node.
pub const BOUNDED_ROUTE: &str = "BoundedRoute";
/// A ring that is ideal, with each node linked to its successor, delivers to every live node.
pub const CONVERGED_DELIVERS: &str = "ConvergedDelivers";
/// Simultaneous offers make one link: never two, and none only if the network fails them.
pub const ONE_LINK: &str = "OneLink";
/// A node has at most one finger lookup in progress.
pub const ONE_FINGER_OPERATION: &str = "OneFingerOperation";
/// No report that is late, repeated or unasked for changes a list or a finger.
pub const NO_STALE_REPORT: &str = "NoStaleReport";
/// A topic's replicas are equal once it has been quiet.
pub const REPLICAS_AGREE: &str = "ReplicasAgree";
/// No copy of a topic serves what it has held a removal of, or what is past the horizon.
pub const NO_RESURRECTION: &str = "NoResurrection";
/// No copy of a topic forgets a removal while a node still serves what that covers.
pub const SAFE_COLLECTION: &str = "SafeCollection";
/// A node's cache lists its own writes, in the order of their issue.
pub const OWN_WRITES_IN_ORDER: &str = "OwnWritesInOrder";
/// No topic is over its caps, and no store over its budget or its shares.
pub const TOPIC_CAPS: &str = "TopicCaps";
/// An acknowledged hold was on every member of its chain.
pub const HELD_BY_EVERY_MEMBER: &str = "HeldByEveryMember";
/// Mail is lost only with every member that held it.
pub const NO_LOSS_WITH_SURVIVOR: &str = "NoLossWithSurvivor";
/// A node sends at most two digest messages in a periodic pass.
pub const TWO_DIGESTS_A_PASS: &str = "TwoDigestsAPass";
/// A member notices the loss of a chain neighbor within a probe period and its patience.
pub const LOSS_IS_NOTICED: &str = "LossIsNoticed";
/// The lists of previous holders settle within r(L + 1) passes.
pub const HOLDER_LISTS_SETTLE: &str = "HolderListsSettle";
