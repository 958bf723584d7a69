//! A timing wheel, for events that are never cancelled.
//!
//! An event is appended to the bucket of its millisecond, and a bucket is sorted only when its
//! turn comes. The wheel spans one turn of about a second; later events wait in a list per turn.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BinaryHeap};
use std::mem;

use super::Stamp;

const BUCKET_BITS: u32 = 10;
const TURN_BITS: u32 = 10;
const BUCKETS: usize = 1 << TURN_BITS;

pub(super) struct Wheel<E> {
    /// The number of the bucket that is being drained, counted from the start of time.
    cursor: u64,
    current: Vec<Entry<E>>,
    /// The rest of `current`, soonest last: a time within the bucket, and then a position.
    order: Vec<u64>,
    /// Events that were pushed after their bucket was sorted.
    late: BinaryHeap<Entry<E>>,
    buckets: Box<[Vec<Entry<E>>; BUCKETS]>,
    occupied: [u64; BUCKETS / 64],
    later_turns: BTreeMap<u64, Vec<Entry<E>>>,
    /// Drained buckets, kept for their memory.
    spare: Vec<Vec<Entry<E>>>,
}

struct Entry<E> {
    stamp: Stamp,
    event: Option<E>,
}

impl<E> Wheel<E> {
    pub fn new() -> Self {
        Self {
            cursor: 0,
            current: Vec::new(),
            order: Vec::new(),
            late: BinaryHeap::new(),
            buckets: Box::new([const { Vec::new() }; BUCKETS]),
            occupied: [0; BUCKETS / 64],
            later_turns: BTreeMap::new(),
            spare: Vec::new(),
        }
    }

    /// Sequence numbers must rise from one push to the next.
    #[inline]
    pub fn push(&mut self, stamp: Stamp, event: E) {
        let (bucket, entry) = (bucket_of(stamp), Entry { stamp, event: Some(event) });
        if bucket <= self.cursor {
            self.late.push(entry);
        } else if bucket >> TURN_BITS == self.cursor >> TURN_BITS {
            self.file(bucket, entry);
        } else {
            self.later_turns.entry(bucket >> TURN_BITS).or_default().push(entry);
        }
    }

    /// Removes the first event, if it comes before `limit`.
    #[inline]
    pub fn pop_before(&mut self, limit: Stamp) -> Option<(Stamp, E)> {
        if self.order.is_empty() && self.late.is_empty() {
            self.advance(bucket_of(limit));
        }
        let sorted = self.order.last().map(|&key| &mut self.current[key as u32 as usize]);
        let limit_for_late = sorted.as_ref().map_or(limit, |entry| entry.stamp.min(limit));
        if self.late.peek().is_some_and(|entry| entry.stamp < limit_for_late) {
            return self.late.pop().and_then(|entry| Some((entry.stamp, entry.event?)));
        }
        let entry = sorted.filter(|entry| entry.stamp < limit)?;
        self.order.pop();
        Some((entry.stamp, entry.event.take()?))
    }

    #[inline]
    fn file(&mut self, bucket: u64, entry: Entry<E>) {
        let index = bucket as usize % BUCKETS;
        if self.buckets[index].is_empty() {
            self.buckets[index] = self.spare.pop().unwrap_or_default();
            self.occupied[index / 64] |= 1 << (index % 64);
        }
        self.buckets[index].push(entry);
    }

    /// Moves on to the next bucket that holds anything, unless that is past `last_bucket`.
    fn advance(&mut self, last_bucket: u64) {
        let Some(index) = self.next_occupied().or_else(|| self.start_next_turn(last_bucket)) else {
            return;
        };
        let bucket = (self.cursor >> TURN_BITS << TURN_BITS) + index as u64;
        if bucket > last_bucket {
            return;
        }
        self.cursor = bucket;
        self.occupied[index / 64] &= !(1 << (index % 64));
        let mut drained = mem::replace(&mut self.current, mem::take(&mut self.buckets[index]));
        drained.clear();
        self.spare.push(drained);

        // A bucket was filled in sequence order, so positions break ties.
        let keys = self.current.iter().enumerate().rev().map(|(position, entry)| {
            (entry.stamp.time.micros() % (1 << BUCKET_BITS)) << 32 | position as u64
        });
        self.order.extend(keys);
        self.order.sort_unstable_by(|a, b| b.cmp(a));
    }

    fn next_occupied(&self) -> Option<usize> {
        let first_word = self.cursor as usize % BUCKETS / 64;
        let word = (first_word..self.occupied.len()).find(|&word| self.occupied[word] != 0)?;
        Some(word * 64 + self.occupied[word].trailing_zeros() as usize)
    }

    /// Spreads the next turn's events over the buckets, and returns the first that it filled.
    fn start_next_turn(&mut self, last_bucket: u64) -> Option<usize> {
        let next = self.later_turns.first_entry();
        let (turn, entries) =
            next.filter(|next| *next.key() <= last_bucket >> TURN_BITS)?.remove_entry();
        self.cursor = turn << TURN_BITS;
        for entry in entries {
            self.file(bucket_of(entry.stamp), entry);
        }
        self.next_occupied()
    }
}

fn bucket_of(stamp: Stamp) -> u64 {
    stamp.time.micros() >> BUCKET_BITS
}

/// Reversed, so that the heap of late events yields the soonest.
impl<E> Ord for Entry<E> {
    fn cmp(&self, other: &Self) -> Ordering {
        other.stamp.cmp(&self.stamp)
    }
}

impl<E> PartialOrd for Entry<E> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<E> PartialEq for Entry<E> {
    fn eq(&self, other: &Self) -> bool {
        self.stamp == other.stamp
    }
}

impl<E> Eq for Entry<E> {}
