//! How nodes name each other, and their requests.

use std::fmt::{self, Debug};
use std::num::NonZeroU32;

use crate::base::Id;

/// Where a message goes: a slot in the world's list of nodes, and which of that slot's occupants
/// is meant. A node that returns gets a new address, so nothing from before can reach it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Address(u32);

const INCARNATION_BITS: u32 = 6;

impl Address {
    /// No node ever has this address.
    pub const NOWHERE: Self = Self(u32::MAX);

    /// The address of the first occupant of `slot`.
    pub fn first(slot: usize) -> Self {
        assert!(slot < Self::NOWHERE.slot(), "the limits on nodes and joins keep slots in range");
        Self((slot as u32) << INCARNATION_BITS)
    }

    /// The address of the slot's next occupant, unless the slot has used them all up.
    pub fn next_occupant(self) -> Option<Self> {
        Some(Self(self.0 + 1)).filter(|next| next.slot() == self.slot())
    }

    /// One of the slot's addresses besides the first. They repeat once `nth` has gone through them all.
    pub fn later_occupant(self, nth: u32) -> Self {
        Self(Self::first(self.slot()).0 + 1 + nth % ((1 << INCARNATION_BITS) - 1))
    }

    pub fn slot(self) -> usize {
        (self.0 >> INCARNATION_BITS) as usize
    }

    pub fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    pub fn bits(self) -> u32 {
        self.0
    }
}

/// How many different addresses there are among these.
pub(crate) fn distinct(addresses: impl Iterator<Item = Address>) -> usize {
    let mut addresses = Vec::from_iter(addresses);
    addresses.sort_unstable();
    addresses.dedup();
    addresses.len()
}

/// What one node knows of another: its id, and an address that reaches it until it departs.
#[derive(Clone, Copy)]
#[repr(C, packed(4))] // Tables of these are most of a ring's memory.
pub struct Peer<I> {
    id: I,
    address: Address,
}

impl<I: Id> Peer<I> {
    pub(crate) fn new(id: I, address: Address) -> Self {
        Self { id, address }
    }

    /// Its place on the ring.
    pub fn id(self) -> I {
        self.id
    }

    pub(crate) fn address(self) -> Address {
        self.address
    }

    /// Whether this lies in the open arc between two others.
    pub(crate) fn is_between(self, from: Self, to: Self) -> bool {
        self.id().is_between(from.id(), to.id())
    }

    /// False for a placeholder, which holds a place in a list but cannot be sent to.
    pub(crate) fn is_real(self) -> bool {
        self.address() != Address::NOWHERE
    }
}

impl<I: Id> PartialEq for Peer<I> {
    fn eq(&self, other: &Self) -> bool {
        self.address() == other.address() && self.id() == other.id()
    }
}

impl<I: Id> Eq for Peer<I> {}

impl<I: Id> Debug for Peer<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Peer").field(&self.id()).field(&self.address().0).finish()
    }
}

/// Names a timer. It means nothing to another node, and nothing at all once the timer is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Token {
    pub(crate) index: u32,
    pub(crate) generation: NonZeroU32,
}
