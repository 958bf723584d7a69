//! The simulator's side of topics: it sets the timers, passes on what the workload and the script
//! ask for, and runs the monitors.

mod clients;
mod forecast;
mod ideal;
mod judge;
mod metrics;
mod monitors;
mod moves;
mod operation;
mod script;
mod settings;

use rand::RngExt;

pub(super) use metrics::METRICS;
pub(crate) use script::Action;
pub(crate) use settings::Topics;

use super::claim;
use crate::base::Time;
use crate::layers::rings_network::checkers::stream;
use crate::layers::rings_network::node::topics::{Command, State, Value, Write};
use crate::layers::rings_network::node::{self, Node, Stacked, traffic};
use crate::layers::rings_network::{
    CheckerContext, Happening, LayerAction, Setup, WorkloadContext, World,
};
use crate::protocol::Address;
use crate::sim::measure::Metrics;
use crate::sim::random::{Generator, RunSeed};
use crate::sim::{self, Checker};
use clients::Clients;
use judge::Judge;
use operation::Operation;

/// The tags of what the layer plans.
const REPAIR: u8 = 0;
const HEARTBEAT: u8 = 1;
const ARRIVAL: u8 = 2;
const AUDIT: u8 = 3;

pub(super) struct TopicsChecker {
    settings: Topics,
    clock_skew: Time,
    /// Repair and the workload run only while the ring's own timers do.
    has_timers: bool,
    is_partitioned: bool,
    clients: Option<Clients>,
    judge: Judge,
    phases: Generator,
}

impl TopicsChecker {
    pub fn new(settings: &Topics, setup: &Setup<'_>, seed: RunSeed) -> Self {
        let clients = |workload| Clients::new(workload, settings.horizon, setup, seed);
        Self {
            settings: settings.clone(),
            clock_skew: setup.rings.clock_skew,
            has_timers: setup.maintenance.is_some_and(|maintenance| maintenance.timers),
            is_partitioned: false,
            clients: settings.workload.as_ref().map(clients),
            judge: Judge::new(settings.rules(setup.ids.space()), settings.repair, setup),
            phases: seed.generator(stream::TOPIC_REPAIR),
        }
    }

    fn start_timers_of(&mut self, context: &mut WorkloadContext<'_>, node: Address) {
        let phase = self.phases.random_range(0..self.settings.repair.micros());
        context.plan(Time::from_micros(phase), REPAIR, node);
        self.plan(context, HEARTBEAT, node, Clients::first_heartbeat);
    }

    fn plan(
        &mut self,
        context: &mut WorkloadContext<'_>,
        tag: u8,
        node: Address,
        wait: fn(&mut Clients, Time) -> Option<Time>,
    ) {
        if let Some(wait) = self.clients.as_mut().and_then(|it| wait(it, context.world.now())) {
            context.plan(wait, tag, node);
        }
    }

    fn perform(&mut self, context: &mut WorkloadContext<'_>, node: Address, operation: Operation) {
        let Topics { lifetime, value_bytes, .. } = self.settings;
        let write = |topic, values: &[Value], lifetime, overwrites| {
            let values = values.iter().map(|&value| (value, value_bytes.0 as u32)).collect();
            (traffic::TOPIC_WRITE, Command::Write(topic, Write { values, lifetime, overwrites }))
        };
        let (traffic, command) = match operation {
            Operation::Write(topic, value) => write(topic, &[value], lifetime, false),
            Operation::Extend(topic, values, lifetime) => write(topic, &values, lifetime, false),
            Operation::Overwrite(topic, values) => write(topic, &values, lifetime, true),
            Operation::Remove(topic, value) => {
                (traffic::TOPIC_WRITE, Command::Remove(topic, value))
            }
            Operation::Read(topic) => {
                let ticket = self.judge.ideal.begin_read(node, topic);
                (traffic::TOPIC_READ, Command::Read { topic, ticket })
            }
            Operation::Repair => (traffic::TOPIC_REPAIR, Command::Repair),
            Operation::SetClock(ahead) => {
                context.state_mut(node).skew = ahead;
                return self.judge.ideal.note_skew(ahead);
            }
        };
        context.command(node, traffic, node::Command::Topics(command));
    }

    fn audit(&mut self, context: &mut CheckerContext<'_>) {
        self.watch_ring(context);
        if context.world.nodes.iter().any(lacks_link_to_successor) {
            self.judge.agreement.disturb_ring(context.world.now());
        }
        self.judge.compare_replicas(context);
        self.judge.find_lost_writes(context.world);
    }

    fn watch_ring(&mut self, context: &CheckerContext<'_>) {
        if !context.world.is_ideal() || !self.has_timers || self.is_partitioned {
            self.judge.agreement.disturb_ring(context.world.now());
        }
    }

    fn start(&mut self, context: &mut WorkloadContext<'_>) {
        if self.has_timers {
            context.plan(self.settings.repair, AUDIT, Address::NOWHERE);
            self.plan(context, ARRIVAL, Address::NOWHERE, Clients::next_arrival);
        }
    }

