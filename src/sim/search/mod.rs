//! The schedule search: a chooser that writes a script at random while it is being played.
//!
//! A step is a script's [`Action`], played by the same director on the same run as any cue. So a
//! schedule is its own counterexample, and a layer joins in by offering moves and findings.

mod moves;
mod reach;
mod settings;
mod shrink;
mod stage;
mod story;

pub(crate) use reach::{Case, Reach};
pub(crate) use settings::{Fault, Grain, Search};
pub(crate) use story::{Change, Entry, Story};

use rand::Rng;

use super::measure::Tally;
use super::monitor::Invariant;
use super::random::{Concern, Luck};
use super::ring::Placement;
use super::run::Run;
use super::{Action, Keys, Lookups, Maintenance, Network, Outputs, Ring, Setup};
use crate::id::{Id, PlainId, with_id_type};
use crate::node::lookup::Routing;
use crate::time::Time;
use crate::value::Count;
use moves::Mix;
use stage::Stage;

/// The time from step to step while messages are held. At the first, what has a lifetime can expire
/// in mid-race. At the second, steps share a millisecond, and a clock that is set back reads less.
const PACES: [Time; 2] = [Schedule::USUAL_PACE, Time::from_micros(100)];

/// Something that the search holds a protocol to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Property {
    Invariant(Invariant),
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

/// The settings that schedules are played under. The search decides when things happen, so every
/// length of time is the default one.
pub(crate) struct Staging {
    pub network: Network,
    pub routing: Routing,
    pub lookups: Lookups,
    pub maintenance: Maintenance,
}

pub(crate) struct Searcher<'a> {
    setup: &'a Setup<'a>,
    pub search: &'a Search,
    pub staging: Staging,
    members: Vec<PlainId>,
    base: Vec<PlainId>,
}

impl Property {
    pub fn name(self) -> String {
        match self {
            Self::Invariant(invariant) => invariant.name(),
            Self::EventuallyIdeal => "EventuallyIdeal".to_owned(),
        }
    }
}

impl Schedule {
    pub const USUAL_PACE: Time = Time::from_secs(1);

    /// The same, as far as its first `length` steps.
    fn up_to(&self, length: usize) -> Self {
        Self { members: self.members.clone(), steps: self.steps[..length].to_vec(), ..*self }
    }
}

impl<'a> Searcher<'a> {
    /// `setup` has a protocol.
    pub fn new(setup: &'a Setup<'a>, search: &'a Search) -> Self {
        let (ring, space) = (setup.ring, setup.ring.space());
        let maintenance = setup.maintenance.expect("a valid search has a protocol");
        let members: Vec<_> = with_id_type!(space, I => {
            let ids = Placement::<I>::new(ring, setup.luck(0)).ids;
            ids.into_iter().map(|id| space.plain(id)).collect()
        });
        let spread = maintenance.base_slots(ring).map(|slot| members[slot]);
        let base = spread.chain(search.stable_base.iter().copied()).collect();
        let staging = Staging::new(&setup.routing_in_force(), maintenance, search);
        Self { setup, search, staging, members, base }
    }

    /// Plays one random schedule. Returns each property that it broke, with its steps up to there.
    pub fn explore(&self, number: u64, reach: &mut Reach) -> Vec<(Property, Schedule)> {
        with_id_type!(self.setup.ring.space(), I => {
            self.draw::<I, _>(number, reach, |stage| {
                let hit = |&(property, length)| (property, stage.played.up_to(length));
                stage.broken.iter().map(hit).collect()
            })
        })
    }

    /// The same as one repeat of a run.
    pub(super) fn run(&self, number: u64) -> Outputs {
        let (mut reach, mut tally) = (Reach::default(), Tally::default());
        let (digest, findings) = with_id_type!(self.setup.ring.space(), I => {
            self.draw::<I, _>(number, &mut reach, |stage| stage.finish(&mut tally))
        });
        reach.add_to(&mut tally);
        Outputs { tally, digest, timeline: None, findings }
    }

