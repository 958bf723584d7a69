//! The step of a node that has layers. Plain Chord runs inside it unchanged, and the layers learn
//! what it did by standing between it and the world.

use std::mem;

use super::Change;
use crate::id::Id;
use crate::node::upkeep::News;
use crate::node::{
    Address, Command, Effects, Input, Message, Node, Peer, Report, Rules, Timer, Token, Turn,
};
use crate::time::Time;

/// The world, as a node with layers sees it.
struct Layered<'a, I> {
    world: &'a mut dyn Effects<I>,
    change: Change,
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
        let effects = &mut Layered { world, change: Change::default() };
        let mut turn = Turn { node: self, rules, now, effects };
        turn.take_with_layers(input);
        turn.follow_up();
    }
}

impl<I: Id> Turn<'_, I, Layered<'_, I>> {
    fn take_with_layers(&mut self, input: Input<I>) {
        match input {
            Input::Message { from, message: Message::Rings(message) } => {
                self.on_rings_message(from, *message);
            }
            Input::Timer(Timer::Rings(_)) if self.rings_rules().has_ended => {}
            Input::Timer(Timer::Rings(timer)) => self.on_rings_timer(*timer),
            Input::Command(Command::Rings(command)) => self.on_rings_command(*command),
            plain => self.take(plain),
        }
    }

    /// Tells the layers what the step has done, until they have no more to do about it.
    fn follow_up(&mut self) {
        loop {
            let change = mem::take(&mut self.effects.change);
            if change != Change::default() {
                self.on_ring_changed(change);
            } else if !self.hand_back_storers() {
                return;
            }
        }
    }
}

impl<I: Id> Effects<I> for Layered<'_, I> {
    fn send(&mut self, to: Address, message: Message<I>) {
        self.world.send(to, message);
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