    fn on_planned(&mut self, context: &mut WorkloadContext<'_>, tag: u8, node: Address) {
        let (now, period) = (context.world.now(), self.settings.repair);
        let (node, operations) = match (tag, &mut self.clients) {
            (AUDIT, _) => return context.plan(period, AUDIT, node),
            (ARRIVAL, Some(clients)) => {
                let arrival = clients.arrive(context.world, &self.judge.ideal);
                self.plan(context, ARRIVAL, node, Clients::next_arrival);
                arrival
            }
            _ if context.world.nodes.get(node).is_none() => return,
            (HEARTBEAT, Some(clients)) => {
                let writes = clients.heartbeat(now, node);
                self.plan(context, HEARTBEAT, node, Clients::next_heartbeat);
                (node, writes)
            }
            _ => {
                context.plan(period, REPAIR, node);
                (node, vec![Operation::Repair])
            }
        };
        // What a suspended node's timers and clients miss is not made up for.
        if !context.world.is_paused(node) {
            operations.into_iter().for_each(|operation| self.perform(context, node, operation));
        }
    }
}

impl sim::Workload<Stacked> for TopicsChecker {
    fn drive(&mut self, context: &mut WorkloadContext<'_>, happening: &Happening<'_>) {
        match *happening {
            Happening::Started(node) => {
                let state = context.state_mut(node.address());
                state.topics = Some(State::new());
                self.judge.ideal.note_skew(state.skew);
            }
            Happening::RunStarted => self.start(context),
            Happening::Admitted(node) if self.has_timers => {
                self.start_timers_of(context, node.address())
            }
            Happening::Departed(node) => {
                self.clients.iter_mut().for_each(|it| it.forget(node.address()))
            }
            Happening::Planned(tag, node) => self.on_planned(context, tag, node),
            Happening::Action(action)
                if let Some(LayerAction::Topics(action)) = action.of_overlay() =>
            {
                let (space, oracle) = (context.world.space, context.world.oracle());
                let member = oracle.member(space.place(action.actor()));
                if let Some(node) = member.filter(|&node| context.world.nodes.get(node).is_some()) {
                    self.perform(context, node, Operation::of(action, space));
                }
            }
            Happening::Action(sim::Action::StartTimers) if !self.has_timers => {
                self.has_timers = true;
                context
                    .world
                    .members
                    .clone()
                    .into_iter()
                    .for_each(|it| self.start_timers_of(context, it));
                self.start(context);
            }
            _ => {}
        }
    }

    fn moves(&self, world: &World) -> Vec<sim::Action> {
        moves::offered(world, &self.settings, self.clock_skew)
    }
}

impl Checker<Stacked> for TopicsChecker {
    fn invariants(&self) -> Vec<&'static str> {
        vec![
            claim::REPLICAS_AGREE,
            claim::NO_RESURRECTION,
            claim::SAFE_COLLECTION,
            claim::OWN_WRITES_IN_ORDER,
            claim::TOPIC_CAPS,
        ]
    }

    fn observe(&mut self, context: &mut CheckerContext<'_>, happening: &Happening<'_>) {
        let now = context.world.now();
        match *happening {
            Happening::Admitted(_) => self.judge.agreement.disturb_ring(now),
            Happening::Departed(node) => {
                self.judge.agreement.disturb_ring(now);
                self.judge.forget(node.address());
            }
            Happening::Report(node, report @ node::AnyReport::Layer(_)) => {
                self.watch_ring(context);
                if let Some(node::Report::Topics(report)) = report.of_layer() {
                    self.judge.on_report(context, node.address(), report);
                }
            }
            Happening::Planned(AUDIT, _) => self.audit(context),
            Happening::Action(action) => {
                self.watch_ring(context);
                match *action {
                    sim::Action::Partition { .. } => self.is_partitioned = true,
                    sim::Action::Heal => self.is_partitioned = false,
                    sim::Action::Suspend { lasting, .. } => {
                        self.judge.agreement.disturb_ring(now + lasting)
                    }
                    _ => {}
                }
            }
            Happening::Check => {
                self.watch_ring(context);
                self.judge.check_stores(context);
            }
            _ => {}
        }
    }

    fn is_settled(&self) -> bool {
        self.judge.agreement.unsettled() == 0
    }

    fn finish(mut self: Box<Self>, context: &mut CheckerContext<'_>, metrics: &mut Metrics) {
        self.audit(context);
        self.judge.add_to(context.world, metrics);
    }
}

fn lacks_link_to_successor(node: &Node) -> bool {
    let ends = node.links().zip(node.chord.table.successor());
    ends.is_some_and(|(links, successor)| !links.is_linked(successor.address()))
}

/// What a node keeps of topics, and the time by its clock.
fn state_of<'w>(world: &World, node: &'w Node) -> Option<(Time, &'w State)> {
    Some((world.now() + node.rings().skew, node.rings().topics.as_ref()?))
}

/// The same for each running node.
fn states(world: &World) -> impl Iterator<Item = (Address, Time, &State)> {
    world.nodes.iter().filter_map(|node| {
        let (clock, state) = state_of(world, node)?;
        Some((node.peer().address(), clock, state))
    })
}
