//! Drawing the next step.
//!
//! Each schedule has a mix of its own, in which some moves are common and others never happen. A
//! flaw that needs repair to hold off for a while is all but out of reach of an even mix.

use rand::RngExt;

use super::{Fault, Grain, Searcher, Trial};
use crate::base::PlainId;
use crate::protocol::TaskId;
use crate::sim::Action;
use crate::sim::driver::Held;
use crate::sim::random::{self, Generator};

/// A kind of step.
#[derive(Clone, Copy)]
enum Move {
    Join,
    Crash,
    Leave,
    /// With the weights that it may get.
    Task(TaskId, &'static [usize]),
    Deliver,
    Fire,
    /// Any that the overlay's checkers offer.
    Overlay,
}

pub(super) struct Mix {
    weights: Vec<(Move, usize)>,
    /// The same for the present step, less the moves that have been found impossible.
    open: Vec<usize>,
    /// The step at which messages start to be held. Whole operations distance up to the race.
    holds_from: Option<usize>,
    /// The chance that the newest message arrives next, so that older ones come very late.
    newest_first: f64,
    turnover: Turnover,
    /// Whether it works against the ring: turnover outruns repair, critical members depart first,
    /// and tasks go by the overlay's weights. Blind choices seldom take the last safeguard away.
    is_adversarial: bool,
    /// The hash of the ring's present state.
    pub state: u64,
    /// The last state in which nobody could depart. Most steps change nothing, and asking is slow.
    stuck_in: Option<u64>,
    rng: Generator,
}

/// How nodes come and go. Flaws live in small rings that newcomers take over, and even odds would
/// spend the joiners all at once, or kill each before anyone has heard of it.
struct Turnover {
    /// Nobody else joins while this many nodes run.
    most_running: usize,
    /// Nobody departs until then.
    waits_until_full: bool,
    takes_oldest: bool,
    /// The ids that have run, by when each last started.
    by_age: Vec<PlainId>,
}

impl Move {
    /// The weights that a mix may give it. That of a held message or timer counts for each.
    fn weights(self, is_adversarial: bool) -> &'static [usize] {
        match self {
            Self::Join | Self::Crash | Self::Leave if is_adversarial => &[8, 32, 128],
            Self::Join => &[2, 4, 8, 16],
            Self::Crash | Self::Leave => &[1, 1, 2, 4, 8],
            Self::Task(_, weights) => weights,
            Self::Deliver => &[4, 16, 32, 64],
            Self::Fire => &[2, 8, 32],
            Self::Overlay => &[4, 16, 64],
        }
    }
}

impl Mix {
    pub fn draw(searcher: &Searcher<'_>, grain: Grain, mut rng: Generator) -> Self {
        let (search, profile) = (searcher.search, &searcher.profile);
        let departures = [(Fault::Crash, Move::Crash), (Fault::Leave, Move::Leave)].into_iter();
        let departures = departures.filter(|&(fault, _)| search.allows(fault)).map(|(_, it)| it);
        let tasks = profile.tasks.iter().map(|&(task, weights)| Move::Task(task, weights));
        let moves = [Move::Join, Move::Deliver, Move::Fire].into_iter().chain(departures);
        let moves = moves.chain(profile.has_moves.then_some(Move::Overlay));
        let is_adversarial = rng.random_bool(0.5);
        let weigh = |kind: Move| (kind, pick(&mut rng, kind.weights(is_adversarial)));
        let weights = moves.chain(tasks).map(weigh).collect();
        let lead_in = pick(&mut rng, &[1, search.steps.0 as usize / 3 + 1]);
        let holds_from = (grain == Grain::Messages).then(|| random::index(&mut rng, lead_in));
        let newest_first = pick(&mut rng, &[0.0, 0.5, 0.9]);
        let mut by_age = profile.members.clone();
        random::choose(&mut rng, &mut by_age, profile.members.len());
        let extra = pick(&mut rng, &[1, 2, 2, 3, 4, search.joiners.len()]);
        let turnover = Turnover {
            most_running: by_age.len() + extra.min(search.joiners.len()),
            waits_until_full: rng.random_bool(0.5),
            takes_oldest: rng.random_bool(0.6),
            by_age,
        };
        let (open, state, stuck_in) = Default::default();
        Self {
            weights,
            open,
            holds_from,
            newest_first,
            turnover,
            is_adversarial,
            state,
            stuck_in,
            rng,
        }
    }

    /// `None` when the schedule is over.
    pub fn next_step(&mut self, trial: &Trial<'_>) -> Option<Action> {
        let (taken, holding) = (trial.played.steps.len(), trial.holding());
        if taken as u64 >= trial.searcher.search.steps.0 {
            return None;
        }
        if self.holds_from == Some(taken) {
            return trial.admit(Action::HoldMessages);
        }
        self.open.clear();
        self.open.extend(self.weights.iter().map(|&(kind, weight)| match kind {
            Move::Deliver => weight * holding.messages.len(),
            Move::Fire => weight * holding.timers.len(),
            _ => weight,
        }));
        loop {
            let chosen = weighted(&mut self.rng, self.open.iter().copied())?;
            match self.step_of(self.weights[chosen].0, trial) {
                None => self.open[chosen] = 0,
                step => return step,
            }
        }
    }

