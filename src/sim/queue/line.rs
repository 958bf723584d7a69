//! Events in the order in which they are due.

use std::collections::VecDeque;

use super::{Entry, Stamp};

/// Events are foreseen this many at a time, so that their waits for memory overlap.
pub(super) const BATCH: usize = 16;
/// The next batch is foreseen while this many of the last are still to come.
const LEAD: usize = 4;

pub(super) struct Line<E> {
    entries: VecDeque<Entry<E>>,
    /// How many, from the front.
    foreseen: usize,
}

impl<E> Line<E> {
    pub fn new() -> Self {
        Self { entries: VecDeque::new(), foreseen: 0 }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// `entry` is due after all the others.
    #[inline]
    pub fn push(&mut self, entry: Entry<E>) {
        self.entries.push_back(entry);
    }

    #[inline]
    pub fn first(&self) -> Stamp {
        Stamp::of(self.entries.front())
    }

    #[inline]
    pub fn pop(&mut self, foresee: impl FnMut(&E)) -> Option<Entry<E>> {
        if self.foreseen <= LEAD && self.foreseen < self.len() {
            self.foresee_batch(foresee);
        }
        let entry = self.entries.pop_front()?;
        self.foreseen -= 1;
        Some(entry)
    }

    #[inline(never)]
    fn foresee_batch(&mut self, foresee: impl FnMut(&E)) {
        let batch = self.foreseen..self.len().min(self.foreseen + BATCH);
        self.foreseen = batch.end;
        self.entries.range(batch).map(|entry| &entry.event).for_each(foresee);
    }
}
