//! What the store's nodes say to each other. A digest counts as an id.

use super::holdings::Digest;
use super::read::Read;
use super::{Arc, Value};
use crate::base::Id;
use crate::layers::stack;
use crate::protocol::{Address, Repeat, Size, Token, Traffic, Wire};

pub(crate) mod traffic {
    use super::Traffic;

    pub const REPAIR: Traffic = crate::layers::traffic::STORE;
    pub const READ: Traffic = REPAIR.next();
}

pub(crate) const MESSAGE_NAMES: &[&str] = &["Repair", "Read"];

#[derive(Clone)]
pub(crate) enum Message<I> {
    Repair(Box<RepairMessage<I>>),
    Read(ReadMessage<I>),
}

/// Every list of values is rising.
#[derive(Clone)]
pub(crate) enum RepairMessage<I> {
    /// From an owner to the holder that is `rank` machines after it.
    Digest { arc: Arc<I>, digest: Digest, rank: usize },
    /// The reply to a digest that differs.
    Inventory { arc: Arc<I>, held: Vec<Value<I>> },
    /// With the values that the sender lacks in its turn.
    Copies { copies: Copies<I>, wanted: Vec<Value<I>> },
    /// To an owner: the sender holds this key, and doubts that it should.
    Offer(I),
    /// From an owner to a node that is no holder of its arc: it acknowledges the values `held`.
    Release { arc: Arc<I>, held: Vec<Value<I>> },
    /// The values that a release left out.
    HandOver(Copies<I>),
}

#[derive(Clone)]
pub(crate) struct Copies<I> {
    pub values: Vec<Value<I>>,
    pub bytes_each: u64,
}

#[derive(Clone)]
pub(crate) enum ReadMessage<I> {
    Get(Token, Value<I>),
    Got {
        token: Token,
        bytes: u64,
    },
    /// To the node before a key, whose owner is silent.
    GetHolders(Token, I),
    /// The reply to that, and to a `Get` of a value that the node lacks.
    Holders(Token, Vec<Address>),
}

pub(crate) enum Timer<I> {
    Asking(Box<Read<I>>),
    Repeat(Repeat<Message<I>>),
}

/// Why a key is being looked up.
pub(crate) enum Pending<I> {
    Read(Box<Read<I>>),
    /// The node may no longer have to hold it.
    Stray(I),
}

pub(crate) enum Command<I> {
    Repair { random: u64 },
    Read { value: Value<I>, serial: u64 },
}

/// The report of a read that got its value.
pub(crate) struct Served {
    pub serial: u64,
}

impl<I> Copies<I> {
    fn size(&self) -> Size {
        let count = self.values.len() as u64;
        Size { ids: count, payload: count * self.bytes_each }
    }
}

impl<I: Id> Wire for Message<I> {
    fn name(&self) -> &'static str {
        if let Self::Repair(_) = self { "Repair" } else { "Read" }
    }

    fn size(&self) -> Size {
        use {ReadMessage::*, RepairMessage::*};
        // One end of an arc is the sender or the receiver.
        match self {
            Self::Repair(message) => match &**message {
                Digest { .. } => Size::of_ids(2),
                Inventory { held, .. } | Release { held, .. } => Size::of_ids(1 + held.len()),
                Copies { copies, wanted } => copies.size() + Size::of_ids(wanted.len()),
                Offer(_) => Size::of_ids(1),
                HandOver(copies) => copies.size(),
            },
            Self::Read(Get(..) | GetHolders(..)) => Size::of_ids(1),
            Self::Read(Got { bytes, .. }) => Size { ids: 0, payload: *bytes },
            Self::Read(Holders(_, holders)) => Size::of_ids(holders.len()),
        }
    }

    fn tokens(&self) -> [Option<Token>; 2] {
        use ReadMessage::*;
        match *self {
            Self::Read(
                Get(token, _) | Got { token, .. } | GetHolders(token, _) | Holders(token, _),
            ) => [Some(token), None],
            Self::Repair(_) => [None; 2],
        }
    }

    /// A joiner asks nothing of the store.
    fn is_request(&self) -> bool {
        true
    }

    fn traffic(&self) -> Option<Traffic> {
        matches!(self, Self::Repair(_)).then_some(traffic::REPAIR)
    }
}

impl<I> From<Repeat<Message<I>>> for Timer<I> {
    fn from(repeat: Repeat<Message<I>>) -> Self {
        Self::Repeat(repeat)
    }
}

impl<I: Id> From<Command<I>> for stack::Command {
    fn from(command: Command<I>) -> Self {
        Self(Box::new(command))
    }
}
