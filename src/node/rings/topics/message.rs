//! What nodes say to each other about topics.

use serde::{Deserialize, Serialize};

use super::{Carrier, Replica, Value};
use crate::node::Token;

pub(crate) enum Message<I> {
    Write(Replica<I>, Carrier),
    /// It has no dot: each owner removes the one that it holds.
    Remove(Replica<I>, Value),
    Fetch(Token, I),
    /// `None` for a topic that is absent.
    Fetched(Token, I, Option<Carrier>),
    ReadRepair(Replica<I>, Carrier),
    Republish(Replica<I>, Carrier),
    HandOff {
        replica: Replica<I>,
        carrier: Carrier,
        revision: u64,
    },
    TakenOver {
        replica: Replica<I>,
        revision: u64,
    },
}

/// A message's name in a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum MessageKind {
    Write,
    Remove,
    Fetch,
    Fetched,
    ReadRepair,
    Republish,
    HandOff,
    TakenOver,
}

impl<I> Message<I> {
    pub fn kind(&self) -> MessageKind {
        match self {
            Self::Write(..) => MessageKind::Write,
            Self::Remove(..) => MessageKind::Remove,
            Self::Fetch(..) => MessageKind::Fetch,
            Self::Fetched(..) => MessageKind::Fetched,
            Self::ReadRepair(..) => MessageKind::ReadRepair,
            Self::Republish(..) => MessageKind::Republish,
            Self::HandOff { .. } => MessageKind::HandOff,
            Self::TakenOver { .. } => MessageKind::TakenOver,
        }
    }
}
