//! The event loop. Whoever chooses an event, be it the queue, a script or a search, this applies it.

use std::mem;

use super::host::{Delivery, Event, Host, NodeContext, NodeTimer};
use super::{CheckerContext, Overlay, World};
use crate::id::{Id, PlainId};
use crate::protocol::{Address, Cause, Input, Node, Protocol, Token, Traffic, Wire};
use crate::sim::control::{Advance, CheckerEvent};
use crate::sim::measure::{Metrics, Timeline};
use crate::sim::queue::{Due, PrefetchDistance};
use crate::sim::{Action, Digest, Observe, Plan, Trace};
use crate::time::Time;

/// The warm-up has no rows, but the checkers look at it about as often as if it had.
const MOST_SAMPLES_IN_WARMUP: u64 = 1_000;

type Next<P> = Due<Event<<P as Protocol>::Message>, NodeTimer<<P as Protocol>::Timer>, Plan>;

impl<P: Overlay> Advance for World<P> {
    fn advance(&mut self, budget: &mut u64) -> Option<Plan> {
        while *budget > 0 {
            let due = self.pop()?;
            *budget -= 1;
            match due {
                Due::Event(Event::Delivery(delivery)) => self.deliver(delivery),
                Due::Event(Event::Arrival) => self.start_random_lookup(),
                Due::Timer(timer) => self.fire(timer),
                Due::Event(Event::Planned(plan)) | Due::Appointment(plan) => return Some(plan),
            }
        }
        None
    }

    fn appoint(&mut self, after: Time, plan: Plan) {
        self.host.queue.appoint(after, plan);
    }

    fn start_random_lookups(&mut self) {
        self.plan_arrival(self.arrivals.span.start);
    }

    fn start_lookup(&mut self, from: PlainId, key: PlainId) {
        let key = self.space.place(key);
        if let Some(origin) = self.member(from).filter(|&from| self.is_running(from)) {
            return self.open_lookup(origin, key);
        }
        let origin = self.space.place(from);
        let ticket = self.host.lookups.open(|| origin, key, self.now(), self.is_measuring());
        self.abandon_lookup(ticket);
    }

    fn take_traces(&mut self) -> Vec<Trace> {
        self.host.lookups.take_traces().collect()
    }

    fn check(&mut self) {
        self.tell_checkers(|checker, context| checker.check(context));
    }

    fn tell_checker(&mut self, event: CheckerEvent) {
        self.tell_checkers(|checker, context| {
            if context.checker == event.checker {
                checker.on_planned(context, event.tag, event.node);
            }
        });
    }

    fn tell_of_action(&mut self, action: &Action) {
        self.tell_checkers(|checker, context| checker.on_action(context, action));
    }

    fn sample(&mut self) -> Time {
        self.fill_timeline();
        self.check();
        let row = self.host.lookups.timeline.as_ref().map_or(Time::LIMIT, Timeline::interval);
        if self.is_measuring() {
            return row;
        }
        let shortest = Time::from_micros(self.host.warmup.micros() / MOST_SAMPLES_IN_WARMUP);
        row.max(shortest).min(self.host.warmup - self.now())
    }

    fn end(&mut self, metrics: &mut Metrics) {
        self.fill_timeline();
        self.measure_life(metrics);
        self.end_checks(metrics);
    }

    fn end_checks(&mut self, metrics: &mut Metrics) {
        self.check();
        for (position, checker) in (0..).zip(mem::take(&mut self.checkers)) {
            checker.finish(&mut CheckerContext { world: self, checker: position }, metrics);
        }
        self.findings.add_to(metrics);
        self.membership.is_open = false;
    }

    fn finish(&mut self, metrics: &mut Metrics) -> Option<Timeline> {
        let Host { lookups, queue, oracle, .. } = &mut self.host;
        for ticket in lookups.open_tickets() {
            lookups.close(ticket, queue.now(), 0, Err(Cause::Deadline), None, oracle);
        }
        lookups.stats.add_to(metrics);
        metrics.count("messages.total", self.delivered.total());
        self.take_census(metrics);
        self.host.lookups.timeline.take()
    }

    fn digest(&self) -> Digest {
        self.host.digest
    }
}

