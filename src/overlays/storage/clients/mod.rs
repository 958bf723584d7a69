//! Starts a store's reads, writes and rounds of repair.

mod answers;
mod last_reads;
mod search;

use rand::Rng;
use rustc_hash::FxHashMap;

use super::metrics::Outcomes;
use super::oracle::Oracle;
use super::settling::{self, Settling};
use super::{Action, Answer, Outcome, Request, Store, Stores, Value, script, traffic};
use crate::base::{Finite, Id, PlainId, Positive, Time};
use crate::protocol::{Address, Node};
use crate::sim::measure::Metrics;
use crate::sim::random::{self, Generator, RunSeed, Stream};
use crate::sim::{
    self, Distribution, Happening, Observe, Poisson, Residual, Setup, WorkloadContext as Context,
    World,
};
use last_reads::LastReads;

const REPAIR_TIMERS: Stream = Stream(71);
const READS: Stream = Stream(72);
const WRITES: Stream = Stream(73);
/// The tags of its plans. The first two are places in `Clients::arrivals`.
const READ: u8 = 0;
const WRITE: u8 = 1;
const REPAIR: u8 = 2;
const SETTLE: u8 = 3;
/// A search writes to few keys, so that its writes meet.
const KEYS_SEARCHED: usize = 4;

pub(crate) struct Clients<I> {
    /// By the value's number. Those from before the run come first, and rise.
    keys: Vec<I>,
    first_values: usize,
    /// The numbers of the other keys, which a script has named.
    added: FxHashMap<I, u32>,
    replicas: usize,
    oracle: Oracle<I>,
    arrivals: [(Option<Poisson>, Generator); 2],
    start: Time,
    warmup: Time,
    /// The period of repair, and the wait for a node's first round.
    repair: Option<(Distribution, Residual)>,
    repair_rng: Generator,
    puts: std::vec::IntoIter<Action>,
    outcomes: Outcomes,
    /// Whether the first fault of each kind is a finding.
    pub tells_faults: bool,
    settling: Option<Settling>,
    last_reads: LastReads,
    /// The keys that a search may write.
    searched: Vec<PlainId>,
}

impl<I: Id> Clients<I> {
    /// `keys` are those of the values from before the run.
    pub fn new(store: &Store, setup: &Setup<'_>, seed: RunSeed, keys: Vec<I>) -> Self {
        let arrivals = |(Finite(rate), stream)| {
            (
                (rate > 0.0 && !keys.is_empty()).then(|| Poisson::new(Positive(rate))),
                seed.generator(stream),
            )
        };
        // Each lies just after a member, and so moves to whoever joins there.
        let members = if store.judge_writes { setup.starting_ids() } else { Vec::new() };
        let just_after = |&id: &PlainId| setup.ids.space().add(id, Id::ONE);
        Self {
            arrivals: [(store.reads_per_second, READS), (store.writes_per_second, WRITES)]
                .map(arrivals),
            first_values: keys.len(),
            oracle: Oracle::new(keys.len() as u32),
            keys,
            added: FxHashMap::default(),
            replicas: store.replicas.0 as usize,
            start: setup.lookups_start(),
            warmup: setup.warmup,
            repair: store.repair.map(|period| (period, Residual::of(&period))),
            repair_rng: seed.generator(REPAIR_TIMERS),
            puts: script::puts_of(setup.script).into_iter(),
            outcomes: Outcomes::new(),
            tells_faults: store.is_written(setup.script),
            settling: store.judge_writes.then(|| Settling::new(store.write_copies())),
            last_reads: LastReads::default(),
            searched: members.iter().take(KEYS_SEARCHED).map(just_after).collect(),
        }
    }

    pub fn drive<P: Stores<Id = I>>(
        &mut self,
        context: &mut Context<'_, P>,
        happening: &Happening<'_, P>,
    ) {
        self.settling.iter_mut().for_each(|it| it.observe(context.world, happening));
        match *happening {
            Happening::RunStarted => [READ, WRITE]
                .into_iter()
                .for_each(|tag| self.plan_arrival(context, tag, self.start)),
            Happening::Admitted(node) if let Some((_, phase)) = &self.repair => {
                context.plan(phase.sample(&mut self.repair_rng), REPAIR, node.address())
            }
            Happening::Planned(REPAIR, node) => {
                if let Some((period, _)) =
                    self.repair.as_ref().filter(|_| context.world.is_running(node))
                {
                    context.plan(period.sample(&mut self.repair_rng), REPAIR, node);
                    self.repair(context, node);
                }
            }
            Happening::Planned(SETTLE, _) => self.settle(context),
            Happening::Planned(tag, _) => self.arrive(context, tag),
            Happening::Action(sim::Action::StartTimers) if self.settling.is_some() => {
                context.plan(settling::ROUND, SETTLE, Address::NOWHERE)
            }
            Happening::Action(action) if let Some(action) = action.of_overlay() => {
                self.play(context, action)
            }
            Happening::Report(_, report) if let Some(answer) = P::answer(report) => {
                self.take(context.world, answer)
            }
            Happening::Departed(node) => {
                for (ticket, _) in Vec::from_iter(self.oracle.open().filter(|it| it.1 == node.id()))
                {
                    self.take(
                        context.world,
                        &Answer { ticket, outcome: Outcome::Failed, replied: Vec::new() },
                    );
                }
            }
            _ => {}
        }
        self.go_on_reading(context);
    }

