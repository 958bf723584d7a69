//! The choices that shape the inbox at each node.

use serde::{Deserialize, Serialize};

use crate::base::Time;

#[derive(Clone)]
pub(crate) struct Rules {
    /// r, the length of a chain.
    pub replicas: usize,
    pub age_gate: Time,
    pub probe: Time,
    pub suspect_after: Time,
    pub evict_after: Time,
    /// How long a writer keeps sending a hold.
    pub resend_for: Time,
    pub max_unacknowledged: usize,
    pub expiry: Time,
    pub without: Vec<Safeguard>,
}

/// A rule that can be taken out, to show why it is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Safeguard {
    /// Without it, the holder acknowledges a hold as soon as it has it.
    TailAcknowledgement,
    /// Without it, a node keeps a carrier whose chain it has left, and offers it to nobody.
    HandOff,
    /// Without it, a node deletes a carrier as it hands it off.
    AcknowledgedHandOff,
    /// Without it, only the periodic pass repairs a chain.
    EventDrivenRepair,
    /// Without it, each carrier's digest is a message of its own.
    DigestSets,
    /// Without it, a silent neighbor stays in the chain until it is evicted.
    Suspicion,
    /// Without it, storage-less nodes do not pass the lists of previous holders on.
    ListRelay,
}

impl Rules {
    pub fn keeps(&self, safeguard: Safeguard) -> bool {
        !self.without.contains(&safeguard)
    }
}
