//! A scenario's `script`: what happens to the ring, and when.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::id::PlainId;
use crate::node::MessageKind;
use crate::node::upkeep::Chore;
use crate::sim::rings::{inbox, links, topics};
use crate::time::Time;
use crate::value::{Count, Fraction, is_default};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Cue {
    pub at: Time,
    pub action: Action,
}

/// The machines that an action is about.
#[derive(Clone, Copy, Default)]
pub(crate) struct Who<'a> {
    id: Option<PlainId>,
    ids: &'a [PlainId],
    pub count: Option<Count>,
    pub fraction: Option<Fraction>,
    /// Clockwise from the first id to the second, both included.
    pub arc: Option<(PlainId, PlainId)>,
}

/// Gives the fields of [`Who`] to each action that picks machines. Flattening a struct into them
/// would cost errors their positions.
macro_rules! actions {
    ($($picking:ident { $($extra:tt)* }),+; $($plain:tt)+) => {
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(deny_unknown_fields)]
        pub(crate) enum Action {
            $($picking {
                #[serde(default, skip_serializing_if = "Option::is_none")]
                id: Option<PlainId>,
                #[serde(default, skip_serializing_if = "Vec::is_empty")]
                ids: Vec<PlainId>,
                #[serde(default, skip_serializing_if = "Option::is_none")]
                count: Option<Count>,
                #[serde(default, skip_serializing_if = "Option::is_none")]
                fraction: Option<Fraction>,
                #[serde(default, skip_serializing_if = "Option::is_none")]
                arc: Option<(PlainId, PlainId)>,
                $($extra)*
            },)+
            $($plain)+
        }

        impl Action {
            pub fn who(&self) -> Option<Who<'_>> {
                match *self {
                    $(Self::$picking { id, ref ids, count, fraction, arc, .. })|+ => {
                        Some(Who { id, ids, count, fraction, arc })
                    }
                    _ => None,
                }
            }
        }
    };
}

actions! {
    Join {
        /// The member that the joiners are handed, in place of a random one.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        via: Option<PlainId>,
    },
    Leave {},
    Crash {},
    Suspend { lasting: Time },
    Partition {};

    /// Joins, evenly spaced.
    FlashCrowd { count: Count, over: Time },
    Heal,
    StopChurn,
    StartLookups,
    StartTimers,
    Stabilize(PlainId),
    Reconcile(PlainId),
    Update(PlainId),
    Flush(PlainId),
    FixFingers(PlainId),
    Links(links::Action),
    Topics(topics::Action),
    Inbox(inbox::Action),
    StrongStabilize(PlainId),
    Sample(PlainId),
    /// From here on, no message arrives and no timer fires until the script says so.
    HoldMessages,
    ReleaseMessages,
    /// The oldest such message arrives, once `skip` older ones have been passed over.
    Deliver {
        message: MessageKind,
        from: PlainId,
        to: PlainId,
        #[serde(default, skip_serializing_if = "is_default")]
        skip: usize,
    },
    /// The sender of this request stops waiting for the reply.
    TimeOut {
        message: MessageKind,
        from: PlainId,
        to: PlainId,
        #[serde(default, skip_serializing_if = "is_default")]
        skip: usize,
    },
    /// A node's timer that waits for no reply fires.
    Wake {
        id: PlainId,
        #[serde(default, skip_serializing_if = "is_default")]
        skip: usize,
    },
}

impl Action {
    pub fn join(id: PlainId, via: PlainId) -> Self {
        let (id, via) = (Some(id), Some(via));
        Self::Join { id, ids: Vec::new(), count: None, fraction: None, arc: None, via }
    }

    pub fn crash(id: PlainId) -> Self {
        Self::Crash { id: Some(id), ids: Vec::new(), count: None, fraction: None, arc: None }
    }

    pub fn leave(id: PlainId) -> Self {
        Self::Leave { id: Some(id), ids: Vec::new(), count: None, fraction: None, arc: None }
    }

    /// The action that has `node` do `chore`, if there is one.
    pub fn of_chore(node: PlainId, chore: Chore) -> Option<Self> {
        match chore {
            Chore::Stabilize => Some(Self::Stabilize(node)),
            Chore::Reconcile => Some(Self::Reconcile(node)),
            Chore::Update => Some(Self::Update(node)),
            Chore::CheckPredecessor => Some(Self::Flush(node)),
            Chore::FixFingers => Some(Self::FixFingers(node)),
            Chore::StrongStabilize => Some(Self::StrongStabilize(node)),
            Chore::Sample => Some(Self::Sample(node)),
            Chore::FillFingers => None,
        }
    }

    /// The one node that this stops by its `id`.
    pub fn departing(&self) -> Option<PlainId> {
        match *self {
            Self::Crash { id, .. } | Self::Leave { id, .. } => id,
            _ => None,
        }
    }

    /// The node that is to do a single operation, and the operation.
    pub fn chore(&self) -> Option<(PlainId, Chore)> {
        match *self {
            Self::Stabilize(node) => Some((node, Chore::Stabilize)),
            Self::Reconcile(node) => Some((node, Chore::Reconcile)),
            Self::Update(node) => Some((node, Chore::Update)),
            Self::Flush(node) => Some((node, Chore::CheckPredecessor)),
            Self::FixFingers(node) => Some((node, Chore::FixFingers)),
            Self::StrongStabilize(node) => Some((node, Chore::StrongStabilize)),
            Self::Sample(node) => Some((node, Chore::Sample)),
            _ => None,
        }
    }

    /// The one member that is to act.
    pub fn actor(&self) -> Option<PlainId> {
        match self {
            Self::Links(action) => Some(action.ends().0),
            Self::Topics(action) => Some(action.actor()),
            Self::Inbox(action) => action.actor(),
            _ => self.chore().map(|(node, _)| node),
        }
    }
}

impl Cue {
    /// When the last thing that it sets off starts.
    pub fn until(&self) -> Time {
        match self.action {
            Action::FlashCrowd { over, .. } => self.at + over,
            Action::Suspend { lasting, .. } => self.at + lasting,
            _ => self.at,
        }
    }
}

impl<'a> Who<'a> {
    pub fn named(self) -> impl Iterator<Item = PlainId> + use<'a> {
        self.id.into_iter().chain(self.ids.iter().copied())
    }

    pub fn is_by_name(self) -> bool {
        self.named().next().is_some()
    }

    /// How many it asks for, out of `candidates`. An arc alone asks for all in it.
    pub fn how_many(self, candidates: usize) -> usize {
        let counted = self.count.map(|count| count.0 as usize);
        counted.or(self.fraction.map(|fraction| fraction.of(candidates))).unwrap_or(candidates)
    }
}

/// The ids that `script` has join by name.
pub(in crate::sim) fn named_joiners(script: &[Cue]) -> BTreeSet<PlainId> {
    let joins = script.iter().filter(|cue| matches!(cue.action, Action::Join { .. }));
    joins.filter_map(|cue| cue.action.who()).flat_map(Who::named).collect()
}

/// The positions of the cues in the order in which they happen.
pub(super) fn in_order(script: &[Cue]) -> Vec<usize> {
    let mut order: Vec<_> = (0..script.len()).collect();
    order.sort_by_key(|&position| script[position].at);
    order
}
