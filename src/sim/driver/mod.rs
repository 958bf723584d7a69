//! Decides what happens to a living ring: by its churn, and by its script.

mod churn;
mod holding;
mod population;
mod replay;
mod script;

pub(super) use holding::{Held, HeldTimer, Holding};

use super::measure::Metrics;
use super::random::RunSeed;
use super::{Action, Control, Plan, Setup};
use crate::base::{PlainId, Time};
use churn::ChurnProcess;
use population::Population;
use script::ScriptRunner;

pub(super) struct Driver {
    population: Population,
    /// `None` without churn, or once it has been stopped.
    churn: Option<ChurnProcess>,
    script: ScriptRunner,
}

/// What the script acts on.
struct DriverContext<'a> {
    world: &'a mut dyn Control,
    population: &'a mut Population,
    churn: &'a mut Option<ChurnProcess>,
}

impl Driver {
    pub fn new(setup: &Setup<'_>, seed: RunSeed, world: &mut dyn Control) -> Self {
        let population = Population::new(setup, world);
        world.appoint(Time::ZERO, Plan::Sample);
        let has_ids = setup.ids.members.is_some();
        let churn = setup.churn.map(|it| ChurnProcess::new(it, has_ids, seed, world, &population));
        Self { population, churn, script: ScriptRunner::new(setup.script, seed, world) }
    }

    pub fn carry_out(&mut self, world: &mut dyn Control, plan: Plan) {
        let Self { population, churn, script } = self;
        match plan {
            Plan::Tick { node, timer } => world.tick(node, timer),
            Plan::JoinRetry(node) => _ = world.retry_join(node, None),
            // Such an event comes by the clock even while messages are held.
            Plan::Checker(event) => {
                world.tell_checker(event);
                script.holding.collect(world);
            }
            Plan::ScriptStep => script.play_next(&mut DriverContext { world, population, churn }),
            Plan::FlashCrowd { position, arrived } => {
                script.flash_crowd(
                    &mut DriverContext { world, population, churn },
                    position,
                    arrived,
                );
            }
            Plan::Churn(event) => {
                churn.iter_mut().for_each(|churn| churn.handle(world, population, event))
            }
            Plan::Recall => script.recall(&mut DriverContext { world, population, churn }),
            Plan::Resume(machine) => {
                world.resume(machine);
                script.holding.collect(world);
            }
            Plan::Sample => {
                let interval = world.sample();
                world.appoint(interval, Plan::Sample);
            }
            // These are the run's own.
            Plan::ExactLookup(_) | Plan::Pause | Plan::End => {}
        }
    }

    pub fn play(&mut self, world: &mut dyn Control, action: &Action) {
        let Self { population, churn, script } = self;
        script.play(&mut DriverContext { world, population, churn }, action);
    }

    pub fn holding(&self) -> &Holding {
        &self.script.holding
    }

    /// Returns the ids of the machines that the churn would have brought back.
    pub fn end(self, world: &mut dyn Control, metrics: &mut Metrics) -> Vec<PlainId> {
        self.script.holding.discard(world);
        self.population.add_to(metrics);
        let machines = self.churn.iter().flat_map(ChurnProcess::yet_to_return);
        machines.flat_map(|machine| &machine.nodes).map(|&(_, id)| id).collect()
    }
}
