//! The one way to make a request: it is repeated until it is answered, or its timer fires.
//!
//! Every try carries the same token, so a late reply to an earlier one is as good as any.

use super::{Address, Context, Token, Vocabulary};
use crate::base::Time;

/// How long a node waits.
#[derive(Clone, Copy)]
pub(crate) struct Timeouts {
    /// For each try of a request.
    pub timeout: Time,
    /// Shortens that to this many round trips to the request's target.
    pub round_trips: Option<f64>,
    /// The tries after the first.
    pub retries: u32,
    /// For all the tries together, and for a whole lookup.
    pub deadline: Time,
}

/// The timer of a request's next try.
pub(crate) struct Repeat<M> {
    request: Token,
    to: Address,
    message: M,
    wait: Time,
    tries_left: u32,
}

/// One whose requests can be repeated.
pub(crate) trait Repeats:
    Vocabulary<Message: Clone, Timer: From<Repeat<<Self as Vocabulary>::Message>>>
{
}

impl<P: Vocabulary<Message: Clone, Timer: From<Repeat<<P as Vocabulary>::Message>>>> Repeats for P {}

impl Timeouts {
    /// Sends the `message` that names `timer`, which fires once every try has gone unanswered.
    #[inline(always)]
    pub fn request<P: Repeats>(
        self,
        context: &mut (impl Context<P> + ?Sized),
        to: Address,
        timer: P::Timer,
        message: impl FnOnce(Token) -> P::Message,
    ) -> Token {
        let wait = match self.round_trips {
            Some(trips) => self.in_round_trips(trips, context.round_trip(to)),
            None => self.timeout,
        };
        let request = context.set_timer(wait.times(self.retries + 1).min(self.deadline), timer);
        match self.retries {
            0 => context.send(to, message(request)),
            _ => Repeat {
                request,
                to,
                message: message(request),
                wait,
                tries_left: self.retries + 1,
            }
            .send(context),
        }
        request
    }

    /// The same for a request that is no part of a lookup, and so gets all its tries.
    pub fn without_deadline(self) -> Self {
        Self { deadline: Time::LIMIT, ..self }
    }

    fn in_round_trips(self, trips: f64, round_trip: Option<Time>) -> Time {
        // A timer that is due with the reply would fire first.
        let wait = |trip: Time| {
            Time::rounded(trips * trip.micros() as f64).max(trip + Time::from_micros(1))
        };
        round_trip.map_or(self.timeout, |trip| wait(trip).min(self.timeout))
    }
}

impl<M: Clone> Repeat<M> {
    /// Makes the next try, unless the request is over.
    pub fn fire<P: Repeats<Message = M>>(self, context: &mut (impl Context<P> + ?Sized)) {
        if context.is_timer_set(self.request) {
            self.send(context);
        }
    }

    #[inline(never)]
    fn send<P: Repeats<Message = M>>(self, context: &mut (impl Context<P> + ?Sized)) {
        if self.tries_left == 1 {
            return context.send(self.to, self.message);
        }
        context.send(self.to, self.message.clone());
        context.set_timer(self.wait, Self { tries_left: self.tries_left - 1, ..self }.into());
    }
}
