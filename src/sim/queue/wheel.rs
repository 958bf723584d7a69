//! A timing wheel, for events whose delays vary.
//!
//! An event is linked into the bucket of its millisecond, and a bucket is sorted only when its turn
//! comes. The wheel spans one turn of about four seconds; later events wait in a list per turn.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::{iter, mem};

use rustc_hash::FxHashMap;

use super::fifo::{EVENTS_AHEAD, Fifo};
use super::{Entry, Stamp, fill};

const BUCKET_BITS: u32 = 10;
const TURN_BITS: u32 = 12;
const BUCKETS: usize = 1 << TURN_BITS;
/// A bucket of up to this many is sorted by counting, which takes no branch.
const FEW: usize = 16;
/// Ends a list.
const NONE: u32 = u32::MAX;

pub(super) struct Wheel<E> {
    /// The number of the first bucket that has not been sorted, counted from the start of time.
    cursor: u64,
    /// The turn that the buckets hold.
    turn: u64,
    /// The place of each bucket's newest event.
    newest: Box<[u32; BUCKETS]>,
    occupied: [u64; BUCKETS / 64],
    /// The place that was vacated last is filled first, since it is still in the cache.
    places: Vec<Entry<E>>,
    links: Vec<Link>,
    vacant: u32,
    later_turns: FxHashMap<u64, Vec<Entry<E>>>,
    /// Their numbers.
    turn_order: BinaryHeap<Reverse<u64>>,
    /// How many events the buckets and the later turns hold.
    len: usize,
    /// The places of the bucket that is being sorted, newest first, and their keys.
    sorting: Vec<u32>,
    keys: Vec<u64>,
}

/// All that sorting needs to know of a place.
#[derive(Clone, Copy)]
struct Link {
    /// The next older place of the bucket, or the next vacant one.
    next: u32,
    /// From the start of the bucket.
    micros: u32,
}

impl<E: Default> Wheel<E> {
    pub fn new() -> Self {
        Self {
            cursor: 0,
            turn: 0,
            newest: Box::new([NONE; BUCKETS]),
            occupied: [0; BUCKETS / 64],
            places: Vec::new(),
            links: Vec::new(),
            vacant: NONE,
            later_turns: FxHashMap::default(),
            turn_order: BinaryHeap::new(),
            len: 0,
            sorting: Vec::new(),
            keys: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether the bucket for `stamp` has been sorted already.
    #[inline]
    pub fn has_passed(&self, stamp: Stamp) -> bool {
        bucket_of(stamp) < self.cursor
    }

    /// The empty place for an event whose bucket has not passed. Sequence numbers must rise from one
    /// event to the next.
    #[inline]
    pub fn place_for(&mut self, stamp: Stamp) -> &mut E {
        self.len += 1;
        let turn = bucket_of(stamp) >> TURN_BITS;
        if turn == self.turn { self.place_in_bucket(stamp) } else { self.place_later(turn, stamp) }
    }

    /// Whether `sorted` is too short to be prefetched for, and could be longer.
    #[inline]
    pub fn can_refill(&self, sorted: &Fifo<E>) -> bool {
        sorted.len() <= EVENTS_AHEAD && self.len > 0
    }

    /// Moves the next buckets on to `sorted`, which then starts with the wheel's first event.
    #[inline(never)]
    pub fn refill(&mut self, sorted: &mut Fifo<E>) {
        while self.can_refill(sorted) {
            match self.next_occupied() {
                Some(bucket) => self.sort_bucket(bucket, sorted),
                None => self.start_next_turn(),
            }
        }
    }

    #[inline]
    fn place_in_bucket(&mut self, stamp: Stamp) -> &mut E {
        if self.vacant == NONE {
            self.grow();
        }
        let (bucket, place) = (bucket_of(stamp) as usize % BUCKETS, self.vacant);
        self.occupied[bucket / 64] |= 1 << (bucket % 64);
        let next = mem::replace(&mut self.newest[bucket], place);
        let micros = (stamp.time().micros() % (1 << BUCKET_BITS)) as u32;
        self.vacant = mem::replace(&mut self.links[place as usize], Link { next, micros }).next;
        self.places[place as usize].claim(stamp)
    }

    #[inline(never)]
    fn place_later(&mut self, turn: u64, stamp: Stamp) -> &mut E {
        let list = self.later_turns.entry(turn).or_insert_with(|| {
            self.turn_order.push(Reverse(turn));
            Vec::new()
        });
        list.push_mut(Entry::empty()).claim(stamp)
    }

    #[cold]
    fn grow(&mut self) {
        self.vacant = self.places.len() as u32;
        self.places.push(Entry::empty());
        self.links.push(Link { next: NONE, micros: 0 });
    }

    fn sort_bucket(&mut self, bucket: usize, sorted: &mut Fifo<E>) {
        self.cursor = (self.turn << TURN_BITS) + bucket as u64 + 1;
        self.occupied[bucket / 64] &= !(1 << (bucket % 64));
        let Self { places, links, vacant, sorting, keys, len, .. } = self;

        // A bucket is walked from its newest event, so a falling count breaks ties.
        let (mut place, mut few) = (mem::replace(&mut self.newest[bucket], NONE), [0i16; FEW]);
        sorting.clear();
        while let Some(link) = links.get_mut(place as usize) {
            let order = !sorting.len() as u32;
            few[sorting.len() % FEW] = (link.micros * FEW as u32 + order % FEW as u32) as i16;
            sorting.push(place);
            place = mem::replace(&mut link.next, mem::replace(vacant, place));
        }

        *len -= sorting.len();
        let end = sorted.extend(sorting.len());
        let mut pass_on = |place: u32, rank: usize| {
            let Entry { stamp, event } = &mut places[place as usize];
            fill(sorted.place(end + rank).claim(*stamp), mem::take(event));
        };
        if let [only] = sorting[..] {
            pass_on(only, 0);
        } else if sorting.len() <= FEW {
            let mut ranks = [0i16; FEW];
            for other in &few[..sorting.len()] {
                iter::zip(&mut ranks, &few).for_each(|(rank, key)| *rank += i16::from(other < key));
            }
            iter::zip(sorting, ranks).for_each(|(place, rank)| pass_on(*place, rank as usize));
        } else {
            let key = |(nth, &place): (u32, &u32)| {
                u64::from(links[place as usize].micros) << 32 | u64::from(!nth)
            };
            keys.clear();
            keys.extend(iter::zip(0.., &*sorting).map(key));
            keys.sort_unstable();
            iter::zip(0.., keys)
                .for_each(|(rank, key)| pass_on(sorting[!(*key as u32) as usize], rank));
        }
    }

    fn next_occupied(&self) -> Option<usize> {
        let first_word = (self.cursor.saturating_sub(self.turn << TURN_BITS) / 64) as usize;
        let word = (first_word..self.occupied.len()).find(|&word| self.occupied[word] != 0)?;
        Some(word * 64 + self.occupied[word].trailing_zeros() as usize)
    }

    /// Spreads the next turn's events over the buckets.
    fn start_next_turn(&mut self) {
        let Reverse(turn) = self.turn_order.pop().expect("some events are unsorted");
        (self.turn, self.cursor) = (turn, turn << TURN_BITS);
        for Entry { stamp, event } in self.later_turns.remove(&turn).unwrap_or_default() {
            fill(self.place_in_bucket(stamp), event);
        }
    }
}

#[inline]
fn bucket_of(stamp: Stamp) -> u64 {
    stamp.time().micros() >> BUCKET_BITS
}
