//! The simulator's side of the relay inbox: it winds the timers, writes the mail, brings the
//! recipients back, and has the monitors look on.

mod holds;
mod judge;
mod lists;
mod losses;
mod metrics;
mod moves;
mod script;
mod settings;
mod truth;
mod workload;

use std::collections::BTreeSet;

use rand::RngExt;

pub(super) use metrics::{METRICS, traffic_of};
pub(crate) use script::Action;
pub(crate) use settings::Inbox;

use super::{Claim, Layer, Scene};
use crate::id::Id;
use crate::node::rings::inbox::{Command, Custody, Rules, State};
use crate::node::{Address, Peer, rings};
use crate::sim::measure::{Tally, Traffic};
use crate::sim::random::{self, Concern, Luck, Stream};
use crate::sim::world::World;
use crate::sim::{Setup, living};
use crate::time::Time;
use judge::Judge;
use truth::Holders;
use workload::Workload;

/// The tags of what the layer plans.
const PROBE: u8 = 0;
const PASS: u8 = 1;
const GATE: u8 = 2;
const MAIL: u8 = 3;
const AUDIT: u8 = 4;
const NOTICE: u8 = 5;
const RECALL: u8 = 6;

pub(super) struct InboxLayer<I> {
    settings: Inbox,
    rules: Rules,
    luck: Luck,
    /// The inbox's timers run only while the ring's own do.
    has_timers: bool,
    has_started: bool,
    phases: Stream,
    workload: Option<Workload<I>>,
    has_returns: bool,
    settling_start: Option<Time>,
    /// The recipients that were brought back, and have stayed.
    recalled: BTreeSet<I>,
    time_to_settle: Time,
    /// When a script started the timers. Such a run has no settling period, so its audits judge
    /// the fetching of mail, and say whether anything is left to wait for.
    started_by_script: Option<Time>,
    is_settled: bool,
    judge: Judge<I>,
}

impl<I: Id> InboxLayer<I> {
    pub fn new(settings: &Inbox, setup: &Setup<'_>, luck: Luck) -> Self {
        let maintenance = setup.maintenance.expect("the layers need a protocol");
        let (rules, settling_start) = (settings.rules(maintenance), settings.settling_start(setup));
        let mail_ends = settings.rate(setup).and(settling_start.or(setup.end()));
        Self {
            settings: settings.clone(),
            luck,
            has_timers: maintenance.timers,
            has_started: false,
            phases: luck.stream(Concern::InboxTimers),
            workload: mail_ends.map(|end| Workload::new(&settings.mail, setup.warmup..end, luck)),
            has_returns: settings::has_returns(setup),
            settling_start,
            recalled: BTreeSet::new(),
            time_to_settle: settings.time_to_settle(maintenance),
            started_by_script: None,
            is_settled: false,
            judge: Judge::new(settings, &rules, setup),
            rules,
        }
    }

    /// It goes by the id, so that a node that returns is as it was.
    fn custody_of(&self, world: &World<I>, id: I) -> Custody {
        let Luck { seed, repeat } = self.luck;
        let mut rng = random::stream_of([seed, repeat, Concern::RelayStores as u64, id.folded()]);
        let is_named = self.settings.storeless_ids.contains(&world.space.plain(id));
        match is_named || rng.random::<f64>() < self.settings.storeless.0 {
            true => Custody::Never,
            false if self.has_started => Custody::NotYet,
            false => Custody::Holds,
        }
    }

    fn start_timers_of(&mut self, scene: &mut Scene<'_, I>, node: Address) {
        self.plan_first(scene, self.settings.repair, PASS, node);
        match scene.world.inbox_at(node).map(State::custody) {
            Some(Custody::Holds) => self.plan_first(scene, self.rules.probe, PROBE, node),
            Some(Custody::NotYet) => scene.plan(self.rules.age_gate, GATE, node),
            _ => {}
        }
    }

