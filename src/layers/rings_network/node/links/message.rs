//! All that passes between the links layer and the world.

use super::{Failure, Hop, Label, delivery, signalling};
use crate::layers::rings_network::{Peer, node};
use crate::protocol::{Address, Traffic, Wire};

pub(crate) enum Message {
    Parcel(delivery::Parcel),
    Retrace(signalling::Retrace),
    /// A lookup whose answer is to go by way of `reply_via`.
    WithReplyVia {
        reply_via: Peer,
        request: node::Message,
    },
    /// That answer, on its last hop.
    Handed {
        from: Address,
        answer: node::Message,
    },
    /// The sender is leaving.
    Close,
}

pub(crate) const MESSAGE_NAMES: &[&str] = &[
    "Links(Probe)",
    "Links(Offer)",
    "Links(CounterOffer)",
    "Links(Answer)",
    "Links(Refusal)",
    "Links(Close)",
];

pub(crate) enum Timer {
    /// The stage that this node's offer to the peer has reached is over.
    Offer(Peer),
    /// The peer's offer was answered, and no link has come of it.
    Answer(Peer),
}

pub(crate) enum Command {
    /// Sends a message that says nothing, to see whether it arrives.
    Send(Peer),
    Connect(Peer),
    /// The transport has done with the handshake that `offerer`, this node or `peer`, began.
    Dialled {
        peer: Peer,
        offerer: Address,
        is_open: bool,
        is_member: bool,
    },
    /// The transport has found that this peer is gone.
    Closed(Address),
}

pub(crate) enum Report {
    /// The node begins a join, linked to this bootstrap by some means outside the ring.
    Attached(Peer),
    Forwarded {
        label: Label,
        next: Peer,
        hop: Hop,
    },
    /// The route ends at this node.
    Ended {
        label: Label,
        failure: Option<Failure>,
    },
    Offered,
    /// The peer's offer has met one that this node had sent it.
    Crossed {
        peer: Address,
        prevails: bool,
    },
    /// A reply to a signal has been sent to this peer.
    Replied(Address),
    /// A reply to a signal has come from this peer.
    ReplyArrived(Address),
    Unanswered(Address),
    /// The offer has its answer, and the rest is up to the transport.
    Dial {
        peer: Peer,
        transaction: u32,
        /// The class that the offer's messages are counted in.
        traffic: Traffic,
    },
    Linked,
    /// A peer's report has changed the successor list.
    ListTaken {
        was_awaited: bool,
    },
}

impl Message {
    /// What a script calls it. One that only carries another goes by the other's name.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Parcel(parcel) => parcel.name(),
            Self::Retrace(retrace) => retrace.signal.name(),
            Self::WithReplyVia { request: carried, .. } | Self::Handed { answer: carried, .. } => {
                carried.name()
            }
            Self::Close => "Links(Close)",
        }
    }
}
