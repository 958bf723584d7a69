//! The event loop. Whoever chooses an event, be it the queue, a script or a search, this applies it.

use std::mem;

use super::host::{Delivery, Event, Host, NodeContext, NodeTimer};
use super::pauses::Waiting;
use super::{Happening, Hosted, World};
use crate::base::{PlainId, Result, Time};
use crate::protocol::{Address, Cause, Input, Node, Token, Traffic, Wire};
use crate::sim::control::{Advance, ChangeMembership, CheckerEvent, Heard, Intercept, Occurrence};
use crate::sim::measure::{Metrics, Timeline};
use crate::sim::queue::{Alarm, Due};
use crate::sim::{Action, Digest, Observe, Plan, Trace};

/// The warm-up has no rows, but the checkers look at it about as often as if it had.
const MOST_SAMPLES_IN_WARMUP: u64 = 1_000;

impl<P: Hosted> Advance for World<P> {
    fn advance(&mut self, budget: &mut u64) -> Option<Plan> {
        while *budget > 0 {
            let (protocol, nodes, oracle) = (&self.protocol, &self.nodes, &self.host.oracle);
            // The nodes of later events are on their way from memory meanwhile, and then what they point to.
            let due = self.host.queue.pop(|[soon, sooner], timers| {
                soon.node().into_iter().for_each(|node| nodes.prefetch(node));
                if let Event::Delivery(Delivery { message, .. }) = soon
                    && let Some(timer) = message.cancels()
                {
                    timers.prefetch(timer);
                    oracle.prefetch(message.answer());
                }
                protocol.prefetch(|| Some((nodes.get(sooner.node()?)?, sooner.message())));
            })?;
            *budget -= 1;
            match due {
                Due::Event(Event::Planned(plan)) => match *plan {
                    Plan::Tick { node, timer } => self.tick(node, timer),
                    plan => return Some(plan),
                },
                Due::Event(event) if self.can_hinder => {
                    if let Event::Delivery(delivery) = mem::take(event) {
                        self.receive(delivery);
                    }
                }
                Due::Event(event) => {
                    if let Event::Delivery(delivery) = mem::take(event) {
                        self.deliver(delivery);
                    }
                }
                Due::Arrival => self.start_random_lookup(),
                Due::Alarm => match self.host.queue.pop_alarm()? {
                    Alarm::Appointment(plan) => return Some(plan),
                    Alarm::Timer(token) => self.fire_now(token),
                },
            }
        }
        None
    }

    fn advance_once(&mut self) -> Option<Occurrence> {
        Some(match self.host.queue.pop(|_, _| {})? {
            Due::Event(event) => match mem::take(event) {
                Event::Delivery(delivery) => self.deliver_and_tell(delivery),
                Event::Planned(plan) => Occurrence::Plan(plan),
            },
            Due::Arrival => {
                self.start_random_lookup();
                Occurrence::Other
            }
            Due::Alarm => match self.host.queue.pop_alarm()? {
                Alarm::Appointment(plan) => Occurrence::Plan(plan),
                Alarm::Timer(token) => {
                    let owner = self.host.queue.timer(token).map(|it| it.owner);
                    let owner =
                        owner.filter(|&it| !self.is_paused(it)).and_then(|it| self.id_at(it));
                    self.fire_now(token);
                    owner.map_or(Occurrence::Other, Occurrence::Timer)
                }
            },
        })
    }

    fn trace_every_lookup(&mut self) {
        self.host.lookups.trace_all();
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
        self.announce(Happening::Check);
    }

    fn tell_checker(&mut self, event: CheckerEvent) {
        if self.host.is_event_outdated(event.node) {
            return;
        }
        self.for_each_attendant(&mut |world, position, it| {
            if position == event.checker {
                world.tell(position, it, &Happening::Planned(event.tag, event.node));
            }
        });
        self.hear_reports();
    }

