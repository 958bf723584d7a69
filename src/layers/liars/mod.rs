//! Machines that keep the ring honestly, but answer every user's lookup that reaches them with one of
//! their own, like OverSim's malicious nodes.

mod node;

use rand::{Rng, RngExt};

use super::stack::{Builder, LayerSettings};
use crate::base::{Fraction, Id, Invalid, Wide, require};
use crate::overlays::{Abilities, chord};
use crate::sim::Action;
use crate::sim::random::{self, Stream};
use crate::sim::start::Start;
use node::Rules;

const LIARS: Stream = Stream(100);
/// Its node in a stack, and its place among the others.
const BYTES_PER_NODE: f64 = 100.0;

/// Their share of the machines.
pub(crate) struct Liars(pub Fraction);

/// The machines that lie.
struct Dishonest {
    /// For each starting machine.
    starting: Vec<bool>,
    /// The chance that a later one does, so that the share lasts under churn.
    share: f64,
    seed: u64,
}

impl LayerSettings for Liars {
    fn limit(&self, abilities: &mut Abilities) {
        (abilities.explains_hops, abilities.has_chords_paths) = (false, false);
    }

    fn message_names(&self) -> Vec<&'static str> {
        Vec::new()
    }

    fn validate(&self, setup: &chord::Setup<'_>, _: u64) -> Result<(), Invalid> {
        let machines = setup.ids.machines();
        let running = machines - setup.failures.crashed.of(machines);
        require!(
            running == 0 || self.0.of(running) < running,
            "faults.liars",
            "all {running} machines would lie, and a liar starts no lookup"
        );
        Ok(())
    }

    fn takes(&self, _: &Action) -> bool {
        false
    }

    fn memory(&self, setup: &chord::Setup<'_>) -> f64 {
        setup.ids.size() as f64 * BYTES_PER_NODE
    }

    fn add_to_wide(&self, stack: &mut Builder<'_, Wide>) {
        self.add_to(stack);
    }

    fn add_to_narrow(&self, stack: &mut Builder<'_, u64>) -> bool {
        self.add_to(stack);
        true
    }
}

impl Liars {
    fn add_to<I: Id>(&self, stack: &mut Builder<'_, I>) {
        let (setup, mut rng) = (stack.setup, stack.seed.generator(LIARS));
        let start = Start::<I>::new(&setup.ids, &setup.failures, stack.seed);
        let machine_of = |slot: usize| start.placement.machines[slot] as usize;
        let mut running =
            Vec::from_iter(start.slots().filter(|&slot| start.is_running(slot)).map(machine_of));
        running.sort_unstable();
        running.dedup();
        let (seed, count) = (rng.next_u64(), self.0.of(running.len()));
        let mut starting = vec![false; setup.ids.machines()];
        random::choose(&mut rng, &mut running, count).iter().for_each(|&it| starting[it] = true);
        let slots = start.slots().filter(|&slot| starting[machine_of(slot)]);
        let known = slots.map(|slot| start.placement.peer(slot)).collect();
        stack
            .add(Rules { dishonest: Dishonest { starting, share: self.0.0, seed }, known }, |_| ());
    }
}

impl Dishonest {
    fn contains(&self, machine: u32) -> bool {
        let of_a_joiner =
            || random::generator_of([self.seed, machine.into()]).random_bool(self.share);
        self.starting.get(machine as usize).copied().unwrap_or_else(of_a_joiner)
    }
}
