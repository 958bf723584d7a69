//! A node whose host has stopped running it for a while, as a browser does with a hidden tab.

use super::{Command, Stacked, State, Step, Timer};
use crate::base::Time;
use crate::layers::stack;
use crate::overlays::chord::node::maintenance::Task;
use crate::protocol::{Context, Input, Token, Traffic, Vocabulary};

pub(super) struct Suspension {
    until: Time,
    /// What has come for the node meanwhile, in order, each with the class of what it sets off.
    held: Vec<(Traffic, Input<Stacked>)>,
}

impl State {
    pub fn is_suspended(&self) -> bool {
        self.suspension.is_some()
    }

    /// The users' lookups that cannot end unless this node wakes.
    pub fn held_lookups(&self) -> impl Iterator<Item = Token> {
        self.suspension.iter().flat_map(|it| &it.held).filter_map(|(_, input)| match input {
            Input::Lookup { ticket, .. } => Some(*ticket),
            Input::Timer(timer) => Stacked::lookup_behind(timer),
            _ => None,
        })
    }
}

impl Step<'_> {
    pub(super) fn suspend(&mut self, lasting: Time) {
        let until = self.now + lasting;
        let suspension = self.state().suspension.get_or_insert(Suspension { until, held: vec![] });
        suspension.until = suspension.until.max(until);
        self.set_timer(lasting, Timer::Resume(until));
    }

    /// The inputs that the node is to take now that `input` has come: none while it is suspended,
    /// and all that it has missed when it wakes.
    pub(super) fn inputs_to_take(
        &mut self,
        input: Input<Stacked>,
    ) -> Vec<(Traffic, Input<Stacked>)> {
        let traffic = *self.context.traffic();
        let Some(suspension) = &mut self.state().suspension else { return vec![(traffic, input)] };
        match input {
            Input::Timer(stack::Timer::Layer { ref timer, .. }) if matches!(timer.downcast_ref(), Some(&Timer::Resume(at)) if at == suspension.until) =>
            {
                return self.state().suspension.take().map_or_else(Vec::new, |it| it.held);
            }
            Input::Command(ref command)
                if matches!(command.0.downcast_ref(), Some(Command::Suspend(_))) =>
            {
                return vec![(traffic, input)];
            }
            Input::Leave => return vec![(traffic, input)],
            // A missed round is not made up for.
            Input::Task { task, .. } if Task::of(task) != Some(Task::FillFingers) => {}
            _ => suspension.held.push((traffic, input)),
        }
        Vec::new()
    }
}
