//! The inbox's messages, timers, commands and reports.

use super::chain::ChainedHold;
use super::handoff::Offer;
use super::next::{Answer, HolderQuery};
use super::repair::Round;
use super::{Carrier, Custody, Hold, HolderArc};
use crate::base::Time;
use crate::layers::rings_network::node::traffic;
use crate::layers::rings_network::{Key, Peer};
use crate::protocol::{Address, Token, Traffic};

pub(crate) enum Message {
    /// Stands for a handshake, and asks for the receiver's declaration.
    Greet,
    Declare(Custody),
    /// The sender's connections are closing.
    Close,
    /// `is_urgent` after a loss, when the list does not wait for the next pass.
    PreviousHolders {
        arcs: Vec<HolderArc>,
        is_urgent: bool,
    },
    /// Asks for the first holder at or after the receiver, other than `suspects`.
    FindHolder {
        query: HolderQuery,
        suspects: Vec<Address>,
    },
    HolderFound {
        query: HolderQuery,
        answer: Answer,
    },

    Probe {
        prober: Peer,
        sent: Time,
    },
    Echo {
        sent: Time,
    },

    Hold {
        writer: Key,
        recipient: Key,
        hold: Hold,
    },
    Refuse {
        number: u32,
    },
    /// Without `is_whole` it carries the hold's digest alone.
    Replicate {
        chained: ChainedHold,
        is_whole: bool,
    },
    /// The digest was not enough.
    Lack(ChainedHold),
    /// `rest` are those that it has yet to go back through, the writer first.
    Acknowledge {
        number: u32,
        rest: Vec<Address>,
    },

    Digests {
        digests: Vec<(Key, u64)>,
        round: Round,
    },
    Want {
        keys: Vec<Key>,
        round: Round,
    },
    Carriers {
        carriers: Vec<(Key, Carrier)>,
        round: Round,
    },
    HandOff(Offer, Carrier),
    TakeOver(Offer),

    Fetch {
        recipient: Key,
        token: Token,
    },
    /// `None` from a node that is no member of that inbox.
    Mail {
        holds: Option<Vec<Hold>>,
        token: Token,
    },
    Remove {
        recipient: Key,
        holds: Vec<Hold>,
    },
}

/// A recipient waits for the member at `position` among those that it knows.
pub(crate) struct Timer {
    pub(super) position: usize,
}

pub(crate) enum Command {
    /// A starting node is told what it would have learnt by now.
    Start {
        declarations: Vec<(Peer, Custody)>,
        previous: Vec<HolderArc>,
    },
    OpenGate,
    Probe,
    /// The periodic repair pass.
    Pass,
    /// A message for a peer that is offline has reached this node.
    Write {
        recipient: Key,
        number: u32,
        bytes: u32,
    },
}

/// Holds are named by their numbers.
pub(crate) enum Report {
    Refused(Refusal),
    Acknowledged(u32),
    /// The writer gave a hold up, for its age.
    Abandoned,
    Stored(u32),
    /// The node deleted its copies, having offered them to a member at `offered`.
    HandedOff {
        holds: Vec<u32>,
        offered: Time,
    },
    Delivered(u32),
    /// Whole holds left for another node.
    Shipped {
        copies: u64,
        bytes: u64,
    },
    /// A digest message of a periodic pass left.
    SentDigests,
    /// That peer is no longer one of this node's chain neighbors.
    Parted(Address),
    Suspected(Address),
    Cleared,
    Evicted(Address),
}

#[derive(Clone, Copy)]
pub(crate) enum Refusal {
    /// The writer's view names no holder.
    HolderUnavailable,
    /// The receiver's view gives it no such mail to hold, or none from that sender.
    NotHeldHere,
    /// The writer keeps as many holds as it may.
    UnacknowledgedFull,
}

impl Message {
    /// Any step can send the inbox's messages, so they are counted by what they are.
    pub fn traffic(&self) -> Traffic {
        use Message::*;
        match self {
            Hold { .. } | Refuse { .. } | Replicate { .. } | Lack(_) | Acknowledge { .. } => {
                traffic::INBOX_MAIL
            }
            Fetch { .. } | Mail { .. } | Remove { .. } => traffic::INBOX_MAIL,
            Digests { .. } | Want { .. } | Carriers { .. } | HandOff(..) | TakeOver(_) => {
                traffic::INBOX_REPAIR
            }
            Greet
            | Declare(_)
            | PreviousHolders { .. }
            | FindHolder { .. }
            | HolderFound { .. } => traffic::INBOX_VIEWS,
            Probe { .. } | Echo { .. } | Close => traffic::INBOX_PROBES,
        }
    }
}
