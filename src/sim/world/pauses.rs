//! A paused machine takes no step. What reaches it, and its own timers, wait until it resumes.

use rustc_hash::FxHashMap;

use super::host::{Delivery, Event};
use super::{Hosted, World};
use crate::base::Time;
use crate::protocol::{Address, Input, Token, Traffic};
use crate::sim::{Observe, Plan};

/// By machine.
pub(super) struct Pauses<P: Hosted>(FxHashMap<u32, Pause<P>>);

struct Pause<P: Hosted> {
    until: Time,
    /// In the order in which they came.
    waiting: Vec<Waiting<P>>,
}

pub(super) enum Waiting<P: Hosted> {
    Message(Delivery<P::Message>),
    /// It stays set, so that a reply that came before it can cancel it.
    Timer(Token),
    Tick(Plan),
    Input(Address, Traffic, Input<P>),
}

impl<P: Hosted> Pauses<P> {
    pub fn new() -> Self {
        Self(FxHashMap::default())
    }

    pub fn waiting(&self) -> usize {
        self.0.values().map(|pause| pause.waiting.len()).sum()
    }

    pub fn first_end(&self) -> Option<Time> {
        self.0.values().map(|pause| pause.until).min()
    }
}

impl<P: Hosted> World<P> {
    #[inline]
    pub fn is_paused(&self, node: Address) -> bool {
        let pauses = &self.pauses.0;
        !pauses.is_empty() && self.is_running(node) && pauses.contains_key(&self.machine_of(node))
    }

    /// Of two pauses of one machine, the one that ends later counts.
    pub(super) fn pause(&mut self, machine: u32, lasting: Time) {
        let now = self.now();
        let pause = self.pauses.0.entry(machine).or_insert(Pause { until: now, waiting: vec![] });
        pause.until = pause.until.max(now + lasting);
        self.host.queue.appoint(pause.until - now, Plan::Resume(machine));
        self.can_hinder = true;
    }

    /// `node` is paused.
    #[cold]
    pub(super) fn hold(&mut self, node: Address, waiting: Waiting<P>) {
        if let Waiting::Timer(token) = waiting {
            self.host.queue.move_timer(token, Time::LIMIT);
        }
        let machine = self.machine_of(node);
        self.pauses.0.entry(machine).and_modify(|pause| pause.waiting.push(waiting));
    }

    /// All that has waited is due now, in its order. A machine that `is_departing` takes no input.
    pub(super) fn end_pause(&mut self, machine: u32, is_departing: bool) {
        for waiting in self.pauses.0.remove(&machine).into_iter().flat_map(|it| it.waiting) {
            let queue = &mut self.host.queue;
            match waiting {
                Waiting::Timer(token) => _ = queue.move_timer(token, Time::ZERO),
                Waiting::Input(.., Input::Lookup { ticket, .. }) if is_departing => {
                    self.abandon_lookup(ticket)
                }
                _ if is_departing => {}
                Waiting::Message(delivery) => queue.post(Time::ZERO, Event::Delivery(delivery)),
                Waiting::Tick(tick) => queue.post(Time::ZERO, Event::Planned(tick)),
                Waiting::Input(node, traffic, input) => self.apply(node, traffic, input),
            }
        }
    }
}