    fn tell_of_action(&mut self, action: &Action) {
        self.announce(Happening::Action(action));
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

    fn end(&mut self, yet_to_return: Vec<PlainId>, metrics: &mut Metrics) {
        (self.ended_at, self.membership.yet_to_return) = (Some(self.now()), yet_to_return);
        self.host.queues.iter_mut().for_each(|queues| queues.end(self.host.queue.now()));
        self.fill_timeline();
        self.measure_life(metrics);
        self.end_checks(metrics);
    }

    fn end_checks(&mut self, metrics: &mut Metrics) {
        self.check();
        self.announce(Happening::RunEnded);
        let (lasting, others) =
            mem::take(&mut self.attendants).into_iter().partition(|it| it.outlasts_the_end());
        self.dismiss(others, metrics);
        self.attendants = lasting;
        self.findings.add_to(metrics);
        self.membership.is_open = false;
    }

    fn finish(&mut self, metrics: &mut Metrics) -> Option<Timeline> {
        let lasting = mem::take(&mut self.attendants);
        self.dismiss(lasting, metrics);
        let bytes = self.host.sent.total();
        metrics.count("bytes.total", bytes);
        metrics.ratio("bytes.per_node_s", bytes as f64, self.node_seconds());
        let Host { lookups, queue, oracle, .. } = &mut self.host;
        for ticket in lookups.open_tickets() {
            lookups.close(ticket, queue.now(), 0, Err(Cause::Deadline), None, oracle);
        }
        lookups.stats.add_to(metrics);
        lookups.levels.iter().for_each(|levels| levels.add_to(metrics, self.space));
        metrics.count("messages.total", self.delivered.total());
        self.take_census(metrics);
        let overload = self.host.queues.as_ref().and_then(|it| it.finish(self.space, metrics));
        overload.into_iter().for_each(|finding| self.findings.add(finding));
        P::ABSENT_METRICS.iter().for_each(|name| metrics.remove(name));
        self.host.lookups.timeline.take()
    }

    fn digest(&self) -> Digest {
        self.host.digest
    }

    fn check_progress(&self, events: u64) -> Result<()> {
        self.protocol.check()?;
        self.check_backlog()?;
        self.check_pace(events)
    }

    fn has_nothing_to_wait_for(&self) -> bool {
        !self.protocol.comes_to_rest()
            && self.ended_at.is_some()
            && self.host.lookups.open_count() == 0
            && !self.attendants.iter().any(|checker| checker.awaits_answers(self))
    }
}

impl<P: Hosted> World<P> {
    /// The same as [`Self::receive`], where nothing can hinder.
    #[inline(always)]
    fn deliver(&mut self, delivery: Delivery<P::Message>) {
        let Delivery { from, to, traffic, message, .. } = delivery;
        let is_counted = from != to && self.is_measuring();
        if let Some((protocol, node, mut context)) = self.enter(to, traffic) {
            protocol.step(node, Input::Message { from, message }, &mut context);
            self.delivered.add(traffic, is_counted.into());
            self.hear_reports();
        }
    }

    fn deliver_and_tell(&mut self, delivery: Delivery<P::Message>) -> Occurrence {
        let Delivery { ref message, from, to, traffic, .. } = delivery;
        let heard = self.heard(message, [from, to], traffic);
        let has_ended = self.receive(delivery) || heard.is_in_vain;
        if has_ended { Occurrence::Message(heard) } else { Occurrence::Other }
    }

    pub(super) fn heard(&self, it: &dyn Wire, [from, to]: [Address; 2], traffic: Traffic) -> Heard {
        let (name, contents, tokens) = (it.name(), it.contents(self.space), it.tokens());
        Heard { name, contents, from, to, is_in_vain: self.id_at(to).is_none(), traffic, tokens }
    }

    /// Gives the node at `address` one of the overlay's own commands.
    pub fn command(&mut self, address: Address, traffic: Traffic, command: P::Command) {
        self.apply(address, traffic, Input::Command(command));
    }

    pub(super) fn fire(&mut self, token: Token) {
        let is_outdated = |it: &NodeTimer<_>| self.host.is_timer_outdated(it.owner, token);
        let is_outdated = self.host.queue.timer(token).is_some_and(is_outdated);
        let owner = self.host.queue.timer(token).map(|it| it.owner);
        if let Some(owner) = owner.filter(|&owner| !is_outdated && self.is_paused(owner)) {
            return self.hold(owner, Waiting::Timer(token));
        }
        let Some(NodeTimer { owner, traffic, timer }) = self.host.queue.cancel_timer(token) else {
            return;
        };
        if self.nodes.get(owner).is_some() && !is_outdated {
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
        if self.is_paused(node) {
            self.hold(node, Waiting::Input(node, traffic, input));
        } else if let Some((protocol, node, mut context)) = self.enter(node, traffic) {
            protocol.step(node, input, &mut context);
        }
    }

    pub(super) fn abandon_lookup(&mut self, ticket: Token) {
        let Host { lookups, queue, oracle, .. } = &mut self.host;
        lookups.close(ticket, queue.now(), 0, Err(Cause::OriginLeft), None, oracle);
    }

    /// What a step of the node at `address` takes, if one is running there.
    #[inline(always)]
    pub(super) fn enter(
        &mut self,
        address: Address,
        traffic: Traffic,
    ) -> Option<(&P, &mut P::Node, NodeContext<'_, P>)> {
        self.host.digest.add(self.host.queue.now().micros() ^ u64::from(address.bits()) << 32);
        let (node, routed) = self.nodes.with_load(address)?;
        let (host, id) = (&mut self.host, node.peer().id());
        let context = NodeContext { host, id, address, traffic, routed };
        Some((&self.protocol, node, context))
    }
}
