//! Holds messages and timers back, so that a script can say which comes next.
//!
//! Nodes send and wait as always. After each cue their messages are taken out of the queue and
//! their timers put off, so a run that holds nothing pays nothing.

use std::collections::BTreeMap;

use super::script::{self, Action};
use crate::error::{Invalid, require};
use crate::id::{Id, PlainId};
use crate::node::{Address, MessageKind, Token};
use crate::sim::Setup;
use crate::sim::host::{Delivery, Event};
use crate::sim::measure::Traffic;
use crate::sim::world::World;
use crate::time::Time;

pub(in crate::sim) struct Holding<I> {
    pub is_on: bool,
    /// Oldest first, as are the timers.
    pub letters: Vec<Letter<I>>,
    pub timers: Vec<HeldTimer>,
    /// The ids of the nodes that the script has stopped, to whom others may still write.
    departed: BTreeMap<Address, PlainId>,
}

/// How a script names a message.
#[derive(Clone, Copy, PartialEq)]
struct Label {
    message: MessageKind,
    from: PlainId,
    to: PlainId,
}

pub(in crate::sim) struct Letter<I> {
    label: Label,
    pub delivery: Delivery<I>,
}

pub(in crate::sim) struct HeldTimer {
    pub token: Token,
    pub owner: Address,
    pub traffic: Traffic,
    /// The node whose reply it waits for, if it waits for one.
    pub asked: Option<Address>,
    name: TimerName,
    left: Time,
}

#[derive(Clone, Copy, PartialEq)]
enum TimerName {
    Request(Label),
    Own(PlainId),
}

/// A place among the letters or the timers.
#[derive(Clone, Copy)]
pub(in crate::sim) enum Held {
    Letter(usize),
    Timer(usize),
}

impl<I: Id> Holding<I> {
    pub(super) fn new() -> Self {
        let (letters, timers, departed) = Default::default();
        Self { is_on: false, letters, timers, departed }
    }

    /// What `action` would let through, if that is held.
    pub fn find(&self, action: &Action) -> Option<Held> {
        let timer = |name, skip| {
            let mut alike = (0..self.timers.len()).filter(|&at| self.timers[at].name == name);
            alike.nth(skip).map(Held::Timer)
        };
        match *action {
            Action::Deliver { message, from, to, skip } => {
                let label = Label { message, from, to };
                let is_alike = |&at: &usize| self.letters[at].label == label;
                (0..self.letters.len()).filter(is_alike).nth(skip).map(Held::Letter)
            }
            Action::TimeOut { message, from, to, skip } => {
                timer(TimerName::Request(Label { message, from, to }), skip)
            }
            Action::Wake { id, skip } => timer(TimerName::Own(id), skip),
            _ => None,
        }
    }

    /// The action that lets `held` through.
    pub fn action_for(&self, held: Held) -> Action {
        match held {
            Held::Letter(at) => {
                let label @ Label { message, from, to } = self.letters[at].label;
                let skip = self.letters[..at].iter().filter(|older| older.label == label).count();
                Action::Deliver { message, from, to, skip }
            }
            Held::Timer(at) => {
                let name = self.timers[at].name;
                let skip = self.timers[..at].iter().filter(|older| older.name == name).count();
                match name {
                    TimerName::Request(Label { message, from, to }) => {
                        Action::TimeOut { message, from, to, skip }
                    }
                    TimerName::Own(id) => Action::Wake { id, skip },
                }
            }
        }
    }

    /// Whether the request that `timer` waits on, or a reply to it, is still on its way.
    pub fn is_in_flight(&self, timer: &HeldTimer) -> bool {
        self.letters.iter().any(|letter| letter.delivery.message.carries(timer.token))
    }

    /// Whether `node` has a part in an operation of this kind that is under way.
    pub fn involves(&self, node: Address, traffic: Traffic) -> bool {
        let letters = self.letters.iter().map(|letter| &letter.delivery);
        let letters = letters.map(|it| (it.traffic, [Some(it.from), Some(it.to)]));
        let timers = self.timers.iter().map(|it| (it.traffic, [Some(it.owner), it.asked]));
        letters.chain(timers).any(|(kind, ends)| kind == traffic && ends.contains(&Some(node)))
    }

    pub(super) fn let_through(&mut self, world: &mut World<I>, held: Held) {
        match held {
            Held::Letter(at) => world.deliver(self.letters.remove(at).delivery),
            Held::Timer(at) => {
                let wait = world.host.queue.cancel_timer(self.timers.remove(at).token);
                wait.into_iter().for_each(|wait| world.fire(wait));
            }
        }
    }

    pub(super) fn note_departure(&mut self, node: Address, id: PlainId) {
        self.departed.insert(node, id);
    }

