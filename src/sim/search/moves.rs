//! Drawing the next step.
//!
//! Each schedule has a mix of its own, in which some moves are common and others never happen. A
//! flaw that needs repair to hold off for a while is all but out of reach of an even mix.

use rand::RngExt;

use super::stage::Stage;
use super::{Fault, Grain, Searcher};
use crate::id::{Id, PlainId};
use crate::node::upkeep::Chore;
use crate::node::{Node, Peer};
use crate::sim::Action;
use crate::sim::living::Held;
use crate::sim::random::{self, Stream};
use crate::sim::world::World;
use crate::value::is_default;

/// A kind of step.
#[derive(Clone, Copy)]
enum Move {
    Join,
    Crash,
    Leave,
    Chore(Chore),
    Deliver,
    Fire,
    /// Any that a Rings layer offers.
    Layer,
}

pub(super) struct Mix {
    weights: Vec<(Move, usize)>,
    /// The same for the present step, less the moves that have been found impossible.
    open: Vec<usize>,
    /// The step at which messages start to be held. Whole operations lead up to the race.
    holds_from: Option<usize>,
    /// The chance that the newest message arrives next, so that older ones come very late.
    haste: f64,
    turnover: Turnover,
    /// Whether it works against the ring: turnover outruns repair, principals depart first, and
    /// chores go by [`urge`]. No ring splits while it has a principal, and blind choices leave one.
    is_spiteful: bool,
    /// The hash of the ring's present state.
    pub state: u64,
    /// The last state in which nobody could depart. Most steps change nothing, and asking is slow.
    stuck_in: Option<u64>,
    rng: Stream,
}

/// How nodes come and go. Flaws live in small rings that newcomers take over, and even odds would
/// spend the joiners all at once, or kill each before anyone has heard of it.
struct Turnover {
    /// Nobody else joins while this many nodes run.
    room: usize,
    /// Nobody departs until then.
    waits_until_full: bool,
    takes_oldest: bool,
    /// The ids that have run, by when each last started.
    seniority: Vec<PlainId>,
}

impl Move {
    /// The weights that a mix may give it. That of a held message or timer counts for each.
    fn weights(self, is_spiteful: bool) -> &'static [usize] {
        match self {
            Self::Join | Self::Crash | Self::Leave if is_spiteful => &[8, 32, 128],
            Self::Join => &[2, 4, 8, 16],
            Self::Crash | Self::Leave => &[1, 1, 2, 4, 8],
            Self::Chore(Chore::Stabilize) => &[8, 16, 32],
            Self::Chore(Chore::Reconcile | Chore::Update | Chore::CheckPredecessor) => {
                &[0, 1, 4, 16]
            }
            Self::Chore(_) => &[0, 0, 1, 4],
            Self::Deliver => &[4, 16, 32, 64],
            Self::Fire => &[2, 8, 32],
            Self::Layer => &[4, 16, 64],
        }
    }
}

impl Mix {
    pub fn draw(searcher: &Searcher<'_>, grain: Grain, mut rng: Stream) -> Self {
        let search = searcher.search;
        let departures = [(Fault::Crash, Move::Crash), (Fault::Leave, Move::Leave)].into_iter();
        let departures = departures.filter(|&(fault, _)| search.allows(fault)).map(|(_, it)| it);
        let chores = searcher.staging.maintenance.periods().into_iter();
        let chores = chores.map(|(chore, _)| Move::Chore(chore));
        let moves = [Move::Join, Move::Deliver, Move::Fire].into_iter().chain(departures);
        let moves = moves.chain((!is_default(searcher.setup.rings)).then_some(Move::Layer));
        let is_spiteful = rng.random_bool(0.5);
        let weigh = |kind: Move| (kind, pick(&mut rng, kind.weights(is_spiteful)));
        let weights = moves.chain(chores).map(weigh).collect();
        let lead_in = pick(&mut rng, &[1, search.steps.0 as usize / 3 + 1]);
        let holds_from = (grain == Grain::Messages).then(|| random::index(&mut rng, lead_in));
        let haste = pick(&mut rng, &[0.0, 0.5, 0.9]);
        let mut seniority = searcher.members().to_vec();
        random::choose(&mut rng, &mut seniority, searcher.members().len());
        let extra = pick(&mut rng, &[1, 2, 2, 3, 4, search.joiners.len()]);
        let turnover = Turnover {
            room: seniority.len() + extra.min(search.joiners.len()),
            waits_until_full: rng.random_bool(0.5),
            takes_oldest: rng.random_bool(0.6),
            seniority,
        };
        let (open, state, stuck_in) = Default::default();
        Self { weights, open, holds_from, haste, turnover, is_spiteful, state, stuck_in, rng }
    }

    /// `None` when the schedule is over.
    pub fn next_step<I: Id>(&mut self, stage: &mut Stage<'_, I>) -> Option<Action> {
        let (taken, holding) = (stage.played.steps.len(), stage.holding());
        if taken as u64 >= stage.searcher.search.steps.0 {
            return None;
        }
        if self.holds_from == Some(taken) {
            return stage.admit(Action::HoldMessages);
        }
        self.open.clear();
        self.open.extend(self.weights.iter().map(|&(kind, weight)| match kind {
            Move::Deliver => weight * holding.letters.len(),
            Move::Fire => weight * holding.timers.len(),
            _ => weight,
        }));
        loop {
            let chosen = weighted(&mut self.rng, self.open.iter().copied())?;
            match self.step_of(self.weights[chosen].0, stage) {
                None => self.open[chosen] = 0,
                step => return step,
            }
        }
    }

