//! A request that is repeated until it is answered.
//!
//! Every try carries the same token, so a late reply to an earlier one is as good as any.

use super::{Address, Context, Protocol, Token};
use crate::time::Time;

/// How long a node waits for a reply.
#[derive(Clone, Copy)]
pub(crate) struct Patience {
    /// For each try.
    pub wait: Time,
    /// The tries after the first.
    pub retries: u32,
    /// For all the tries together.
    pub limit: Time,
}

/// The timer of a request's next try.
pub(crate) struct Repeat<M> {
    request: Token,
    to: Address,
    message: M,
    wait: Time,
    tries_left: u32,
}

impl Patience {
    /// Sends the `message` that names `timer`, which fires once every try has gone unanswered.
    pub fn request<P: Protocol<Message: Clone, Timer: From<Repeat<P::Message>>>>(
        self,
        context: &mut (impl Context<P> + ?Sized),
        to: Address,
        timer: P::Timer,
        message: impl FnOnce(Token) -> P::Message,
    ) -> Token {
        let Self { wait, retries, limit } = self;
        let request = context.set_timer(wait.times(retries + 1).min(limit), timer);
        let message = message(request);
        Repeat { request, to, message, wait, tries_left: retries + 1 }.send(context);
        request
    }
}

impl<M: Clone> Repeat<M> {
    /// Makes the next try, unless the request is over.
    pub fn fire<P: Protocol<Message = M, Timer: From<Self>>>(
        self,
        context: &mut (impl Context<P> + ?Sized),
    ) {
        if context.is_timer_set(self.request) {
            self.send(context);
        }
    }

    fn send<P: Protocol<Message = M, Timer: From<Self>>>(
        self,
        context: &mut (impl Context<P> + ?Sized),
    ) {
        let Self { to, wait, tries_left, .. } = self;
        if tries_left == 1 {
            return context.send(to, self.message);
        }
        context.send(to, self.message.clone());
        context.set_timer(wait, Self { tries_left: tries_left - 1, ..self }.into());
    }
}
