//! A fingerprint of everything that happened, for telling two runs apart.

use serde::{Deserialize, Serialize};

/// Cheap enough to feed on every event. It is not cryptographic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Digest(pub u64);

impl Digest {
    #[inline]
    pub fn add(&mut self, word: u64) {
        self.0 = (self.0 ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
    }
}
