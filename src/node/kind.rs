//! What can be seen of a message from outside, by whoever holds it back.

use serde::{Deserialize, Serialize};

use super::{Message, Token, lookup, rings, upkeep};

/// A message's name in a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum MessageKind {
    Ask,
    Route,
    Decided,
    Ping,
    Ack,
    AskView,
    View,
    Pending,
    Notify,
    Evict,
    Newcomer,
    TakePredecessor,
    TakeLastEntry,
    Links(rings::links::MessageKind),
    Topics(rings::topics::MessageKind),
    /// Any other message of the Rings layers.
    Rings,
}

impl<I> Message<I> {
    pub fn kind(&self) -> MessageKind {
        self.envelope().0
    }

    /// Whether this is the request that the timer `token` waits on, or a reply to it.
    pub fn carries(&self, token: Token) -> bool {
        let wants_ack = matches!(self, Self::Lookup(lookup::Message::Route { care: Some(care), .. })
            if care.ack == token);
        wants_ack || self.envelope().1 == Some(token)
    }

    fn envelope(&self) -> (MessageKind, Option<Token>) {
        use {MessageKind::*, lookup::Message as Lookup, upkeep::Message as Upkeep};
        match *self {
            Self::Lookup(Lookup::Ask { token, .. }) => (Ask, Some(token)),
            Self::Lookup(Lookup::Route { token, .. }) => (Route, Some(token)),
            Self::Lookup(Lookup::Decided { token, .. }) => (Decided, Some(token)),
            Self::Ping(token) => (Ping, Some(token)),
            Self::Ack(token) => (Ack, Some(token)),
            Self::Upkeep(Upkeep::AskView(token)) => (AskView, Some(token)),
            Self::Upkeep(Upkeep::View(token, _)) => (View, Some(token)),
            Self::Upkeep(Upkeep::Pending(token)) => (Pending, Some(token)),
            Self::Upkeep(Upkeep::Notify(_)) => (Notify, None),
            Self::Upkeep(Upkeep::Evict(_)) => (Evict, None),
            Self::Upkeep(Upkeep::Chord2003(ref message)) => (message.kind(), None),
            Self::Rings(ref message) => (message.kind(), None),
        }
    }
}
