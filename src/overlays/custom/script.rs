//! What a script can say of a user's protocol.

use serde::{Deserialize, Serialize};

use crate::base::{PlainId, is_default};
use crate::overlays::chord::node::traffic;
use crate::protocol::{TaskId, Traffic};
use crate::sim;

/// What a script calls any of its messages.
pub(crate) const MESSAGE_NAME: &str = "Message";
pub(crate) const TASKS: Traffic = traffic::REMEDIES.next();
pub(super) const MOST_TASKS: usize = 64;

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Action {
    /// A member does one round of the task at this position.
    Tick {
        id: PlainId,
        #[serde(default, skip_serializing_if = "is_default")]
        task: u8,
    },
}

pub(super) fn task(position: u8) -> TaskId {
    TaskId { number: TaskId::FIRST_OF_A_LAYER.saturating_add(position), traffic: TASKS }
}

pub(super) fn position_of(task: TaskId) -> Option<usize> {
    task.number.checked_sub(TaskId::FIRST_OF_A_LAYER).map(usize::from)
}

impl Action {
    pub fn of(action: &sim::Action) -> Option<Self> {
        let sim::Action::Task(task, id) = *action else { return None };
        Some(Self::Tick { id, task: position_of(task)? as u8 })
    }
}

impl From<Action> for sim::Action {
    fn from(Action::Tick { id, task: position }: Action) -> Self {
        Self::Task(task(position), id)
    }
}
