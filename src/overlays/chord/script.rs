//! What a script can say of Chord: its maintenance tasks, and the names of its messages.

use serde::{Deserialize, Serialize};

use super::node::maintenance::Task;
use crate::base::PlainId;
use crate::sim;

pub(crate) const MESSAGE_NAMES: &[&str] = &[
    "Ask",
    "Route",
    "Decided",
    "Ping",
    "Ack",
    "AskView",
    "View",
    "Pending",
    "Notify",
    "Evict",
    "Newcomer",
    "TakePredecessor",
    "TakeLastEntry",
];

/// A member does one round of a task.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Action {
    Stabilize(PlainId),
    Reconcile(PlainId),
    Update(PlainId),
    /// Zave calls it `Flush`.
    #[serde(alias = "Flush")]
    CheckPredecessor(PlainId),
    FixFingers(PlainId),
    StrongStabilize(PlainId),
    Sample(PlainId),
}

impl Action {
    pub fn of(action: &sim::Action) -> Option<Self> {
        let sim::Action::Task(task, node) = *action else { return None };
        Some(match Task::of(task)? {
            Task::Stabilize => Self::Stabilize(node),
            Task::Reconcile => Self::Reconcile(node),
            Task::Update => Self::Update(node),
            Task::CheckPredecessor => Self::CheckPredecessor(node),
            Task::FixFingers | Task::FillFingers => Self::FixFingers(node),
            Task::StrongStabilize => Self::StrongStabilize(node),
            Task::Sample => Self::Sample(node),
        })
    }
}

impl From<Action> for sim::Action {
    fn from(action: Action) -> Self {
        let (task, node) = match action {
            Action::Stabilize(node) => (Task::Stabilize, node),
            Action::Reconcile(node) => (Task::Reconcile, node),
            Action::Update(node) => (Task::Update, node),
            Action::CheckPredecessor(node) => (Task::CheckPredecessor, node),
            Action::FixFingers(node) => (Task::FixFingers, node),
            Action::StrongStabilize(node) => (Task::StrongStabilize, node),
            Action::Sample(node) => (Task::Sample, node),
        };
        Self::Task(task.id(), node)
    }
}
