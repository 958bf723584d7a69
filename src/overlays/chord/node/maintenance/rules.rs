//! The choices that shape a node's maintenance. When it happens is up to the engine's timers.

use serde::{Deserialize, Serialize};

use crate::base::Space;

#[derive(Clone, Debug)]
pub(crate) struct Rules {
    pub protocol: Protocol,
    pub space: Space,
    /// r, the length of a full successor list.
    pub list_length: usize,
    pub fingers: FingerMode,

    /// Whether a node that stays silent is taken out of the tables that named it.
    pub evict: bool,
    pub without: Vec<Safeguard>,
    /// Whether nodes remember a few others, to find their way back after a split.
    pub remembers: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Protocol {
    Chord2001,
    Chord2003,
    Zave2017,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum FingerMode {
    OnePerRound,
    RandomOne,
    All,
    /// Each is pinged, and only the silent and the missing are looked up.
    CheckAll,
    /// Filled once, and each is looked up again when it is found silent.
    OnFailure,
    /// Filled once, and never refreshed.
    OnJoin,
    /// Left to an overlay that wraps Chord.
    Ranges,
    Off,
}

/// A part of a protocol that can be taken out, to show why it is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Safeguard {
    JoinRecheck,
    AdoptOnlyIfAlive,
    PrincipalGuard,
    RepeatUntilSettled,
    CheckJoinSuccessor,
    FallBackOnFingers,
}

impl Safeguard {
    pub fn protocol(self) -> Protocol {
        match self {
            Self::JoinRecheck | Self::AdoptOnlyIfAlive | Self::PrincipalGuard => Protocol::Zave2017,
            Self::RepeatUntilSettled | Self::CheckJoinSuccessor | Self::FallBackOnFingers => {
                Protocol::Chord2003
            }
        }
    }
}

impl Rules {
    /// How many random members a node is told of when it starts, as from a list of known hosts.
    pub fn acquaintances(&self) -> usize {
        if self.remembers { 4 } else { 0 }
    }

    pub fn keeps(&self, safeguard: Safeguard) -> bool {
        !self.without.contains(&safeguard)
    }
}
