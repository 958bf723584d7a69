//! What the script and the workload ask of a node.

use super::Action;
use crate::base::{Space, Time};
use crate::layers::rings_network::Key;
use crate::layers::rings_network::node::topics::Value;

pub(super) enum Operation {
    Write(Key, Value),
    Extend(Key, Vec<Value>, Time),
    Overwrite(Key, Vec<Value>),
    Remove(Key, Value),
    Read(Key),
    Repair,
    SetClock(Time),
}

impl Operation {
    pub fn of(action: &Action, space: Space) -> Self {
        let widen = |values: &[u32]| values.iter().map(|&value| value.into()).collect();
        match *action {
            Action::Write { topic, value, .. } => Self::Write(space.place(topic), value.into()),
            Action::Extend { topic, ref values, lifetime, .. } => {
                Self::Extend(space.place(topic), widen(values), lifetime)
            }
            Action::Overwrite { topic, ref values, .. } => {
                Self::Overwrite(space.place(topic), widen(values))
            }
            Action::Remove { topic, value, .. } => Self::Remove(space.place(topic), value.into()),
            Action::Read { topic, .. } => Self::Read(space.place(topic)),
            Action::Repair { .. } => Self::Repair,
            Action::SetClock { ahead, .. } => Self::SetClock(ahead),
        }
    }
}