impl<P: Overlay> World<P> {
    /// Takes what is next, and has the nodes of later events on their way from memory meanwhile.
    #[inline(always)]
    fn pop(&mut self) -> Option<Next<P>> {
        let nodes = &self.nodes;
        self.host.queue.pop_prefetching(
            #[inline(always)]
            |event, distance, timers| {
                let (node, cancelled) = match event {
                    Event::Delivery(Delivery { to, message, .. }) => (*to, message.cancels()),
                    Event::Planned(Plan::Tick { node, .. }) => (*node, None),
                    _ => return,
                };
                nodes.prefetch(node, distance);
                if let PrefetchDistance::Near = distance {
                    timers.prefetch(cancelled);
                }
            },
        )
    }

    #[inline(always)]
    pub(super) fn deliver(
        &mut self,
        Delivery { from, to, traffic, message }: Delivery<P::Message>,
    ) {
        if self.is_cut(from, to) {
            return;
        }
        let is_counted = from != to && self.is_measuring();
        if self.step(to, traffic, Input::Message { from, message }) {
            self.delivered.add(traffic, is_counted.into());
            self.hear_reports();
        }
    }

    pub(super) fn fire(&mut self, NodeTimer { owner, traffic, timer }: NodeTimer<P::Timer>) {
        if self.nodes.get(owner).is_some() {
            self.apply(owner, traffic, Input::Timer(timer));
        } else if let Some(ticket) = P::lookup_behind(&timer) {
            self.abandon_lookup(ticket);
        }
    }

    /// A step, and all that follows from what the node reports.
    pub(super) fn apply(&mut self, node: Address, traffic: Traffic, input: Input<P>) {
        self.step_once(node, traffic, input);
        self.hear_reports();
    }

    /// The one copy of the step function that serves every input but the loop's own.
    #[inline(never)]
    pub(super) fn step_once(&mut self, node: Address, traffic: Traffic, input: Input<P>) {
        self.step(node, traffic, input);
    }

    pub(super) fn abandon_lookup(&mut self, ticket: Token) {
        let Host { lookups, queue, oracle, .. } = &mut self.host;
        lookups.close(ticket, queue.now(), 0, Err(Cause::OriginLeft), None, oracle);
    }

    /// Gives `input` to the node at `address`, if one is running there.
    #[inline(always)]
    fn step(&mut self, address: Address, traffic: Traffic, input: Input<P>) -> bool {
        self.host.digest.add(self.host.queue.now().micros() ^ u64::from(address.bits()) << 32);
        let Some(node) = self.nodes.get_mut(address) else { return false };
        let context = &mut NodeContext { host: &mut self.host, me: node.peer(), traffic };
        self.protocol.step(node, input, context);
        true
    }

    /// Plans the next random lookup, if there is one, at least `pause` from now.
    fn plan_arrival(&mut self, pause: Time) {
        let (gap, now) = (pause + self.arrivals.gap(), self.now());
        if self.arrivals.quota > 0 && now + gap < self.arrivals.span.end {
            self.host.queue.post(gap, Event::Arrival);
        } else if let Some(end) = self.arrivals.earliest_end {
            self.host.queue.appoint(end - now, Plan::End);
        }
    }

    fn start_random_lookup(&mut self) {
        let nodes = &self.nodes;
        let origin = self.arrivals.origin(&self.members, |node, at| nodes.prefetch(node, at));
        let key =
            self.arrivals.take(|| nodes.get(origin).map_or(Id::ZERO, |node| node.peer().id()));
        self.arrivals.quota -= u64::from(self.is_measuring());
        self.open_lookup(origin, key);
        self.plan_arrival(Time::ZERO);
    }

    /// `origin` is a running member.
    fn open_lookup(&mut self, origin: Address, key: P::Id) {
        let (now, is_measured) = (self.now(), self.is_measuring());
        let origin_id = || self.nodes.get(origin).map_or(Id::ZERO, |node| node.peer().id());
        let ticket = self.host.lookups.open(origin_id, key, now, is_measured);
        self.host.digest.add(self.space.fold(key));
        self.step(origin, Traffic::LOOKUP, Input::Lookup { key, ticket });
        self.hear_reports();
    }
}
