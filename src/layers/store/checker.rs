//! The simulator's side of the store: its clients, the disks of the machines that are away, and the
//! count of copies at the end.

use std::mem;

use rustc_hash::FxHashMap;

use super::node::{Holdings, State};
use crate::base::Id;
use crate::layers::stack::{Report, Stack};
use crate::overlays::storage::{Answer, Clients, Stores, add_losses};
use crate::protocol::Peer;
use crate::sim::measure::{Histogram, Metrics};
use crate::sim::{self, Checker, CheckerContext, Happening, Observe, Workload, World};

type Context<'a, I> = sim::WorkloadContext<'a, Stack<I>>;

pub(super) struct StoreChecker<I> {
    pub clients: Clients<I>,
    /// With `keep_on_return`, what the nodes that have gone hold, by their ids.
    pub away: Option<FxHashMap<I, Holdings<I>>>,
    /// What the members that never reply hold.
    pub unreachable: Vec<(I, Holdings<I>)>,
}

impl<I: Id> Stores for Stack<I> {
    fn answer(report: &Report<I>) -> Option<&Answer> {
        report.of_layer()
    }
}

impl<I: Id> StoreChecker<I> {
    /// For each value, the running machines that have a copy.
    fn count_copies(&self, world: &World<Stack<I>>) -> Vec<u32> {
        let mut nodes = Vec::from_iter(world.nodes.iter());
        nodes.sort_by_key(|node| world.machine_of(node.peer().address()));
        let mut copies = vec![0; self.clients.numbers()];
        let mut last_machine = vec![u32::MAX; copies.len()];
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
        match (happening, &mut self.away) {
            (&Happening::Started(node), Some(away)) => away
                .remove(&node.id())
                .into_iter()
                .for_each(|kept| *holdings_of(context, node) = kept),
            (&Happening::Departing(node), Some(away)) => {
                drop(away.insert(node.id(), mem::take(holdings_of(context, node))))
            }
            _ => {}
        }
        self.clients.drive(context, happening);
    }

    fn moves(&self, world: &World<Stack<I>>) -> Vec<sim::Action> {
        self.clients.moves(world)
    }

    fn allows(&self, world: &World<Stack<I>>, action: &sim::Action) -> bool {
        self.clients.allows(world, action)
    }
}

impl<I: Id> Checker<Stack<I>> for StoreChecker<I> {
    fn invariants(&self) -> Vec<&'static str> {
        self.clients.invariants()
    }

    fn is_settled(&self) -> bool {
        self.clients.is_settled()
    }

    /// An operation that is under way goes on to its end, and a value that is on its way is not lost.
    fn outlasts_the_end(&self) -> bool {
        true
    }

    fn awaits_answers(&self, world: &World<Stack<I>>) -> bool {
        world.now() < world.end_time() + world.protocol.chord.rules.timeouts.deadline
    }

    fn finish(self: Box<Self>, context: &mut CheckerContext<'_, Stack<I>>, metrics: &mut Metrics) {
        let (world, copies) = (context.world, self.count_copies(context.world));
        let Self { clients, away, unreachable } = *self;
        let mut away = away.unwrap_or_default();
        let returning = world.yet_to_return().filter_map(|id| away.remove(&id));
        let unreadable = Vec::from_iter(returning.chain(unreachable.into_iter().map(|(_, it)| it)));

        let mut is_kept = Vec::from_iter(copies.iter().map(|&copies| copies > 0));
        unreadable.iter().flat_map(Holdings::numbers).for_each(|number| is_kept[number] = true);
        let (mut histogram, mut values) = (Histogram::new(), 0);
        for number in (0..copies.len()).filter(|&number| clients.has_value(number as u32)) {
            values += 1;
            is_kept[number].then(|| histogram.record(copies[number].into()));
        }
        add_losses(metrics, values - histogram.samples(), values, world.end_time());
        metrics.histogram("store.copies", histogram);

        let running = world.nodes.iter().map(|node| &node.state::<State<I>>().holdings);
        let (lost, first) =
            clients.lost_writes(world, running.chain(&unreadable).flat_map(Holdings::iter));
        metrics.count("store.lost_writes", lost);
        first.into_iter().for_each(|finding| context.find(finding));
        clients.finish(world, metrics);
    }
}

fn holdings_of<'a, I: Id>(context: &'a mut Context<'_, I>, node: Peer<I>) -> &'a mut Holdings<I> {
    let node = context.world.nodes.get_mut(node.address()).expect("the node is running");
    &mut node.state_mut::<State<I>>().holdings
}
