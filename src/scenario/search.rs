//! A scenario as the subject of a search. Each schedule is played under a scenario of its own.

use super::Document;
use crate::base::{Count, Invalid, PlainId, Time, is_default};
use crate::overlays::Watch;
use crate::overlays::chord::inspect::{AnyWorld, Story};
use crate::overlays::chord::{self};
use crate::overlays::storage::Store;
use crate::sim::search::{Profile, Schedule, Search, Searchable, Searcher, Subject, Trial};
use crate::sim::{Lookups, Run};

const TIMEOUTS_IN_A_ROW: u32 = 20;

pub(crate) struct SearchSubject<'a> {
    search: &'a Search,
    /// What every schedule is played under, but for its seed and its members.
    pub(super) settings: Document,
    profile: Profile,
}

impl<'a> SearchSubject<'a> {
    pub fn new(document: &Document, search: &'a Search) -> Self {
        let (setup, settings) = (document.simulation().setup, document.for_schedules(search));
        let members = setup.starting_ids();
        let mut profile = Profile {
            seed: setup.seed,
            stable_base: setup.stable_slots().map(|slot| members[slot]).collect(),
            members,
            longest_wait: settings
                .routing
                .timeout
                .times(TIMEOUTS_IN_A_ROW * settings.routing.retries()),
            slowdown: 1,
            ..Profile::default()
        };
        settings.build_overlay().describe_to(&mut profile);
        Self { search, settings, profile }
    }

    pub fn searcher(&self) -> Searcher<'_> {
        Searcher::new(self.search, self, self.profile.clone())
    }

    /// Plays `schedule` once more, to note what each step changes.
    pub fn tell(&self, schedule: &Schedule) -> Story {
        let settings = self.settings_for(schedule.seed, &schedule.members);
        let run = settings.simulation().start(0, Watch::Metrics, AnyWorld::any);
        Story::of(Trial::new(&self.searcher(), run, schedule.up_to(0)), schedule)
    }

    pub(super) fn settings_for(&self, seed: u64, members: &[PlainId]) -> Document {
        let mut settings = Document { seed: Count(seed), ..self.settings.clone() };
        settings.ring.members = Some(members.to_vec());
        settings
    }

    /// A counterexample is an ordinary scenario with the settings that it was found under, so those
    /// must be valid too.
    fn validate(&self, members: &[PlainId]) -> Result<(), Invalid> {
        let settings = self.settings_for(self.profile.seed, members).without_returns();
        Document { duration: Some(Time::from_secs(3_600)), ..settings }.validate(1)
    }
}

impl Subject for SearchSubject<'_> {
    fn start(&self, seed: u64, members: &[PlainId]) -> Run<dyn Searchable> {
        self.settings_for(seed, members).simulation().start(0, Watch::Metrics, |world| world.any())
    }

    fn can_start_from(&self, members: &[PlainId]) -> bool {
        self.validate(members).is_ok()
    }
}

impl Document {
    pub(super) fn validate_schedules(&self, search: &Search) -> Result<(), Invalid> {
        Search::refuse(!is_default(&self.faults), "faults")?;
        let subject = SearchSubject::new(self, search);
        subject.validate(&subject.profile.members)?;
        if subject.profile.has_moves { Ok(()) } else { subject.searcher().require_a_step() }
    }

    /// The search decides all that happens, and when. A run of these settings never ends by itself.
    pub(super) fn for_schedules(&self, search: &Search) -> Self {
        let chord::Settings { ring, routing, maintenance, .. } =
            self.chord_in_force().for_search(search);
        let (faults, keys, network, warmup, defaults) = Default::default();
        Self {
            ring,
            routing,
            faults,
            maintenance,
            keys,
            network,
            warmup,
            defaults,
            repeats: Count(1),
            lookups: Lookups { count: Some(Count(0)), ..Lookups::default() },
            store: self.store.as_ref().map(Store::for_search),
            search: None,
            variant: None,
            duration: Some(Time::LIMIT),
            ..self.settings()
        }
    }

    /// Without the settings that would be refused where no machine returns.
    pub(super) fn without_returns(self) -> Self {
        Self {
            churn: None,
            store: self.store.map(|it| Store { keep_on_return: false, ..it }),
            ..self
        }
    }
}
