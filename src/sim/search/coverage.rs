//! What a search reached, which is all that a clean one can speak for.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Case, Grain, Trial};

/// Past this many, states are counted from a sample.
const MOST_STATES_KEPT: usize = 1 << 21;

#[derive(Default)]
pub(crate) struct Coverage {
    pub by_operations: u64,
    pub by_messages: u64,
    pub steps: u64,
    /// The schedules that ended in a ring that became ideal and stayed so.
    pub healed: u64,
    /// Those of them in which a checker never settled, and so did not judge to the end.
    pub unsettled: u64,
    /// Those whose faults turned out to break an assumption.
    pub assumptions_broken: u64,
    /// By the case's name.
    met: FxHashMap<&'static str, u64>,
    /// The hashes of the states that were seen, of those that have `sampling` leading zeros. No
    /// figure depends on their order.
    states: FxHashSet<u64>,
    sampling: u32,
}

impl Coverage {
    pub fn schedules(&self) -> u64 {
        self.by_operations + self.by_messages
    }

    /// The schedules in which `case` arose.
    pub fn met(&self, case: Case) -> u64 {
        self.met.get(case.name).copied().unwrap_or(0)
    }

    pub fn states(&self) -> u64 {
        (self.states.len() as u64) << self.sampling
    }

    pub fn are_states_exact(&self) -> bool {
        self.sampling == 0
    }

    pub fn pool(&mut self, other: Self) {
        self.by_operations += other.by_operations;
        self.by_messages += other.by_messages;
        self.steps += other.steps;
        self.healed += other.healed;
        self.unsettled += other.unsettled;
        self.assumptions_broken += other.assumptions_broken;
        other.met.into_iter().for_each(|(case, more)| *self.met.entry(case).or_default() += more);
        self.sample_states(other.sampling);
        other.states.into_iter().for_each(|state| self.note_state(state));
    }

    /// `met` names the cases that its steps met.
    pub(super) fn note_schedule(
        &mut self,
        grain: Grain,
        steps: usize,
        met: FxHashSet<&'static str>,
    ) {
        self.by_operations += u64::from(grain == Grain::Operations);
        self.by_messages += u64::from(grain == Grain::Messages);
        self.steps += steps as u64;
        met.into_iter().for_each(|case| *self.met.entry(case).or_default() += 1);
    }

    pub(super) fn note_ending(&mut self, trial: &Trial<'_>) {
        self.healed += u64::from(trial.has_healed == Some(true));
        self.unsettled += u64::from(trial.is_unsettled());
        self.assumptions_broken += u64::from(trial.world().findings().has_broken_assumption());
    }

    pub(super) fn note_state(&mut self, state: u64) {
        if state.leading_zeros() >= self.sampling && self.states.insert(state) {
            while self.states.len() > MOST_STATES_KEPT {
                self.sample_states(self.sampling + 1);
            }
        }
    }

    fn sample_states(&mut self, sampling: u32) {
        if sampling > self.sampling {
            self.sampling = sampling;
            self.states.retain(|state| state.leading_zeros() >= sampling);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sim::random::scramble;

    #[test]
    fn too_many_states_to_keep_are_estimated_closely() {
        let (mut coverage, count) = (Coverage::default(), MOST_STATES_KEPT as u64 + 1_000);
        (0..count).chain(0..1_000).for_each(|state| coverage.note_state(scramble(state)));
        assert!(!coverage.are_states_exact());
        assert!(coverage.states().abs_diff(count) < count / 200, "{}", coverage.states());
    }
}
