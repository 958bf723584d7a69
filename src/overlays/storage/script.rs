//! What a script can ask of a store.

use std::any::Any;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::PlainId;
use crate::sim::{self, OverlayAction, ScriptStep};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Action {
    /// A member does one round of repair.
    Repair(PlainId),
    Put {
        from: PlainId,
        key: PlainId,
        value: String,
    },
    Get {
        from: PlainId,
        key: PlainId,
    },
}

impl Action {
    pub fn key(&self) -> Option<PlainId> {
        match *self {
            Self::Repair(_) => None,
            Self::Put { key, .. } | Self::Get { key, .. } => Some(key),
        }
    }

    pub fn member(&self) -> PlainId {
        let (Self::Repair(from) | Self::Put { from, .. } | Self::Get { from, .. }) = *self;
        from
    }
}

/// Those of `script` in the order of their versions: by the clock, and then by the writer's id.
pub(super) fn puts_of(script: &[ScriptStep]) -> Vec<Action> {
    let steps = Vec::from_iter(sim::in_order(script).into_iter().map(|at| &script[at]));
    let put = |step: &ScriptStep| {
        step.action.of_overlay().filter(|it| matches!(it, Action::Put { .. })).cloned()
    };
    let mut puts = Vec::new();
    for together in
        steps.chunk_by(|one, next| one.at == next.at && put(one).and(put(next)).is_some())
    {
        let first = puts.len();
        puts.extend(together.iter().filter_map(|step| put(step)));
        puts[first..].sort_by_key(Action::member);
    }
    puts
}

impl OverlayAction for Action {
    fn actor(&self) -> Option<PlainId> {
        Some(self.member())
    }

    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }
}

impl From<Action> for sim::Action {
    fn from(action: Action) -> Self {
        Self::Overlay(Arc::new(action))
    }
}