    /// The hard cases that this protocol can meet.
    pub fn cases(&self) -> impl Iterator<Item = Case> {
        Case::ALL.into_iter().filter(|case| case.applies(self))
    }

    /// The ring that starts with `members`.
    pub fn ring(&self, members: &[PlainId]) -> Ring {
        let Ring { bits, successors, .. } = *self.setup.ring;
        Ring { bits, successors, members: Some(members.to_vec()), ..Ring::default() }
    }

    pub fn members(&self) -> &[PlainId] {
        &self.members
    }

    /// Whether any member of the starting ring may depart.
    fn can_fail(&self) -> bool {
        with_id_type!(self.setup.ring.space(), I => {
            self.on_stage::<I, _>(self.blank(0, Schedule::USUAL_PACE), |mut stage| {
                let departures = |&id| [Action::crash(id), Action::leave(id)];
                self.members.iter().flat_map(departures).any(|step| stage.admit(step).is_some())
            })
        })
    }

    fn draw<I: Id, T>(
        &self,
        number: u64,
        reach: &mut Reach,
        conclude: impl FnOnce(Stage<'_, I>) -> T,
    ) -> T {
        let mut rng = Luck { seed: self.setup.seed, repeat: number }.stream(Concern::Search);
        // The world's own luck, such as the phases of its timers. It is short enough to read.
        let seed = rng.next_u64() >> 44;
        let (grain, pace) = (self.search.grain_of(number), moves::pick(&mut rng, &PACES));
        self.on_stage::<I, _>(self.blank(seed, pace), |mut stage| {
            let mut mix = Mix::draw(self, grain, rng);
            let mut met = Vec::new();
            while let Some(step) = mix.next_step(&mut stage) {
                met.extend(Case::met_by(&stage, &step));
                stage.play(step);
                mix.state = reach.note_state(stage.world());
            }
            reach.note_schedule(grain, &stage, &met);
            for step in [Action::ReleaseMessages, Action::StartTimers] {
                stage.attempt(step);
            }
            reach.note_ending(&stage);
            conclude(stage)
        })
    }

    fn blank(&self, seed: u64, pace: Time) -> Schedule {
        Schedule { seed, members: self.members.clone(), pace, steps: Vec::new() }
    }

    /// Hands `act` the ideal ring that `blank`, a schedule of no steps, starts from.
    fn on_stage<I: Id, T>(&self, blank: Schedule, act: impl FnOnce(Stage<'_, I>) -> T) -> T {
        let Staging { network, routing, lookups, maintenance } = &self.staging;
        let setup = Setup {
            seed: blank.seed,
            ring: &self.ring(&blank.members),
            keys: &Keys::default(),
            network,
            routing,
            lookups,
            maintenance: Some(maintenance),
            search: None,
            warmup: Time::ZERO,
            duration: Some(Time::LIMIT),
            ..*self.setup
        };
        act(Stage::new(self, Run::new(&setup, setup.luck(0), &mut ()), blank))
    }
}

impl Staging {
    fn new(routing: &Routing, maintenance: &Maintenance, search: &Search) -> Self {
        let Routing { timeout, deadline, .. } = Routing::default();
        let period = Maintenance::default().stabilize;
        Self {
            network: Network::default(),
            routing: Routing { timeout, deadline, ..routing.clone() },
            lookups: Lookups { count: Some(Count(0)), ..Lookups::default() },
            maintenance: Maintenance {
                stabilize: period,
                fix_fingers: period,
                check_predecessor: None,
                strong_stabilize: maintenance.strong_stabilize.and(Some(period)),
                sample: maintenance.sample.and(Some(period)),
                stable_base: false,
                timers: false,
                judge_false_suspicion: search.allows(Fault::FalseSuspicion),
                ..maintenance.clone()
            },
        }
    }
}
