//! What stacks on Chord: a folder for each layer, and `stack/`, the one wrapper that runs them all.

pub(crate) mod custom;
pub(crate) mod liars;
pub(crate) mod rings_network;
pub(crate) mod stack;
pub(crate) mod store;

/// The first class of each layer's messages. A layer numbers its others on from there.
pub(crate) mod traffic {
    use crate::overlays::storage::traffic::ACCESS;
    use crate::protocol::Traffic;

    pub const RINGS_NETWORK: Traffic = ACCESS.next();
}
