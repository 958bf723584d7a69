//! A ring that changes while it runs: upkeep, churn and scripts.

mod churn;
mod health;
mod history;
mod holding;
mod life;
mod metronome;
mod observer;
mod player;
mod population;
mod rehearsal;
mod script;
mod settings;

pub(crate) use history::History;
pub(super) use holding::{Held, HeldTimer, Holding};
pub(super) use life::Life;
pub(super) use script::named_joiners;
pub(crate) use script::{Action, Cue};
pub(crate) use settings::{Churn, Maintenance};

use super::Setup;
use super::host::Appointment;
use super::measure::{Tally, Timeline};
use super::monitor::Finding;
use super::random::{Luck, Stream};
use super::rings::{Layers, Planned};
use super::world::World;
use crate::id::Id;
use crate::node::Address;
use crate::time::Time;
use churn::{Churner, Turnover};
use player::Player;
use population::{Arrival, Machine, Population};

/// What the director has planned.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Plan {
    /// The script's next cue.
    Cue,
    /// The next machine of the flash crowd at this position in the script.
    Crowd {
        position: usize,
        arrived: u64,
    },
    Churn(Turnover),
    /// The churn stops, and the nodes that a layer has asked for come back.
    Recall,
    Sample,
}

/// Decides what happens to a living ring in a timed run, and when it is looked at.
pub(super) struct Director<'a, I> {
    pub life: Life<I>,
    population: Population<I>,
    churner: Option<Churner<'a, I>>,
    player: Player<'a, I>,
    sample_interval: Time,
}

/// What the churn and the script act on.
struct Cast<'c, I> {
    world: &'c mut World<I>,
    life: &'c mut Life<I>,
    population: &'c mut Population<I>,
}

impl<'a, I: Id> Director<'a, I> {
    pub fn new(setup: &Setup<'a>, luck: Luck, world: &mut World<I>) -> Self {
        let timeline = Timeline::new(setup.warmup, setup.expected_secs() - setup.warmup.secs());
        let sample_interval = world.host.ledger.timeline.insert(timeline).interval();
        let (mut life, mut population) =
            (Life::new(setup, luck, world), Population::new(setup, world));
        let cast = &mut Cast { world, life: &mut life, population: &mut population };
        cast.plan(setup.warmup, Plan::Sample);
        let churner = setup.churn.map(|churn| Churner::new(churn, setup.ring, luck, cast));
        let player = Player::new(setup.script, luck, cast);
        Self { life, population, churner, player, sample_interval }
    }

    pub fn carry_out(&mut self, world: &mut World<I>, plan: Plan) {
        let cast = &mut Cast { world, life: &mut self.life, population: &mut self.population };
        match plan {
            Plan::Cue => self.player.play_next(cast, &mut self.churner),
            Plan::Crowd { position, arrived } => {
                self.player.swell(cast, &mut self.churner, position, arrived);
            }
            Plan::Churn(turnover) => {
                self.churner.iter_mut().for_each(|churner| churner.handle(cast, turnover));
            }
            Plan::Recall => {
                self.churner = None;
                let ids = std::mem::take(&mut cast.world.host.switchboard.recalled);
                self.player.recall(cast, ids);
            }
            Plan::Sample => {
                cast.life.observer.sample(cast.world);
                cast.life.monitor.check_if_due(cast.world);
                cast.life.with_layers(cast.world, Layers::check);
                cast.plan(self.sample_interval, Plan::Sample);
            }
        }
    }

    /// A handshake ends by the clock even while messages are held, and what it sets off is held.
    #[cold]
    pub fn carry_out_for_layer(&mut self, world: &mut World<I>, planned: Planned) {
        self.life.with_layers(world, |layers, ring| layers.carry_out(ring, planned));
        if self.player.holding.is_on {
            self.life.take_news(world);
            self.player.holding.collect(world);
        }
    }

    /// Does now what a cue would, for a chooser that writes the script as it goes.
    pub fn play(&mut self, world: &mut World<I>, action: &Action) {
        let cast = &mut Cast { world, life: &mut self.life, population: &mut self.population };
        self.player.play(cast, &mut self.churner, action);
    }

    pub fn holding(&self) -> &Holding<I> {
        &self.player.holding
    }

    /// Takes the last look at the ring.
    pub fn finish(mut self, world: &mut World<I>, tally: &mut Tally) -> Vec<Finding> {
        self.player.holding.discard(world);
        let is_ideal = self.life.is_ideal();
        self.life.with_layers(world, |layers, ring| layers.finish(ring, tally));
        self.life.observer.sample(world);
        if let Some(timeline) = &world.host.ledger.timeline {
            self.life.observer.add_to(tally, world, timeline, is_ideal);
        }
        self.population.add_to(tally);
        self.life.monitor.finish(world, tally)
    }
}

impl<I: Id> Cast<'_, I> {
    fn join(&mut self, arrival: Arrival<I>, rng: &mut Stream) -> Option<Address> {
        self.population.join(self.world, self.life, arrival, rng)
    }

    fn depart(&mut self, node: Address, is_graceful: bool) -> Option<Machine<I>> {
        self.population.depart(self.world, self.life, node, is_graceful)
    }

    fn plan(&mut self, after: Time, plan: Plan) {
        self.world.host.queue.appoint(after, Appointment::Living(plan));
    }
}
