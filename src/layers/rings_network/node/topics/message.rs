//! What nodes say to each other about topics.

use super::{Carrier, Replica, Value};
use crate::layers::rings_network::Key;
use crate::protocol::Token;

pub(crate) enum Message {
    Write(Replica, Carrier),
    /// It has no dot: each owner removes the one that it holds.
    Remove(Replica, Value),
    Fetch(Token, Key),
    /// `None` for a topic that is absent.
    Fetched(Token, Key, Option<Carrier>),
    ReadRepair(Replica, Carrier),
    Republish(Replica, Carrier),
    HandOff {
        replica: Replica,
        carrier: Carrier,
        revision: u64,
    },
    TakenOver {
        replica: Replica,
        revision: u64,
    },
}

pub(crate) const MESSAGE_NAMES: &[&str] = &[
    "Topics(Write)",
    "Topics(Remove)",
    "Topics(Fetch)",
    "Topics(Fetched)",
    "Topics(ReadRepair)",
    "Topics(Republish)",
    "Topics(HandOff)",
    "Topics(TakenOver)",
];

impl Message {
    /// What a script calls it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Write(..) => "Topics(Write)",
            Self::Remove(..) => "Topics(Remove)",
            Self::Fetch(..) => "Topics(Fetch)",
            Self::Fetched(..) => "Topics(Fetched)",
            Self::ReadRepair(..) => "Topics(ReadRepair)",
            Self::Republish(..) => "Topics(Republish)",
            Self::HandOff { .. } => "Topics(HandOff)",
            Self::TakenOver { .. } => "Topics(TakenOver)",
        }
    }
}
