//! One run, played a step at a time, and the rules for which steps may be taken.

use super::{Case, Fault, Property, Schedule, Searchable, Searcher, Test};
use crate::base::{PlainId, Time};
use crate::sim::driver::{Held, HeldTimer, Holding};
use crate::sim::measure::Metrics;
use crate::sim::{Action, Control, Outputs, Run};

/// Enough for twenty timeouts in a row.
const TIME_FOR_AN_OPERATION: Time = Time::from_secs(10);
/// Every timer of every node fires within this, and its operation ends.
const ROUND: Time = Time::from_secs(31);
/// A change travels a node a round, and each node has several pointers and a join to put right.
const ROUNDS_PER_NODE: usize = 5;
const SPARE_ROUNDS: usize = 10;
/// A ring that is ideal by then has this many more for its checkers to settle.
const ROUNDS_TO_SETTLE: usize = 60;

pub(crate) struct Trial<'a, W: ?Sized = dyn Searchable> {
    pub(super) searcher: &'a Searcher<'a>,
    run: Run<W>,
    /// What has been played so far.
    pub(super) played: Schedule,
    /// Each property that has broken, with the number of steps that it took.
    pub(super) broken: Vec<(Property, usize)>,
    /// Whether the ring became ideal, once the timers have been started.
    pub(super) has_healed: Option<bool>,
    departed: Vec<PlainId>,
}

impl<'a, W: Control + ?Sized> Trial<'a, W> {
    /// `run` is the subject's start for `blank`, a schedule of no steps.
    pub fn new(searcher: &'a Searcher<'a>, run: Run<W>, blank: Schedule) -> Self {
        let (broken, departed) = Default::default();
        let mut trial = Self { searcher, run, played: blank, broken, has_healed: None, departed };
        trial.wait(TIME_FOR_AN_OPERATION);
        trial
    }

    pub fn world(&self) -> &W {
        &self.run.world
    }

    /// Plays an admitted step, and lets time pass until the next is due.
    pub fn play(&mut self, step: Action) {
        self.departed.extend(step.departing());
        self.run.play(&step);
        if step == Action::StartTimers {
            self.has_healed = Some(self.heal());
        } else if self.holding().is_on {
            self.wait(self.played.pace);
        } else {
            self.wait(TIME_FOR_AN_OPERATION + self.searcher.profile.longest_wait);
        }
        self.played.steps.push(step);
        self.note_broken_properties();
    }

    pub(super) fn holding(&self) -> &Holding {
        self.run.holding()
    }

    /// Whether a checker still has promises to judge, and nothing has been found to explain that.
    pub(super) fn is_unsettled(&self) -> bool {
        self.is_ring_sound() && !self.world().are_checkers_settled()
    }

    fn is_ring_sound(&self) -> bool {
        let harmless = &self.searcher.profile.harmless_to_the_ring;
        let mut found = self.world().findings().found.iter();
        found.all(|it| it.invariant.as_deref().is_some_and(|name| harmless.contains(&name)))
    }

    /// Runs on the nodes' own timers, until the ring has been ideal for a whole round or has had
    /// all the rounds that it could need.
    fn heal(&mut self) -> bool {
        let rounds = SPARE_ROUNDS + ROUNDS_PER_NODE * self.world().ids_taken();
        let rounds = rounds * self.searcher.profile.slowdown;
        for round in 1.. {
            let start = self.world().now();
            self.wait(ROUND);
            if self.world().ideal_since().is_some_and(|since| since <= start) {
                if !self.is_unsettled() || round >= rounds + ROUNDS_TO_SETTLE {
                    return true;
                }
            } else if round >= rounds {
                break;
            }
        }
        // A ring that keeps falling out of the ideal is stopped while it is out.
        (0..ROUND.micros() / 1_000).all(|_| {
            let is_ideal = self.world().ideal_since().is_some();
            is_ideal.then(|| self.wait(Time::from_millis(1))).is_some()
        })
    }

    fn wait(&mut self, span: Time) {
        if let Err(error) = self.searcher.check().and_then(|()| self.run.wait(span)) {
            self.searcher.failure.get_or_init(|| error);
        }
    }

    fn note_broken_properties(&mut self) {
        self.run.world.check();
        let (findings, steps) = (self.run.world.findings(), self.played.steps.len());
        let property = |name: &str| {
            let position = findings.watched.iter().position(|&watched| watched == name)?;
            Some(Property::Invariant(position, findings.watched[position]))
        };
        // What follows a broken assumption does not count.
        let breaches = findings.found.iter().map_while(|it| property(it.invariant.as_deref()?));
        self.broken.extend(breaches.skip(self.broken.len()).map(|property| (property, steps)));
        if self.has_healed == Some(false) && findings.found.is_empty() {
            self.broken.push((Property::EventuallyIdeal, steps));
        }
    }
}

