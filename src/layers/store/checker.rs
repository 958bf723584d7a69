//! The simulator's side of the store: its timers and reads, the disks of the machines that are
//! away, and the count of copies at the end.

use std::mem;

use rand::Rng;
use rustc_hash::FxHashMap;

use super::node::{Command, Holdings, Served, State, Value, traffic};
use super::{Action, Store};
use crate::base::{Id, Positive, Time};
use crate::layers::stack::Stack;
use crate::protocol::{Address, Peer};
use crate::sim::measure::Kind::{Count, Histogram, Ratio, Share};
use crate::sim::measure::{self, Metric, Metrics, Trials, metric};
use crate::sim::random::{self, Generator, RunSeed, Stream};
use crate::sim::{
    self, Checker, CheckerContext, Distribution, Happening, Observe, Poisson, Residual, Setup,
    Workload, World,
};

pub(crate) const METRICS: &[Metric] = &[
    metric("violations.LastCopyKept", Count, "Runs that broke LastCopyKept"),
    metric("store.lost", Count, "Values lost"),
    metric("store.loss_rate", Share(Trials::Counted), "Values lost (fraction)"),
    metric("store.lost_per_day", Ratio, "Values lost per day"),
    metric("store.copies", Histogram, "Copies of a value"),
    metric("store.reads", Count, "Reads"),
    metric("store.read_failure_rate", Share(Trials::Counted), "Failed reads (fraction)"),
    metric("store.bytes_per_node_s", Ratio, "Repair and hand-over (bytes per node per second)"),
    metric("maintenance.messages.store", Count, "Messages to repair and hand over values"),
];

const REPAIR_TIMERS: Stream = Stream(71);
const READS: Stream = Stream(72);
const SECONDS_PER_DAY: f64 = 86_400.0;
/// The tags of its plans.
const REPAIR: u8 = 0;
const READ: u8 = 1;

type Context<'a, I> = sim::WorkloadContext<'a, Stack<I>>;

pub(super) struct StoreChecker<I> {
    /// By the value's number.
    keys: Vec<I>,
    /// The period of repair, and the wait for a node's first round.
    repair: Option<(Distribution, Residual)>,
    repair_rng: Generator,
    reads: Reads,
    /// With `keep_on_return`, what the nodes that have gone hold, by their ids.
    away: Option<FxHashMap<I, Holdings<I>>>,
    /// What the members that never reply hold.
    unreachable: Vec<(I, Holdings<I>)>,
}

struct Reads {
    rng: Generator,
    arrivals: Option<Poisson>,
    start: Time,
    /// They are numbered from 0, the warm-up's first.
    in_warmup: u64,
    measured: u64,
    served: u64,
}

impl<I: Id> StoreChecker<I> {
    pub fn new(
        store: &Store,
        setup: &Setup<'_>,
        seed: RunSeed,
        keys: Vec<I>,
        crashed: Vec<(I, Holdings<I>)>,
        unreachable: Vec<(I, Holdings<I>)>,
    ) -> Self {
        let rate = store.reads_per_second.0;
        let arrivals = (rate > 0.0).then(|| Poisson::new(Positive(rate)));
        let start = setup.lookups_start();
        Self {
            keys,
            repair: store.repair.map(|period| (period, Residual::of(&period))),
            repair_rng: seed.generator(REPAIR_TIMERS),
            reads: Reads {
                rng: seed.generator(READS),
                arrivals,
                start,
                in_warmup: 0,
                measured: 0,
                served: 0,
            },
            away: store.keep_on_return.then(|| crashed.into_iter().collect()),
            unreachable,
        }
    }

    fn plan_read(&mut self, context: &mut Context<'_, I>, pause: Time) {
        if let Some(arrivals) = &mut self.reads.arrivals {
            context.plan(pause + arrivals.gap(&mut self.reads.rng), READ, Address::NOWHERE);
        }
    }

    fn read(&mut self, context: &mut Context<'_, I>) {
        let (members, reads) = (&context.world.members, &mut self.reads);
        let origin = members[random::index(&mut reads.rng, members.len())];
        let number = random::index(&mut reads.rng, self.keys.len());
        let value = Value { key: self.keys[number], number: number as u32 };
        let read = Command::Read { value, serial: reads.in_warmup + reads.measured };
        *if context.world.is_measuring() { &mut reads.measured } else { &mut reads.in_warmup } += 1;
        context.command(origin, traffic::READ, read);
    }

    fn repair(&mut self, context: &mut Context<'_, I>, node: Address) {
        context.command(
            node,
            traffic::REPAIR,
            Command::<I>::Repair { random: self.repair_rng.next_u64() },
        );
    }

