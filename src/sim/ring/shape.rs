//! Starting rings whose successors agree with their predecessors, and are wrong all the same.

use serde::{Deserialize, Serialize};

use crate::error::{Invalid, require};
use crate::value::Count;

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
        let strands = self.strands();
        require!(
            self == Self::Ideal || (2..=size / 2).contains(&strands),
            "ring.start",
            "this needs at least two rings or laps, and two nodes for each; \
             there are {strands} and {size} nodes"
        );
        Ok(())
    }

    /// The slot that follows `slot`, among `size`.
    pub(super) fn after(self, slot: usize, size: usize) -> usize {
        let strands = self.strands();
        if slot + strands < size { slot + strands } else { (slot + self.twist()) % strands }
    }

    pub(super) fn before(self, slot: usize, size: usize) -> usize {
        let strands = self.strands();
        slot.checked_sub(strands).unwrap_or_else(|| {
            let strand = (slot + strands - self.twist()) % strands;
            strand + (size - 1 - strand) / strands * strands
        })
    }

    fn strands(self) -> usize {
        match self {
            Self::Ideal => 1,
            Self::Split { rings: count } | Self::Loopy { laps: count } => count.0 as usize,
        }
    }

    /// How many strands a walk moves on by as it passes zero.
    fn twist(self) -> usize {
        usize::from(matches!(self, Self::Loopy { .. }))
    }
}
