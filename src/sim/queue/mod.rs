//! The virtual clock and the event queue.
//!
//! Everything comes out in the order of (time, sequence number), as from one priority queue. Inside
//! there are four stores, because messages, timeouts and appointments have such different lives.

mod entry;
mod fifo;
#[cfg(test)]
mod tests;
mod timers;
mod wheel;

use std::cmp::Reverse;
use std::hash::Hash;

use priority_queue::PriorityQueue;
use rustc_hash::FxBuildHasher;

use crate::protocol::Token;
use crate::time::Time;
use entry::{Entry, Stamp};
use fifo::Fifo;
pub(crate) use fifo::PrefetchDistance;
use timers::{LANES, Timers};
use wheel::Wheel;

/// Events `E` always happen, timers `T` are cancelled by token, and appointments `A` are moved and
/// cancelled by name.
pub(crate) struct Queue<E, T, A> {
    now: Time,
    sequence: u64,
    /// Events that all wait `common_delay`, and so are posted in the order in which they are due.
    fifo: Fifo<E>,
    common_delay: Time,
    /// Nothing outside the FIFO is earlier than this.
    rest_from: Stamp,
    wheel: Wheel<E>,
    timers: Timers<T>,
    /// The rest, which may be moved or cancelled: appointments, the front of each lane, and timers of odd lengths.
    alarms: PriorityQueue<Alarm<A>, Reverse<Stamp>, FxBuildHasher>,
    /// No alarm is earlier than this.
    quiet_until: Stamp,
    lane_has_alarm: [bool; LANES],
}

#[derive(Debug, PartialEq)]
pub(crate) enum Due<E, T, A> {
    Event(E),
    Timer(T),
    Appointment(A),
}

#[derive(PartialEq, Eq, Hash)]
enum Alarm<A> {
    /// Set for the lane's first timer, and left alone when that is cancelled.
    Lane(u8),
    Timer(Token),
    Appointment(A),
}

impl<E: Default, T, A: Hash + Eq> Queue<E, T, A> {
    /// Events of the `common_delay` and timers of the `common_lengths` are the cheapest.
    pub fn new(common_delay: Time, common_lengths: [Time; LANES]) -> Self {
        Self {
            now: Time::ZERO,
            sequence: 0,
            fifo: Fifo::new(),
            common_delay,
            rest_from: Stamp::NEVER,
            wheel: Wheel::new(),
            timers: Timers::new(common_lengths),
            alarms: PriorityQueue::with_default_hasher(),
            quiet_until: Stamp::NEVER,
            lane_has_alarm: [false; LANES],
        }
    }

    pub fn now(&self) -> Time {
        self.now
    }

    #[inline(always)]
    pub fn post(&mut self, after: Time, event: E) {
        let stamp = self.stamp(after);
        let list = if after == self.common_delay {
            Some(self.fifo.end())
        } else {
            self.rest_from = self.rest_from.min(stamp);
            self.wheel.list_for(stamp)
        };
        // With the list chosen first, the event is written straight into its place.
        match list {
            Some(list) => list.push(Entry { stamp, event }),
            None => self.wheel.push_late(Entry { stamp, event }),
        }
    }

    #[inline(always)]
    pub fn set_timer(&mut self, after: Time, timer: T) -> Token {
        let (due, lane) = (self.stamp(after), self.timers.lane_for(after));
        let token = self.timers.insert(lane, due, timer);
        match lane {
            Some(lane) if self.lane_has_alarm[usize::from(lane)] => {}
            Some(lane) => self.watch_lane(lane),
            None => self.set_alarm(Alarm::Timer(token), due),
        }
        token
    }

    #[inline(always)]
    pub fn cancel_timer(&mut self, token: Token) -> Option<T> {
        let (timer, was_in_lane) = self.timers.remove(token)?;
        if !was_in_lane {
            self.alarms.remove(&Alarm::Timer(token));
        }
        Some(timer)
    }

