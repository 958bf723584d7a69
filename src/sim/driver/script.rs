//! Runs a script.

use rustc_hash::{FxHashMap, FxHashSet};

use super::DriverContext;
use super::holding::Holding;
use super::population::{Arrival, Machine};
use crate::base::{PlainId, Time};
use crate::protocol::Address;
use crate::sim::random::{self, Generator, RunSeed, Stream};
use crate::sim::script::{self, Action, ScriptStep, Who};
use crate::sim::{Control, Plan};

pub(super) struct ScriptRunner {
    script: Vec<ScriptStep>,
    /// The positions of the steps that are yet to come, soonest last.
    coming: Vec<usize>,
    /// The ids that the script has join by name.
    named_joiners: FxHashSet<PlainId>,
    /// Their machines, while they are away.
    away: FxHashMap<PlainId, Machine>,
    pub holding: Holding,
    rng: Generator,
}

impl ScriptRunner {
    pub fn new(script: &[ScriptStep], seed: RunSeed, world: &mut dyn Control) -> Self {
        let runner = Self {
            script: script.to_vec(),
            coming: script::in_order(script).into_iter().rev().collect(),
            named_joiners: script::named_joiners(script),
            away: FxHashMap::default(),
            holding: Holding::default(),
            rng: seed.generator(Stream::SCRIPT),
        };
        runner.plan_next(world);
        runner
    }

    pub fn play_next(&mut self, context: &mut DriverContext<'_>) {
        let Some(position) = self.coming.pop() else { return };
        // The checkers judge what each step has led to, as they do in a search.
        context.world.check();
        // A crowd comes over time, and is found again by its position.
        self.flash_crowd(context, position, 0);
        self.play(context, &self.script[position].action.clone());
        self.plan_next(context.world);
    }

    pub fn play(&mut self, context: &mut DriverContext<'_>, action: &Action) {
        let who = action.who().unwrap_or_default();
        let DriverContext { world, population, .. } = context;
        match *action {
            Action::Join { via, .. } => self.join(context, who, via),
            Action::Leave { .. } => self.depart(context, who, true),
            Action::Crash { .. } => self.depart(context, who, false),
            Action::Partition { .. } => world.partition(&self.pick(*world, who, population.all())),
            Action::Suspend { lasting, .. } => {
                world.suspend(&self.pick(*world, who, population.all()), lasting);
            }
            Action::Heal => world.heal(),
            Action::StopChurn => *context.churn = None,
            Action::StartTimers => world.start_timers(),
            // Whatever these set off has been planned.
            Action::StartLookups | Action::FlashCrowd { .. } => {}
            Action::Task(task, id) => match world.member(id) {
                Some(node) => world.run_task(node, task),
                None => population.refuse(*world),
            },
            // The overlay's checkers carry it out.
            Action::Overlay(ref action) => {
                if action.actor().is_some_and(|id| world.member(id).is_none()) {
                    population.refuse(*world);
                }
            }
            Action::HoldMessages => self.holding.is_on = true,
            Action::ReleaseMessages => self.holding.release(*world),
            Action::Deliver { .. } | Action::TimeOut { .. } | Action::Wake { .. } => {
                match self.holding.find(action) {
                    Some(held) => self.holding.let_through(*world, held),
                    None => population.refuse(*world),
                }
            }
        }
        context.world.tell_of_action(action);
        self.holding.collect(context.world);
    }

    /// Stops the churn, and has each id that a checker asked for join, unless it is there already.
    pub fn recall(&mut self, context: &mut DriverContext<'_>) {
        *context.churn = None;
        for id in context.world.take_recalled() {
            if context.world.address_of(id).is_none() {
                self.bring_in(context, Arrival { id: Some(id), ..Arrival::default() });
            }
        }
    }

    /// Brings in the next machine of the flash crowd at `position`, of which `arrived` are in.
    pub fn flash_crowd(&mut self, context: &mut DriverContext<'_>, position: usize, arrived: u64) {
        let ScriptStep { at, action: Action::FlashCrowd { count, over } } = self.script[position]
        else {
            return;
        };
        if arrived < count.0 {
            self.bring_in(context, Arrival::default());
            let share = (arrived + 1) as f64 / count.0 as f64;
            let wait = at + Time::rounded(over.micros() as f64 * share) - context.world.now();
            context.world.appoint(wait, Plan::FlashCrowd { position, arrived: arrived + 1 });
        }
    }

    fn join(&mut self, context: &mut DriverContext<'_>, who: Who<'_>, via: Option<PlainId>) {
        for id in who.named() {
            let present = context.world.address_of(id);
            if !present.is_some_and(|node| context.world.retry_join(node, via)) {
                let returning = self.away.remove(&id);
                self.bring_in(context, Arrival { returning, id: Some(id), arc: None, via });
            }
        }
        if !who.is_by_name() {
            for _ in 0..who.how_many(context.population.all().len()) {
                self.bring_in(context, Arrival { arc: who.arc, via, ..Arrival::default() });
            }
        }
    }

    fn bring_in(&mut self, context: &mut DriverContext<'_>, arrival: Arrival) {
        let node = context.population.join(context.world, arrival, &mut self.rng);
        if let Some((node, churn)) = node.zip(context.churn.as_mut()) {
            churn.start_session(context.world, node);
        }
    }

    fn depart(&mut self, context: &mut DriverContext<'_>, who: Who<'_>, is_graceful: bool) {
        let DriverContext { world, population, .. } = context;
        let victims = self.pick(*world, who, population.unstable());
        (victims.len()..who.named().count()).for_each(|_| population.refuse(*world));
        for victim in victims {
            // Two ids may name one machine.
            if world.is_running(victim)
                && let Some(machine) = population.depart(*world, victim, is_graceful)
            {
                self.holding.departed.extend(machine.nodes.iter().copied());
                let mut ids = machine.nodes.iter().map(|&(_, id)| id);
                if let Some(id) = ids.find(|id| self.named_joiners.contains(id)) {
                    self.away.insert(id, machine);
                }
            }
        }
    }

    /// A running node of each machine that `who` names, or draws from `candidates`.
    fn pick(&mut self, world: &dyn Control, who: Who<'_>, candidates: &[Machine]) -> Vec<Address> {
        if who.is_by_name() {
            return who.named().filter_map(|id| world.running(id)).collect();
        }
        let space = world.space();
        let is_in_arc = |&(_, id): &(Address, PlainId)| {
            who.arc.is_none_or(|(first, last)| {
                space.distance(first, id) <= space.distance(first, last)
            })
        };
        let is_eligible = |machine: &&Machine| machine.nodes.iter().any(is_in_arc);
        if let Some(count) = who.count {
            // A few are drawn without a look at all the others.
            let drawn = random::shuffled(&mut self.rng, candidates.len()).map(|at| &candidates[at]);
            return drawn
                .filter(is_eligible)
                .take(count.0 as usize)
                .map(Machine::address)
                .collect();
        }
        let mut pool: Vec<_> =
            candidates.iter().filter(is_eligible).map(Machine::address).collect();
        let count = who.how_many(pool.len());
        random::choose(&mut self.rng, &mut pool, count).to_vec()
    }

    fn plan_next(&self, world: &mut dyn Control) {
        if let Some(&next) = self.coming.last() {
            world.appoint(self.script[next].at - world.now(), Plan::ScriptStep);
        }
    }
}
