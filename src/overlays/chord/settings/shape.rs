//! Starting rings whose successors agree with their predecessors, and are wrong all the same.

use serde::{Deserialize, Serialize};

use crate::base::{Count, Invalid, require};

/// Nodes are dealt out in ring order, in turn, to the rings or the laps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Shape {
    #[default]
    Ideal,
    Split {
        rings: Count,
    },
    /// One cycle that goes round the circle several times.
    Loopy {
        laps: Count,
    },
}

impl Shape {
    pub fn validate(self, size: usize) -> Result<(), Invalid> {
        let cycles = self.cycles();
        require!(
            self == Self::Ideal || (2..=size / 2).contains(&cycles),
            "ring.start",
            "this needs at least two rings or laps, and two nodes for each; \
             there are {cycles} and {size} nodes"
        );
        Ok(())
    }

    /// The slot that follows `slot`, among `size`.
    pub fn after(self, slot: usize, size: usize) -> usize {
        let cycles = self.cycles();
        if slot + cycles < size { slot + cycles } else { (slot + self.shift()) % cycles }
    }

    pub fn before(self, slot: usize, size: usize) -> usize {
        let cycles = self.cycles();
        slot.checked_sub(cycles).unwrap_or_else(|| {
            let cycle = (slot + cycles - self.shift()) % cycles;
            cycle + (size - 1 - cycle) / cycles * cycles
        })
    }

    fn cycles(self) -> usize {
        match self {
            Self::Ideal => 1,
            Self::Split { rings: count } | Self::Loopy { laps: count } => count.0 as usize,
        }
    }

    /// How many rings or laps a walk moves on by as it passes zero.
    fn shift(self) -> usize {
        usize::from(matches!(self, Self::Loopy { .. }))
    }
}
