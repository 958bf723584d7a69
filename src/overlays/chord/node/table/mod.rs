//! A node's routing table, laid out so that a hop reads one run of memory and takes no branch.
//!
//! A finger is a short key of its distance, and an address. Its id is read only when keys tie.

use std::iter;
use std::ops::Range;
use std::rc::Rc;
use std::slice;

use super::Slots;
use crate::base::Id;
use crate::base::cache::count_below;
use crate::protocol::{Address, Peer, distinct};

/// Nearly every table of a ring of ten million has at most this many fingers.
const ROOM: usize = 28;
/// Keys are compared eight at a time, and those past the last finger are above any distance.
const KEYS: usize = 32;
const NO_KEY: i16 = i16::MAX;

/// The successor list, and the distinct fingers, nearest first.
#[repr(C)]
pub(crate) struct Table<I> {
    owner: Peer<I>,
    /// A placeholder if the list is empty.
    successor: Peer<I>,
    /// Past this key, the fingers in the two arrays are the only entries.
    reach: i16,
    /// Whether the fingers are too many for the two arrays, which are then unused.
    is_crowded: bool,
    count: u8,
    keys: [i16; KEYS],
    addresses: [Address; ROOM],
    ids: Ids<I>,
    /// `None` for a list of one.
    list: Option<Box<[Peer<I>]>>,
}

/// Where the fingers' ids are kept.
enum Ids<I> {
    /// The id in each slot of the starting ring. A table reads it only at an address that it holds,
    /// so it tells nothing of who is a member.
    Shared(Rc<Vec<I>>),
    Own(Box<[Peer<I>]>),
}

/// A finger or a successor, without its id, which lies elsewhere and which few hops need.
///
/// Its address and its place are one word, so that it travels in a register.
#[derive(Clone, Copy)]
pub(crate) struct Entry(u64);

/// Places in the successor list are counted from here, and those among the fingers from 0.
const FIRST_SUCCESSOR: usize = 1 << 31;

impl Entry {
    fn new(address: Address, place: usize) -> Self {
        Self(u64::from(address.bits()) | (place as u64) << 32)
    }

    pub fn address(self) -> Address {
        Address::from_bits(self.0 as u32)
    }

    fn place(self) -> usize {
        (self.0 >> 32) as usize
    }
}

/// For comparing many at once, which the baseline vector instructions do only for signed numbers.
#[inline]
fn key(distance: impl Id) -> i16 {
    (distance.magnitude() ^ 1 << 15) as i16
}

impl<I: Id> Table<I> {
    /// `fingers` are distinct, in clockwise order from `owner`, and do not include it.
    pub fn new(owner: Peer<I>, successors: &[Peer<I>], fingers: &[Peer<I>]) -> Self {
        Self::with_ids(owner, successors, fingers, Ids::Own(fingers.into()))
    }

    /// The same where every finger is of the starting ring, whose `ids` are given by slot.
    pub fn starting(
        owner: Peer<I>,
        successors: &[Peer<I>],
        fingers: &[Peer<I>],
        ids: &Rc<Vec<I>>,
    ) -> Self {
        let ids =
            if fingers.len() > ROOM { Ids::Own(fingers.into()) } else { Ids::Shared(ids.clone()) };
        Self::with_ids(owner, successors, fingers, ids)
    }

    fn with_ids(owner: Peer<I>, successors: &[Peer<I>], fingers: &[Peer<I>], ids: Ids<I>) -> Self {
        let mut table = Self {
            owner,
            successor: owner,
            reach: 0,
            is_crowded: false,
            count: 0,
            keys: [NO_KEY; KEYS],
            addresses: [Address::NOWHERE; ROOM],
            ids,
            list: None,
        };
        table.index_fingers(fingers);
        table.store_successors(successors);
        table
    }

    #[inline]
    pub fn owner(&self) -> Peer<I> {
        self.owner
    }

    #[inline]
    pub fn successors(&self) -> &[Peer<I>] {
        self.list.as_deref().unwrap_or(slice::from_ref(&self.successor))
    }

    /// The first entry of the successor list, unless that is a placeholder.
    #[inline]
    pub fn successor(&self) -> Option<Peer<I>> {
        Some(self.successor).filter(|first| first.is_real())
    }

    /// The farthest entry that is less than `distance` away, if the keys show that it is a finger.
    #[inline]
    pub fn farthest_by_keys(&self, distance: I) -> Option<Entry> {
        let key = key(distance);
        let below = count_below(&self.keys, key);
        let place = below.wrapping_sub(1);
        let address = *self.addresses.get(place)?;
        let is_certain = self.keys[below] != key && self.keys[place] > self.reach;
        is_certain.then(|| Entry::new(address, place))
    }

    pub fn successor_entries(&self) -> impl Iterator<Item = Entry> {
        (FIRST_SUCCESSOR..).zip(self.successors()).map(|(at, it)| Entry::new(it.address(), at))
    }

    #[inline]
    pub fn finger_entry(&self, place: usize) -> Entry {
        Entry::new(self.address_at(place), place)
    }

    #[inline(always)]
    pub fn peer_of(&self, entry: Entry) -> Peer<I> {
        match entry.place().checked_sub(FIRST_SUCCESSOR) {
            Some(place) => self.successors()[place],
            None => self.finger_at(entry.place()),
        }
    }

    pub fn fingers(&self) -> impl DoubleEndedIterator<Item = Peer<I>> + ExactSizeIterator + Clone {
        (0..self.finger_count()).map(|place| self.finger_at(place))
    }

