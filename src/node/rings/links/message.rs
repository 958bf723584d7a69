//! All that passes between the links layer and the world.

use serde::{Deserialize, Serialize};

use super::{Failure, Hop, Label, delivery, signalling};
use crate::node::{self, Address, Peer};

pub(crate) enum Message<I> {
    Parcel(delivery::Parcel<I>),
    Retrace(signalling::Retrace<I>),
    /// A lookup whose answer is to go by way of `reply_via`.
    Vouched {
        reply_via: Peer<I>,
        request: node::Message<I>,
    },
    /// That answer, on its last hop.
    Handed {
        from: Address,
        answer: node::Message<I>,
    },
    /// The sender is leaving.
    Close,
}

/// A message's name in a script. One that only carries another goes by the other's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum MessageKind {
    Probe,
    Offer,
    CounterOffer,
    Answer,
    Refusal,
    Close,
}

pub(crate) enum Timer<I> {
    /// The stage that this node's offer to the peer has reached is over.
    Offer(Peer<I>),
    /// The peer's offer was answered, and no link has come of it.
    Answer(Peer<I>),
}

pub(crate) enum Command<I> {
    /// Sends a message that says nothing, to see whether it arrives.
    Send(Peer<I>),
    Connect(Peer<I>),
    /// The transport has done with the handshake that `offerer`, this node or `peer`, began.
    Dialled {
        peer: Peer<I>,
        offerer: Address,
        is_open: bool,
        is_member: bool,
    },
    /// The transport has found that this peer is gone.
    Closed(Address),
}

pub(crate) enum Report<I> {
    /// The node begins a join, linked to this bootstrap by some means outside the ring.
    Attached(Peer<I>),
    Forwarded {
        label: Label<I>,
        next: Peer<I>,
        hop: Hop,
    },
    /// The route ends at this node.
    Ended {
        label: Label<I>,
        failure: Option<Failure>,
    },
    Offered,
    /// The peer's offer has met one that this node had sent it.
    Crossed {
        peer: Address,
        prevails: bool,
    },
    /// A reply to a signal has set out for this peer.
    Replied(Address),
    /// A reply to a signal has come from this peer.
    Heard(Address),
    Unanswered(Address),
    /// The offer has its answer, and the rest is up to the transport.
    Dial {
        peer: Peer<I>,
        transaction: u32,
    },
    Linked,
    /// A peer's report has changed the successor list.
    ListTaken {
        was_awaited: bool,
    },
}

impl<I> Message<I> {
    pub(in crate::node::rings) fn kind(&self) -> node::MessageKind {
        match self {
            Self::Parcel(parcel) => parcel.kind(),
            Self::Retrace(retrace) => node::MessageKind::Links(retrace.signal.name()),
            Self::Vouched { request: carried, .. } | Self::Handed { answer: carried, .. } => {
                carried.kind()
            }
            Self::Close => node::MessageKind::Links(MessageKind::Close),
        }
    }
}
