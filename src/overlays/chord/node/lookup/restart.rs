//! `routing.restart_after`: the origin starts an unanswered lookup again, until its deadline.
//!
//! Earlier attempts go on, and the first answer of any ends the lookup.

use super::{Lookup, Purpose, Timer};
use crate::base::{Id, Time};
use crate::overlays::chord::node::{self, Chord, Step};
use crate::protocol::{Context, Peer, Token};

/// A lookup that has had no answer yet.
pub(super) struct Unanswered {
    open_attempts: u32,
    /// The timer of the next attempt, if the deadline leaves time for one.
    restart: Option<Token>,
}

impl<I: Id, C: Context<Chord<I>>> Step<'_, I, C> {
    /// Counts an attempt that is about to start, and plans the next.
    pub(super) fn plan_restart(&mut self, lookup: Lookup<I>, via: Option<Peer<I>>, after: Time) {
        let timer = node::Timer::Lookup(Timer::Restart(lookup, via));
        let restart =
            (self.now + after < lookup.expires).then(|| self.context.set_timer(after, timer));
        let all = &mut self.lookup_memory().unanswered;
        let open_attempts = all.get(&lookup).map_or(0, |it| it.open_attempts) + 1;
        all.insert(lookup, Unanswered { open_attempts, restart });
    }

    pub(super) fn restart(&mut self, lookup: Lookup<I>, via: Option<Peer<I>>) {
        if self.lookup_memory().unanswered.contains_key(&lookup) {
            self.attempt(lookup, via);
        }
    }

    /// An attempt has ended. Returns whether the lookup ends with it.
    #[cold]
    pub(super) fn is_last_attempt(&mut self, lookup: Lookup<I>, is_answered: bool) -> bool {
        let all = &mut self.lookup_memory().unanswered;
        let Some(Unanswered { open_attempts, restart }) = all.get_mut(&lookup) else {
            return false;
        };
        *open_attempts -= 1;
        // A joiner does better to start again through another member.
        let is_join = matches!(lookup.purpose, Purpose::Join { .. });
        if !is_answered && !is_join && (*open_attempts > 0 || restart.is_some()) {
            return false;
        }
        if let Some(restart) = all.remove(&lookup).and_then(|it| it.restart) {
            self.context.cancel_timer(restart);
        }
        true
    }
}
