//! All that the inbox sends, is told and tells.

use super::chain::Leg;
use super::handoff::Offer;
use super::next::{Answer, Quest};
use super::repair::Round;
use super::{Carrier, Custody, Hold, Post};
use crate::node::{Address, Peer, Token};
use crate::time::Time;

pub(crate) enum Message<I> {
    /// Stands for a handshake, and asks for the receiver's declaration.
    Greet,
    Declare(Custody),
    /// The sender's connections are closing.
    Close,
    /// `is_urgent` after a loss, when the list does not wait for the next pass.
    PreviousHolders {
        posts: Vec<Post<I>>,
        is_urgent: bool,
    },
    /// Asks for the first holder at or after the receiver, other than `suspects`.
    FindHolder {
        quest: Quest<I>,
        suspects: Vec<Address>,
    },
    HolderFound {
        quest: Quest<I>,
        answer: Answer<I>,
    },

    Probe {
        prober: Peer<I>,
        sent: Time,
    },
    Echo {
        sent: Time,
    },

    Hold {
        writer: I,
        recipient: I,
        hold: Hold,
    },
    Refuse {
        number: u32,
    },
    /// Without `is_whole` it carries the hold's digest alone.
    Replicate {
        leg: Leg<I>,
        is_whole: bool,
    },
    /// The digest was not enough.
    Lack(Leg<I>),
    /// `rest` are those that it has yet to go back through, the writer first.
    Acknowledge {
        number: u32,
        rest: Vec<Address>,
    },

    Digests {
        digests: Vec<(I, u64)>,
        round: Round,
    },
    Want {
        keys: Vec<I>,
        round: Round,
    },
    Carriers {
        carriers: Vec<(I, Carrier)>,
        round: Round,
    },
    HandOff(Offer<I>, Carrier),
    TakeOver(Offer<I>),

    Fetch {
        recipient: I,
        token: Token,
    },
    /// `None` from a node that is no member of that inbox.
    Mail {
        holds: Option<Vec<Hold>>,
        token: Token,
    },
    Remove {
        recipient: I,
        holds: Vec<Hold>,
    },
}

/// A recipient waits for the member at `position` among those that it knows.
pub(crate) struct Timer {
    pub(super) position: usize,
}

pub(crate) enum Command<I> {
    /// A starting node is told what it would have learnt by now.
    Start {
        declarations: Vec<(Peer<I>, Custody)>,
        previous: Vec<Post<I>>,
    },
    OpenGate,
    Probe,
    /// The periodic repair pass.
    Pass,
    /// A message for a peer that is offline has reached this node.
    Write {
        recipient: I,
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
    /// This node is no chain neighbour any more.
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
