//! Events in the order in which they are due.

use std::collections::VecDeque;
use std::mem;

use super::{Entry, Stamp};
use crate::cache::prefetch_place;

/// A long FIFO outgrows the cache, so its own places are fetched this many ahead.
const PLACES_AHEAD: usize = 24;

pub(super) struct Fifo<E> {
    front: VecDeque<Entry<E>>,
    /// Those after the front. Unlike a deque, a `Vec` lets an event be built in its place.
    back: Vec<Entry<E>>,
}

impl<E> Fifo<E> {
    pub fn new() -> Self {
        Self { front: VecDeque::new(), back: Vec::new() }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.front.len() + self.back.len()
    }

    /// Where to append events that are due after all the others.
    #[inline]
    pub fn end(&mut self) -> &mut Vec<Entry<E>> {
        &mut self.back
    }

    /// `entry` is due before all the others.
    pub fn push_front(&mut self, entry: Entry<E>) {
        self.front.push_front(entry);
    }

    #[inline]
    pub fn first(&self) -> Stamp {
        Stamp::of(self.get(0))
    }

    #[inline(always)]
    fn get(&self, place: usize) -> Option<&Entry<E>> {
        self.front.get(place).or_else(|| self.back.get(place - self.front.len()))
    }

    #[inline(always)]
    pub fn pop(&mut self, mut prefetch: impl FnMut(&E, PrefetchDistance)) -> Option<Entry<E>> {
        if self.front.is_empty() {
            let spare = mem::take(&mut self.front).into();
            self.front = mem::replace(&mut self.back, spare).into();
        }
        prefetch_place(self.front.as_slices().0, PLACES_AHEAD);
        prefetch_place(&self.back, self.back.len() + PLACES_AHEAD);
        if let Some(entry) = self.get(PrefetchDistance::Far as usize) {
            prefetch(&entry.event, PrefetchDistance::Far);
        }
        if let Some(entry) = self.get(PrefetchDistance::Near as usize) {
            prefetch(&entry.event, PrefetchDistance::Near);
        }
        self.front.pop_front()
    }
}

/// How many places before its turn an event is prefetched for. It is twice, because a node has to arrive
/// from memory before the address of its table is known.
#[derive(Clone, Copy)]
pub(crate) enum PrefetchDistance {
    Far = 12,
    Near = 6,
}
