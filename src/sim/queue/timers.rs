//! Timers, nearly all of which are cancelled long before they are due.
//!
//! Timers of one length fall due in the order in which they were set. So each common length has a
//! lane, a linked list in that order, where setting and cancelling compare nothing.

use super::Stamp;
use crate::protocol::Token;
use crate::sim::slab::Slab;
use crate::time::Time;

pub(super) const LANES: usize = 2;

pub(crate) struct Timers<T> {
    lengths: [Time; LANES],
    slab: Slab<(Stamp, T)>,
    /// Circular lists: the head of each lane, and then a link for each place of the slab.
    links: Vec<Link>,
}

#[derive(Clone, Copy)]
struct Link {
    before: u32,
    after: u32,
}

impl<T> Timers<T> {
    pub(super) fn new(lengths: [Time; LANES]) -> Self {
        Self { lengths, slab: Slab::new(), links: (0..LANES as u32).map(Link::alone).collect() }
    }

    #[inline]
    pub(super) fn lane_for(&self, length: Time) -> Option<u8> {
        self.lengths.iter().position(|&common| common == length).map(|lane| lane as u8)
    }

    #[inline(always)]
    pub(super) fn insert(&mut self, lane: Option<u8>, due: Stamp, timer: T) -> Token {
        let token = self.slab.insert((due, timer));
        let own = token.index + LANES as u32;
        if own as usize == self.links.len() {
            self.links.push(Link::alone(own));
        }
        if let Some(lane) = lane {
            self.join(self.links[usize::from(lane)].before, own);
            self.join(own, lane.into());
        }
        token
    }

    /// The timer, and whether it was in a lane.
    #[inline(always)]
    pub(super) fn remove(&mut self, token: Token) -> Option<(T, bool)> {
        let (_, timer) = self.slab.remove(token)?;
        Some((timer, self.unlink(token)))
    }

    #[inline(always)]
    pub fn prefetch(&self, token: Option<Token>) {
        // With no token it fetches the first place, which is cheaper than a mispredicted branch.
        self.slab.prefetch(token.map_or(0, |token| token.index));
    }

    /// Returns when the timer was due before.
    pub(super) fn take_out_of_lane(&mut self, token: Token, due: Stamp) -> Option<Stamp> {
        let was_due = std::mem::replace(&mut self.slab.get_mut(token)?.0, due);
        self.unlink(token);
        Some(was_due)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (Token, &T)> {
        self.slab.iter().map(|(token, (_, timer))| (token, timer))
    }

    pub(super) fn first(&self, lane: u8) -> Option<(Token, Stamp)> {
        let index = self.links[usize::from(lane)].after.checked_sub(LANES as u32)?;
        self.slab.at(index).map(|(token, (due, _))| (token, *due))
    }

    /// Returns whether the timer was in a lane.
    #[inline]
    fn unlink(&mut self, token: Token) -> bool {
        let own = token.index + LANES as u32;
        let Link { before, after } = self.links[own as usize];
        self.join(before, after);
        self.join(own, own);
        after != own
    }

    #[inline]
    fn join(&mut self, before: u32, after: u32) {
        self.links[before as usize].after = after;
        self.links[after as usize].before = before;
    }
}

impl Link {
    fn alone(own: u32) -> Self {
        Self { before: own, after: own }
    }
}
