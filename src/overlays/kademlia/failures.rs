//! Section 4.1: how many requests in a row each contact has left unanswered.

use crate::overlay::{Id, Peer};

const STALE_AFTER: u8 = 5;

/// Only the contacts that have any are listed.
pub(super) struct Failures<I> {
    contacts: Vec<Peer<I>>,
    counts: Vec<u8>,
}

impl<I: Id> Failures<I> {
    pub fn none() -> Self {
        Self { contacts: Vec::new(), counts: Vec::new() }
    }

    /// Those whose last request went unanswered.
    pub fn unresponsive(&self) -> &[Peer<I>] {
        &self.contacts
    }

    pub fn stale(&self) -> Vec<Peer<I>> {
        let counted = self.contacts.iter().zip(&self.counts);
        counted.filter(|(_, count)| **count >= STALE_AFTER).map(|(&contact, _)| contact).collect()
    }

    pub fn add(&mut self, contact: Peer<I>) {
        match self.contacts.iter().position(|&known| known == contact) {
            Some(place) => self.counts[place] = self.counts[place].saturating_add(1),
            None => {
                self.contacts.push(contact);
                self.counts.push(1);
            }
        }
    }

    /// By its id, since it may have returned at another address.
    pub fn clear(&mut self, contact: Peer<I>) {
        if let Some(place) = self.contacts.iter().position(|known| known.id() == contact.id()) {
            self.contacts.swap_remove(place);
            self.counts.swap_remove(place);
        }
    }
}