    /// Successors and fingers together. A node may be both.
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = Peer<I>> + Clone {
        self.successors().iter().copied().chain(self.fingers())
    }

    /// How many distinct nodes those are, besides the owner.
    pub fn others_known(&self) -> usize {
        let is_finger = |peer: Peer<I>| {
            peer.address() == self.addresses[0] || self.finger(self.distance_to(peer)) == Some(peer)
        };
        let list = self.successors().iter().copied();
        let others = list.filter(|&peer| peer.is_real() && peer != self.owner && !is_finger(peer));
        self.finger_count() + distinct(others.map(Peer::address))
    }

    #[inline(always)]
    fn finger_at(&self, place: usize) -> Peer<I> {
        match &self.ids {
            Ids::Shared(ids) => Peer::new(ids[self.addresses[place].slot()], self.addresses[place]),
            Ids::Own(fingers) => fingers[place],
        }
    }

    #[inline]
    fn address_at(&self, place: usize) -> Address {
        if self.is_crowded { self.finger_at(place).address() } else { self.addresses[place] }
    }

    #[inline]
    pub fn distance_to(&self, peer: Peer<I>) -> I {
        self.owner.id().distance_to(peer.id())
    }

    /// How many fingers are less than `distance` away.
    #[inline]
    pub fn fingers_within(&self, distance: I) -> usize {
        let key = key(distance);
        let below = count_below(&self.keys, key);
        let is_certain = self.keys[below % KEYS] != key && !self.is_crowded;
        if is_certain { below } else { self.search_ids(below, distance) }
    }

    /// The finger for the slot that starts `offset` away: the first at or past that start.
    pub fn finger(&self, offset: I) -> Option<Peer<I>> {
        let place = self.fingers_within(offset);
        (place < self.finger_count()).then(|| self.finger_at(place))
    }

    /// Returns whether that changed anything.
    pub fn set_successors(&mut self, list: impl Iterator<Item = Peer<I>> + Clone) -> bool {
        let is_new = !list.clone().eq(self.successors().iter().copied());
        if is_new {
            self.store_successors(&Vec::from_iter(list));
        }
        is_new
    }

    /// Takes `first` for the first node that is at least `offset` away, and so for the finger of
    /// every slot from there to itself. If it is nearer than that, those slots hold nobody.
    pub fn set_finger(&mut self, offset: I, first: Peer<I>, slots: &Slots) {
        let distance = self.distance_to(first);
        let finger = (distance >= offset).then_some(first);
        let start = self.fingers_within(offset);
        let end = finger.and_then(|_| slots.end_after(distance));
        let is_outdated = |old: &Peer<I>| end.is_none_or(|end| self.distance_to(*old) < end);
        let outdated =
            (start..self.finger_count()).map(|it| self.finger_at(it)).take_while(is_outdated);
        if !outdated.clone().eq(finger) {
            self.splice(start..start + outdated.count(), finger);
        }
    }

    pub fn remove_finger(&mut self, address: Address) -> Option<Peer<I>> {
        let place = (0..self.finger_count()).find(|&it| self.address_at(it) == address)?;
        let removed = self.finger_at(place);
        self.splice(place..place + 1, None);
        Some(removed)
    }

    #[inline]
    fn finger_count(&self) -> usize {
        match &self.ids {
            Ids::Shared(_) => self.count.into(),
            Ids::Own(fingers) => fingers.len(),
        }
    }

    /// Goes on from the first finger that the keys leave in doubt.
    #[inline(never)]
    fn search_ids(&self, from: usize, distance: I) -> usize {
        match &self.ids {
            Ids::Own(all) if self.is_crowded => {
                all.partition_point(|&it| self.distance_to(it) < distance)
            }
            _ => {
                let is_within = |&place: &usize| self.distance_to(self.finger_at(place)) < distance;
                from + (from..self.finger_count()).take_while(is_within).count()
            }
        }
    }

    fn splice(&mut self, old: Range<usize>, new: Option<Peer<I>>) {
        let (before, after) = (self.fingers().take(old.start), self.fingers().skip(old.end));
        let fingers: Box<[_]> = before.chain(new).chain(after).collect();
        self.index_fingers(&fingers);
        self.ids = Ids::Own(fingers);
        self.measure_reach();
    }

    fn index_fingers(&mut self, fingers: &[Peer<I>]) {
        self.is_crowded = fingers.len() > ROOM;
        self.count = fingers.len().min(ROOM) as u8;
        (self.keys, self.addresses[0]) = ([NO_KEY; KEYS], Address::NOWHERE);
        for (place, &finger) in iter::zip(0..ROOM, fingers) {
            (self.keys[place], self.addresses[place]) =
                (key(self.distance_to(finger)), finger.address());
        }
    }

    fn store_successors(&mut self, list: &[Peer<I>]) {
        self.successor = list.first().copied().unwrap_or(Peer::new(I::ZERO, Address::NOWHERE));
        self.list = (list.len() != 1).then(|| list.into());
        self.measure_reach();
    }

    fn measure_reach(&mut self) {
        let others = self.successors().iter().filter(|it| it.address() != self.addresses[0]);
        let reach = others.map(|&it| key(self.distance_to(it))).max().unwrap_or(i16::MIN);
        self.reach = if self.is_crowded { NO_KEY } else { reach };
    }
}

#[cfg(test)]
mod tests;
