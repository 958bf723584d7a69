//! The rounds of maintenance that a timer or a script can set off.

use crate::overlays::chord::node::traffic;
use crate::protocol::TaskId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Task {
    Stabilize,
    /// `Chord2001` alone has this and [`Task::Update`] apart from stabilizing.
    Reconcile,
    Update,
    CheckPredecessor,
    FixFingers,
    /// All the fingers, whatever the usual pace.
    FillFingers,
    StrongStabilize,
    Sample,
}

impl Task {
    /// `None` for a layer's.
    pub fn of(id: TaskId) -> Option<Self> {
        use Task::*;
        let all = [
            Stabilize,
            Reconcile,
            Update,
            CheckPredecessor,
            FixFingers,
            FillFingers,
            StrongStabilize,
            Sample,
        ];
        all.into_iter().find(|task| *task as u8 == id.number)
    }

    pub fn id(self) -> TaskId {
        let traffic = match self {
            Self::Stabilize | Self::Reconcile | Self::Update => traffic::STABILIZE,
            Self::CheckPredecessor => traffic::PREDECESSOR,
            Self::FixFingers | Self::FillFingers => traffic::FINGERS,
            Self::StrongStabilize | Self::Sample => traffic::REMEDIES,
        };
        TaskId { number: self as u8, traffic }
    }
}
