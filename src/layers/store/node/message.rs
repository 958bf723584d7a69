//! What the store's nodes say to each other. A digest counts as an id, and so does a write's version.

use super::holdings::Digest;
use super::{Arc, PutName, Value};
use crate::base::Id;
use crate::layers::stack;
use crate::overlays::storage::{Request, traffic};
use crate::protocol::{Address, Repeat, Size, Token, Traffic, Wire};

pub(crate) const MESSAGE_NAMES: &[&str] = &["Repair", "Read", "Write"];

#[derive(Clone)]
pub(crate) enum Message<I> {
    Repair(Box<RepairMessage<I>>),
    Access(Token, AccessMessage<I>),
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
    /// From an `owner` to a node that is no holder of its arc: it acknowledges the values `held`.
    Release { arc: Arc<I>, held: Vec<Value<I>>, owner: Address, onward: Vec<Address> },
    /// The values that a release left out.
    HandOver(Copies<I>),
}

#[derive(Clone)]
pub(crate) struct Copies<I> {
    pub values: Vec<Value<I>>,
    pub bytes_each: u64,
}

#[derive(Clone)]
pub(crate) enum AccessMessage<I> {
    Get(Value<I>),
    /// With the other holders, if a read needs more than one.
    Got {
        version: u32,
        bytes: u64,
        holders: Vec<Address>,
    },
    /// To the node before a key, whose owner is silent.
    GetHolders(I),
    /// The reply to that, and to a `Get` of a value that the node lacks.
    Holders(Vec<Address>),
    /// To an owner.
    Put {
        value: Value<I>,
        bytes: u64,
    },
    /// From there to each other holder.
    Copy {
        value: Value<I>,
        bytes: u64,
    },
    /// The reply to either.
    Stored(bool),
}

pub(crate) enum Timer<I> {
    /// The origin of the access with this ticket waits for a holder, or else for a list of them.
    Asking(u64, Option<Address>),
    /// An owner waits for a holder to take a copy of a put.
    Copying(PutName),
    Repeat(Repeat<Message<I>>),
}

/// Why a key is being looked up.
pub(crate) enum Pending<I> {
    /// With its ticket.
    Access(u64),
    /// The node may no longer have to hold it.
    Stray(I),
}

impl<I> Copies<I> {
    fn size(&self) -> Size {
        size_of_list(&self.values)
            + Size { ids: 0, payload: self.values.len() as u64 * self.bytes_each }
    }
}

fn size_of_list<I>(values: &[Value<I>]) -> Size {
    Size::of_ids(values.len() + values.iter().filter(|value| value.version > 0).count())
}

impl<I: Id> Wire for Message<I> {
    fn name(&self) -> &'static str {
        use AccessMessage::{Copy, Put, Stored};
        match self {
            Self::Repair(_) => "Repair",
            Self::Access(_, Put { .. } | Copy { .. } | Stored(_)) => "Write",
            Self::Access(..) => "Read",
        }
    }

    fn size(&self) -> Size {
        use {AccessMessage::*, RepairMessage::*};
        // One end of an arc is the sender or the receiver.
        match self {
            Self::Repair(message) => match &**message {
                Digest { .. } => Size::of_ids(2),
                Inventory { held, .. } => Size::of_ids(1) + size_of_list(held),
                Release { held, onward, .. } => Size::of_ids(1 + onward.len()) + size_of_list(held),
                Copies { copies, wanted } => copies.size() + size_of_list(wanted),
                Offer(_) => Size::of_ids(1),
                HandOver(copies) => copies.size(),
            },
            Self::Access(_, message) => match *message {
                Get(_) | GetHolders(_) => Size::of_ids(1),
                Got { version, bytes, ref holders } => {
                    Size { ids: u64::from(version > 0) + holders.len() as u64, payload: bytes }
                }
                Holders(ref holders) => Size::of_ids(holders.len()),
                Put { bytes, .. } | Copy { bytes, .. } => Size { ids: 2, payload: bytes },
                Stored(_) => Size::of_ids(0),
            },
        }
    }

    fn tokens(&self) -> [Option<Token>; 2] {
        if let Self::Access(token, _) = *self { [Some(token), None] } else { [None; 2] }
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

impl<I: Id> From<Request<I>> for stack::Command {
    fn from(command: Request<I>) -> Self {
        Self(Box::new(command))
    }
}