    /// Holds what nodes have sent and set, and forgets what can no longer happen.
    pub(super) fn collect(&mut self, world: &mut World<I>) {
        self.collect_letters(world);
        self.collect_timers(world);
        self.letters.retain(|letter| world.nodes.get(letter.delivery.to).is_some());
    }

    /// The letters arrive at once and in order, and the timers run on.
    pub(super) fn release(&mut self, world: &mut World<I>) {
        let queue = &mut world.host.queue;
        self.is_on = false;
        for letter in self.letters.drain(..) {
            queue.post(Time::ZERO, Event::Delivery(letter.delivery));
        }
        for timer in self.timers.drain(..) {
            queue.move_timer(timer.token, timer.left);
        }
    }

    /// What is held at the end of a run never happens.
    pub(super) fn discard(self, world: &mut World<I>) {
        self.timers.iter().for_each(|timer| drop(world.host.queue.cancel_timer(timer.token)));
    }

    fn collect_letters(&mut self, world: &mut World<I>) {
        let mut others = Vec::new();
        while let Some((left, event)) = world.host.queue.take_event() {
            let Event::Delivery(delivery) = event else {
                others.push((left, event));
                continue;
            };
            match self.id_of(world, delivery.from).zip(self.id_of(world, delivery.to)) {
                Some((from, to)) => {
                    let label = Label { message: delivery.message.kind(), from, to };
                    self.letters.push(Letter { label, delivery });
                }
                None => others.push((left, Event::Delivery(delivery))),
            }
        }
        others.into_iter().for_each(|(left, event)| world.host.queue.post(left, event));
    }

    fn collect_timers(&mut self, world: &mut World<I>) {
        let set = world.host.queue.timers().map(|(token, wait)| (token, wait.owner, wait.traffic));
        let mut set: Vec<_> = set.collect();
        set.retain(|&(token, owner, _)| {
            world.nodes.get(owner).is_some() || world.host.queue.cancel_timer(token).is_none()
        });
        self.timers.retain(|held| set.iter().any(|(token, ..)| *token == held.token));
        set.retain(|(token, ..)| self.timers.iter().all(|held| held.token != *token));
        for (token, owner, traffic) in set {
            let is_request = |Letter { delivery, .. }: &&Letter<I>| {
                delivery.from == owner && delivery.message.carries(token)
            };
            let request = self.letters.iter().find(is_request);
            let own = || self.id_of(world, owner).map(TimerName::Own);
            let name = request.map(|request| TimerName::Request(request.label)).or_else(own);
            let asked = request.map(|request| request.delivery.to);
            if let Some((name, left)) = name.zip(world.host.queue.move_timer(token, Time::LIMIT)) {
                self.timers.push(HeldTimer { token, owner, traffic, asked, name, left });
            }
        }
    }

    fn id_of(&self, world: &World<I>, node: Address) -> Option<PlainId> {
        let running = world.nodes.get(node).map(|node| world.space.plain(node.peer().id()));
        running.or_else(|| self.departed.get(&node).copied())
    }
}

impl Setup<'_> {
    /// While messages are held, nothing may happen but what the script says.
    pub(super) fn validate_holding(&self) -> Result<(), Invalid> {
        let mut has_timers = self.maintenance.is_some_and(|maintenance| maintenance.timers);
        let random = (self.lookups.quota(self.duration) != Some(0)).then(|| self.lookups_start());
        let exact = self.lookups.list.iter().map(|lookup| lookup.at.unwrap_or(self.warmup));
        let first_lookup = exact.chain(random).min();
        let (mut hold, mut released_at) = (None, None);
        for position in script::in_order(self.script) {
            let (cue, path) = (&self.script[position], format!("script.{position}.action"));
            match cue.action {
                Action::HoldMessages => hold = Some(path.clone()),
                Action::ReleaseMessages if hold.take().is_some() => released_at = Some(cue.at),
                Action::StartTimers => has_timers = true,
                Action::ReleaseMessages
                | Action::Deliver { .. }
                | Action::TimeOut { .. }
                | Action::Wake { .. } => {
                    require!(hold.is_some(), path, "this needs a `HoldMessages` before it");
                }
                _ => {}
            }
            if let Action::Deliver { from, to, .. }
            | Action::TimeOut { from, to, .. }
            | Action::Wake { id: from @ to, .. } = cue.action
            {
                self.ring.validate_id(from.max(to), || path.clone())?;
            }
            if hold.is_some() {
                require!(
                    !has_timers && self.churn.is_none(),
                    path,
                    "messages can be held only with `maintenance.timers` off, and without churn"
                );
            }
            let held_until = if hold.is_some() { None } else { released_at };
            if let Some((first, until)) = first_lookup.zip(held_until) {
                require!(until <= first, path, "lookups start at {first}, while messages are held");
            }
        }
        if let Some(path) = hold {
            require!(
                first_lookup.is_none(),
                path,
                "lookups cannot run while messages are held: set `lookups.count` to 0"
            );
        }
        Ok(())
    }
}
