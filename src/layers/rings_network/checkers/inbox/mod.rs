//! The simulator's side of the relay inbox: it sets the timers, writes the mail, brings the
//! recipients back, and runs the monitors.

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

pub(super) use metrics::METRICS;
pub(crate) use script::Action;
pub(crate) use settings::Inbox;

use super::claim;
use crate::base::Time;
use crate::layers::rings_network::checkers::stream;
use crate::layers::rings_network::node::inbox::{Command, Custody, Rules, State};
use crate::layers::rings_network::node::{self, Stacked, traffic};
use crate::layers::rings_network::{
    CheckerContext, Happening, Key, LayerAction, Setup, WorkloadContext, World,
};
use crate::protocol::Address;
use crate::sim::measure::Metrics;
use crate::sim::random::{self, Generator, RunSeed};
use crate::sim::{self, Checker, Members};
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

pub(super) struct InboxChecker {
    settings: Inbox,
    rules: Rules,
    seed: RunSeed,
    /// The inbox's timers run only while the ring's own do.
    has_timers: bool,
    has_started: bool,
    phases: Generator,
    workload: Option<Workload>,
    has_returns: bool,
    settling_start: Option<Time>,
    /// The recipients that were brought back, and have stayed.
    recalled: BTreeSet<Key>,
    time_to_settle: Time,
    /// When a script started the timers. Such a run has no settling period, so its audits judge
    /// the fetching of mail, and say whether anything is left to wait for.
    started_by_script: Option<Time>,
    is_settled: bool,
    judge: Judge,
}

