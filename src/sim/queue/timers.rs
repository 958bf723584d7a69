//! Timers, nearly all of which are cancelled long before they are due.
//!
//! Timers of one length fall due in the order in which they were set. So each common length has a
//! lane, a linked list in that order, where setting and cancelling compare nothing.

use std::mem;

use super::Stamp;
use crate::base::Time;
use crate::base::cache::prefetch;
use crate::protocol::Token;
use crate::sim::slab::Slab;

pub(super) const LANES: usize = 3;

pub(crate) struct Timers<T> {
    lengths: [Time; LANES],
    slab: Slab<T>,
    /// Circular lists: the head of each lane, and then a link for each place of the slab.
    links: Vec<Link>,
}

/// A timer that is in no lane is linked to itself.
#[derive(Clone, Copy)]
struct Link {
    before: u32,
    after: u32,
    due: Stamp,
}

impl<T> Timers<T> {
    pub(super) fn new(lengths: [Time; LANES]) -> Self {
        Self { lengths, slab: Slab::new(), links: (0..LANES as u32).map(Link::alone).collect() }
    }

    #[inline]
    pub(super) fn lane_for(&self, length: Time) -> Option<u8> {
        self.lengths.iter().position(|&common| common == length).map(|lane| lane as u8)
    }

    /// Names the place of a new timer, which the caller fills.
    #[inline(always)]
    pub(super) fn reserve(&mut self, lane: Option<u8>, due: Stamp) -> Token {
        let token = self.slab.reserve();
        let own = token.index + LANES as u32;
        if own as usize == self.links.len() {
            self.links.push(Link::alone(own));
        }
        let (mut before, mut after) = (own, own);
        if let Some(lane) = lane {
            (before, after) =
                (mem::replace(&mut self.links[usize::from(lane)].before, own), lane.into());
            self.links[before as usize].after = own;
        }
        let link = &mut self.links[own as usize];
        (link.before, link.after, link.due) = (before, after, due);
        token
    }

    #[inline]
    pub(super) fn place_of(&mut self, token: Token) -> &mut Option<T> {
        self.slab.value_at(token)
    }

    /// Frees the place of a timer, which the caller takes. Returns whether it was in a lane.
    #[inline]
    pub(super) fn release(&mut self, token: Token) -> Option<bool> {
        self.slab.release(token)?;
        Some(self.unlink(token))
    }

    #[inline]
    pub fn prefetch(&self, token: Token) {
        self.slab.prefetch(token.index);
        prefetch(&self.links, token.index as usize + LANES);
    }

    /// Returns when the timer was due before.
    pub(super) fn take_out_of_lane(&mut self, token: Token, due: Stamp) -> Option<Stamp> {
        self.slab.get_mut(token)?;
        self.unlink(token);
        let own = token.index + LANES as u32;
        Some(mem::replace(&mut self.links[own as usize], Link { due, ..Link::alone(own) }).due)
    }

    /// A timer that is set, and when it is due.
    pub(super) fn get(&self, token: Token) -> Option<(&T, Stamp)> {
        let (_, timer) = self.slab.at(token.index).filter(|(present, _)| *present == token)?;
        Some((timer, self.links[token.index as usize + LANES].due))
    }

    pub(super) fn len(&self) -> usize {
        self.slab.len()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (Token, &T)> {
        self.slab.iter()
    }

    pub(super) fn first(&self, lane: u8) -> Option<(Token, Stamp)> {
        let own = self.links[usize::from(lane)].after;
        let (token, _) = self.slab.at(own.checked_sub(LANES as u32)?)?;
        Some((token, self.links[own as usize].due))
    }

    /// Returns whether the timer was in a lane.
    #[inline]
    fn unlink(&mut self, token: Token) -> bool {
        let own = token.index + LANES as u32;
        let Link { before, after, .. } = self.links[own as usize];
        self.links[before as usize].after = after;
        self.links[after as usize].before = before;
        after != own
    }
}

impl Link {
    fn alone(own: u32) -> Self {
        Self { before: own, after: own, due: Stamp::NEVER }
    }
}