impl Trial<'_> {
    /// `step`, if it can be taken now. A join through a member that has gone goes through another.
    pub(super) fn admit(&self, step: Action) -> Option<Action> {
        let (search, world, holding) = (self.searcher.search, self.world(), self.holding());
        let is_allowed = match step {
            _ if world.findings().has_broken_assumption() || self.has_healed.is_some() => false,
            _ if self.searcher.failure.get().is_some() => false,
            Action::Join { id: Some(id), via: Some(via), .. } => return self.admit_join(id, via),
            Action::Crash { id: Some(id), .. } => search.allows(Fault::Crash) && self.may_go(id),
            Action::Leave { id: Some(id), .. } => search.allows(Fault::Leave) && self.may_go(id),
            Action::HoldMessages => !holding.is_on,
            Action::ReleaseMessages => holding.is_on,
            // A ring that has broken an invariant is not expected to heal.
            Action::StartTimers => !holding.is_on && self.is_ring_sound(),
            Action::Task(_, id) => world.member(id).is_some(),
            Action::Overlay(_) => world.allows(&step),
            _ => match holding.find(&step)? {
                Held::Message(_) => true,
                Held::Timer(at) => self.may_fire(&holding.timers[at]),
            },
        };
        is_allowed.then_some(step)
    }

    /// Plays `step`, if it can be taken now.
    pub(super) fn attempt(&mut self, step: Action) {
        if let Some(step) = self.admit(step) {
            self.play(step);
        }
    }

    /// A request times out only if no reply can come, or if giving it up suspects nobody.
    pub(super) fn may_fire(&self, timer: &HeldTimer) -> bool {
        let is_quiet = self.holding().messages.is_empty();
        timer.asked.is_none() && (is_quiet || !self.searcher.profile.hides_requests)
            || timer.is_in_vain && !self.holding().is_in_flight(timer)
            || self.world().may_abandon(timer.owner, timer.token)
            || self.searcher.search.allows(Fault::FalseSuspicion)
    }

    /// Whether `case` arises if `step` is taken now.
    pub(super) fn meets(&self, case: Case, step: &Action) -> bool {
        let holding = self.holding();
        match case.test {
            Test::Interrupts(traffic) => {
                let victim = step.departing().and_then(|id| self.world().running(id));
                victim.is_some_and(|victim| holding.involves(victim, traffic))
            }
            Test::Overtakes => {
                let Some(Held::Message(at)) = holding.find(step) else { return false };
                let link = |at: usize| (holding.messages[at].from.0, holding.messages[at].to.0);
                (0..at).any(|older| link(older) == link(at))
            }
            Test::Abandons => {
                matches!(holding.find(step), Some(Held::Timer(at)) if holding.is_in_flight(&holding.timers[at]))
            }
            Test::Overlay => self.world().meets(case.name, step),
        }
    }

    /// Adds what broke to `metrics`.
    pub(super) fn finish(self, mut metrics: Metrics) -> Outputs {
        let mut world = self.run.world;
        let is_unhealed = self.broken.iter().any(|(it, _)| matches!(it, Property::EventuallyIdeal));
        metrics.count("search.unhealed", is_unhealed.into());
        if let Some(has_healed) = self.has_healed {
            metrics.ratio("health.ideal_at_end", f64::from(u8::from(has_healed)), 1.0);
        }
        world.end_checks(&mut metrics);
        let findings = world.findings().found.clone();
        Outputs { metrics, digest: world.digest(), timeline: None, findings }
    }

    fn admit_join(&self, id: PlainId, via: PlainId) -> Option<Action> {
        let (world, search) = (self.world(), self.searcher.search);
        let may_start = match world.running(id) {
            Some(_) => world.is_waiting_to_retry(id),
            None if self.departed.contains(&id) => search.allows(Fault::Rejoin),
            None => search.joiners.contains(&id),
        };
        let via = if world.member(via).is_some() { via } else { world.owner_of(0.into()) };
        may_start.then(|| Action::join(id, via))
    }

    fn may_go(&self, id: PlainId) -> bool {
        let world = self.world();
        let is_expendable = |node| world.running_members() != [node] && world.may_fail(node);
        !self.searcher.profile.stable_base.contains(&id)
            && world.running(id).is_some_and(is_expendable)
    }
}
