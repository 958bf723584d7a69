//! The overlay of a scenario, as the subject of a search.

use super::chord::inspect::{AnyWorld, Story};
use super::chord::{self, SearchSettings};
use super::{Setup, start};
use crate::error::Invalid;
use crate::id::PlainId;
use crate::sim::search::{Schedule, Search, Searchable, Searcher, Subject, Trial};
use crate::sim::{Control, Run};
use crate::time::Time;
use crate::value::is_default;

/// Over links a timeout outlasts a round, and giving up on a handshake takes six.
const SLOWDOWN_OVER_LINKS: usize = 6;
/// For a task of a user's protocol. Some schedules do without it, since it may hide a flaw.
const OWN_TASK_WEIGHTS: &[usize] = &[0, 4, 16, 32];

pub(crate) struct SearchSubject<'a> {
    setup: Setup<'a>,
    search: &'a Search,
    pub settings: SearchSettings,
}

impl<'a> SearchSubject<'a> {
    pub fn new(setup: Setup<'a>, search: &'a Search) -> Self {
        Self { setup, search, settings: SearchSettings::new(&setup.in_force(), search) }
    }

    pub fn searcher(&self) -> Searcher<'_> {
        let mut profile = self.settings.profile(&self.setup);
        profile.has_moves = !is_default(self.setup.rings);
        if self.setup.rings.links.is_some() {
            profile.slowdown = SLOWDOWN_OVER_LINKS;
        }
        if let Some(custom) = self.setup.custom {
            if !custom.is_over_chord() {
                (profile.tasks, profile.cases, profile.abandons_requests) = Default::default();
            }
            profile
                .tasks
                .extend(custom.periods().into_iter().map(|(task, _)| (task, OWN_TASK_WEIGHTS)));
        }
        profile.hides_requests = self.setup.custom.is_some() || self.setup.is_program;
        Searcher::new(self.search, self, profile)
    }

    /// A counterexample is an ordinary scenario with the settings that it was found under, so those
    /// must be valid too.
    pub fn validate(&self) -> Result<(), Invalid> {
        let ring = self.settings.ring(&self.setup.engine().starting_ids());
        let chord = self.settings.setup(&self.setup, &ring, self.setup.seed);
        let duration = Some(Time::from_secs(3_600));
        super::validate(
            &self.setup.with(chord::Setup { duration, same_address: false, ..chord }),
            1,
        )?;
        if self.setup.has_layers() { Ok(()) } else { self.searcher().require_a_step() }
    }

    /// Plays `schedule` once more, to note what each step changes.
    pub fn tell(&self, schedule: &Schedule) -> Story {
        let run = self.run(schedule.seed, &schedule.members, AnyWorld::any);
        Story::of(Trial::new(&self.searcher(), run, schedule.up_to(0)), schedule)
    }

    fn run<W: Control + ?Sized>(
        &self,
        seed: u64,
        members: &[PlainId],
        upcast: fn(AnyWorld) -> Box<W>,
    ) -> Run<W> {
        let ring = self.settings.ring(members);
        let setup = self.setup.with(self.settings.setup(&self.setup, &ring, seed));
        start(&setup, 0, false, upcast)
    }
}

impl Subject for SearchSubject<'_> {
    fn start(&self, seed: u64, members: &[PlainId]) -> Run<dyn Searchable> {
        self.run(seed, members, |world| world.any())
    }

    fn can_start_from(&self, members: &[PlainId]) -> bool {
        let is_lost =
            |id| self.setup.engine().starting_ids().contains(&id) && !members.contains(&id);
        !self.setup.rings.named_nodes().any(|(_, id)| is_lost(id))
            && (!self.setup.runs_chord()
                || self.settings.maintenance.validate(&self.settings.ring(members)).is_ok())
    }
}
