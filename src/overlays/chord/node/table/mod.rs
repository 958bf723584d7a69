//! A node's routing table, laid out so that a hop reads one run of memory and takes no branch.
//!
//! A finger is a short key of its distance, and an address. Its id is read only when keys tie.

use std::hint::select_unpredictable;
use std::iter;
use std::ops::Range;
use std::rc::Rc;
use std::slice;

use super::Slots;
use crate::base::Id;
use crate::base::cache::{count_below, prefetch_start};
use crate::protocol::{Address, Peer, distinct};

/// Nearly every table of a ring of ten million has at most this many fingers.
const ROOM: usize = 26;
/// The keys past the last finger are above any distance.
const NO_KEY: i16 = i16::MAX;

/// The successor list, and the distinct fingers, nearest first.
#[repr(C)]
pub(crate) struct Table<I> {
    owner: Peer<I>,
    /// A placeholder if the list is empty.
    successor: Peer<I>,
    /// Past this key, the fingers in the two arrays are the only entries. It is [`NO_KEY`] if the
    /// fingers are too many for those.
    reach: i16,
    /// The length of the successor list.
    listed: u16,
    keys: [i16; ROOM],
    addresses: [Address; ROOM],
    /// The id in each slot of the starting ring, until a finger changes. A table reads it only at an
    /// address that it holds, so it tells nothing of who is a member.
    shared_ids: Option<Rc<Vec<I>>>,
    /// The successor list, unless that has one entry. Then the fingers, unless their ids are shared.
    peers: Box<[Peer<I>]>,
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
        Self::with_ids(owner, successors, fingers, None)
    }

    /// The same where every finger is of the starting ring, whose `ids` are given by slot.
    #[inline]
    pub fn starting(
        owner: Peer<I>,
        successors: &[Peer<I>],
        fingers: &[Peer<I>],
        ids: &Rc<Vec<I>>,
    ) -> Self {
        Self::with_ids(owner, successors, fingers, (fingers.len() <= ROOM).then(|| ids.clone()))
    }

    #[inline]
    fn with_ids(
        owner: Peer<I>,
        list: &[Peer<I>],
        fingers: &[Peer<I>],
        shared_ids: Option<Rc<Vec<I>>>,
    ) -> Self {
        let mut table = Self {
            owner,
            successor: owner,
            reach: 0,
            listed: 0,
            keys: [NO_KEY; ROOM],
            addresses: [Address::NOWHERE; ROOM],
            peers: Self::joined(list, if shared_ids.is_some() { &[] } else { fingers }),
            shared_ids,
        };
        table.index_fingers(fingers);
        table.index_successors(list);
        table
    }

    #[inline]
    pub fn owner(&self) -> Peer<I> {
        self.owner
    }

    #[inline]
    pub fn successors(&self) -> &[Peer<I>] {
        if self.listed == 1 {
            slice::from_ref(&self.successor)
        } else {
            &self.peers[..self.listed.into()]
        }
    }

    /// The first entry of the successor list, unless that is a placeholder.
    #[inline]
    pub fn successor(&self) -> Option<Peer<I>> {
        Some(self.successor).filter(|first| first.is_real())
    }

    /// The farthest entry that is less than `distance` away, if the keys show that it is a finger.
    #[inline(always)]
    pub fn farthest_by_keys(&self, distance: I) -> Option<Entry> {
        let key = key(distance);
        let below = count_below(&self.keys, key);
        let place = below.wrapping_sub(1);
        let address = *self.addresses.get(place)?;
        let is_certain = self.keys.get(below) != Some(&key) && self.keys[place] > self.reach;
        is_certain.then(|| Entry::new(address, place))
    }

    /// Of the first `listed` successors that are not `silent`, the farthest that is less than `limit` away,
    /// with its distance. Faulty maintenance can leave the list in any order, so it is scanned.
    #[inline(always)]
    pub fn farthest_successor(
        &self,
        listed: usize,
        limit: I,
        silent: &[Address],
    ) -> Option<(Entry, I)> {
        let list = if listed == 1 { slice::from_ref(&self.successor) } else { self.successors() };
        let mut best = (0, I::ZERO);
        for (place, &peer) in list.iter().enumerate().take(listed) {
            let distance = self.distance_to(peer);
            let is_usable =
                distance.is_below(limit) & peer.is_real() & !silent.contains(&peer.address());
            best = select_unpredictable(
                is_usable & best.1.is_below(distance),
                (place, distance),
                best,
            );
        }
        let (place, distance) = best;
        (distance != I::ZERO)
            .then(|| (Entry::new(list[place].address(), FIRST_SUCCESSOR + place), distance))
    }

    /// Whether a `finger` comes before a `successor` that is this `distance` away.
    #[inline(always)]
    pub fn is_nearer(&self, finger: Entry, successor: Entry, distance: I) -> bool {
        finger.address() != successor.address() && finger.place() < self.fingers_within(distance)
    }

    /// The start of what lies outside the row.
    #[inline(always)]
    pub fn prefetch(&self) {
        prefetch_start(self.peers.as_ptr());
        prefetch_start(self.peers.as_ptr().wrapping_byte_add(64));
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
        let count = self.finger_count();
        let is_finger = |place: usize, peer: Peer<I>| {
            place < count && self.address_at(place) == peer.address()
                || self.finger(self.distance_to(peer)) == Some(peer)
        };
        let list = self.successors().iter().copied().enumerate();
        let others =
            list.filter(|&(at, peer)| peer.is_real() && peer != self.owner && !is_finger(at, peer));
        count + distinct(others.map(|(_, peer)| peer.address()))
    }

    #[inline(always)]
    fn finger_at(&self, place: usize) -> Peer<I> {
        match &self.shared_ids {
            Some(ids) => Peer::new(ids[self.addresses[place].slot()], self.addresses[place]),
            None => self.own_fingers()[place],
        }
    }

    /// Empty while their ids are shared.
    #[inline(always)]
    fn own_fingers(&self) -> &[Peer<I>] {
        &self.peers[if self.listed == 1 { 0 } else { self.listed.into() }..]
    }

    #[inline]
    fn address_at(&self, place: usize) -> Address {
        self.addresses.get(place).copied().unwrap_or_else(|| self.own_fingers()[place].address())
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
        let is_certain = self.keys.get(below).is_some_and(|&next| next != key);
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
            let list = Vec::from_iter(list);
            self.peers = Self::joined(&list, self.own_fingers());
            self.index_successors(&list);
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
        match self.shared_ids {
            Some(_) => count_below(&self.keys, NO_KEY),
            None => self.own_fingers().len(),
        }
    }

    /// Goes on from the first finger that the keys leave in doubt.
    #[inline(never)]
    fn search_ids(&self, from: usize, distance: I) -> usize {
        if self.shared_ids.is_none() && from == ROOM {
            return self.own_fingers().partition_point(|&it| self.distance_to(it) < distance);
        }
        let is_within = |&place: &usize| self.distance_to(self.finger_at(place)) < distance;
        from + (from..self.finger_count()).take_while(is_within).count()
    }

    fn splice(&mut self, old: Range<usize>, new: Option<Peer<I>>) {
        let mut fingers = Vec::with_capacity(self.finger_count() + 1);
        fingers.extend(self.fingers());
        fingers.splice(old, new);
        (self.peers, self.shared_ids) = (Self::joined(self.successors(), &fingers), None);
        self.keys = [NO_KEY; ROOM];
        self.index_fingers(&fingers);
        self.measure_reach();
    }

    #[inline]
    fn joined(list: &[Peer<I>], fingers: &[Peer<I>]) -> Box<[Peer<I>]> {
        match (list, fingers) {
            ([_], []) => Box::default(),
            ([_], _) => fingers.into(),
            _ => [list, fingers].concat().into(),
        }
    }

    #[inline]
    fn index_fingers(&mut self, fingers: &[Peer<I>]) {
        self.addresses[0] = Address::NOWHERE;
        for (place, &finger) in iter::zip(0..ROOM, fingers) {
            (self.keys[place], self.addresses[place]) =
                (key(self.distance_to(finger)), finger.address());
        }
    }

    #[inline]
    fn index_successors(&mut self, list: &[Peer<I>]) {
        self.successor = list.first().copied().unwrap_or(Peer::new(I::ZERO, Address::NOWHERE));
        self.listed = list.len().try_into().expect("the limit on a list's length is far lower");
        self.measure_reach();
    }

    #[inline]
    fn measure_reach(&mut self) {
        let others = self.successors().iter().filter(|it| it.address() != self.addresses[0]);
        let reach = others.map(|&it| key(self.distance_to(it))).max().unwrap_or(i16::MIN);
        self.reach = if self.own_fingers().len() > ROOM { NO_KEY } else { reach };
    }
}

#[cfg(test)]
mod tests;
