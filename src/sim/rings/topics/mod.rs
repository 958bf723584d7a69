//! The simulator's side of topics: it winds the timers, passes on what the workload and the script
//! ask for, and has a judge look on.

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

use super::{Claim, Layer, Scene};
use crate::id::Id;
use crate::node::rings::topics::{Command, State, Value, Write};
use crate::node::{Address, Node, Peer, rings};
use crate::sim::measure::{Tally, Traffic};
use crate::sim::random::{Concern, Luck, Stream};
use crate::sim::world::World;
use crate::sim::{Setup, living};
use crate::time::Time;
use clients::Clients;
use judge::Judge;
use operation::Operation;

/// The tags of what the layer plans.
const REPAIR: u8 = 0;
const HEARTBEAT: u8 = 1;
const ARRIVAL: u8 = 2;
const AUDIT: u8 = 3;

pub(super) struct TopicsLayer<I> {
    settings: Topics,
    clock_skew: Time,
    /// Repair and the workload run only while the ring's own timers do.
    has_timers: bool,
    is_partitioned: bool,
    clients: Option<Clients<I>>,
    judge: Judge<I>,
    phases: Stream,
}

impl<I: Id> TopicsLayer<I> {
    pub fn new(settings: &Topics, setup: &Setup<'_>, luck: Luck) -> Self {
        let clients = |workload| Clients::new(workload, settings.horizon, setup, luck);
        Self {
            settings: settings.clone(),
            clock_skew: setup.rings.clock_skew,
            has_timers: setup.maintenance.is_some_and(|maintenance| maintenance.timers),
            is_partitioned: false,
            clients: settings.workload.as_ref().map(clients),
            judge: Judge::new(settings.rules(setup.ring.space()), settings.repair, setup),
            phases: luck.stream(Concern::TopicRepair),
        }
    }

    fn start_timers_of(&mut self, scene: &mut Scene<'_, I>, node: Address) {
        let phase = self.phases.random_range(0..self.settings.repair.micros());
        scene.plan(Time::from_micros(phase), REPAIR, node);
        self.plan(scene, HEARTBEAT, node, Clients::first_heartbeat);
    }

    fn plan(
        &mut self,
        scene: &mut Scene<'_, I>,
        tag: u8,
        node: Address,
        wait: fn(&mut Clients<I>, Time) -> Option<Time>,
    ) {
        if let Some(wait) = self.clients.as_mut().and_then(|it| wait(it, scene.world.now())) {
            scene.plan(wait, tag, node);
        }
    }

    fn perform(&mut self, scene: &mut Scene<'_, I>, node: Address, operation: Operation<I>) {
        let Topics { lifetime, value_bytes, .. } = self.settings;
        let write = |topic, values: &[Value], lifetime, overwrites| {
            let values = values.iter().map(|&value| (value, value_bytes.0 as u32)).collect();
            (Traffic::TopicWrite, Command::Write(topic, Write { values, lifetime, overwrites }))
        };
        let (traffic, command) = match operation {
            Operation::Write(topic, value) => write(topic, &[value], lifetime, false),
            Operation::Extend(topic, values, lifetime) => write(topic, &values, lifetime, false),
            Operation::Overwrite(topic, values) => write(topic, &values, lifetime, true),
            Operation::Remove(topic, value) => (Traffic::TopicWrite, Command::Remove(topic, value)),
            Operation::Read(topic) => {
                let ticket = self.judge.ideal.begin_read(node, topic);
                (Traffic::TopicRead, Command::Read { topic, ticket })
            }
            Operation::Repair => (Traffic::TopicRepair, Command::Repair),
            Operation::SetClock(ahead) => {
                scene.state_mut(node).into_iter().for_each(|state| state.skew = ahead);
                return self.judge.ideal.note_skew(ahead);
            }
        };
        scene.command(node, traffic, rings::Command::Topics(command));
    }

    fn audit(&mut self, scene: &mut Scene<'_, I>) {
        self.watch_ring(scene);
        if scene.world.nodes.iter().any(lacks_link_to_successor) {
            self.judge.agreement.disturb_ring(scene.world.now());
        }
        self.judge.compare_replicas(scene);
        self.judge.find_lost_writes(scene.world);
    }

    fn watch_ring(&mut self, scene: &Scene<'_, I>) {
        if !scene.is_ideal || !self.has_timers || self.is_partitioned {
            self.judge.agreement.disturb_ring(scene.world.now());
        }
    }
}

