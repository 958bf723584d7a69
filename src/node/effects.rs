//! All that passes between a node and the world.

use std::num::NonZeroU32;

use super::{Address, Peer, lookup, rings, upkeep};
use crate::time::Time;

/// What a node is asked to react to.
pub(crate) enum Input<I> {
    Message { from: Address, message: Message<I> },
    Timer(Timer<I>),
    Command(Command<I>),
}

pub(crate) enum Message<I> {
    Lookup(lookup::Message<I>),
    Upkeep(upkeep::Message<I>),
    /// Asks for a [`Message::Ack`], as a sign of life.
    Ping(Token),
    Ack(Token),
    Rings(Box<rings::Message<I>>),
}

/// A reply that is awaited, with whatever the node needs in order to carry on.
///
/// A node keeps no table of open requests. It parks that state in the timer and sends the timer's
/// token with the request. Cancelling the timer when the reply comes hands the state back, and a
/// late or repeated reply finds nothing to cancel.
pub(crate) enum Timer<I> {
    Lookup(lookup::Timer<I>),
    Upkeep(upkeep::Timer<I>),
    Rings(Box<rings::Timer<I>>),
}

/// What the node's user, or one of its periodic timers, wants.
pub(crate) enum Command<I> {
    Lookup {
        key: I,
        ticket: Token,
    },
    Join {
        bootstrap: Peer<I>,
    },
    /// The last step of a node that leaves gracefully.
    Leave,
    /// `luck` is a random word, for the chores that need chance.
    Chore {
        chore: upkeep::Chore,
        luck: u64,
    },
    Rings(Box<rings::Command<I>>),
}

/// What a node tells whoever is measuring it. A report never changes what the node does.
pub(crate) enum Report<'a, I> {
    /// The node applied the lookup rule, `hops` from the origin.
    Routed {
        ticket: Token,
        hops: u32,
        decision: &'a lookup::Decision<I>,
    },
    /// The origin took `next` from the shortlist that `asked` sent.
    Picked {
        ticket: Token,
        asked: Peer<I>,
        next: Peer<I>,
    },
    /// A next hop did not reply.
    HopSilent {
        ticket: Token,
        peer: Peer<I>,
    },
    /// A node that was offered as the owner did not reply.
    OwnerSilent {
        ticket: Token,
        peer: Peer<I>,
    },
    /// The lookup is over, at its origin.
    Ended {
        ticket: Token,
        hops: u32,
        answer: Result<Peer<I>, lookup::Cause>,
    },
    Upkeep(upkeep::News),
    Rings(rings::Report<I>),
}

/// What a node can do.
pub(crate) trait Effects<I> {
    fn send(&mut self, to: Address, message: Message<I>);
    fn set_timer(&mut self, after: Time, timer: Timer<I>) -> Token;
    /// Hands the timer back, unless it has already fired or been cancelled.
    fn cancel_timer(&mut self, token: Token) -> Option<Timer<I>>;
    /// The delay that comes with every entry that a node learns, where the network fixes one. It
    /// is worked out when it is read, so that no table has to store it, and says nothing of liveness.
    fn round_trip(&self, peer: Peer<I>) -> Option<Time>;
    fn report(&mut self, report: Report<'_, I>);
    /// For the Rings layers alone, where a node's id is its address. It tells nothing of whether
    /// that node still runs.
    fn peer_at(&self, address: Address) -> Peer<I>;
}

/// Names a timer or a lookup. It means nothing to a node, and nothing at all once that is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Token {
    pub index: u32,
    pub generation: NonZeroU32,
}
