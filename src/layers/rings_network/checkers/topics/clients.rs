//! The workload: writers, removers and readers, and registrants with their heartbeats.

use rand::RngExt;
use rustc_hash::FxHashMap;

use super::ideal::Ideal;
use super::operation::Operation;
use super::settings::Workload;
use crate::base::Time;
use crate::layers::rings_network::checkers::stream;
use crate::layers::rings_network::node::topics::{Carrier, Value};
use crate::layers::rings_network::{Key, Setup, World};
use crate::protocol::Address;
use crate::sim::random::{self, Generator, RunSeed};
use crate::sim::variates::exponential;

/// Above any that a script can name.
const FIRST_VALUE: Value = 1 << 32;
/// How much of a lease runs before the next is signed.
const LEASE_USED: f64 = 0.8;

pub(super) struct Clients {
    settings: Workload,
    extend_lifetime: Time,
    clock_skew: Time,
    stops_at: Time,
    /// The topics, and then the registries.
    keys: Vec<Key>,
    /// Each topic's clients, by number. A node stays one until it departs.
    clients: FxHashMap<(Key, usize), Address>,
    /// Each registrant's descriptor, and when it will sign the next.
    leases: FxHashMap<Address, (Value, Time)>,
    next_value: Value,
    rng: Generator,
}

impl Clients {
    pub fn new(settings: &Workload, horizon: Time, setup: &Setup<'_>, seed: RunSeed) -> Self {
        let mut rng = seed.generator(stream::TOPIC_CLIENTS);
        let keys = 0..settings.topics.0 + settings.registries.0;
        Self {
            settings: settings.clone(),
            extend_lifetime: settings.extend_lifetime.unwrap_or(horizon),
            clock_skew: setup.rings.clock_skew,
            stops_at: setup.end().map_or(Time::NEVER, |end| end - settings.quiet),
            keys: keys.map(|_| setup.ids.space().random(&mut rng)).collect(),
            clients: FxHashMap::default(),
            leases: FxHashMap::default(),
            next_value: FIRST_VALUE,
            rng,
        }
    }

    /// The wait for the next arrival, if there is one.
    pub fn next_arrival(&mut self, now: Time) -> Option<Time> {
        let rate = Some(self.total_rate()).filter(|&rate| rate > 0.0)?;
        self.unless_stopped(now, |rng| Time::rounded(exponential(rng) * 1e6 / rate))
    }

    /// Who arrives, and what it does.
    pub fn arrive(&mut self, world: &World, ideal: &Ideal) -> (Address, Vec<Operation>) {
        let mut draw = self.rng.random::<f64>() * self.total_rate();
        let mut is_drawn = |rate: f64| {
            draw -= rate;
            draw < 0.0
        };
        let rates = self.settings.per_second.clone();
        let is_read = is_drawn(rates.reads.0);
        // Only their registrants write to the registries.
        let choices = if is_read { self.keys.len() } else { self.settings.topics.0 as usize };
        let topic = self.keys[random::index(&mut self.rng, choices)];
        let (client, held) = (self.client_of(world, topic), ideal.topic(topic));
        let operations = if is_read {
            vec![Operation::Read(topic)]
        } else if is_drawn(rates.clock_steps.0) {
            let ahead = self.rng.random_range(0..=self.clock_skew.micros());
            vec![Operation::SetClock(Time::from_micros(ahead))]
        } else if choices == 0 {
            Vec::new()
        } else if is_drawn(rates.removals.0) {
            let value = self.one_of(held.iter().flat_map(|held| held.elements().keys()));
            Vec::from_iter(value.map(|value| Operation::Remove(topic, value)))
        } else if is_drawn(rates.overwrites.0) {
            vec![Operation::Overwrite(topic, vec![self.new_value()])]
        } else if is_drawn(rates.extends.0) {
            let values = (0..self.settings.extend_values.0).map(|_| self.new_value()).collect();
            vec![Operation::Extend(topic, values, self.extend_lifetime)]
        } else {
            let writes = 1 + usize::from(self.rng.random_bool(self.settings.back_to_back.0));
            (0..writes).map(|_| Operation::Write(topic, self.value_for(held))).collect()
        };
        (client, operations)
    }

    /// The wait for a new member's first heartbeat, if it is a registrant.
    pub fn first_heartbeat(&mut self, now: Time) -> Option<Time> {
        let Workload { registries, registrants, heartbeat, .. } = self.settings;
        (registries.0 > 0 && self.rng.random_bool(registrants.0)).then_some(())?;
        self.unless_stopped(now, |rng| Time::from_micros(rng.random_range(0..heartbeat.micros())))
    }

    pub fn next_heartbeat(&mut self, now: Time) -> Option<Time> {
        let period = self.settings.heartbeat;
        self.unless_stopped(now, |_| period)
    }

    /// A descriptor stays the same for a whole lease, so that a heartbeat only raises its dot.
    pub fn heartbeat(&mut self, now: Time, node: Address) -> Vec<Operation> {
        if self.leases.get(&node).is_none_or(|&(_, renewal)| renewal <= now) {
            let renewal = now + Time::rounded(self.settings.lease.micros() as f64 * LEASE_USED);
            let descriptor = self.new_value();
            self.leases.insert(node, (descriptor, renewal));
        }
        let registries = &self.keys[self.settings.topics.0 as usize..];
        registries.iter().map(|&key| Operation::Write(key, self.leases[&node].0)).collect()
    }

    pub fn forget(&mut self, node: Address) {
        self.leases.remove(&node);
    }

    fn unless_stopped(
        &mut self,
        now: Time,
        wait: impl FnOnce(&mut Generator) -> Time,
    ) -> Option<Time> {
        Some(wait(&mut self.rng)).filter(|&wait| now + wait < self.stops_at)
    }

    fn total_rate(&self) -> f64 {
        self.settings.per_second.named().iter().map(|(_, rate)| rate).sum()
    }

    fn client_of(&mut self, world: &World, topic: Key) -> Address {
        let slot = random::index(&mut self.rng, self.settings.clients.0 as usize);
        let newcomer = world.members[random::index(&mut self.rng, world.members.len())];
        let client = self.clients.entry((topic, slot)).or_insert(newcomer);
        if world.nodes.get(*client).is_none() {
            *client = newcomer;
        }
        *client
    }

    fn value_for(&mut self, held: Option<&Carrier>) -> Value {
        let is_rewrite = self.rng.random_bool(self.settings.rewrites.0);
        let known = held.into_iter().filter(|_| is_rewrite);
        let known = known.flat_map(|held| held.elements().keys().chain(held.tombstones().keys()));
        self.one_of(known).unwrap_or_else(|| self.new_value())
    }

    fn one_of<'v>(&mut self, mut values: impl Iterator<Item = &'v Value> + Clone) -> Option<Value> {
        values.nth(random::index(&mut self.rng, values.clone().count())).copied()
    }

    fn new_value(&mut self) -> Value {
        self.next_value += 1;
        self.next_value - 1
    }
}
