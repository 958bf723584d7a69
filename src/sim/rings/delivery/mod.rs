//! Follows every message that travels by delivery, and holds its route to the claims. Hops and
//! crossings are counted here from the nodes' ids, and not taken from the message.

mod stats;
mod workload;

use std::collections::BTreeMap;

pub(super) use stats::METRICS;
pub(crate) use workload::Delivery;

use super::{Claim, Layer, Scene};
use crate::id::Id;
use crate::node::rings::links::{Command, Failure, Hop, Label, Report};
use crate::node::{Address, Node, Peer, rings};
use crate::sim::Setup;
use crate::sim::measure::{Tally, Traffic};
use crate::sim::random::Luck;
use crate::sim::world::World;
use crate::time::Time;
use stats::{Fate, Stats};
use workload::Workload;

pub(super) struct DeliveryLayer<I> {
    workload: Option<Workload<I>>,
    /// By sender and serial number.
    routes: BTreeMap<(Address, u32), Route<I>>,
    /// How many nodes have ever run, and how many of them have stopped.
    started: u64,
    stopped: u64,
    /// Counts whatever can make an ideal ring converged or not.
    epoch: u64,
    /// The last answer to that, with its epoch.
    convergence: Option<(u64, bool)>,
    stats: Stats,
}

struct Route<I> {
    label: Label<I>,
    is_measured: bool,
    sent_at: Time,
    /// The epoch at which it was sent, if the ring was converged then.
    converged_in: Option<u64>,
    stopped_before: u64,
    hops: u32,
    crossings: u32,
    /// Who it was last passed to, and when.
    last_hop: (Address, Time),
}

impl<I: Id> DeliveryLayer<I> {
    pub fn new(setup: &Setup<'_>, luck: Luck) -> Self {
        let workload = setup.rings.delivery.as_ref().map(|it| Workload::new(it, luck));
        let (routes, stats) = (BTreeMap::new(), Stats::new());
        Self { workload, routes, started: 0, stopped: 0, epoch: 0, convergence: None, stats }
    }

    fn on_hop(
        &mut self,
        scene: &mut Scene<'_, I>,
        mut route: Route<I>,
        from: Peer<I>,
        next: Peer<I>,
        hop: Hop,
    ) {
        let (to, space) = (route.label.to, scene.world.space);
        let [step, remaining] = [next, to].map(|peer| from.id().distance_to(peer.id()));
        route.hops += 1;
        route.crossings += u32::from(step > remaining);
        route.last_hop = (next.address(), scene.world.now());

        let spell = |peer: Peer<I>| space.spell(space.plain(peer.id()));
        let subject = || format!("a message from {} for {}", spell(route.label.from), spell(to));
        let nodes = self.started - route.stopped_before;
        if hop == Hop::Greedy && next != to && !(I::bit(0)..=remaining).contains(&step) {
            let what =
                format!("{} went from {} to {}, no nearer", subject(), spell(from), spell(next));
            scene.breach(Claim::DistanceFalls, what);
        }
        if route.crossings == 2 && step > remaining {
            scene.breach(Claim::OneCrossing, format!("{} crossed it twice", subject()));
        }
        if u64::from(route.hops) == 2 * nodes + 1 {
            let what = format!("{} took over {} hops among {nodes} nodes", subject(), 2 * nodes);
            scene.breach(Claim::BoundedRoute, what);
        }
        if scene.world.nodes.get(next.address()).is_some() {
            self.routes.insert((route.label.from.address(), route.label.serial), route);
        } else {
            self.record(scene.world, &route, Fate::Lost);
        }
    }

    fn on_end(
        &mut self,
        scene: &mut Scene<'_, I>,
        route: Route<I>,
        at: Peer<I>,
        failure: Option<Failure>,
    ) {
        let (world, to) = (&*scene.world, route.label.to);
        self.record(
            world,
            &route,
            failure.map_or(Fate::Delivered(world.now() - route.sent_at), Fate::Failed),
        );
        // A budget below the length of the ring is no fault of the rule's.
        if failure.is_some_and(|failure| failure != Failure::HopBudget)
            && route.converged_in == Some(self.epoch)
            && scene.is_ideal
            && world.nodes.get(to.address()).is_some()
        {
            let (to, at) = (world.spell(to.address()), world.spell(at.address()));
            let what = format!("a message for {to} ended at {at}, on a converged ring");
            scene.breach(Claim::ConvergedDelivers, what);
        }
    }