    /// For each value, the running machines that have a copy.
    fn count_copies(&self, world: &World<Stack<I>>) -> Vec<u32> {
        let mut nodes = Vec::from_iter(world.nodes.iter());
        nodes.sort_by_key(|node| world.machine_of(node.peer().address()));
        let mut copies = vec![0; self.keys.len()];
        let mut last_machine = vec![u32::MAX; self.keys.len()];
        for node in nodes {
            let machine = world.machine_of(node.peer().address());
            for number in node.state::<State<I>>().holdings.numbers() {
                copies[number] +=
                    u32::from(mem::replace(&mut last_machine[number], machine) != machine);
            }
        }
        copies
    }
}

impl<I: Id> Workload<Stack<I>> for StoreChecker<I> {
    fn drive(&mut self, context: &mut Context<'_, I>, happening: &Happening<'_, Stack<I>>) {
        match *happening {
            Happening::RunStarted => self.plan_read(context, self.reads.start),
            Happening::Started(node)
                if let Some(kept) = self.away.as_mut().and_then(|away| away.remove(&node.id())) =>
            {
                *holdings_of(context, node) = kept
            }
            Happening::Admitted(node) if let Some((_, phase)) = &self.repair => {
                context.plan(phase.sample(&mut self.repair_rng), REPAIR, node.address())
            }
            Happening::Departing(node) if let Some(away) = &mut self.away => {
                drop(away.insert(node.id(), mem::take(holdings_of(context, node))))
            }
            Happening::Planned(READ, _) => {
                self.read(context);
                self.plan_read(context, Time::ZERO);
            }
            Happening::Planned(_, node)
                if let Some((period, _)) = &self.repair
                    && context.world.is_running(node) =>
            {
                context.plan(period.sample(&mut self.repair_rng), REPAIR, node);
                self.repair(context, node);
            }
            Happening::Action(action)
                if let Some(&Action::Repair(id)) = action.of_overlay()
                    && let Some(node) = context.world.member(id) =>
            {
                self.repair(context, node)
            }
            _ => {}
        }
    }

    fn moves(&self, world: &World<Stack<I>>) -> Vec<sim::Action> {
        world
            .oracle()
            .members()
            .map(|it| Action::Repair(world.space.plain(it.id())).into())
            .collect()
    }
}

impl<I: Id> Checker<Stack<I>> for StoreChecker<I> {
    fn observe(
        &mut self,
        _: &mut CheckerContext<'_, Stack<I>>,
        happening: &Happening<'_, Stack<I>>,
    ) {
        if let Happening::Report(_, report) = happening
            && let Some(&Served { serial }) = report.of_layer()
        {
            self.reads.served += u64::from(serial >= self.reads.in_warmup);
        }
    }

    /// A read that is under way goes on to its end, and a value that is on its way is not lost.
    fn outlasts_the_end(&self) -> bool {
        true
    }

    fn awaits_answers(&self, world: &World<Stack<I>>) -> bool {
        world.now() < world.end_time() + world.protocol.chord.rules.timeouts.deadline
    }

    fn finish(self: Box<Self>, context: &mut CheckerContext<'_, Stack<I>>, metrics: &mut Metrics) {
        let (world, copies) = (context.world, self.count_copies(context.world));
        let mut is_kept = Vec::from_iter(copies.iter().map(|&copies| copies > 0));
        let mut away = self.away.unwrap_or_default();
        let returning = world.yet_to_return().filter_map(|id| away.remove(&id));
        for holdings in returning.chain(self.unreachable.into_iter().map(|(_, it)| it)) {
            holdings.numbers().for_each(|number| is_kept[number] = true);
        }
        let mut histogram = measure::Histogram::new();
        let kept = copies.iter().zip(is_kept).filter(|(_, is_kept)| *is_kept);
        kept.for_each(|(&copies, _)| histogram.record(copies.into()));

        let lost = copies.len() as u64 - histogram.samples();
        metrics.count("store.lost", lost);
        metrics.ratio("store.loss_rate", lost as f64, copies.len() as f64);
        metrics.ratio("store.lost_per_day", lost as f64, world.end_time().secs() / SECONDS_PER_DAY);
        metrics.histogram("store.copies", histogram);
        let Reads { measured, served, .. } = self.reads;
        metrics.count("store.reads", measured);
        metrics.ratio("store.read_failure_rate", (measured - served) as f64, measured as f64);
        let bytes = world.sent().of(traffic::REPAIR) as f64;
        metrics.ratio("store.bytes_per_node_s", bytes, world.node_seconds());
    }
}

fn holdings_of<'a, I: Id>(context: &'a mut Context<'_, I>, node: Peer<I>) -> &'a mut Holdings<I> {
    &mut context
        .world
        .nodes
        .get_mut(node.address())
        .expect("the node is running")
        .state_mut::<State<I>>()
        .holdings
}
