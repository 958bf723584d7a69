//! The virtual clock and the event queue.
//!
//! Everything comes out in the order of (time, sequence number), as from one priority queue. Inside
//! there are several stores, because messages, ticks, timeouts and appointments have such different
//! lives. The busiest is read without a look at the others, for as long as it is ahead of them.

mod alarms;
mod entry;
mod fifo;
#[cfg(test)]
mod tests;
mod timers;
mod wheel;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::Hash;
use std::{iter, mem};

use priority_queue::PriorityQueue;
use rustc_hash::FxBuildHasher;

use super::slab::{Slab, fill};
use crate::base::Time;
use crate::protocol::Token;
pub(crate) use alarms::Alarm;
use entry::{Entry, Stamp};
use fifo::Fifo;
use timers::{LANES, Timers};
use wheel::Wheel;

/// The FIFO of the commonest delay, or else the one that the wheel sorts its events into.
const BUSIEST: usize = 0;
/// The one that a late event passes through when its turn comes.
const LATE: usize = FIFOS - 1;
/// The others are each for one constant delay.
const FIFOS: usize = 5;
/// A late event is put in its place among up to this many sorted ones.
const MOST_TO_SHIFT: usize = 32;

/// Events `E` always happen, timers `T` are cancelled by token, and appointments `A` are moved and
/// cancelled by name.
pub(crate) struct Queue<E, T, A> {
    now: Time,
    sequence: u64,
    last_popped: u64,
    fifos: [Fifo<E>; FIFOS],
    /// Events that all wait equally long are posted in the order in which they are due.
    delays: [Time; FIFOS],
    /// The FIFO that the wheel sorts its events into.
    sorted: usize,
    arrival: Stamp,
    /// A lower bound on all that waits, except the arrival and the events of the busiest FIFO. While
    /// the arrival is before it, the other stores need no look.
    others_from: Stamp,
    /// The lesser of that and the arrival. While the busiest FIFO starts before it, that FIFO is next.
    rest_from: Stamp,
    wheel: Wheel<E>,
    /// Events that were posted after a large bucket of the wheel was sorted, and belong in it.
    late: Slab<E>,
    late_order: BinaryHeap<Reverse<(Stamp, Token)>>,
    timers: Timers<T>,
    /// The rest, which may be moved or cancelled: appointments, the front of each lane, and timers of odd lengths.
    alarms: PriorityQueue<alarms::Entry<A>, Reverse<Stamp>, FxBuildHasher>,
    /// No alarm is earlier than this.
    quiet_until: Stamp,
    lane_has_alarm: [bool; LANES],
}

/// An event is lent, so that the caller's taking it is the only copy.
pub(crate) enum Due<'a, E> {
    Event(&'a mut E),
    Arrival,
    /// The caller asks which with [`Queue::pop_alarm`].
    Alarm,
}

enum Source {
    Fifo(usize),
    Arrival,
    Alarm,
}

impl<E: Default, T, A: Hash + Eq> Queue<E, T, A> {
    /// Messages of a `common_delay`, events of the first few `periods` and timers of the
    /// `common_lengths` are the cheapest.
    pub fn new(
        common_delay: Option<Time>,
        periods: &[Time],
        common_lengths: [Time; LANES],
    ) -> Self {
        let (mut delays, sorted) = ([Time::NEVER; FIFOS], usize::from(common_delay.is_some()));
        delays[BUSIEST] = common_delay.unwrap_or(Time::NEVER);
        iter::zip(&mut delays[sorted + 1..LATE], periods).for_each(|(delay, it)| *delay = *it);
        Self {
            now: Time::ZERO,
            sequence: 0,
            last_popped: 0,
            fifos: [(); FIFOS].map(|()| Fifo::new()),
            delays,
            sorted,
            arrival: Stamp::NEVER,
            others_from: Stamp::NEVER,
            rest_from: Stamp::NEVER,
            wheel: Wheel::new(),
            late: Slab::new(),
            late_order: BinaryHeap::new(),
            timers: Timers::new(common_lengths),
            alarms: PriorityQueue::with_default_hasher(),
            quiet_until: Stamp::NEVER,
            lane_has_alarm: [false; LANES],
        }
    }

    pub fn now(&self) -> Time {
        self.now
    }

    /// The sequence number of the latest thing to be put in.
    pub fn last_made(&self) -> u64 {
        self.sequence
    }

    /// That of the latest event, timer or appointment to come out.
    pub fn last_popped(&self) -> u64 {
        self.last_popped
    }

    /// How many are waiting.
    pub fn events(&self) -> usize {
        self.fifos.iter().map(Fifo::len).sum::<usize>() + self.wheel.len() + self.late.len()
    }

    pub fn post(&mut self, after: Time, event: E) {
        fill(self.place_for(after), event);
    }

    /// The empty place for an event, which the caller fills.
    #[inline]
    pub fn place_for(&mut self, after: Time) -> &mut E {
        if after == self.delays[BUSIEST] {
            return self.place_for_common(after);
        }
        let stamp = self.stamp(after);
        if self.sorted != BUSIEST {
            self.watch(stamp);
        }
        if self.wheel.has_passed(stamp) {
            self.place_for_late(stamp)
        } else {
            self.wheel.place_for(stamp)
        }
    }