impl<I: Id> Layer<I> for TopicsLayer<I> {
    fn claims(&self) -> &'static [Claim] {
        use Claim::{NoResurrection, OwnWritesInOrder, ReplicasAgree, SafeCollection, TopicCaps};
        &[ReplicasAgree, NoResurrection, SafeCollection, OwnWritesInOrder, TopicCaps]
    }

    fn equip(&mut self, scene: &mut Scene<'_, I>, node: Peer<I>) {
        let state = scene.state_mut(node.address()).expect("it has just started");
        state.topics = Some(State::new());
        self.judge.ideal.note_skew(state.skew);
    }

    fn start(&mut self, scene: &mut Scene<'_, I>) {
        if self.has_timers {
            scene.plan(self.settings.repair, AUDIT, Address::NOWHERE);
            self.plan(scene, ARRIVAL, Address::NOWHERE, Clients::next_arrival);
        }
    }

    fn on_admitted(&mut self, scene: &mut Scene<'_, I>, node: Peer<I>) {
        self.judge.agreement.disturb_ring(scene.world.now());
        if self.has_timers {
            self.start_timers_of(scene, node.address());
        }
    }

    fn after_departure(&mut self, scene: &mut Scene<'_, I>, node: Peer<I>) {
        self.judge.agreement.disturb_ring(scene.world.now());
        self.judge.forget(node.address());
        self.clients.iter_mut().for_each(|clients| clients.forget(node.address()));
    }

    fn hear(&mut self, scene: &mut Scene<'_, I>, node: Peer<I>, report: &rings::Report<I>) {
        self.watch_ring(scene);
        if let rings::Report::Topics(report) = report {
            self.judge.hear(scene, node.address(), report);
        }
    }

    fn carry_out(&mut self, scene: &mut Scene<'_, I>, tag: u8, node: Address) {
        let (now, period) = (scene.world.now(), self.settings.repair);
        let (node, operations) = match (tag, &mut self.clients) {
            (AUDIT, _) => {
                scene.plan(period, AUDIT, node);
                return self.audit(scene);
            }
            (ARRIVAL, Some(clients)) => {
                let arrival = clients.arrive(scene.world, &self.judge.ideal);
                self.plan(scene, ARRIVAL, node, Clients::next_arrival);
                arrival
            }
            _ if scene.world.nodes.get(node).is_none() => return,
            (HEARTBEAT, Some(clients)) => {
                let writes = clients.heartbeat(now, node);
                self.plan(scene, HEARTBEAT, node, Clients::next_heartbeat);
                (node, writes)
            }
            _ => {
                scene.plan(period, REPAIR, node);
                (node, vec![Operation::Repair])
            }
        };
        // What a suspended node's timers and clients miss is not made up for.
        if !scene.world.is_suspended(node) {
            operations.into_iter().for_each(|operation| self.perform(scene, node, operation));
        }
    }

    fn play(&mut self, scene: &mut Scene<'_, I>, action: &living::Action) {
        self.watch_ring(scene);
        match action {
            living::Action::Topics(action) => {
                let (space, oracle) = (scene.world.space, &scene.world.host.oracle);
                let member = oracle.member(space.place(action.actor()));
                if let Some(node) = member.filter(|&node| scene.world.nodes.get(node).is_some()) {
                    self.perform(scene, node, Operation::of(action, space));
                }
            }
            living::Action::Partition { .. } => self.is_partitioned = true,
            living::Action::Suspend { lasting, .. } => {
                self.judge.agreement.disturb_ring(scene.world.now() + *lasting);
            }
            living::Action::Heal => self.is_partitioned = false,
            living::Action::StartTimers if !self.has_timers => {
                self.has_timers = true;
                for node in scene.world.origins.clone() {
                    self.start_timers_of(scene, node);
                }
                self.start(scene);
            }
            _ => {}
        }
    }

    fn moves(&self, world: &World<I>) -> Vec<living::Action> {
        moves::offered(world, &self.settings, self.clock_skew)
    }

    fn is_settled(&self) -> bool {
        self.judge.agreement.unsettled() == 0
    }

    fn check(&mut self, scene: &mut Scene<'_, I>) {
        self.watch_ring(scene);
        self.judge.check_stores(scene);
    }

    fn finish(mut self: Box<Self>, scene: &mut Scene<'_, I>, tally: &mut Tally) {
        self.audit(scene);
        self.judge.add_to(scene.world, tally);
    }
}

fn lacks_link_to_successor<I: Id>(node: &Node<I>) -> bool {
    let ends = node.links().zip(node.table().successor());
    ends.is_some_and(|(links, head)| !links.is_linked(head.address()))
}

/// What a node keeps of topics, and the time by its clock.
fn state_of<'w, I: Id>(world: &World<I>, node: &'w Node<I>) -> Option<(Time, &'w State<I>)> {
    let rings = node.rings()?;
    Some((world.now() + rings.skew, rings.topics.as_ref()?))
}

/// The same for each running node.
fn states<I: Id>(world: &World<I>) -> impl Iterator<Item = (Address, Time, &State<I>)> {
    world.nodes.iter().filter_map(|node| {
        let (clock, state) = state_of(world, node)?;
        Some((node.peer().address(), clock, state))
    })
}
