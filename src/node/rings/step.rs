//! The step of a node that has layers. Plain Chord runs inside it unchanged, and the layers learn
//! what it did by standing between it and the world.

use std::collections::VecDeque;
use std::mem;

use super::Change;
use crate::id::Id;
use crate::node::upkeep::Chore::{FillFingers, FixFingers};
use crate::node::upkeep::{self, News, View};
use crate::node::{
    Address, Command, Effects, Input, Message, Node, Peer, Report, Rules, Timer, Token, Turn,
};
use crate::time::Time;

/// The world, as a node with layers sees it.
struct Layered<'a, I> {
    world: &'a mut dyn Effects<I>,
    change: Change,
    /// With links, what the node sends waits in here until a way has been found for it.
    outbox: Option<VecDeque<(Address, Message<I>)>>,
}

impl<I: Id> Node<I> {
    #[cold]
    #[inline(never)]
    pub(in crate::node) fn step_with_layers(
        &mut self,
        rules: &Rules,
        now: Time,
        input: Input<I>,
        world: &mut dyn Effects<I>,
    ) {
        let outbox = self.links().map(|_| VecDeque::new());
        let effects = &mut Layered { world, change: Change::default(), outbox };
        let mut turn = Turn { node: self, rules, now, effects };
        match turn.wake_if_due(&input) {
            Some(missed) => missed.into_iter().for_each(|input| turn.take_whole(input)),
            None => turn.hold_if_suspended(input).into_iter().for_each(|it| turn.take_whole(it)),
        }
    }
}

impl<I: Id> Turn<'_, I, Layered<'_, I>> {
    /// Takes `input`, and tells the layers what that did until they have no more to do about it.
    fn take_whole(&mut self, input: Input<I>) {
        if let Input::Message { from, .. } = input {
            self.rings().last_link = from;
        }
        self.take_with_layers(input);
        while self.hand_back_change()
            || self.hand_back_storers()
            || self.hand_back_link()
            || self.admit_next()
            || self.post_next()
        {}
        self.tend_ranges();
    }

    fn hand_back_change(&mut self) -> bool {
        let change =
            Some(mem::take(&mut self.effects.change)).filter(|it| *it != Change::default());
        change.map(|change| self.on_ring_changed(change)).is_some()
    }

    fn post_next(&mut self) -> bool {
        let Some((to, message)) = self.effects.outbox.as_mut().and_then(VecDeque::pop_front) else {
            return false;
        };
        if let Some(message) = self.post(to, message) {
            self.effects.world.send(to, message);
        }
        true
    }
}

impl<I: Id, E: Effects<I>> Turn<'_, I, E> {
    /// Takes a message that has come wrapped in another, as if it had come by itself.
    pub(super) fn receive(&mut self, from: Address, message: Message<I>) {
        self.take_with_layers(Input::Message { from, message });
    }

    fn take_with_layers(&mut self, input: Input<I>) {
        match input {
            Input::Message { from, message: Message::Rings(message) } => {
                self.on_rings_message(from, *message);
            }
            Input::Timer(Timer::Rings(_)) if self.rings_rules().has_ended => {}
            Input::Timer(Timer::Rings(timer)) => self.on_rings_timer(*timer),
            Input::Command(Command::Rings(command)) => self.on_rings_command(*command),
            Input::Message {
                message: Message::Upkeep(upkeep::Message::View(token, view)), ..
            } => {
                self.take_view(token, view);
            }
            Input::Command(Command::Chore {
                chore: chore @ (FixFingers | FillFingers), ..
            }) if self.rings().ranges.is_some() => {
                self.do_ranges_chore(chore);
            }
            leave @ Input::Command(Command::Leave) if self.rings().inbox.is_some() => {
                self.close_chain();
                self.screen(leave);
            }
            plain => self.screen(plain).into_iter().for_each(|plain| self.take(plain)),
        }
    }

    /// A report on a peer's neighbours can bring candidates for links, and a proof for fingers.
    fn take_view(&mut self, token: Token, view: View<I>) {
        let (reporter, was_awaited) = (view.owner(), self.node.awaits(token));
        let names_me = view.predecessor() == Some(self.me());
        if self.node.links().is_some() {
            self.take_report(token, view);
        } else {
            self.on_upkeep_message(reporter.address(), &upkeep::Message::View(token, view));
        }
        if was_awaited && names_me && self.node.table.successor() == Some(reporter) {
            self.prove_locally(reporter);
        }
    }
}

impl<I: Id> Effects<I> for Layered<'_, I> {
    fn send(&mut self, to: Address, message: Message<I>) {
        match &mut self.outbox {
            Some(outbox) => outbox.push_back((to, message)),
            None => self.world.send(to, message),
        }
    }

    fn set_timer(&mut self, after: Time, timer: Timer<I>) -> Token {
        self.world.set_timer(after, timer)
    }

    fn cancel_timer(&mut self, token: Token) -> Option<Timer<I>> {
        self.world.cancel_timer(token)
    }

    fn round_trip(&self, peer: Peer<I>) -> Option<Time> {
        self.world.round_trip(peer)
    }

    fn report(&mut self, report: Report<'_, I>) {
        match report {
            Report::Upkeep(News::Joined) => self.change.joined = true,
            Report::Upkeep(News::PredecessorChanged) => self.change.predecessor = true,
            Report::Upkeep(News::ListChanged) => self.change.successors = true,
            _ => {}
        }
        self.world.report(report);
    }

    fn peer_at(&self, address: Address) -> Peer<I> {
        self.world.peer_at(address)
    }
}
