//! A node whose host has stopped running it for a while, as a browser does with a hidden tab.

use super::{State, Timer};
use crate::id::Id;
use crate::node::upkeep::Chore::FillFingers;
use crate::node::{self, Command, Effects, Input, Token, Turn};
use crate::time::Time;

pub(super) struct Suspension<I> {
    until: Time,
    /// What has come for the node meanwhile, in order.
    held: Vec<Input<I>>,
}

impl<I: Id> State<I> {
    pub fn is_suspended(&self) -> bool {
        self.suspension.is_some()
    }

    /// The users' lookups that cannot end unless this node wakes.
    pub fn held_lookups(&self) -> impl Iterator<Item = Token> {
        self.suspension.iter().flat_map(|it| &it.held).filter_map(|input| match input {
            Input::Command(Command::Lookup { ticket, .. }) => Some(*ticket),
            Input::Timer(node::Timer::Lookup(timer)) => timer.ticket(),
            _ => None,
        })
    }
}

impl<I: Id, E: Effects<I>> Turn<'_, I, E> {
    pub(super) fn suspend(&mut self, lasting: Time) {
        let until = self.now + lasting;
        let suspension = self.rings().suspension.get_or_insert(Suspension { until, held: vec![] });
        suspension.until = suspension.until.max(until);
        self.set_rings_timer(lasting, Timer::Resume(until));
    }

    /// Gives `input` back if the node is to take it now.
    pub(super) fn hold_if_suspended(&mut self, input: Input<I>) -> Option<Input<I>> {
        let Some(suspension) = &mut self.rings().suspension else { return Some(input) };
        match &input {
            Input::Command(Command::Rings(it)) if matches!(**it, super::Command::Suspend(_)) => {}
            Input::Command(Command::Leave) => {}
            // A missed round is not made up for.
            Input::Command(Command::Chore { chore, .. }) if *chore != FillFingers => return None,
            _ => {
                suspension.held.push(input);
                return None;
            }
        }
        Some(input)
    }

    /// What the node has missed, if `input` ends its suspension.
    pub(super) fn wake_if_due(&mut self, input: &Input<I>) -> Option<Vec<Input<I>>> {
        let Input::Timer(node::Timer::Rings(timer)) = input else { return None };
        let Timer::Resume(at) = **timer else { return None };
        Some(self.rings().suspension.take_if(|suspension| suspension.until == at)?.held)
    }
}
