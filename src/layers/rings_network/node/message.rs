//! What a node of the Rings Network sends, waits for, is told and reports.

use super::{inbox, links, ranges, topics};
use crate::layers::rings_network::Key;
use crate::layers::stack;
use crate::overlays::chord::node as chord;
use crate::protocol::{Size, Token, Traffic, Wire};

/// The layers' classes of messages. Those that no user asks for count as maintenance.
pub(crate) mod traffic {
    use super::{Traffic, chord};
    pub use chord::traffic::FINGERS;

    pub const LINKS: Traffic = crate::layers::traffic::RINGS_NETWORK;
    pub const DELIVERY: Traffic = LINKS.next();
    pub const TOPIC_WRITE: Traffic = DELIVERY.next();
    pub const TOPIC_READ: Traffic = TOPIC_WRITE.next();
    pub const TOPIC_REPAIR: Traffic = TOPIC_READ.next();
    pub const INBOX_MAIL: Traffic = TOPIC_REPAIR.next();
    pub const INBOX_REPAIR: Traffic = INBOX_MAIL.next();
    pub const INBOX_VIEWS: Traffic = INBOX_REPAIR.next();
    pub const INBOX_PROBES: Traffic = INBOX_VIEWS.next();
}

/// What a script calls every message of the inbox.
const INBOX_MESSAGE: &str = "Rings";
pub(crate) const MESSAGE_NAMES: &[&[&str]] =
    &[links::MESSAGE_NAMES, topics::MESSAGE_NAMES, &[INBOX_MESSAGE]];

pub(crate) enum OwnMessage {
    Links(Box<links::Message>),
    Topics(Box<topics::Message>),
    Inbox(Box<inbox::Message>),
}

pub(crate) enum Timer {
    Links(links::Timer),
    Ranges(ranges::Timer),
    Topics(topics::Reading),
    Inbox(inbox::Timer),
}

/// What a layer will do once it knows who stores a key.
pub(crate) enum PendingLookup {
    Ranges(ranges::Request),
    /// The connect lookup: a newly linked peer may know of a nearer successor.
    Successor,
    Topics(topics::PendingLookup),
    /// The inbox hands off the carrier at this key.
    Carrier(Key),
}

pub(crate) enum Command {
    Links(links::Command),
    Topics(topics::Command),
    Inbox(inbox::Command),
}

pub(crate) enum Report {
    Links(links::Report),
    Ranges(ranges::Report),
    Topics(topics::Report),
    Inbox(inbox::Report),
}

impl From<Command> for stack::Command {
    fn from(command: Command) -> Self {
        Self(Box::new(command))
    }
}

impl Wire for OwnMessage {
    fn name(&self) -> &'static str {
        match self {
            Self::Links(message) => message.name(),
            Self::Topics(message) => message.name(),
            Self::Inbox(_) => INBOX_MESSAGE,
        }
    }

    fn size(&self) -> Size {
        match self {
            Self::Links(message) => message.size(),
            Self::Topics(message) => message.size(),
            Self::Inbox(message) => message.size(),
        }
    }

    fn tokens(&self) -> [Option<Token>; 2] {
        [None; 2]
    }

    fn traffic(&self) -> Option<Traffic> {
        match self {
            Self::Inbox(message) => Some(message.traffic()),
            Self::Links(message)
                if let links::Message::Parcel(parcel) = &**message
                    && let Some(Self::Inbox(carried)) =
                        parcel.message().and_then(|it| it.of_layer()) =>
            {
                Some(carried.traffic())
            }
            Self::Links(_) | Self::Topics(_) => None,
        }
    }
}
