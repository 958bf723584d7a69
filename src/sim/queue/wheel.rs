//! A timing wheel, for events that are never cancelled.
//!
//! An event is appended to the bucket of its millisecond, and a bucket is sorted only when its
//! turn comes. The wheel spans one turn of about a second; later events wait in a list per turn.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem;

use rustc_hash::FxHashMap;

use super::fifo::{Fifo, PrefetchDistance};
use super::{Entry, Stamp};

const BUCKET_BITS: u32 = 10;
const TURN_BITS: u32 = 10;
const BUCKETS: usize = 1 << TURN_BITS;

type Bucket<E> = Vec<Entry<E>>;

pub(super) struct Wheel<E> {
    /// The number of the last bucket that was sorted, counted from the start of time.
    cursor: u64,
    /// What is left of the sorted buckets.
    ready: Fifo<E>,
    /// Events that were pushed after their bucket was sorted.
    late: BinaryHeap<Entry<E>>,
    buckets: Box<[Bucket<E>; BUCKETS]>,
    occupied: [u64; BUCKETS / 64],
    later_turns: FxHashMap<u64, Bucket<E>>,
    /// Their numbers.
    turn_order: BinaryHeap<Reverse<u64>>,
    /// How many events the buckets and the later turns hold.
    unsorted: usize,
    /// Drained buckets, kept for their memory.
    spare: Vec<Bucket<E>>,
    sort_keys: Vec<u64>,
}

/// A default event is only left behind where sorting has moved a real one out.
impl<E: Default> Wheel<E> {
    pub fn new() -> Self {
        Self {
            cursor: 0,
            ready: Fifo::new(),
            late: BinaryHeap::new(),
            buckets: Box::new([const { Vec::new() }; BUCKETS]),
            occupied: [0; BUCKETS / 64],
            later_turns: FxHashMap::default(),
            turn_order: BinaryHeap::new(),
            unsorted: 0,
            spare: Vec::new(),
            sort_keys: Vec::new(),
        }
    }

    /// The list to which an event due at `stamp` must now be appended, unless it is too late for
    /// its bucket. Sequence numbers must rise from one event to the next.
    #[inline(never)]
    pub fn list_for(&mut self, stamp: Stamp) -> Option<&mut Vec<Entry<E>>> {
        let bucket = bucket_of(stamp);
        if self.unsorted == 0 && self.sorted() == 0 {
            self.cursor = bucket;
            return Some(self.ready.end());
        }
        if bucket <= self.cursor {
            return None;
        }
        self.unsorted += 1;
        Some(if bucket >> TURN_BITS == self.cursor >> TURN_BITS {
            self.bucket_for(stamp)
        } else {
            self.later_turns.entry(bucket >> TURN_BITS).or_insert_with_key(|&turn| {
                self.turn_order.push(Reverse(turn));
                Vec::new()
            })
        })
    }

    #[inline(never)]
    pub fn push_late(&mut self, entry: Entry<E>) {
        self.late.push(entry);
    }

    /// When the first event is due.
    #[inline]
    pub fn first(&self) -> Stamp {
        self.ready.first().min(Stamp::of(self.late.peek()))
    }

    /// A FIFO that starts with the first event, which must now be taken. The next one is left
    /// sorted, for [`Wheel::first`] to find.
    #[inline(always)]
    pub fn ready_fifo(&mut self) -> &mut Fifo<E> {
        while self.unsorted > 0 && self.sorted() <= PrefetchDistance::Far as usize {
            self.sort_next_bucket();
        }
        if Stamp::of(self.late.peek()) < self.ready.first() {
            self.let_late_in();
        }
        &mut self.ready
    }

    #[inline(never)]
    fn let_late_in(&mut self) {
        self.late.pop().into_iter().for_each(|entry| self.ready.push_front(entry));
    }

    #[inline]
    fn sorted(&self) -> usize {
        self.ready.len() + self.late.len()
    }

    #[inline]
    fn bucket_for(&mut self, stamp: Stamp) -> &mut Bucket<E> {
        let index = bucket_of(stamp) as usize % BUCKETS;
        if self.buckets[index].is_empty() {
            self.buckets[index] = self.spare.pop().unwrap_or_default();
            self.occupied[index / 64] |= 1 << (index % 64);
        }
        &mut self.buckets[index]
    }

    #[inline(never)]
    fn sort_next_bucket(&mut self) {
        let Some(index) = self.next_occupied() else { return self.start_next_turn() };
        self.cursor = (self.cursor >> TURN_BITS << TURN_BITS) + index as u64;
        self.occupied[index / 64] &= !(1 << (index % 64));
        let mut bucket = mem::take(&mut self.buckets[index]);
        self.unsorted -= bucket.len();

        // A bucket was filled in sequence order, so positions break ties.
        let keys = bucket.iter().enumerate().map(|(position, entry)| {
            (entry.stamp.time().micros() % (1 << BUCKET_BITS)) << 32 | position as u64
        });
        self.sort_keys.extend(keys);
        self.sort_keys.sort_unstable();
        self.ready.end().extend(self.sort_keys.drain(..).map(|key| {
            let Entry { stamp, event } = &mut bucket[key as u32 as usize];
            Entry { stamp: *stamp, event: mem::take(event) }
        }));
        bucket.clear();
        self.spare.push(bucket);
    }

    fn next_occupied(&self) -> Option<usize> {
        let first_word = self.cursor as usize % BUCKETS / 64;
        let word = (first_word..self.occupied.len()).find(|&word| self.occupied[word] != 0)?;
        Some(word * 64 + self.occupied[word].trailing_zeros() as usize)
    }

    /// Spreads the next turn's events over the buckets.
    fn start_next_turn(&mut self) {
        let Reverse(turn) = self.turn_order.pop().expect("some events are unsorted");
        let entries = self.later_turns.remove(&turn).unwrap_or_default();
        self.cursor = turn << TURN_BITS;
        entries.into_iter().for_each(|entry| self.bucket_for(entry.stamp).push(entry));
    }
}

fn bucket_of(stamp: Stamp) -> u64 {
    stamp.time().micros() >> BUCKET_BITS
}
