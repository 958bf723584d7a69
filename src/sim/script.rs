//! A scenario's `script`: what happens to the ring, and when.

use std::any::Any;
use std::borrow::Cow;
use std::fmt::Debug;
use std::sync::Arc;

use ron::value::RawValue;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use crate::base::{Count, Fraction, PlainId, Time, is_default};
use crate::protocol::TaskId;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ScriptStep {
    pub at: Time,
    pub action: Action,
}

/// An action that only one overlay has. The engine hands it to that overlay's checkers.
pub(crate) trait OverlayAction:
    Any + Debug + Send + Sync + std::panic::RefUnwindSafe
{
    /// The member that must be there for it.
    fn actor(&self) -> Option<PlainId>;

    fn equals(&self, other: &dyn Any) -> bool;
}

/// What a script calls a message, such as `Ping`. Each overlay has its own names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct MessageName(pub Cow<'static, str>);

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
    /// A member does one round of a maintenance task. The overlay has the name for it.
    #[serde(skip)]
    Task(TaskId, PlainId),
    #[serde(skip)]
    Overlay(Arc<dyn OverlayAction>),
    /// From here on, no message arrives and no timer fires until the script says so.
    HoldMessages,
    ReleaseMessages,
    /// The oldest such message arrives, once `skip` older ones have been passed over.
    Deliver {
        message: MessageName,
        from: PlainId,
        to: PlainId,
        #[serde(default, skip_serializing_if = "is_default")]
        skip: usize,
    },
    /// The sender of this request stops waiting for the reply.
    TimeOut {
        message: MessageName,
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

    /// The one node that this stops by its `id`.
    pub fn departing(&self) -> Option<PlainId> {
        match *self {
            Self::Crash { id, .. } | Self::Leave { id, .. } => id,
            _ => None,
        }
    }

    /// The one member that is to act.
    pub fn actor(&self) -> Option<PlainId> {
        match self {
            Self::Task(_, node) => Some(*node),
            Self::Overlay(action) => action.actor(),
            _ => None,
        }
    }

    /// This as an action of the overlay whose actions are `T`.
    pub fn of_overlay<T: OverlayAction>(&self) -> Option<&T> {
        let Self::Overlay(action) = self else { return None };
        (&**action as &dyn Any).downcast_ref()
    }
}

impl ScriptStep {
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
pub(crate) fn named_joiners(script: &[ScriptStep]) -> FxHashSet<PlainId> {
    let joins = script.iter().filter(|step| matches!(step.action, Action::Join { .. }));
    joins.filter_map(|step| step.action.who()).flat_map(Who::named).collect()
}

/// The positions of the steps in the order in which they happen.
pub(crate) fn in_order(script: &[ScriptStep]) -> Vec<usize> {
    let mut order: Vec<_> = (0..script.len()).collect();
    order.sort_unstable_by_key(|&position| (script[position].at, position));
    order
}

impl PartialEq for dyn OverlayAction {
    fn eq(&self, other: &Self) -> bool {
        self.equals(other)
    }
}

impl Serialize for MessageName {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        RawValue::from_ron(&self.0).map_err(ser::Error::custom)?.serialize(serializer)
    }
}

/// A name may have another inside it, and is the same however that is laid out.
impl<'de> Deserialize<'de> for MessageName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let written = Box::<RawValue>::deserialize(deserializer)?;
        let is_layout = |letter: char| letter.is_whitespace() || letter == ',';
        Ok(Self(written.trim().get_ron().replace(is_layout, "").into()))
    }
}
