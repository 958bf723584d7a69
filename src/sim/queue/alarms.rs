//! What may be moved or cancelled: timers and appointments.

use std::cmp::Reverse;
use std::hash::Hash;

use super::{Queue, Stamp};
use crate::base::Time;
use crate::protocol::Token;

#[derive(PartialEq, Eq, Hash)]
pub(super) enum Entry<A> {
    Alarm(Alarm<A>),
    /// Set for the lane's first timer, and left alone when that is cancelled.
    Lane(u8),
}

#[derive(PartialEq, Eq, Hash)]
pub(crate) enum Alarm<A> {
    /// Whoever pops it takes the timer by cancelling it.
    Timer(Token),
    Appointment(A),
}

impl<E: Default, T, A: Hash + Eq> Queue<E, T, A> {
    /// The token of a new timer, and its empty place.
    #[inline]
    pub fn place_for_timer(&mut self, after: Time) -> (Token, &mut Option<T>) {
        let token = self.reserve_timer(after);
        (token, self.timers.place_of(token))
    }

    pub fn set_timer(&mut self, after: Time, timer: T) -> Token {
        let (token, place) = self.place_for_timer(after);
        *place = Some(timer);
        token
    }

    /// Cancels a timer, which the caller takes from its place.
    #[inline(always)]
    pub fn release_timer(&mut self, token: Token) -> Option<&mut Option<T>> {
        if !self.timers.release(token)? {
            self.remove_alarm(token);
        }
        Some(self.timers.place_of(token))
    }

    pub fn cancel_timer(&mut self, token: Token) -> Option<T> {
        self.release_timer(token)?.take()
    }

    pub fn timer_count(&self) -> usize {
        self.timers.len()
    }

    pub fn timer(&self, token: Token) -> Option<&T> {
        Some(self.timers.get(token)?.0)
    }

    /// The sequence number of a timer that is set.
    pub fn sequence_of(&self, token: Token) -> Option<u64> {
        Some(self.timers.get(token)?.1.sequence())
    }

    /// The timers that are set, in an order that is the same in every run.
    pub fn timers(&self) -> impl Iterator<Item = (Token, &T)> {
        self.timers.iter()
    }

    /// Makes a timer due at another time, under the same token. Returns how long it had left.
    pub fn move_timer(&mut self, token: Token, after: Time) -> Option<Time> {
        let due = self.stamp(after);
        let was_due = self.timers.take_out_of_lane(token, due)?;
        self.set_alarm(Entry::Alarm(Alarm::Timer(token)), due);
        Some(was_due.time() - self.now)
    }

    /// Makes the appointment, or moves it.
    pub fn appoint(&mut self, after: Time, appointment: A) {
        let due = self.stamp(after);
        self.set_alarm(Entry::Alarm(Alarm::Appointment(appointment)), due);
    }

    #[inline(always)]
    fn reserve_timer(&mut self, after: Time) -> Token {
        let (due, lane) = (self.stamp(after), self.timers.lane_for(after));
        let token = self.timers.reserve(lane, due);
        match lane {
            Some(lane) if self.lane_has_alarm[usize::from(lane)] => {}
            Some(lane) => self.watch_lane(lane, due),
            None => self.set_alarm(Entry::Alarm(Alarm::Timer(token)), due),
        }
        token
    }

    /// Whether the alarm set for `quiet_until` stands. If it has been moved or cancelled since,
    /// this looks on to the next.
    pub(super) fn is_alarm_due(&mut self) -> bool {
        let first = self.alarms.peek().filter(|(_, due)| due.0 == self.quiet_until);
        match first.map(|(alarm, _)| alarm) {
            Some(&Entry::Lane(lane)) => match self.timers.first(lane) {
                Some((_, due)) if due == self.quiet_until => return true,
                Some((_, due)) => self.watch_lane(lane, due),
                None => {
                    self.alarms.pop();
                    self.lane_has_alarm[usize::from(lane)] = false;
                }
            },
            Some(_) => return true,
            None => {}
        }
        self.quiet_until = self.alarms.peek().map_or(Stamp::NEVER, |(_, due)| due.0);
        false
    }

    /// The timer or the appointment that is due.
    #[inline(never)]
    pub fn pop_alarm(&mut self) -> Option<Alarm<A>> {
        (self.now, self.last_popped) = (self.quiet_until.time(), self.quiet_until.sequence());
        // A lane's alarm is left standing, and moves on when it is next looked at.
        if let (&Entry::Lane(lane), _) = self.alarms.peek()? {
            return Some(Alarm::Timer(self.timers.first(lane)?.0));
        }
        let (Entry::Alarm(alarm), _) = self.alarms.pop()? else { return None };
        Some(alarm)
    }

    #[inline(never)]
    fn watch_lane(&mut self, lane: u8, first_due: Stamp) {
        self.lane_has_alarm[usize::from(lane)] = true;
        self.set_alarm(Entry::Lane(lane), first_due);
    }

    #[inline(never)]
    fn set_alarm(&mut self, alarm: Entry<A>, due: Stamp) {
        self.alarms.push(alarm, Reverse(due));
        self.quiet_until = self.quiet_until.min(due);
        self.watch(due);
    }

    #[inline(never)]
    fn remove_alarm(&mut self, timer: Token) {
        self.alarms.remove(&Entry::Alarm(Alarm::Timer(timer)));
    }
}
