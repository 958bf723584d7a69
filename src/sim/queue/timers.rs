//! Timers, nearly all of which are cancelled long before they are due.
//!
//! Timers of one length fall due in the order in which they were set. So each common length has a
//! lane, a linked list in that order, where setting and cancelling compare nothing.

use super::Stamp;
use crate::node::Token;
use crate::sim::slab::Slab;
use crate::time::Time;

pub(super) const LANES: usize = 2;

pub(super) struct Timers<T> {
    slab: Slab<Link<T>>,
    lanes: [Lane; LANES],
}

struct Lane {
    length: Time,
    first: Option<Token>,
    last: Option<Token>,
}

struct Link<T> {
    due: Stamp,
    lane: Option<u8>,
    before: Option<Token>,
    after: Option<Token>,
    timer: T,
}

impl<T> Timers<T> {
    pub fn new(lengths: [Time; LANES]) -> Self {
        let lanes = lengths.map(|length| Lane { length, first: None, last: None });
        Self { slab: Slab::new(), lanes }
    }

    #[inline]
    pub fn lane_for(&self, length: Time) -> Option<u8> {
        self.lanes.iter().position(|lane| lane.length == length).map(|lane| lane as u8)
    }

    #[inline]
    pub fn insert(&mut self, lane: Option<u8>, due: Stamp, timer: T) -> Token {
        let before = lane.and_then(|lane| self.lanes[usize::from(lane)].last);
        let token = self.slab.insert(Link { due, lane, before, after: None, timer });
        if let Some(lane) = lane {
            self.join(lane, before, Some(token));
            self.lanes[usize::from(lane)].last = Some(token);
        }
        token
    }

    /// The timer, and whether it was in a lane.
    #[inline]
    pub fn remove(&mut self, token: Token) -> Option<(T, bool)> {
        let Link { lane, before, after, timer, .. } = self.slab.remove(token)?;
        self.close_gap(lane, before, after);
        Some((timer, lane.is_some()))
    }

    /// Returns when the timer was due before.
    pub fn take_out_of_lane(&mut self, token: Token, due: Stamp) -> Option<Stamp> {
        let link = self.slab.get_mut(token)?;
        let was_due = std::mem::replace(&mut link.due, due);
        let (lane, before, after) = (link.lane.take(), link.before, link.after);
        self.close_gap(lane, before, after);
        Some(was_due)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Token, &T)> {
        self.slab.iter().map(|(token, link)| (token, &link.timer))
    }

    pub fn first(&mut self, lane: u8) -> Option<(Token, Stamp)> {
        let token = self.lanes[usize::from(lane)].first?;
        Some((token, self.slab.get_mut(token)?.due))
    }

    #[inline]
    fn close_gap(&mut self, lane: Option<u8>, before: Option<Token>, after: Option<Token>) {
        let Some(lane) = lane else { return };
        self.join(lane, before, after);
        match after.and_then(|after| self.slab.get_mut(after)) {
            Some(link) => link.before = before,
            None => self.lanes[usize::from(lane)].last = before,
        }
    }

    /// Makes `after` follow `before`, or head the lane.
    #[inline]
    fn join(&mut self, lane: u8, before: Option<Token>, after: Option<Token>) {
        match before.and_then(|before| self.slab.get_mut(before)) {
            Some(link) => link.after = after,
            None => self.lanes[usize::from(lane)].first = after,
        }
    }
}
