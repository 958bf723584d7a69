//! Taking messages and timers out of their order, for a script or a search.

use rustc_hash::FxHashMap;

use super::host::{Delivery, Event, Stage};
use super::{Hosted, World};
use crate::base::{PlainId, Time};
use crate::protocol::{Address, Token, Traffic, Wire};
use crate::sim::Observe;
use crate::sim::control::{Heard, Intercept, Intercepted};

impl<P: Hosted> Intercept for World<P> {
    fn take_messages(&mut self, departed: &FxHashMap<Address, PlainId>) -> Vec<Intercepted> {
        let (mut taken, mut others) = (Vec::new(), Vec::new());
        while let Some((left, event)) = self.host.queue.take_event() {
            let named = |node| Some((node, self.id_at(node).or(departed.get(&node).copied())?));
            match event {
                Event::Delivery(Delivery {
                    message,
                    from,
                    to,
                    traffic,
                    stage: Stage::InFlight,
                }) if let Some((from, to)) = named(from).zip(named(to)) => {
                    let (name, tokens) = (message.name(), message.tokens());
                    taken.push(Intercepted {
                        name,
                        from,
                        to,
                        traffic,
                        tokens,
                        contents: Box::new(message),
                    });
                }
                other => others.push((left, other)),
            }
        }
        others.into_iter().for_each(|(left, event)| self.host.queue.post(left, event));
        taken
    }

    fn read(&self, Intercepted { from, to, traffic, contents, .. }: &Intercepted) -> Heard {
        let message = contents.downcast_ref::<P::Message>().expect("it came from this world");
        self.heard(message, [from.0, to.0], *traffic)
    }

    fn deliver_now(&mut self, message: Intercepted) {
        self.receive(delivery(message));
    }

    fn put_back(&mut self, message: Intercepted) {
        self.host.queue.post(Time::ZERO, Event::Delivery(delivery(message)));
    }

    fn timers(&self) -> Vec<(Token, Address, Traffic)> {
        self.host.queue.timers().map(|(token, it)| (token, it.owner, it.traffic)).collect()
    }

    #[inline(never)]
    fn fire_now(&mut self, timer: Token) {
        self.fire(timer);
    }

    fn move_timer(&mut self, timer: Token, after: Time) -> Option<Time> {
        self.host.queue.move_timer(timer, after)
    }

    fn cancel_timer(&mut self, timer: Token) {
        self.host.queue.cancel_timer(timer);
    }
}

fn delivery<M: 'static>(
    Intercepted { from, to, traffic, contents, .. }: Intercepted,
) -> Delivery<M> {
    let message = *contents.downcast().expect("a message goes back to the world that it came from");
    Delivery { message, from: from.0, to: to.0, traffic, stage: Stage::InFlight }
}
