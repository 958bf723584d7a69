//! Why a message was sent, and how large it is.

use std::iter::Sum;
use std::ops::Add;

/// A class of messages that are counted together. Whatever a step sends or waits for inherits the
/// class of the step's input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Traffic(u8);

impl Traffic {
    pub const LOOKUP: Self = Self(0);
    pub const JOIN: Self = Self(1);
    pub const LEAVE: Self = Self(2);
    pub const MOST_CLASSES: usize = 32;

    /// The class after this one. An overlay numbers its own on from the last of what it builds on.
    pub const fn next(self) -> Self {
        assert!(self.index() + 1 < Self::MOST_CLASSES);
        Self(self.0 + 1)
    }

    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// One of a protocol's maintenance tasks, as the engine knows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TaskId {
    /// Means something to the protocol alone.
    pub number: u8,
    pub traffic: Traffic,
}

impl TaskId {
    /// A protocol numbers its tasks below this, which leaves the rest to a layer on it.
    pub const FIRST_OF_A_LAYER: u8 = 128;
}

/// What a message carries besides its header, which has the sender's address, tokens and counters.
#[derive(Clone, Copy, Default)]
pub(crate) struct Size {
    /// The keys and the nodes that it names.
    pub ids: u64,
    /// The bytes of the values in it.
    pub payload: u64,
}

impl Size {
    #[inline]
    pub fn of_ids(ids: usize) -> Self {
        Self { ids: ids as u64, payload: 0 }
    }
}

impl Add for Size {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { ids: self.ids + other.ids, payload: self.payload + other.payload }
    }
}

impl Sum for Size {
    fn sum<I: Iterator<Item = Self>>(sizes: I) -> Self {
        sizes.fold(Self::default(), Add::add)
    }
}
