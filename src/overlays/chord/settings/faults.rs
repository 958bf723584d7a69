//! The part of a scenario's `faults` section that damages the starting tables.

use crate::base::{Count, Fraction};

#[derive(Clone, Default)]
pub(crate) struct Faults {
    /// Lists skip the crashed, so that only fingers point at them.
    pub successors_repaired: bool,
    pub missing_fingers: Fraction,
    /// Such a finger names the right id, at an address that nobody has.
    pub dead_fingers: Fraction,
    /// Those at which fingers may be missing or dead. `None` is all.
    pub levels: Option<Vec<Count>>,
    /// The share of machines that joined after the fingers were built.
    pub newcomers: Fraction,
}

impl Faults {
    pub fn damages(&self, level: u32) -> bool {
        self.levels.as_ref().is_none_or(|levels| levels.contains(&Count(level.into())))
    }
}