    fn plan_first(&mut self, scene: &mut Scene<'_, I>, period: Time, tag: u8, node: Address) {
        scene.plan(Time::from_micros(self.phases.random_range(0..period.micros())), tag, node);
    }

    fn plan_mail(&mut self, scene: &mut Scene<'_, I>) {
        if let Some(gap) = self.workload.as_mut().and_then(|mail| mail.gap(scene.world.now())) {
            scene.plan(gap, MAIL, Address::NOWHERE);
        }
    }

    /// The message is put straight into the hands of the first node after its recipient.
    fn write(&mut self, scene: &mut Scene<'_, I>, recipient: I) {
        let writer = scene.world.host.oracle.owner(recipient);
        if writer.id() != recipient {
            let number = self.judge.holds.open(recipient, scene.world.now());
            let bytes = self.settings.mail.bytes.0 as u32;
            order(scene, writer.address(), Command::Write { recipient, number, bytes });
        }
    }

    fn pass(&mut self, scene: &mut Scene<'_, I>, node: Address) {
        self.judge.on_pass();
        order(scene, node, Command::Pass);
    }

    /// A suspended node does not make up for the rounds that it misses, and is not blamed for them.
    fn skip(&mut self, scene: &mut Scene<'_, I>, tag: u8, node: Address) {
        self.judge.lists.disturb();
        self.judge.losses.excuse(node);
        scene.plan(if tag == PASS { self.settings.repair } else { self.rules.probe }, tag, node);
    }

    fn open_gate(&mut self, scene: &mut Scene<'_, I>, node: Address) {
        if scene.world.inbox_at(node).is_none_or(|inbox| inbox.custody() != Custody::NotYet) {
            return;
        }
        order(scene, node, Command::OpenGate);
        let wait = if self.has_timers { self.time_to_settle } else { Time::NEVER };
        self.judge.on_new_holder(node, scene.world.now() + wait);
        if self.has_timers {
            self.plan_first(scene, self.rules.probe, PROBE, node);
        }
    }
}

