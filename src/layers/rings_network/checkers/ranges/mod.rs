//! Watches finger convergence, with a record of its own of each node's open attempts.

mod settings;
mod stats;

use std::collections::BTreeMap;

use rand::Rng;

pub(super) use stats::METRICS;

use super::claim;
use crate::base::time::Time;
use crate::layers::rings_network::checkers::stream;
use crate::layers::rings_network::node::ranges::{Report, Request, Slots, State};
use crate::layers::rings_network::node::{self, Stacked, traffic};
use crate::layers::rings_network::{CheckerContext, Peer, Setup, World};
use crate::overlays::chord::node::maintenance::Task;
use crate::protocol::{Address, Input};
use crate::sim::measure::Metrics;
use crate::sim::random::{Generator, RunSeed};
use crate::sim::{Action, Checker};
use stats::Stats;

pub(super) struct RangesChecker {
    has_timers: bool,
    members: BTreeMap<Address, Record>,
    stats: Stats,
    rng: Generator,
}

#[derive(Default)]
struct Record {
    since: Time,
    attempts: u64,
    was_proved: bool,
    /// Each with the slots whose hints have changed since it began.
    open: Vec<(Request, Slots)>,
}

impl RangesChecker {
    pub fn new(setup: &Setup<'_>, seed: RunSeed) -> Self {
        let has_timers = setup.maintenance.is_some_and(|maintenance| maintenance.timers);
        let rng = seed.generator(stream::LIFECYCLES);
        Self { has_timers, members: BTreeMap::new(), stats: Stats::new(), rng }
    }

    /// A node that joins later gets this task when it joins, as under any other finger policy.
    fn start_members(&self, context: &mut CheckerContext<'_>) {
        for &node in self.members.keys() {
            context.input(
                node,
                traffic::FINGERS,
                Input::Task { task: Task::FillFingers.id(), random: 0 },
            );
        }
    }
}

impl Record {
    fn close(&mut self, request: Request) -> Option<Slots> {
        let position = self.open.iter().position(|&(open, _)| open == request)?;
        Some(self.open.swap_remove(position).1)
    }
}

impl Checker<Stacked> for RangesChecker {
    fn invariants(&self) -> Vec<&'static str> {
        vec![claim::ONE_FINGER_OPERATION, claim::NO_STALE_REPORT]
    }

    fn on_started(&mut self, context: &mut CheckerContext<'_>, node: Peer) {
        let Some(node) = context.world.nodes.get_mut(node.address()) else { return };
        let ranges = State::new(&Vec::from_iter(node.chord.table.fingers()), self.rng.next_u64());
        node.state_mut::<node::State>().ranges = Some(ranges);
    }

    fn start(&mut self, context: &mut CheckerContext<'_>) {
        if self.has_timers {
            self.start_members(context);
        }
    }

    fn on_admitted(&mut self, context: &mut CheckerContext<'_>, node: Peer) {
        self.members
            .insert(node.address(), Record { since: context.world.now(), ..Record::default() });
    }

    fn after_departure(&mut self, _: &mut CheckerContext<'_>, node: Peer) {
        self.members.remove(&node.address());
    }

    fn on_report(
        &mut self,
        context: &mut CheckerContext<'_>,
        node: Peer,
        report: &node::AnyReport,
    ) {
        let Some(node::Report::Ranges(report)) = report.of_layer() else { return };
        let Some(record) = self.members.get_mut(&node.address()) else { return };
        let (now, is_measuring) = (context.world.now(), context.world.is_measuring());
        let mut blame = |claim, what: &str| {
            let node = context.world.name_of(node.address());
            context.breach(claim, format!("{node} {what}"));
        };
        match *report {
            Report::Asked { request, yields } => {
                if !record.open.is_empty() {
                    blame(claim::ONE_FINGER_OPERATION, "began a finger lookup while one was out");
                }
                record.open.push((request, Slots::default()));
                record.attempts += 1;
                if is_measuring {
                    self.stats.on_attempt(now, yields);
                }
            }
            Report::Applied { request, slots } => match record.close(request) {
                None => {
                    blame(claim::NO_STALE_REPORT, "took a finger from an attempt that was over")
                }
                Some(changed) if changed.meets(slots) => {
                    blame(
                        claim::NO_STALE_REPORT,
                        "overwrote a finger that was newer than the report",
                    );
                }
                Some(_) => {}
            },
            Report::Failed { request, pause } => {
                record.close(request);
                if is_measuring {
                    self.stats.retries.record(pause.micros());
                }
            }
            Report::Superseded(request) => {
                record.close(request);
                self.stats.superseded += u64::from(is_measuring);
            }
            Report::Stale => self.stats.stale_reports += u64::from(is_measuring),
            Report::HintsChanged(slots) => {
                record.open.iter_mut().for_each(|(_, changed)| *changed = changed.with(slots));
            }
            Report::Complete => {
                if !std::mem::replace(&mut record.was_proved, true) && is_measuring {
                    self.stats.on_first_proved(record.attempts, now - record.since);
                }
            }
        }
    }

    fn on_action(&mut self, context: &mut CheckerContext<'_>, action: &Action) {
        if *action == Action::StartTimers {
            self.start_members(context);
        }
    }

    /// With the timers off, only this task starts an attempt.
    fn moves(&self, world: &World) -> Vec<Action> {
        let members = world.oracle().members();
        members
            .map(|member| Action::Task(Task::FixFingers.id(), world.space.plain(member.id())))
            .collect()
    }

    fn finish(self: Box<Self>, context: &mut CheckerContext<'_>, metrics: &mut Metrics) {
        let proved = self.members.values().filter(|record| record.was_proved).count();
        metrics.ratio("finger_lookups.proved", proved as f64, self.members.len() as f64);
        self.stats.add_to(metrics, context.world.delivered.of(traffic::FINGERS));
    }
}
