//! Holds messages and timers back, so that a script can say which comes next.
//!
//! Nodes send and wait as always. After each step of the script their messages are taken out of the
//! queue and their timers put off, so a run that holds nothing pays nothing.

use rustc_hash::FxHashMap;

use crate::base::{PlainId, Time};
use crate::protocol::{Address, Token, Traffic};
use crate::sim::control::Intercepted;
use crate::sim::{Action, Control, MessageName};

#[derive(Default)]
pub(in crate::sim) struct Holding {
    pub is_on: bool,
    /// Oldest first, as are the timers.
    pub messages: Vec<Intercepted>,
    pub timers: Vec<HeldTimer>,
    /// The ids of the nodes that the script has stopped, to whom others may still write.
    pub(super) departed: FxHashMap<Address, PlainId>,
}

/// How a script picks a message out: by its name, its sender and its receiver.
type Label<'a> = (&'a str, PlainId, PlainId);

pub(in crate::sim) struct HeldTimer {
    pub token: Token,
    pub owner: Address,
    traffic: Traffic,
    /// The node whose reply it waits for, if it waits for one.
    pub asked: Option<Address>,
    /// Whether its request has come to nothing, because no member was there to get it.
    pub is_in_vain: bool,
    name: TimerName<'static>,
    left: Time,
}

#[derive(Clone, Copy, PartialEq)]
enum TimerName<'a> {
    Request(Label<'a>),
    Own(PlainId),
}

/// A place among the held messages or timers.
#[derive(Clone, Copy)]
pub(in crate::sim) enum Held {
    Message(usize),
    Timer(usize),
}

impl Holding {
    /// What `action` would let through, if that is held.
    pub fn find(&self, action: &Action) -> Option<Held> {
        let timer = |name, skip| {
            let mut alike = (0..self.timers.len()).filter(|&at| self.timers[at].name == name);
            alike.nth(skip).map(Held::Timer)
        };
        match *action {
            Action::Deliver { ref message, from, to, skip } => {
                let is_alike = |&at: &usize| label(&self.messages[at]) == (&message.0, from, to);
                (0..self.messages.len()).filter(is_alike).nth(skip).map(Held::Message)
            }
            Action::TimeOut { ref message, from, to, skip } => {
                timer(TimerName::Request((&message.0, from, to)), skip)
            }
            Action::Wake { id, skip } => timer(TimerName::Own(id), skip),
            _ => None,
        }
    }

    /// The action that lets `held` through.
    pub fn action_for(&self, held: Held) -> Action {
        match held {
            Held::Message(at) => {
                let own @ (name, from, to) = label(&self.messages[at]);
                let skip = self.messages[..at].iter().filter(|older| label(older) == own).count();
                Action::Deliver { message: MessageName(name.into()), from, to, skip }
            }
            Held::Timer(at) => {
                let name = self.timers[at].name;
                let skip = self.timers[..at].iter().filter(|older| older.name == name).count();
                match name {
                    TimerName::Request((name, from, to)) => {
                        Action::TimeOut { message: MessageName(name.into()), from, to, skip }
                    }
                    TimerName::Own(id) => Action::Wake { id, skip },
                }
            }
        }
    }

    /// Whether the request that `timer` waits on, or a reply to it, is still on its way.
    pub fn is_in_flight(&self, timer: &HeldTimer) -> bool {
        self.messages.iter().any(|message| message.tokens.contains(&Some(timer.token)))
    }

    /// Whether `node` has a part in an operation of this kind that is under way.
    pub fn involves(&self, node: Address, traffic: Traffic) -> bool {
        let messages =
            self.messages.iter().map(|it| (it.traffic, [Some(it.from.0), Some(it.to.0)]));
        let timers = self.timers.iter().map(|it| (it.traffic, [Some(it.owner), it.asked]));
        messages.chain(timers).any(|(kind, ends)| kind == traffic && ends.contains(&Some(node)))
    }

    pub(super) fn let_through(&mut self, world: &mut dyn Control, held: Held) {
        match held {
            Held::Message(at) => world.deliver_now(self.messages.remove(at)),
            Held::Timer(at) => world.fire_now(self.timers.remove(at).token),
        }
    }

    /// While it is on: holds what nodes have sent and set, and forgets what can no longer happen.
    pub(super) fn collect(&mut self, world: &mut dyn Control) {
        if self.is_on {
            self.messages.extend(world.take_messages(&self.departed));
            self.collect_timers(world);
            self.messages.retain(|message| world.is_running(message.to.0));
            for at in 0..self.timers.len() {
                let timer = &self.timers[at];
                let is_missed = |asked| !world.hears_requests(asked) && !self.is_in_flight(timer);
                self.timers[at].is_in_vain |= timer.asked.is_some_and(is_missed);
            }
        }
    }

    /// The messages arrive at once and in order, and the timers run on.
    pub(super) fn release(&mut self, world: &mut dyn Control) {
        self.is_on = false;
        self.messages.drain(..).for_each(|message| world.put_back(message));
        for timer in self.timers.drain(..) {
            world.move_timer(timer.token, timer.left);
        }
    }

    /// What is held at the end of a run never happens.
    pub(super) fn discard(self, world: &mut dyn Control) {
        self.timers.iter().for_each(|timer| world.cancel_timer(timer.token));
    }

    fn collect_timers(&mut self, world: &mut dyn Control) {
        let mut set = world.timers();
        let orphans: Vec<_> =
            set.extract_if(.., |(_, owner, _)| !world.is_running(*owner)).collect();
        orphans.into_iter().for_each(|(token, ..)| world.cancel_timer(token));
        self.timers.retain(|held| set.iter().any(|(token, ..)| *token == held.token));
        set.retain(|(token, ..)| self.timers.iter().all(|held| held.token != *token));
        for (token, owner, traffic) in set {
            let is_request =
                |it: &&Intercepted| it.from.0 == owner && it.tokens.contains(&Some(token));
            let request = self.messages.iter().find(is_request);
            let own = || world.id_at(owner).map(TimerName::Own);
            let name = request.map(|request| TimerName::Request(label(request))).or_else(own);
            let asked = request.map(|request| request.to.0);
            if let Some((name, left)) = name.zip(world.move_timer(token, Time::LIMIT)) {
                self.timers.push(HeldTimer {
                    token,
                    owner,
                    traffic,
                    asked,
                    is_in_vain: false,
                    name,
                    left,
                });
            }
        }
    }
}

fn label(message: &Intercepted) -> Label<'static> {
    (message.name, message.from.1, message.to.1)
}
