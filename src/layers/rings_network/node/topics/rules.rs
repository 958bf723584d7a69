//! What every node of a ring agrees on about topics. The defaults are the source's constants.

use serde::{Deserialize, Serialize};

use crate::base::{Count, Id, PlainId, Space, Time, Wide};
use crate::layers::rings_network::Key;

#[derive(Clone, Debug)]
pub(crate) struct Rules {
    pub space: Space,
    pub replicas: u8,
    /// H: no element outlives its dot by this much.
    pub horizon: Time,
    /// σ: how far apart two clocks are trusted to be, at most.
    pub tolerance: Time,
    /// How long after its dot a tombstone or an overwrite is forgotten. H + σ is safe.
    pub collect_after: Time,
    pub max_elements: usize,
    pub max_tombstones: usize,
    pub byte_budget: u64,
    pub shares: Shares,
    pub without: Vec<Safeguard>,
}

/// How many uncollected tombstones a node keeps for each of those who bring them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Shares {
    /// For each peer, whatever the others do.
    pub floor: Count,
    /// For all the peers together, above their floors.
    pub pool: Count,
    pub own: Count,
    /// For hand-offs from the previous owner of the node's range.
    pub custody: Count,
}

/// A rule that can be taken out, to show why it is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Safeguard {
    /// Without it, a reply replaces what the reader's cache held.
    MergingCache,
    /// Without it, a writer does not apply its writes to its own cache.
    WriteThrough,
    /// Without it, a dot is the writer's clock and no more.
    OrderedStamps,
    HandOff,
    Republish,
    ReadRepair,
    /// Without it, no cap, share or budget is enforced.
    Caps,
}

impl Default for Shares {
    fn default() -> Self {
        Self { floor: Count(128), pool: Count(16_384), own: Count(7_168), custody: Count(16_384) }
    }
}

impl Rules {
    /// A store notes the replicas that it stands for in one word.
    pub const MAX_REPLICAS: u64 = u64::BITS as u64;

    pub fn keeps(&self, safeguard: Safeguard) -> bool {
        !self.without.contains(&safeguard)
    }

    /// Where a replica of `topic` lies. The replicas are spread evenly round the ring.
    pub fn replica_key(&self, topic: Key, replica: u8) -> Key {
        // 2^m / r, in a word that cannot hold 2^160.
        let last = Wide::MAX >> (Wide::BITS - self.space.bits() as usize);
        let replicas = Wide::from(self.replicas);
        let stride = ((last - (replicas - Wide::ONE)) / replicas).wrapping_add(Wide::ONE);
        topic.plus(self.space.place(PlainId(stride * Wide::from(replica))))
    }
}
