//! Cutting a schedule down until no single step or node can go.
//!
//! A step that an earlier cut has made impossible is passed over, so a join takes with it all that
//! the joiner did, and a request its reply.

use super::{Property, Schedule, Searcher};

use crate::sim::Action;

/// Two steps can often go where neither can alone. Trying that costs the square of the length.
const LONGEST_TRIED_IN_PAIRS: usize = 30;

impl Schedule {
    /// Smaller is easier to read.
    pub fn size(&self) -> (usize, usize, bool, usize) {
        let held = self.hold().map_or(0, |hold| self.steps.len() - hold);
        (self.steps.len(), self.members.len(), self.pace != Self::USUAL_PACE, held)
    }

    fn hold(&self) -> Option<usize> {
        self.steps.iter().position(|step| *step == Action::HoldMessages)
    }

    fn edited(&self, edit: impl FnOnce(&mut Self)) -> Self {
        let mut copy = self.clone();
        edit(&mut copy);
        copy
    }
}

impl Searcher<'_> {
    /// `schedule` breaks `property`, and so does the result.
    pub fn shrink(&self, property: Property, mut schedule: Schedule) -> Schedule {
        loop {
            let before = schedule.size();
            self.drop_steps(property, &mut schedule);
            while let Some(smaller) = self.first_smaller(property, &schedule) {
                schedule = smaller;
            }
            if schedule.size() == before {
                return schedule;
            }
        }
    }

    /// Drops long stretches first, and single steps last.
    fn drop_steps(&self, property: Property, schedule: &mut Schedule) {
        let halves = |&length: &usize| (length > 1).then_some(length / 2);
        for length in std::iter::successors(Some(schedule.steps.len().div_ceil(2)), halves) {
            let mut start = 0;
            while start + length <= schedule.steps.len() {
                let cut = schedule.edited(|it| drop(it.steps.drain(start..start + length)));
                match self.replay(property, &cut) {
                    Some(shorter) => *schedule = shorter,
                    None => start += length,
                }
            }
        }
    }

    /// Tries fewer members, the usual pace, whole operations for held messages, and pairs of steps.
    fn first_smaller(&self, property: Property, schedule: &Schedule) -> Option<Schedule> {
        let (members, length) = (&schedule.members, schedule.steps.len());
        let without_member = (0..members.len())
            .filter(|&at| members.len() > 1 && !self.profile.stable_base.contains(&members[at]))
            .map(|at| schedule.edited(|it| _ = it.members.remove(at)))
            .filter(|it| self.subject.can_start_from(&it.members));
        let unhurried = (schedule.pace != Schedule::USUAL_PACE)
            .then(|| schedule.edited(|it| it.pace = Schedule::USUAL_PACE));
        let held_later = schedule.hold().into_iter().flat_map(|hold| {
            (hold + 1..length)
                .map(move |at| schedule.edited(|it| it.steps[hold..=at].rotate_left(1)))
        });
        let paired = if length <= LONGEST_TRIED_IN_PAIRS { length } else { 0 };
        let pairs = (0..paired).flat_map(|second| (0..second).map(move |first| [second, first]));
        let without_pair =
            pairs.map(|pair| schedule.edited(|it| _ = pair.map(|at| it.steps.remove(at))));
        let candidates = without_member.chain(unhurried).chain(held_later).chain(without_pair);
        candidates
            .filter_map(|it| self.replay(property, &it))
            .find(|it| it.size() < schedule.size())
    }

    /// The steps of `schedule` that can be taken, up to the one that breaks `property`, if one does.
    pub fn replay(&self, property: Property, schedule: &Schedule) -> Option<Schedule> {
        let mut trial = self.start(schedule.up_to(0));
        schedule.steps.iter().find_map(|step| {
            trial.attempt(step.clone());
            let &(_, length) = trial.broken.iter().find(|(broken, _)| *broken == property)?;
            Some(trial.played.up_to(length))
        })
    }
}
