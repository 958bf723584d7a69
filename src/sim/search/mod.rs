//! The schedule search, which writes a script at random while it is being played.
//!
//! A step is a script's [`Action`], played by the same driver on the same kind of run as any
//! script. So a schedule is its own counterexample.

mod coverage;
mod moves;
mod settings;
mod shrink;
mod subject;
mod trial;

use std::sync::OnceLock;

pub(crate) use coverage::Coverage;
use rand::Rng;
use rustc_hash::FxHashSet;
pub(crate) use settings::{Fault, Grain, Search};
pub(crate) use subject::{Case, Profile, Searchable, Subject, Test};
pub(crate) use trial::Trial;

use super::measure::Metrics;
use super::random::{RunSeed, Stream};
use super::{Action, Outputs};
use crate::base::{Error, PlainId, Result, Time};
use moves::Mix;

/// The time from step to step while messages are held. At the first, what has a lifetime can expire
/// in mid-race. At the second, steps share a millisecond, and a clock that is set back reads less.
const PACES: [Time; 2] = [Schedule::USUAL_PACE, Time::from_micros(100)];

/// Something that the search holds a protocol to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Property {
    /// With its position among those that the checkers watch.
    Invariant(usize, &'static str),
    /// Once the faults stop, the ring becomes ideal and stays so.
    EventuallyIdeal,
}

/// A schedule, with all that it takes to play it again.
#[derive(Clone)]
pub(crate) struct Schedule {
    pub seed: u64,
    pub members: Vec<PlainId>,
    /// One of [`PACES`].
    pub pace: Time,
    pub steps: Vec<Action>,
}

pub(crate) struct Searcher<'a> {
    search: &'a Search,
    subject: &'a dyn Subject,
    profile: Profile,
    /// What stopped a run. No step is taken after that.
    failure: OnceLock<Error>,
}

impl Property {
    pub fn name(self) -> &'static str {
        match self {
            Self::Invariant(_, name) => name,
            Self::EventuallyIdeal => "EventuallyIdeal",
        }
    }
}

impl Schedule {
    pub const USUAL_PACE: Time = Time::from_secs(1);

    /// The same, as far as its first `length` steps.
    pub fn up_to(&self, length: usize) -> Self {
        Self { members: self.members.clone(), steps: self.steps[..length].to_vec(), ..*self }
    }
}

impl<'a> Searcher<'a> {
    pub fn new(search: &'a Search, subject: &'a dyn Subject, mut profile: Profile) -> Self {
        profile.stable_base.extend(&search.stable_base);
        Self { search, subject, profile, failure: OnceLock::new() }
    }

    /// Fails if any run so far had to be stopped, in which case what was found means nothing.
    pub fn check(&self) -> Result<()> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    /// Plays one random schedule. Returns each property that it broke, with its steps up to there.
    pub fn explore(&self, number: u64, coverage: &mut Coverage) -> Vec<(Property, Schedule)> {
        let trial = self.draw(number, coverage);
        trial
            .broken
            .iter()
            .map(|&(property, length)| (property, trial.played.up_to(length)))
            .collect()
    }

    /// The same as one repeat of a run.
    pub fn run(&self, number: u64) -> Result<Outputs> {
        let (mut coverage, mut metrics) = (Coverage::default(), Metrics::default());
        let trial = self.draw(number, &mut coverage);
        metrics.count("search.steps", coverage.steps);
        for case in self.all_cases() {
            metrics.count(&format!("search.met.{}", case.name), coverage.met(case));
        }
        self.check().map(|()| trial.finish(metrics))
    }

    /// The hard cases that this protocol can meet.
    pub fn cases(&self) -> impl Iterator<Item = Case> {
        let may_abandon =
            self.profile.abandons_requests || self.search.allows(Fault::FalseSuspicion);
        self.all_cases().filter(move |case| case.test != Test::Abandons || may_abandon)
    }

    fn all_cases(&self) -> impl Iterator<Item = Case> {
        self.profile.cases.iter().copied().chain(Case::OF_ANY_OVERLAY)
    }

    fn draw(&self, number: u64, coverage: &mut Coverage) -> Trial<'_> {
        let mut rng = RunSeed { seed: self.profile.seed, repeat: number }.generator(Stream::SEARCH);
        // The run's own seed, for such things as the phases of its timers. It is short enough to read.
        let seed = rng.next_u64() >> 44;
        let (grain, pace) = (self.search.grain_of(number), moves::pick(&mut rng, &PACES));
        let mut trial = self.start(self.blank(seed, pace));
        let (mut mix, mut met) = (Mix::draw(self, grain, rng), FxHashSet::default());
        while let Some(step) = mix.next_step(&trial) {
            met.extend(
                self.all_cases().filter(|&case| trial.meets(case, &step)).map(|case| case.name),
            );
            trial.play(step);
            mix.state = trial.world().state_hash();
            coverage.note_state(mix.state);
        }
        coverage.note_schedule(grain, trial.played.steps.len(), met);
        for step in [Action::ReleaseMessages, Action::StartTimers] {
            trial.attempt(step);
        }
        coverage.note_ending(&trial);
        trial
    }

    fn blank(&self, seed: u64, pace: Time) -> Schedule {
        Schedule { seed, members: self.profile.members.clone(), pace, steps: Vec::new() }
    }

    /// `blank` is a schedule of no steps.
    fn start(&self, blank: Schedule) -> Trial<'_> {
        Trial::new(self, self.subject.start(blank.seed, &blank.members), blank)
    }
}
