//! Events in the order in which they are due.

use std::mem;

use super::{Entry, Stamp, fill};

/// How many places before its turn an event's node is asked for.
pub(super) const EVENTS_AHEAD: usize = 10;

/// A ring buffer. An empty place is stamped [`Stamp::NEVER`], so a look at one needs no test.
pub(super) struct Fifo<E> {
    /// Their number is a power of two, and one is always empty.
    places: Box<[Entry<E>]>,
    head: usize,
    tail: usize,
}

impl<E: Default> Fifo<E> {
    pub fn new() -> Self {
        Self { places: Box::new([Entry::empty()]), head: 0, tail: 0 }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.tail - self.head
    }

    #[inline]
    pub fn first(&self) -> Stamp {
        self.places[self.index(self.head)].stamp
    }

    /// The empty place for an event that is due after all the others.
    #[inline(always)]
    pub fn next_place(&mut self) -> &mut Entry<E> {
        let end = self.extend(1);
        self.place(end)
    }

    /// Adds `count` empty places, and returns the number of the first.
    #[inline]
    pub fn extend(&mut self, count: usize) -> usize {
        if self.len() + count >= self.places.len() {
            self.grow(count);
        }
        self.tail += count;
        self.tail - count
    }

    #[inline]
    pub fn place(&mut self, number: usize) -> &mut Entry<E> {
        &mut self.places[self.index(number)]
    }

    /// An empty place for an event that is due at `stamp`, made by moving those after it.
    #[inline(never)]
    pub fn place_in_order(&mut self, stamp: Stamp) -> &mut Entry<E> {
        let mut gap = self.extend(1);
        while gap > self.head && self.place(gap - 1).stamp > stamp {
            let later = self.place(gap - 1);
            let (due, event) = (later.stamp, mem::take(&mut later.event));
            fill(self.place(gap).claim(due), event);
            gap -= 1;
        }
        self.place(gap)
    }

    /// An event that comes soon and one that comes sooner, or empty places.
    #[inline]
    pub fn coming(&self) -> [&E; 2] {
        [EVENTS_AHEAD, EVENTS_AHEAD / 2]
            .map(|ahead| &self.places[self.index(self.head + ahead)].event)
    }

    /// It is not empty. The caller leaves a default event in the place of the first.
    #[inline]
    pub fn pop(&mut self) -> (Stamp, &mut E) {
        self.head += 1;
        let first = self.place(self.head - 1);
        (mem::replace(&mut first.stamp, Stamp::NEVER), &mut first.event)
    }

    #[inline]
    fn index(&self, count: usize) -> usize {
        count & (self.places.len() - 1)
    }

    #[cold]
    fn grow(&mut self, more: usize) {
        let (head, len) = (self.index(self.head), self.len());
        let mut places = mem::take(&mut self.places).into_vec();
        places.rotate_left(head);
        places.resize_with((len + more + 1).next_power_of_two(), Entry::empty);
        *self = Self { places: places.into(), head: 0, tail: len };
    }
}
