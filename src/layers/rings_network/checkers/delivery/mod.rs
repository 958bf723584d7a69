//! Follows every message that travels by delivery, and holds its route to the claims. Hops and
//! crossings are counted here from the nodes' ids, and not taken from the message.

mod stats;
mod workload;

use rustc_hash::FxHashMap;

pub(super) use stats::METRICS;
pub(crate) use workload::Delivery;

use super::claim;
use crate::base::{Id, Time};
use crate::layers::rings_network::node::links::{Command, Failure, Hop, Label, Report};
use crate::layers::rings_network::node::{self, Node, Stacked, traffic};
use crate::layers::rings_network::{
    CheckerContext, Happening, Key, Peer, Setup, WorkloadContext, World,
};
use crate::protocol::Address;
use crate::sim::measure::{Metrics, Tally};
use crate::sim::random::RunSeed;
use crate::sim::{self, Checker};
use stats::Outcome;
use workload::Workload;

pub(super) struct DeliveryChecker {
    workload: Option<Workload>,
    /// By sender and serial number.
    routes: FxHashMap<(Address, u32), Route>,
    /// How many nodes have ever run, and how many of them have stopped.
    started: u64,
    stopped: u64,
    /// Rises with every event that can change whether an ideal ring is converged.
    epoch: u64,
    /// The epoch in which convergence was last judged, and the answer.
    convergence: Option<(u64, bool)>,
    stats: Tally,
}

struct Route {
    label: Label,
    is_measured: bool,
    sent_at: Time,
    /// The epoch at which it was sent, if the ring was converged then.
    converged_in: Option<u64>,
    /// How many nodes had stopped when it was sent.
    stopped_before: u64,
    hops: u32,
    crossings: u32,
    /// Who it was last passed to, and when.
    last_hop: (Address, Time),
}

impl DeliveryChecker {
    pub fn new(setup: &Setup<'_>, seed: RunSeed) -> Self {
        let workload = setup.rings.delivery.as_ref().map(|it| Workload::new(it, seed));
        let (routes, stats) = (FxHashMap::default(), Tally::new(METRICS, "delivery."));
        Self { workload, routes, started: 0, stopped: 0, epoch: 0, convergence: None, stats }
    }

    fn on_hop(
        &mut self,
        context: &mut CheckerContext<'_>,
        mut route: Route,
        from: Peer,
        next: Peer,
        hop: Hop,
    ) {
        let (to, space) = (route.label.to, context.world.space);
        let [step, remaining] = [next, to].map(|peer| from.id().distance_to(peer.id()));
        route.hops += 1;
        route.crossings += u32::from(step > remaining);
        route.last_hop = (next.address(), context.world.now());

        let name = |peer: Peer| space.format_placed(peer.id());
        let subject = || format!("a message from {} for {}", name(route.label.from), name(to));
        let nodes = self.started - route.stopped_before;
        if hop == Hop::Greedy && next != to && !(Key::ONE..=remaining).contains(&step) {
            let what =
                format!("{} went from {} to {}, no nearer", subject(), name(from), name(next));
            context.breach(claim::DISTANCE_FALLS, what);
        }
        if route.crossings == 2 && step > remaining {
            context.breach(claim::ONE_CROSSING, format!("{} crossed it twice", subject()));
        }
        if u64::from(route.hops) == 2 * nodes + 1 {
            let what = format!("{} took over {} hops among {nodes} nodes", subject(), 2 * nodes);
            context.breach(claim::BOUNDED_ROUTE, what);
        }
        if context.world.nodes.get(next.address()).is_some() {
            self.routes.insert((route.label.from.address(), route.label.serial), route);
        } else {
            self.record(context.world, &route, Outcome::Lost);
        }
    }

    fn on_end(
        &mut self,
        context: &mut CheckerContext<'_>,
        route: Route,
        at: Peer,
        failure: Option<Failure>,
    ) {
        let (world, to) = (context.world, route.label.to);
        self.record(
            world,
            &route,
            failure.map_or(Outcome::Delivered(world.now() - route.sent_at), Outcome::Failed),
        );
        // A budget below the length of the ring is no fault of the rule's.
        if failure.is_some_and(|failure| failure != Failure::HopBudget)
            && route.converged_in == Some(self.epoch)
            && context.world.is_ideal()
            && world.nodes.get(to.address()).is_some()
        {
            let (to, at) = (world.name_of(to.address()), world.name_of(at.address()));
            let what = format!("a message for {to} ended at {at}, on a converged ring");
            context.breach(claim::CONVERGED_DELIVERS, what);
        }
    }

    /// Removes the route from `routes`, or begins it if this is its sender's first report of it.
    fn take_route(
        &mut self,
        context: &CheckerContext<'_>,
        node: Peer,
        label: Label,
    ) -> Option<Route> {
        let (open, now) =
            (self.routes.remove(&(label.from.address(), label.serial)), context.world.now());
        open.or_else(|| {
            (node == label.from).then(|| Route {
                label,
                is_measured: label.is_probe && context.world.is_measuring(),
                sent_at: now,
                converged_in: self.is_converged(context).then_some(self.epoch),
                stopped_before: self.stopped,
                hops: 0,
                crossings: 0,
                last_hop: (node.address(), now),
            })
        })
    }

