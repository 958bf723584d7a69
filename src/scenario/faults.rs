//! A scenario's `faults` section: damage done to the ring before the run starts.

use serde::{Deserialize, Serialize};

use crate::base::{Count, Fraction, PlainId, is_default};
use crate::overlays::chord;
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
    pub successors_repaired: bool,
    pub missing_fingers: Fraction,
    #[serde(skip_serializing_if = "is_default")]
    pub dead_fingers: Fraction,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub levels: Option<Vec<Count>>,
    pub newcomers: Fraction,
    /// The share of machines that give false answers.
    #[serde(skip_serializing_if = "is_default")]
    pub liars: Fraction,
}

impl Faults {
    /// The part that is about Chord's tables.
    pub fn of_tables(&self) -> chord::settings::Faults {
        let Self { successors_repaired, missing_fingers, dead_fingers, newcomers, .. } = *self;
        let levels = self.levels.clone();
        chord::settings::Faults {
            successors_repaired,
            missing_fingers,
            dead_fingers,
            levels,
            newcomers,
        }
    }

    /// The part that is the engine's.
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