impl InboxChecker {
    pub fn new(settings: &Inbox, setup: &Setup<'_>, seed: RunSeed) -> Self {
        let maintenance = setup.maintenance.expect("the layers need a protocol");
        let (rules, settling_start) = (settings.rules(maintenance), settings.settling_start(setup));
        let mail_ends = settings.rate(setup).and(settling_start.or(setup.end()));
        Self {
            settings: settings.clone(),
            seed,
            has_timers: maintenance.timers,
            has_started: false,
            phases: seed.generator(stream::INBOX_TIMERS),
            workload: mail_ends.map(|end| Workload::new(&settings.mail, setup.warmup..end, seed)),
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

    /// Drawn from the id, so that a node that returns has a relay store only if it had one before.
    fn custody_of(&self, world: &World, id: Key) -> Custody {
        let RunSeed { seed, repeat } = self.seed;
        let mut rng =
            random::generator_of([seed, repeat, stream::RELAY_STORES.0, world.space.fold(id)]);
        let is_named = self.settings.storeless_ids.contains(&world.space.plain(id));
        match is_named || rng.random::<f64>() < self.settings.storeless.0 {
            true => Custody::Never,
            false if self.has_started => Custody::NotYet,
            false => Custody::Holds,
        }
    }

    fn start_timers_of(&mut self, context: &mut WorkloadContext<'_>, node: Address) {
        self.plan_first(context, self.settings.repair, PASS, node);
        match context.world.inbox_at(node).map(State::custody) {
            Some(Custody::Holds) => self.plan_first(context, self.rules.probe, PROBE, node),
            Some(Custody::NotYet) => context.plan(self.rules.age_gate, GATE, node),
            _ => {}
        }
    }

    fn plan_first(
        &mut self,
        context: &mut WorkloadContext<'_>,
        period: Time,
        tag: u8,
        node: Address,
    ) {
        context.plan(Time::from_micros(self.phases.random_range(0..period.micros())), tag, node);
    }

    fn plan_mail(&mut self, context: &mut WorkloadContext<'_>) {
        if let Some(gap) = self.workload.as_mut().and_then(|mail| mail.gap(context.world.now())) {
            context.plan(gap, MAIL, Address::NOWHERE);
        }
    }

    /// The message is not routed: it starts at the first node after its recipient.
    fn write(&mut self, context: &mut WorkloadContext<'_>, recipient: Key) {
        let writer = context.world.oracle().at_or_after(recipient);
        if writer.id() != recipient {
            let number = self.judge.holds.open(recipient, context.world.now());
            let bytes = self.settings.mail.bytes.0 as u32;
            command(context, writer.address(), Command::Write { recipient, number, bytes });
        }
    }

    fn pass(&mut self, context: &mut WorkloadContext<'_>, node: Address) {
        self.judge.on_pass();
        command(context, node, Command::Pass);
    }

    /// A suspended node does not make up for the rounds that it misses, and is not blamed for them.
    fn skip(&mut self, context: &mut WorkloadContext<'_>, tag: u8, node: Address) {
        self.judge.lists.disturb();
        self.judge.losses.excuse(node);
        context.plan(if tag == PASS { self.settings.repair } else { self.rules.probe }, tag, node);
    }

    fn open_gate(&mut self, context: &mut WorkloadContext<'_>, node: Address) {
        if context.world.inbox_at(node).is_none_or(|inbox| inbox.custody() != Custody::NotYet) {
            return;
        }
        command(context, node, Command::OpenGate);
        let wait = if self.has_timers { self.time_to_settle } else { Time::NEVER };
        self.judge.on_new_holder(node, context.world.now() + wait);
        if self.has_timers {
            self.plan_first(context, self.rules.probe, PROBE, node);
        }
    }

    /// The starting nodes are old, and their views are settled, as their tables are.
    fn start(&mut self, context: &mut WorkloadContext<'_>) {
        let holders = Holders::of(context.world);
        for address in context.world.members.clone() {
            let (world, node) =
                (&*context.world, context.world.nodes.get(address).expect("it runs"));
            let known =
                node.chord.table.successors().iter().copied().chain(node.chord.predecessor());
            let declarations =
                known.map(|peer| (peer, self.custody_of(world, peer.id()))).collect();
            let previous = holders.around(node.peer()).take(self.rules.replicas).collect();
            command(context, address, Command::Start { declarations, previous });
        }
        self.has_started = true;
        self.judge.lists.start(context.world.is_ideal());
        self.workload.iter_mut().for_each(|workload| workload.start(context.world));
        self.plan_mail(context);
        self.settling_start.into_iter().for_each(|at| context.plan(at, RECALL, Address::NOWHERE));
        if self.has_timers {
            context.plan(self.settings.repair, AUDIT, Address::NOWHERE);
        }
    }

    fn on_planned(&mut self, context: &mut WorkloadContext<'_>, tag: u8, node: Address) {
        match tag {
            MAIL => {
                let recipient =
                    self.workload.as_mut().and_then(|mail| mail.recipient(context.world));
                recipient.into_iter().for_each(|recipient| self.write(context, recipient));
                self.plan_mail(context);
            }
            AUDIT => context.plan(self.settings.repair, AUDIT, node),
            RECALL => {
                self.recalled = self.judge.holds.recipients();
                context.recall(
                    self.recalled.iter().map(|&id| context.world.space.plain(id)).collect(),
                );
            }
            _ if context.world.nodes.get(node).is_none() => {}
            _ if context.world.is_paused(node) => self.skip(context, tag, node),
            PROBE => {
                command(context, node, Command::Probe);
                context.plan(self.rules.probe, PROBE, node);
            }
            PASS => {
                self.pass(context, node);
                context.plan(self.settings.repair, PASS, node);
            }
            GATE => self.open_gate(context, node),
            _ => {}
        }
    }

    fn on_action(&mut self, context: &mut WorkloadContext<'_>, action: &sim::Action) {
        match action.of_overlay() {
            Some(&LayerAction::Inbox(action)) => {
                let id = context.world.space.place(action.id());
                match (action, context.world.oracle().member(id)) {
                    (Action::Mail { .. }, _) => self.write(context, id),
                    (_, Some(node)) if context.world.is_paused(node) => {}
                    (Action::Pass(_), Some(node)) => self.pass(context, node),
                    (Action::Probe(_), Some(node)) => command(context, node, Command::Probe),
                    (Action::OpenGate(_), Some(node)) => self.open_gate(context, node),
                    (_, None) => {}
                }
            }
            None if *action == sim::Action::StartTimers && !self.has_timers => {
                (self.has_timers, self.started_by_script) = (true, Some(context.world.now()));
                context
                    .world
                    .members
                    .clone()
                    .into_iter()
                    .for_each(|it| self.start_timers_of(context, it));
                context.plan(self.settings.repair, AUDIT, Address::NOWHERE);
            }
            _ => {}
        }
    }
}

impl sim::Workload<Stacked> for InboxChecker {
    fn drive(&mut self, context: &mut WorkloadContext<'_>, happening: &Happening<'_>) {
        match *happening {
            Happening::Started(node) => {
                let custody = self.custody_of(context.world, node.id());
                context.state_mut(node.address()).inbox = Some(State::new(node, custody));
                if custody == Custody::Holds {
                    self.judge.on_new_holder(node.address(), Time::ZERO);
                }
            }
            Happening::RunStarted => self.start(context),
            Happening::Admitted(node) if self.has_timers => {
                self.start_timers_of(context, node.address())
            }
            Happening::Departed(node) if self.has_returns => {
                self.workload.iter_mut().for_each(|it| it.add(node.id()))
            }
            Happening::Planned(tag, node) => self.on_planned(context, tag, node),
            Happening::Action(action) => self.on_action(context, action),
            _ => {}
        }
    }

    fn moves(&self, world: &World) -> Vec<sim::Action> {
        moves::offered(world)
    }
}

impl Checker<Stacked> for InboxChecker {
    fn invariants(&self) -> Vec<&'static str> {
        vec![
            claim::HELD_BY_EVERY_MEMBER,
            claim::NO_LOSS_WITH_SURVIVOR,
            claim::TWO_DIGESTS_A_PASS,
            claim::LOSS_IS_NOTICED,
            claim::HOLDER_LISTS_SETTLE,
        ]
    }

    fn observe(&mut self, context: &mut CheckerContext<'_>, happening: &Happening<'_>) {
        let world = context.world;
        match *happening {
            Happening::Admitted(_) => self.judge.lists.disturb(),
            Happening::Departing(node) if self.has_timers => {
                for watcher in self.judge.losses.on_departure(world, node.address()) {
                    context.plan(self.judge.losses.limit + Time::from_micros(1), NOTICE, watcher);
                }
            }
            Happening::Departed(node) => {
                self.judge.on_departed(world, node.address());
                self.recalled.remove(&node.id());
            }
            Happening::Report(node, report)
                if let Some(node::Report::Inbox(report)) = report.of_layer() =>
            {
                self.judge.on_report(context, node.address(), report)
            }
            Happening::Planned(tag, node) => {
                self.judge.lists.note_ring(context);
                if tag == AUDIT {
                    self.judge.lists.audit(context);
                    let is_at_rest =
                        |since| self.judge.audit_rest(context, since, self.time_to_settle);
                    self.is_settled = self.started_by_script.is_some_and(is_at_rest);
                } else if tag == NOTICE && world.nodes.get(node).is_some() && !world.is_paused(node)
                {
                    self.judge.losses.judge(context, node);
                }
            }
            _ => {}
        }
    }

    fn is_settled(&self) -> bool {
        self.is_settled
    }

    fn finish(self: Box<Self>, context: &mut CheckerContext<'_>, metrics: &mut Metrics) {
        let is_long_enough = |start| context.world.now() - start >= self.time_to_settle;
        let had_time = self.settling_start.is_some_and(is_long_enough);
        self.judge.finish(context, metrics, if had_time { self.recalled } else { BTreeSet::new() });
    }
}

/// The inbox's own messages name their traffic, so this class counts only a hand-off's lookups.
fn command(context: &mut WorkloadContext<'_>, node: Address, command: Command) {
    context.command(node, traffic::INBOX_REPAIR, node::Command::Inbox(command));
}