    /// Whether the ring is ideal, with each node linked to its successor.
    fn is_converged(&mut self, context: &CheckerContext<'_>) -> bool {
        if !context.world.is_ideal() {
            return false;
        }
        let is_linked_to_successor = |node: &Node| {
            let (links, successor) = (node.links(), node.chord.table.successor());
            links
                .zip(successor)
                .is_some_and(|(links, successor)| links.is_linked(successor.address()))
        };
        self.convergence.take_if(|(epoch, _)| *epoch != self.epoch);
        let judge = || (self.epoch, context.world.nodes.iter().all(is_linked_to_successor));
        self.convergence.get_or_insert_with(judge).1
    }

    fn lose_routes(&mut self, world: &World, is_lost: impl Fn((Address, Time)) -> bool) {
        let lost: Vec<_> = self.routes.extract_if(|_, route| is_lost(route.last_hop)).collect();
        lost.iter().for_each(|(_, route)| self.record(world, route, Outcome::Lost));
    }

    fn record(&mut self, world: &World, route: &Route, outcome: Outcome) {
        match world.nodes.get(route.label.to.address()) {
            _ if !route.is_measured => {}
            Some(_) => {
                outcome.add_to(&mut self.stats);
                self.stats.add("delivery.hops", route.hops.into());
                self.stats.add("delivery.crossings", route.crossings.into());
            }
            None => {
                self.stats.add("delivery.gone.total", 1);
                self.stats.add("delivery.gone.lost", (outcome == Outcome::Lost).into());
                self.stats.add("delivery.gone.hops", route.hops.into());
            }
        }
    }

    fn on_report(&mut self, context: &mut CheckerContext<'_>, node: Peer, report: &Report) {
        match *report {
            Report::Forwarded { label, next, hop } => {
                if let Some(route) = self.take_route(context, node, label) {
                    self.on_hop(context, route, node, next, hop);
                }
            }
            Report::Ended { label, failure } => {
                if let Some(route) = self.take_route(context, node, label) {
                    self.on_end(context, route, node, failure);
                }
            }
            // A new link can complete the ring, and cannot break it.
            Report::Linked => drop(self.convergence.take_if(|(_, is_converged)| !*is_converged)),
            Report::ListTaken { .. } => self.epoch += 1,
            _ => {}
        }
    }
}

impl sim::Workload<Stacked> for DeliveryChecker {
    fn drive(&mut self, context: &mut WorkloadContext<'_>, happening: &Happening<'_>) {
        let Some(workload) = &mut self.workload else { return };
        match *happening {
            Happening::RunStarted => {
                let (world, ids) = (&context.world, &context.world.rings().ids);
                let crashed =
                    ids.iter().filter(|(address, _)| world.nodes.get(**address).is_none());
                crashed.for_each(|(&address, &id)| workload.on_departed(Peer::new(id, address)));
                context.plan(workload.gap(), 0, Address::NOWHERE);
            }
            Happening::Departed(node) => workload.on_departed(node),
            Happening::Planned(..) => {
                if let Some((from, to)) = workload.draw(context.world) {
                    context.command(
                        from,
                        traffic::DELIVERY,
                        node::Command::Links(Command::Send(to)),
                    );
                }
                context.plan(workload.gap(), 0, Address::NOWHERE);
            }
            _ => {}
        }
    }
}

impl Checker<Stacked> for DeliveryChecker {
    fn invariants(&self) -> Vec<&'static str> {
        vec![
            claim::DISTANCE_FALLS,
            claim::ONE_CROSSING,
            claim::BOUNDED_ROUTE,
            claim::CONVERGED_DELIVERS,
        ]
    }

    fn observe(&mut self, context: &mut CheckerContext<'_>, happening: &Happening<'_>) {
        let world = context.world;
        match *happening {
            Happening::Started(_) => {
                (self.started, self.epoch) = (self.started + 1, self.epoch + 1)
            }
            Happening::Departed(node) => {
                (self.stopped, self.epoch) = (self.stopped + 1, self.epoch + 1);
                self.lose_routes(world, |(holder, _)| holder == node.address());
            }
            Happening::Report(node, report)
                if let Some(node::Report::Links(report)) = report.of_layer() =>
            {
                self.on_report(context, node, report)
            }
            // A hop that outlasts the liveness deadline has been dropped, unless its receiver is suspended.
            Happening::Check => self.lose_routes(world, |(holder, since)| {
                world.now() - since > *world.protocol.chord.rules.routing.timeout
                    && !world.is_paused(holder)
            }),
            _ => {}
        }
    }

    fn finish(self: Box<Self>, _: &mut CheckerContext<'_>, metrics: &mut Metrics) {
        let [total, delivered] =
            ["delivery.total", "delivery.delivered"].map(|it| self.stats.count(it));
        metrics.ratio("delivery.failure_rate", total - delivered, total);
        self.stats.add_to(metrics, &[]);
    }
}
