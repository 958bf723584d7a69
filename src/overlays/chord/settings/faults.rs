//! A scenario's `faults` section: damage done to the ring before the run starts.

use serde::{Deserialize, Serialize};

use crate::base::{Count, Fraction, PlainId, is_default};
use crate::sim::start::Failures;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Faults {
    pub crashed: Fraction,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub crashed_ids: Vec<PlainId>,
    /// Still members, but silent.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unreachable_ids: Vec<PlainId>,
    /// Lists skip the crashed, so that only fingers point at them.
    pub successors_repaired: bool,
    pub missing_fingers: Fraction,
    /// Such a finger names the right id, at an address that nobody has.
    #[serde(skip_serializing_if = "is_default")]
    pub dead_fingers: Fraction,
    /// Those at which fingers may be missing or dead. `None` is all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub levels: Option<Vec<Count>>,
    /// The share of machines that joined after the fingers were built.
    pub newcomers: Fraction,
}

impl Faults {
    pub fn damages(&self, level: u32) -> bool {
        self.levels.as_ref().is_none_or(|levels| levels.contains(&Count(level.into())))
    }

    /// The part that is not about Chord's tables.
    pub fn failures(&self) -> Failures<'_> {
        let Self { crashed, ref crashed_ids, ref unreachable_ids, .. } = *self;
        Failures {
            crashed,
            crashed_ids,
            unreachable_ids,
            has_dead_pointers: self.dead_fingers.0 > 0.0,
        }
    }
}
