//! Machines coming and going, at random or as a trace says.

use rand::RngExt;

use super::population::{Arrival, Machine, Population};
use super::replay::Replay;
use crate::base::Time;
use crate::protocol::Address;
use crate::sim::control::ChurnEvent;
use crate::sim::random::{self, Generator, RunSeed, Stream};
use crate::sim::residual::Residual;
use crate::sim::slab::Slab;
use crate::sim::variates::exponential;
use crate::sim::{Churn, Control, Plan};

pub(super) struct ChurnProcess {
    settings: Churn,
    /// Machines that are offline. One that was so from the start has no ids yet.
    away: Slab<Option<Machine>>,
    replay: Option<Replay>,
    rng: Generator,
}

impl ChurnProcess {
    /// Starts in the stationary state: every machine is part of the way through a session or an
    /// absence, and long ones are the likelier to be caught. With `has_ids`, a trace's nodes are ids.
    pub fn new(
        settings: &Churn,
        has_ids: bool,
        seed: RunSeed,
        world: &mut dyn Control,
        population: &Population,
    ) -> Self {
        let mut rng = seed.generator(Stream::CHURN);
        let machines: Vec<_> = population.unstable().iter().map(Machine::address).collect();
        let replay = settings
            .events
            .clone()
            .map(|trace| Replay::new(trace, has_ids, world, machines.clone(), &mut rng));
        let mut churn = Self { settings: settings.clone(), away: Slab::new(), replay, rng };
        churn.plan_traced(world);
        churn.plan_next(world, ChurnEvent::Join);
        churn.plan_next(world, ChurnEvent::Departure);
        if let Some(left) = settings.session.as_ref().map(Residual::of) {
            for &node in &machines {
                plan(world, left.sample(&mut churn.rng), ChurnEvent::SessionEnd(node));
            }
        }
        if let Some(left) = settings.offline.as_ref().map(Residual::of) {
            for _ in 0..settings.machines_away(machines.len()).round() as u64 {
                let machine = churn.away.insert(None);
                plan(world, left.sample(&mut churn.rng), ChurnEvent::Return(machine));
            }
        }
        churn
    }

    pub fn handle(
        &mut self,
        world: &mut dyn Control,
        population: &mut Population,
        event: ChurnEvent,
    ) {
        match event {
            ChurnEvent::Join => {
                population.join(world, Arrival::default(), &mut self.rng);
                self.plan_next(world, event);
            }
            ChurnEvent::Departure => {
                let machines = population.unstable();
                match machines
                    .get(random::index(&mut self.rng, machines.len()))
                    .map(Machine::address)
                {
                    Some(victim) => drop(population.depart(world, victim, self.draw_graceful())),
                    None => population.refuse(world),
                }
                self.plan_next(world, event);
            }
            ChurnEvent::SessionEnd(node) if world.is_running(node) => {
                match (population.depart(world, node, self.draw_graceful()), self.settings.offline)
                {
                    (None, _) => self.start_session(world, node),
                    (Some(_), None) => self.bring_in(world, population, None),
                    (machine, Some(offline)) => {
                        let machine = self.away.insert(machine);
                        plan(world, offline.sample(&mut self.rng), ChurnEvent::Return(machine));
                    }
                }
            }
            // The script has taken it already.
            ChurnEvent::SessionEnd(_) => {}
            ChurnEvent::Return(machine) => {
                let returning = self.away.remove(machine).flatten();
                self.bring_in(world, population, returning);
            }
            ChurnEvent::Traced => {
                if let Some(replay) = &mut self.replay {
                    replay.play_next(world, population, self.settings.graceful, &mut self.rng);
                }
                self.plan_traced(world);
            }
        }
    }

    pub fn yet_to_return(&self) -> impl Iterator<Item = &Machine> {
        let traced = self.replay.iter().flat_map(Replay::yet_to_return);
        self.away.iter().filter_map(|(_, machine)| machine.as_ref()).chain(traced)
    }

    pub fn start_session(&mut self, world: &mut dyn Control, node: Address) {
        if let Some(session) = self.settings.session {
            plan(world, session.sample(&mut self.rng), ChurnEvent::SessionEnd(node));
        }
    }

    fn bring_in(
        &mut self,
        world: &mut dyn Control,
        population: &mut Population,
        returning: Option<Machine>,
    ) {
        let arrival = Arrival { returning, ..Arrival::default() };
        if let Some(node) = population.join(world, arrival, &mut self.rng) {
            self.start_session(world, node);
        }
    }

    fn draw_graceful(&mut self) -> bool {
        self.rng.random::<f64>() < self.settings.graceful.0
    }

    fn plan_traced(&self, world: &mut dyn Control) {
        if let Some(at) = self.replay.as_ref().and_then(Replay::next_time) {
            let wait = at - world.now();
            plan(world, wait, ChurnEvent::Traced);
        }
    }

    fn plan_next(&mut self, world: &mut dyn Control, event: ChurnEvent) {
        if let Some(rate) = self.settings.rate() {
            plan(world, Time::rounded(exponential(&mut self.rng) * 1e6 / rate), event);
        }
    }
}

fn plan(world: &mut dyn Control, after: Time, event: ChurnEvent) {
    world.appoint(after, Plan::Churn(event));
}
