//! Machines coming and going, at random or as a trace says.

use rand::RngExt;
use rand_distr::Exp1;

use super::history::Replay;
use super::population::{Arrival, Machine};
use super::{Cast, Churn, Plan};
use crate::id::Id;
use crate::node::{Address, Token};
use crate::sim::Ring;
use crate::sim::random::{self, Concern, Luck, Stream};
use crate::sim::residual::Residual;
use crate::sim::slab::Slab;
use crate::time::Time;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::sim) enum Turnover {
    Join,
    Departure,
    /// Of the machine of this node.
    SessionEnd(Address),
    Return(Token),
    /// The trace's next event.
    Traced,
}

pub(super) struct Churner<'a, I> {
    settings: &'a Churn,
    /// Machines that are offline. One that was so from the start has no ids yet.
    away: Slab<Option<Machine<I>>>,
    replay: Option<Replay<'a, I>>,
    rng: Stream,
}

impl<'a, I: Id> Churner<'a, I> {
    /// Starts in the stationary state: every machine is part of the way through a session or an
    /// absence, and long ones are the likelier to be caught.
    pub fn new(settings: &'a Churn, ring: &Ring, luck: Luck, cast: &mut Cast<'_, I>) -> Self {
        let (mut rng, has_ids) = (luck.stream(Concern::Churn), ring.members.is_some());
        let replay = settings.history.as_ref().map(|it| Replay::new(it, has_ids, cast, &mut rng));
        let mut churner = Self { settings, away: Slab::new(), replay, rng };
        churner.plan_traced(cast);
        churner.plan_next(cast, Turnover::Join);
        churner.plan_next(cast, Turnover::Departure);
        let mortal: Vec<_> = cast.population.mortal().iter().map(Machine::address).collect();
        if let Some(left) = settings.session.as_ref().map(Residual::of) {
            for &node in &mortal {
                plan(cast, left.sample(&mut churner.rng), Turnover::SessionEnd(node));
            }
        }
        if let Some(left) = settings.offline.as_ref().map(Residual::of) {
            for _ in 0..settings.machines_away(mortal.len()).round() as u64 {
                let machine = churner.away.insert(None);
                plan(cast, left.sample(&mut churner.rng), Turnover::Return(machine));
            }
        }
        churner
    }

    pub fn handle(&mut self, cast: &mut Cast<'_, I>, turnover: Turnover) {
        match turnover {
            Turnover::Join => {
                cast.join(Arrival::NEW, &mut self.rng);
                self.plan_next(cast, turnover);
            }
            Turnover::Departure => {
                let mortal = cast.population.mortal();
                match mortal.get(random::index(&mut self.rng, mortal.len())).map(Machine::address) {
                    Some(victim) => self.depart(cast, victim),
                    None => cast.population.refuse(cast.world),
                };
                self.plan_next(cast, turnover);
            }
            Turnover::SessionEnd(node) if cast.world.nodes.get(node).is_some() => {
                match (self.depart(cast, node), self.settings.offline) {
                    (None, _) => self.start_session(cast, node),
                    (Some(_), None) => self.bring_in(cast, None),
                    (machine, Some(offline)) => {
                        let machine = self.away.insert(machine);
                        plan(cast, offline.sample(&mut self.rng), Turnover::Return(machine));
                    }
                }
            }
            // The script has taken it already.
            Turnover::SessionEnd(_) => {}
            Turnover::Return(machine) => {
                let returning = self.away.remove(machine).flatten();
                self.bring_in(cast, returning);
            }
            Turnover::Traced => {
                if let Some(replay) = &mut self.replay {
                    replay.play_next(cast, self.settings.graceful, &mut self.rng);
                }
                self.plan_traced(cast);
            }
        }
    }

    pub fn start_session(&mut self, cast: &mut Cast<'_, I>, node: Address) {
        if let Some(session) = self.settings.session {
            plan(cast, session.sample(&mut self.rng), Turnover::SessionEnd(node));
        }
    }

    fn bring_in(&mut self, cast: &mut Cast<'_, I>, returning: Option<Machine<I>>) {
        if let Some(node) = cast.join(Arrival { returning, ..Arrival::NEW }, &mut self.rng) {
            self.start_session(cast, node);
        }
    }

    fn depart(&mut self, cast: &mut Cast<'_, I>, node: Address) -> Option<Machine<I>> {
        cast.depart(node, self.rng.random::<f64>() < self.settings.graceful.0)
    }

    fn plan_traced(&self, cast: &mut Cast<'_, I>) {
        if let Some(at) = self.replay.as_ref().and_then(Replay::next_time) {
            plan(cast, at - cast.world.now(), Turnover::Traced);
        }
    }

    fn plan_next(&mut self, cast: &mut Cast<'_, I>, turnover: Turnover) {
        if let Some(rate) = self.settings.rate() {
            plan(cast, Time::rounded(self.rng.sample::<f64, _>(Exp1) * 1e6 / rate), turnover);
        }
    }
}

fn plan<I: Id>(cast: &mut Cast<'_, I>, after: Time, turnover: Turnover) {
    cast.plan(after, Plan::Churn(turnover));
}