    /// Takes the first event out ahead of its time, with how long it had left. The clock stays.
    pub fn take_event(&mut self) -> Option<(Time, E)> {
        let is_in_fifo = self.fifo.first() < self.wheel.first();
        let fifo = if is_in_fifo { &mut self.fifo } else { self.wheel.ready_fifo() };
        let Entry { stamp, event } = fifo.pop(|_, _| {})?;
        Some((stamp.time() - self.now, event))
    }

    /// The timers that are set, in an order that is the same in every run.
    pub fn timers(&self) -> impl Iterator<Item = (Token, &T)> {
        self.timers.iter()
    }

    /// Makes a timer due at another time, under the same token. Returns how long it had left.
    pub fn move_timer(&mut self, token: Token, after: Time) -> Option<Time> {
        let due = self.stamp(after);
        let was_due = self.timers.take_out_of_lane(token, due)?;
        self.set_alarm(Alarm::Timer(token), due);
        Some(was_due.time() - self.now)
    }

    /// Makes the appointment, or moves it.
    pub fn appoint(&mut self, after: Time, appointment: A) {
        let due = self.stamp(after);
        self.set_alarm(Alarm::Appointment(appointment), due);
    }

    /// The same as [`Self::pop_prefetching`], for those who need no prefetching.
    pub fn pop(&mut self) -> Option<Due<E, T, A>> {
        self.pop_prefetching(|_, _, _| {})
    }

    /// Advances the clock to whatever is next. Most events are passed to `prefetch` a little before
    /// their turn, beside the timers that they may cancel.
    #[inline(always)]
    pub fn pop_prefetching(
        &mut self,
        prefetch: impl Fn(&E, PrefetchDistance, &Timers<T>),
    ) -> Option<Due<E, T, A>> {
        let fifo = loop {
            let in_fifo = self.fifo.first();
            if in_fifo < self.rest_from {
                break &mut self.fifo;
            }
            let in_wheel = self.wheel.first();
            if in_wheel < self.quiet_until.min(in_fifo) {
                break self.wheel.ready_fifo();
            }
            self.rest_from = self.quiet_until.min(in_wheel);
            if self.rest_from <= in_fifo {
                if self.rest_from == Stamp::NEVER {
                    return None;
                }
                if let Some(due) = self.take_alarm() {
                    return Some(due);
                }
            }
        };
        let Entry { stamp, event } = fifo.pop(
            #[inline(always)]
            |event, distance| prefetch(event, distance, &self.timers),
        )?;
        self.now = stamp.time();
        Some(Due::Event(event))
    }

    /// Takes the alarm set for `quiet_until`, unless it has since been moved or cancelled.
    #[inline(never)]
    fn take_alarm(&mut self) -> Option<Due<E, T, A>> {
        let stamp = self.quiet_until;
        let alarm = self.alarms.pop_if(|_, due| due.0 == stamp);
        self.quiet_until = self.alarms.peek().map_or(Stamp::NEVER, |(_, due)| due.0);
        let due = match alarm?.0 {
            Alarm::Appointment(appointment) => Due::Appointment(appointment),
            Alarm::Timer(token) => Due::Timer(self.timers.remove(token)?.0),
            Alarm::Lane(lane) => {
                let first = self.timers.first(lane).filter(|(_, due)| *due == stamp);
                let timer = first.and_then(|(token, _)| self.timers.remove(token));
                self.watch_lane(lane);
                Due::Timer(timer?.0)
            }
        };
        self.now = stamp.time();
        Some(due)
    }

    fn watch_lane(&mut self, lane: u8) {
        let first = self.timers.first(lane);
        self.lane_has_alarm[usize::from(lane)] = first.is_some();
        if let Some((_, due)) = first {
            self.set_alarm(Alarm::Lane(lane), due);
        }
    }

    fn set_alarm(&mut self, alarm: Alarm<A>, due: Stamp) {
        self.alarms.push(alarm, Reverse(due));
        self.quiet_until = self.quiet_until.min(due);
        self.rest_from = self.rest_from.min(due);
    }

    #[inline]
    fn stamp(&mut self, after: Time) -> Stamp {
        self.sequence += 1;
        Stamp::new(self.now + after, self.sequence)
    }
}