    /// The same where the `delay` is known to be the common one.
    #[inline]
    pub fn place_for_common(&mut self, delay: Time) -> &mut E {
        debug_assert_eq!(delay, self.delays[BUSIEST]);
        let stamp = self.stamp(delay);
        self.fifos[BUSIEST].next_place().claim(stamp)
    }

    /// The same where `after` may be one of the constant periods.
    #[inline]
    pub fn place_for_periodic(&mut self, after: Time) -> &mut E {
        let Some(fifo) = self.delays.iter().position(|&delay| delay == after) else {
            return self.place_for(after);
        };
        let stamp = self.stamp(after);
        self.watch(stamp);
        self.fifos[fifo].next_place().claim(stamp)
    }

    /// Plans the next of a series of arrivals, once the one before has happened.
    #[inline]
    pub fn plan_arrival(&mut self, after: Time) {
        debug_assert_eq!(self.arrival, Stamp::NEVER);
        self.arrival = self.stamp(after);
        self.rest_from = self.rest_from.min(self.arrival);
    }

    /// Takes the first event out ahead of its time, with how long it had left. The clock stays.
    pub fn take_event(&mut self) -> Option<(Time, E)> {
        let (fifo, first) = self.first_but_the_busiest();
        let fifo = if self.fifos[BUSIEST].first() < first { BUSIEST } else { fifo };
        if fifo == LATE {
            self.pass_late_event()?;
        }
        let (stamp, event) = self.fifos[fifo].pop();
        Some((stamp.time() - self.now, mem::take(event)))
    }

    /// Advances the clock to whatever is next. Most events are passed to `prefetch` twice before their
    /// turn, beside the timers that they may cancel: first on its left, and then on its right. The
    /// caller takes an event from its place.
    #[inline(always)]
    pub fn pop(&mut self, prefetch: impl Fn([&E; 2], &Timers<T>)) -> Option<Due<'_, E>> {
        if self.sorted == BUSIEST && self.wheel.can_refill(&self.fifos[BUSIEST]) {
            self.wheel.refill(&mut self.fifos[BUSIEST]);
        }
        let fifo = if self.fifos[BUSIEST].first() < self.rest_from {
            &mut self.fifos[BUSIEST]
        } else {
            match if self.arrival < self.others_from { Source::Arrival } else { self.choose()? } {
                Source::Fifo(fifo) => &mut self.fifos[fifo],
                Source::Arrival => {
                    self.now = mem::replace(&mut self.arrival, Stamp::NEVER).time();
                    self.rest_from = self.others_from;
                    return Some(Due::Arrival);
                }
                Source::Alarm => return Some(Due::Alarm),
            }
        };
        prefetch(fifo.coming(), &self.timers);
        let (stamp, event) = fifo.pop();
        (self.now, self.last_popped) = (stamp.time(), stamp.sequence());
        Some(Due::Event(event))
    }

    /// Looks at every store.
    #[inline(never)]
    fn choose(&mut self) -> Option<Source> {
        let (fifo, first) = self.first_but_the_busiest();
        loop {
            self.others_from = first.min(self.quiet_until);
            self.rest_from = self.others_from.min(self.arrival);
            if self.fifos[BUSIEST].first() < self.rest_from {
                return Some(Source::Fifo(BUSIEST));
            } else if self.arrival < self.others_from {
                return Some(Source::Arrival);
            } else if self.others_from == Stamp::NEVER {
                return None;
            } else if self.others_from == first {
                if fifo == LATE {
                    self.pass_late_event();
                }
                return Some(Source::Fifo(fifo));
            } else if self.is_alarm_due() {
                return Some(Source::Alarm);
            }
        }
    }

    /// Of the other FIFOs and the late events, which starts soonest, and when.
    #[inline(always)]
    fn first_but_the_busiest(&mut self) -> (usize, Stamp) {
        if self.wheel.can_refill(&self.fifos[self.sorted]) {
            self.wheel.refill(&mut self.fifos[self.sorted]);
        }
        let mut best = (LATE, self.late_order.peek().map_or(Stamp::NEVER, |first| first.0.0));
        for fifo in BUSIEST + 1..LATE {
            let first = self.fifos[fifo].first();
            best = (if first < best.1 { fifo } else { best.0 }, best.1.min(first));
        }
        best
    }

    #[inline(never)]
    fn place_for_late(&mut self, stamp: Stamp) -> &mut E {
        if self.fifos[self.sorted].len() < MOST_TO_SHIFT {
            return self.fifos[self.sorted].place_in_order(stamp).claim(stamp);
        }
        self.watch(stamp);
        let token = self.late.reserve();
        self.late_order.push(Reverse((stamp, token)));
        self.late.value_at(token).insert(E::default())
    }

    #[inline(never)]
    fn pass_late_event(&mut self) -> Option<()> {
        let Reverse((stamp, token)) = self.late_order.pop()?;
        fill(self.fifos[LATE].next_place().claim(stamp), self.late.remove(token)?);
        Some(())
    }

    /// Lowers both bounds to `stamp`, for something that has been put in a store other than the busiest.
    #[inline]
    fn watch(&mut self, stamp: Stamp) {
        self.others_from = self.others_from.min(stamp);
        self.rest_from = self.rest_from.min(stamp);
    }

    #[inline]
    fn stamp(&mut self, after: Time) -> Stamp {
        self.sequence += 1;
        Stamp::new(self.now + after, self.sequence)
    }
}