    /// Every value has a number below this.
    pub fn numbers(&self) -> usize {
        self.keys.len()
    }

    pub fn has_value(&self, number: u32) -> bool {
        (number as usize) < self.first_values || self.oracle.latest(number) > 0
    }

    pub fn finish<P: Stores<Id = I>>(self, world: &World<P>, metrics: &mut Metrics) {
        self.outcomes.add_to(metrics);
        let bytes = world.sent().of(traffic::REPAIR) as f64;
        metrics.ratio("store.bytes_per_node_s", bytes, world.node_seconds());
    }

    fn plan_arrival<P: Stores<Id = I>>(
        &mut self,
        context: &mut Context<'_, P>,
        tag: u8,
        pause: Time,
    ) {
        if let (Some(arrivals), rng) = &mut self.arrivals[usize::from(tag)] {
            context.plan(pause + arrivals.gap(rng), tag, Address::NOWHERE);
        }
    }

    fn arrive<P: Stores<Id = I>>(&mut self, context: &mut Context<'_, P>, tag: u8) {
        let rng = &mut self.arrivals[usize::from(tag)].1;
        let Some(origin) = context.world.origin(rng.next_u64()) else { return };
        let number = random::index(rng, self.first_values) as u32;
        if tag == READ {
            self.read(context, origin, number)
        } else {
            self.write(context, origin, number, None)
        }
        self.plan_arrival(context, tag, Time::ZERO);
    }

    fn play<P: Stores<Id = I>>(&mut self, context: &mut Context<'_, P>, action: &Action) {
        let in_turn = matches!(action, Action::Put { .. }).then(|| self.puts.next()).flatten();
        let action = in_turn.as_ref().unwrap_or(action);
        let Some(node) =
            context.world.member(action.member()).filter(|&it| context.world.is_running(it))
        else {
            return;
        };
        let Some(key) = action.key() else { return self.repair(context, node) };
        match (action, self.number_of(context.world.space.place(key))) {
            (Action::Put { value, .. }, number) => self.write(context, node, number, Some(value)),
            (_, number) => self.read(context, node, number),
        }
    }

    fn number_of(&mut self, key: I) -> u32 {
        let first = self.keys[..self.first_values].partition_point(|&other| other < key);
        if first < self.first_values && self.keys[first] == key {
            return first as u32;
        }
        *self.added.entry(key).or_insert_with(|| {
            self.keys.push(key);
            self.keys.len() as u32 - 1
        })
    }

    fn read<P: Stores<Id = I>>(
        &mut self,
        context: &mut Context<'_, P>,
        origin: Address,
        number: u32,
    ) {
        let ticket =
            self.oracle.begin_read(number, id_at(context.world, origin), context.world.now());
        self.outcomes.reads +=
            u64::from(context.world.is_measuring() && self.last_reads.first_ticket.is_none());
        let value = Value { key: self.keys[number as usize], number, version: 0 };
        context.command(origin, traffic::ACCESS, Request::Get { ticket, value });
    }

    fn write<P: Stores<Id = I>>(
        &mut self,
        context: &mut Context<'_, P>,
        origin: Address,
        number: u32,
        text: Option<&str>,
    ) {
        let (ticket, version) = self.oracle.begin_write(
            number,
            id_at(context.world, origin),
            context.world.now(),
            text,
        );
        self.outcomes.writes += u64::from(context.world.is_measuring());
        let (value, text) = (
            Value { key: self.keys[number as usize], number, version },
            self.oracle.text(number, version),
        );
        context.command(origin, traffic::ACCESS, Request::Put { ticket, value, text });
    }

    fn repair<P: Stores<Id = I>>(&mut self, context: &mut Context<'_, P>, node: Address) {
        context.command(
            node,
            traffic::REPAIR,
            Request::Repair { random: self.repair_rng.next_u64() },
        );
    }
}

fn id_at<P: Stores>(world: &World<P>, node: Address) -> P::Id {
    world.nodes.get(node).expect("a client is a running member").peer().id()
}
