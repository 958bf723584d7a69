//! The invariants that the layers are held to.

use serde::{Deserialize, Serialize};

/// Each has a metric, `violations.NAME`, in its layer's list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Claim {
    /// Every greedy hop is nearer to the destination.
    DistanceFalls,
}