impl<I: Id> Layer<I> for InboxLayer<I> {
    fn claims(&self) -> &'static [Claim] {
        use Claim::*;
        &[HeldByEveryMember, NoLossWithSurvivor, TwoDigestsAPass, LossIsNoticed, HolderListsSettle]
    }

    fn equip(&mut self, scene: &mut Scene<'_, I>, node: Peer<I>) {
        let custody = self.custody_of(scene.world, node.id());
        let state = scene.state_mut(node.address()).expect("it has just started");
        state.inbox = Some(State::new(node, custody));
        if custody == Custody::Holds {
            self.judge.on_new_holder(node.address(), Time::ZERO);
        }
    }

    /// The starting nodes are old, and their views are settled, as their tables are.
    fn start(&mut self, scene: &mut Scene<'_, I>) {
        let holders = Holders::of(scene.world);
        for address in scene.world.origins.clone() {
            let (world, node) = (&*scene.world, scene.world.nodes.get(address).expect("it runs"));
            let known = node.table().successors().iter().copied().chain(node.predecessor());
            let declarations =
                known.map(|peer| (peer, self.custody_of(world, peer.id()))).collect();
            let previous = holders.around(node.peer()).take(self.rules.replicas).collect();
            order(scene, address, Command::Start { declarations, previous });
        }
        self.has_started = true;
        self.judge.lists.start(scene.is_ideal);
        self.workload.iter_mut().for_each(|workload| workload.start(scene.world));
        self.plan_mail(scene);
        self.settling_start.into_iter().for_each(|at| scene.plan(at, RECALL, Address::NOWHERE));
        if self.has_timers {
            scene.plan(self.settings.repair, AUDIT, Address::NOWHERE);
        }
    }

    fn on_admitted(&mut self, scene: &mut Scene<'_, I>, node: Peer<I>) {
        self.judge.on_admitted(scene.world);
        if self.has_timers {
            self.start_timers_of(scene, node.address());
        }
    }

    fn before_departure(&mut self, scene: &mut Scene<'_, I>, node: Peer<I>) {
        if self.has_timers {
            for watcher in self.judge.losses.on_departure(scene.world, node.address()) {
                scene.plan(self.judge.losses.limit + Time::from_micros(1), NOTICE, watcher);
            }
        }
    }

    fn after_departure(&mut self, scene: &mut Scene<'_, I>, node: Peer<I>) {
        self.judge.on_departed(scene.world, node.address());
        self.recalled.remove(&node.id());
        if let Some(workload) = self.workload.as_mut().filter(|_| self.has_returns) {
            workload.add(node.id());
        }
    }

    fn hear(&mut self, scene: &mut Scene<'_, I>, node: Peer<I>, report: &rings::Report<I>) {
        if let rings::Report::Inbox(report) = report {
            self.judge.hear(scene, node.address(), report);
        }
    }

    fn carry_out(&mut self, scene: &mut Scene<'_, I>, tag: u8, node: Address) {
        self.judge.lists.glance(scene);
        match tag {
            MAIL => {
                let recipient = self.workload.as_mut().and_then(|mail| mail.recipient(scene.world));
                recipient.into_iter().for_each(|recipient| self.write(scene, recipient));
                self.plan_mail(scene);
            }
            AUDIT => {
                self.judge.lists.audit(scene);
                self.is_settled = self
                    .started_by_script
                    .is_some_and(|since| self.judge.audit_rest(scene, since, self.time_to_settle));
                scene.plan(self.settings.repair, AUDIT, node);
            }
            RECALL => {
                self.recalled = self.judge.holds.recipients();
                scene.recall(self.recalled.iter().copied().collect());
            }
            _ if scene.world.nodes.get(node).is_none() => {}
            _ if scene.world.is_suspended(node) => self.skip(scene, tag, node),
            PROBE => {
                order(scene, node, Command::Probe);
                scene.plan(self.rules.probe, PROBE, node);
            }
            PASS => {
                self.pass(scene, node);
                scene.plan(self.settings.repair, PASS, node);
            }
            GATE => self.open_gate(scene, node),
            _ => self.judge.losses.judge(scene, node),
        }
    }

    fn play(&mut self, scene: &mut Scene<'_, I>, action: &living::Action) {
        match *action {
            living::Action::Inbox(action) => {
                let id = scene.world.space.place(action.id());
                match (action, scene.world.host.oracle.member(id)) {
                    (Action::Mail { .. }, _) => self.write(scene, id),
                    (_, Some(node)) if scene.world.is_suspended(node) => {}
                    (Action::Pass(_), Some(node)) => self.pass(scene, node),
                    (Action::Probe(_), Some(node)) => order(scene, node, Command::Probe),
                    (Action::OpenGate(_), Some(node)) => self.open_gate(scene, node),
                    (_, None) => {}
                }
            }
            living::Action::StartTimers if !self.has_timers => {
                (self.has_timers, self.started_by_script) = (true, Some(scene.world.now()));
                scene
                    .world
                    .origins
                    .clone()
                    .into_iter()
                    .for_each(|it| self.start_timers_of(scene, it));
                scene.plan(self.settings.repair, AUDIT, Address::NOWHERE);
            }
            _ => {}
        }
    }

    fn moves(&self, world: &World<I>) -> Vec<living::Action> {
        moves::offered(world)
    }

    fn is_settled(&self) -> bool {
        self.is_settled
    }

    fn finish(self: Box<Self>, scene: &mut Scene<'_, I>, tally: &mut Tally) {
        self.judge.finish(scene, tally, self.recalled);
    }
}

/// The only messages that keep this kind of traffic are the lookups of a hand-off.
fn order<I: Id>(scene: &mut Scene<'_, I>, node: Address, command: Command<I>) {
    scene.command(node, Traffic::InboxRepair, rings::Command::Inbox(command));
}