    /// A random step of this kind, if any can be taken.
    fn step_of(&mut self, kind: Move, trial: &Trial<'_>) -> Option<Action> {
        let holding = trial.holding();
        match kind {
            Move::Join => self.join(trial),
            Move::Crash => self.departure(trial, Action::crash),
            Move::Leave => self.departure(trial, Action::leave),
            Move::Task(task, _) => trial.admit(Action::Task(task, self.task_member(trial)?)),
            Move::Deliver => {
                let any = random::index(&mut self.rng, holding.messages.len());
                let at = if self.rng.random_bool(self.newest_first) {
                    holding.messages.len() - 1
                } else {
                    any
                };
                trial.admit(holding.action_for(Held::Message(at)))
            }
            Move::Fire => {
                let mut timers = self.places_from_random(holding.timers.len());
                let at = timers.find(|&at| trial.may_fire(&holding.timers[at]))?;
                trial.admit(holding.action_for(Held::Timer(at)))
            }
            Move::Overlay => {
                let offered = trial.world().moves();
                trial.admit(offered.get(random::index(&mut self.rng, offered.len()))?.clone())
            }
        }
    }

    fn join(&mut self, trial: &Trial<'_>) -> Option<Action> {
        let (members, joiners) = (&trial.searcher.profile.members, &trial.searcher.search.joiners);
        let has_room = trial.world().ids_taken() < self.turnover.most_running;
        let is_anyone_joining = trial.world().ids_taken() > trial.world().running_members().len();
        let via = (has_room || is_anyone_joining).then(|| self.member(trial))??;
        self.places_from_random(members.len() + joiners.len()).find_map(|at| {
            let id = *members.get(at).unwrap_or_else(|| &joiners[at - members.len()]);
            let is_wanted = has_room || trial.world().running(id).is_some();
            let step = is_wanted.then(|| trial.admit(Action::join(id, via)))??;
            self.turnover.by_age.retain(|&other| other != id);
            self.turnover.by_age.push(id);
            Some(step)
        })
    }

    fn departure(&mut self, trial: &Trial<'_>, action: fn(PlainId) -> Action) -> Option<Action> {
        let Turnover { most_running, waits_until_full, takes_oldest, by_age } = &mut self.turnover;
        // A reply in flight can allow a failure, and is no part of the state.
        let is_stuck = self.stuck_in == Some(self.state) && !trial.holding().is_on;
        if is_stuck || *waits_until_full && trial.world().ids_taken() < *most_running {
            return None;
        }
        by_age.retain(|&id| trial.world().running(id).is_some());
        let first = if *takes_oldest { 0 } else { random::index(&mut self.rng, by_age.len()) };
        let (passed, rest) = by_age.split_at(first);
        let mut marked =
            if self.is_adversarial { trial.world().critical_members() } else { Vec::new() };
        marked.retain(|id| !trial.searcher.profile.stable_base.contains(id));
        let is_target = |id: &&PlainId| marked.is_empty() || marked.contains(id);
        let step =
            rest.iter().chain(passed).filter(is_target).find_map(|&id| trial.admit(action(id)));
        self.stuck_in = step.is_none().then_some(self.state);
        step
    }

    /// Each place below `count`, from a random one on.
    fn places_from_random(&mut self, count: usize) -> impl Iterator<Item = usize> + use<> {
        let first = random::index(&mut self.rng, count);
        (first..count).chain(0..first)
    }

    /// The member that is to do a task.
    fn task_member(&mut self, trial: &Trial<'_>) -> Option<PlainId> {
        if !self.is_adversarial {
            return self.member(trial);
        }
        let (world, members) = (trial.world(), trial.world().running_members());
        let at = weighted(&mut self.rng, members.iter().map(|&member| world.task_weight(member)))?;
        world.id_at(members[at])
    }

    fn member(&mut self, trial: &Trial<'_>) -> Option<PlainId> {
        trial.world().id_at(pick(&mut self.rng, trial.world().running_members()))
    }
}

/// The place of one of `weights`, unless all are zero.
fn weighted(
    rng: &mut Generator,
    mut weights: impl Iterator<Item = usize> + Clone,
) -> Option<usize> {
    let mut lot = random::index(rng, weights.clone().sum());
    weights.position(|weight| lot.checked_sub(weight).map(|rest| lot = rest).is_none())
}

pub(super) fn pick<T: Copy>(rng: &mut Generator, choices: &[T]) -> T {
    choices[random::index(rng, choices.len())]
}