    /// Takes the route out, or opens it if its sender has only just spoken of it.
    fn take_route(
        &mut self,
        scene: &Scene<'_, I>,
        node: Peer<I>,
        label: Label<I>,
    ) -> Option<Route<I>> {
        let (open, now) =
            (self.routes.remove(&(label.from.address(), label.serial)), scene.world.now());
        open.or_else(|| {
            (node == label.from).then(|| Route {
                label,
                is_measured: label.is_probe && scene.world.is_measuring(),
                sent_at: now,
                converged_in: self.is_converged(scene).then_some(self.epoch),
                stopped_before: self.stopped,
                hops: 0,
                crossings: 0,
                last_hop: (node.address(), now),
            })
        })
    }

    /// Whether the ring is ideal, with each node linked to its successor.
    fn is_converged(&mut self, scene: &Scene<'_, I>) -> bool {
        if !scene.is_ideal {
            return false;
        }
        let is_linked_on = |node: &Node<I>| {
            let (links, head) = (node.links(), node.table().successor());
            links.zip(head).is_some_and(|(links, head)| links.is_linked(head.address()))
        };
        self.convergence.take_if(|(epoch, _)| *epoch != self.epoch);
        let judge = || (self.epoch, scene.world.nodes.iter().all(is_linked_on));
        self.convergence.get_or_insert_with(judge).1
    }

    fn lose_routes(&mut self, world: &World<I>, is_lost: impl Fn((Address, Time)) -> bool) {
        let lost: Vec<_> = self.routes.extract_if(.., |_, route| is_lost(route.last_hop)).collect();
        lost.iter().for_each(|(_, route)| self.record(world, route, Fate::Lost));
    }

    fn record(&mut self, world: &World<I>, route: &Route<I>, fate: Fate) {
        match world.nodes.get(route.label.to.address()) {
            _ if !route.is_measured => {}
            Some(_) => self.stats.record_for_live(fate, route.hops, route.crossings),
            None => self.stats.record_for_gone(fate, route.hops),
        }
    }

    fn plan_message(&mut self, scene: &mut Scene<'_, I>) {
        if let Some(workload) = &mut self.workload {
            scene.plan(workload.gap(), 0, Address::NOWHERE);
        }
    }
}

impl<I: Id> Layer<I> for DeliveryLayer<I> {
    fn claims(&self) -> &'static [Claim] {
        &[Claim::DistanceFalls, Claim::OneCrossing, Claim::BoundedRoute, Claim::ConvergedDelivers]
    }

    fn equip(&mut self, _: &mut Scene<'_, I>, _: Peer<I>) {
        (self.started, self.epoch) = (self.started + 1, self.epoch + 1);
    }

    fn start(&mut self, scene: &mut Scene<'_, I>) {
        for (&address, &id) in &scene.world.host.switchboard.ids {
            if let (None, Some(workload)) = (scene.world.nodes.get(address), &mut self.workload) {
                workload.on_departed(Peer::new(id, address));
            }
        }
        self.plan_message(scene);
    }

    fn after_departure(&mut self, scene: &mut Scene<'_, I>, node: Peer<I>) {
        (self.stopped, self.epoch) = (self.stopped + 1, self.epoch + 1);
        self.lose_routes(scene.world, |(holder, _)| holder == node.address());
        self.workload.iter_mut().for_each(|workload| workload.on_departed(node));
    }

    fn hear(&mut self, scene: &mut Scene<'_, I>, node: Peer<I>, report: &rings::Report<I>) {
        let rings::Report::Links(report) = report else { return };
        match *report {
            Report::Forwarded { label, next, hop } => {
                if let Some(route) = self.take_route(scene, node, label) {
                    self.on_hop(scene, route, node, next, hop);
                }
            }
            Report::Ended { label, failure } => {
                if let Some(route) = self.take_route(scene, node, label) {
                    self.on_end(scene, route, node, failure);
                }
            }
            // A new link can complete the ring, and cannot break it.
            Report::Linked => drop(self.convergence.take_if(|(_, is_converged)| !*is_converged)),
            Report::ListTaken { .. } => self.epoch += 1,
            _ => {}
        }
    }

    fn carry_out(&mut self, scene: &mut Scene<'_, I>, _: u8, _: Address) {
        if let Some((from, to)) = self.workload.as_mut().and_then(|it| it.draw(scene.world)) {
            scene.command(from, Traffic::Delivery, rings::Command::Links(Command::Send(to)));
        }
        self.plan_message(scene);
    }

    /// A hop that outlasts the liveness deadline has been dropped, unless its receiver is asleep.
    fn check(&mut self, scene: &mut Scene<'_, I>) {
        let world = &*scene.world;
        self.lose_routes(world, |(holder, since)| {
            world.now() - since > world.rules.routing.timeout && !world.is_suspended(holder)
        });
    }

    fn finish(self: Box<Self>, _: &mut Scene<'_, I>, tally: &mut Tally) {
        self.stats.add_to(tally);
    }
}