    /// A random step of this kind, if any can be taken.
    fn step_of<I: Id>(&mut self, kind: Move, stage: &mut Stage<'_, I>) -> Option<Action> {
        let holding = stage.holding();
        match kind {
            Move::Join => self.join(stage),
            Move::Crash => self.departure(stage, Action::crash),
            Move::Leave => self.departure(stage, Action::leave),
            Move::Chore(chore) => {
                let step = Action::of_chore(self.worker(stage)?, chore)?;
                stage.admit(step)
            }
            Move::Deliver => {
                let any = random::index(&mut self.rng, holding.letters.len());
                let at =
                    if self.rng.random_bool(self.haste) { holding.letters.len() - 1 } else { any };
                stage.admit(holding.action_for(Held::Letter(at)))
            }
            Move::Fire => {
                let mut timers = self.turns(holding.timers.len());
                let at = timers.find(|&at| stage.may_fire(&holding.timers[at]))?;
                stage.admit(holding.action_for(Held::Timer(at)))
            }
            Move::Layer => {
                let offered = stage.layer_moves();
                stage.admit(offered.get(random::index(&mut self.rng, offered.len()))?.clone())
            }
        }
    }

    fn join<I: Id>(&mut self, stage: &mut Stage<'_, I>) -> Option<Action> {
        let (members, joiners) = (stage.searcher.members(), &stage.searcher.search.joiners);
        let has_room = stage.running() < self.turnover.room;
        let is_anyone_joining = stage.running() > stage.world().origins.len();
        let via = (has_room || is_anyone_joining).then(|| self.member(stage))?;
        self.turns(members.len() + joiners.len()).find_map(|at| {
            let id = *members.get(at).unwrap_or_else(|| &joiners[at - members.len()]);
            let is_wanted = has_room || stage.node(id).is_some();
            let step = is_wanted.then(|| stage.admit(Action::join(id, via)))??;
            self.turnover.seniority.retain(|&other| other != id);
            self.turnover.seniority.push(id);
            Some(step)
        })
    }

    fn departure<I: Id>(
        &mut self,
        stage: &mut Stage<'_, I>,
        action: fn(PlainId) -> Action,
    ) -> Option<Action> {
        let Turnover { room, waits_until_full, takes_oldest, seniority } = &mut self.turnover;
        // A reply in flight can allow a failure, and is no part of the state.
        let is_stuck = self.stuck_in == Some(self.state) && !stage.holding().is_on;
        if is_stuck || *waits_until_full && stage.running() < *room {
            return None;
        }
        seniority.retain(|&id| stage.node(id).is_some());
        let first = if *takes_oldest { 0 } else { random::index(&mut self.rng, seniority.len()) };
        let (passed, rest) = seniority.split_at(first);
        let marked = if self.is_spiteful { stage.mortal_principals() } else { Vec::new() };
        let is_target = |id: &&PlainId| marked.is_empty() || marked.contains(id);
        let step =
            rest.iter().chain(passed).filter(is_target).find_map(|&id| stage.admit(action(id)));
        self.stuck_in = step.is_none().then_some(self.state);
        step
    }

    /// Each place below `count`, from a random one on.
    fn turns(&mut self, count: usize) -> impl Iterator<Item = usize> + use<> {
        let first = random::index(&mut self.rng, count);
        (first..count).chain(0..first)
    }

    /// The member that is to do a chore.
    fn worker<I: Id>(&mut self, stage: &Stage<'_, I>) -> Option<PlainId> {
        if !self.is_spiteful {
            return Some(self.member(stage));
        }
        let world = stage.world();
        let mut members = world.origins.iter().filter_map(|&member| world.nodes.get(member));
        let at = weighted(&mut self.rng, members.clone().map(|member| urge(world, member)))?;
        members.nth(at).map(|member| stage.id_of(member))
    }

    fn member<I: Id>(&mut self, stage: &Stage<'_, I>) -> PlainId {
        let world = stage.world();
        world.space.plain(world.random_member(&mut self.rng).id())
    }
}

/// How keen a spiteful mix is on a chore by `node`. A dead head is to go soon, since the next
/// failure must wait for that. A backup that skips a member, or is the node itself, is to stay.
fn urge<I: Id>(world: &World<I>, node: &Node<I>) -> usize {
    let (list, step) = (node.table().successors(), world.space.reach(0));
    let is_live = |entry: &Peer<I>| world.nodes.get(entry.address()).is_some();
    let misleads = |[before, entry]: &[Peer<I>; 2]| {
        let is_next = || world.host.oracle.owner(before.id().plus(step)) == *entry;
        is_live(entry) && (*entry == node.peer() || !is_next())
    };
    match list.first() {
        Some(head) if !is_live(head) => 128,
        _ if list.array_windows().any(misleads) => 1,
        _ => 16,
    }
}

/// The place of one of `weights`, unless all are zero.
fn weighted(rng: &mut Stream, mut weights: impl Iterator<Item = usize> + Clone) -> Option<usize> {
    let mut lot = random::index(rng, weights.clone().sum());
    weights.position(|weight| lot.checked_sub(weight).map(|rest| lot = rest).is_none())
}

pub(super) fn pick<T: Copy>(rng: &mut Stream, choices: &[T]) -> T {
    choices[random::index(rng, choices.len())]
}
