//! Watches finger convergence, with a record of its own of each node's open attempts.

mod settings;
mod stats;

use std::collections::BTreeMap;

use rand::Rng;

pub(super) use stats::METRICS;

use super::claim;
use crate::base::Time;
use crate::layers::rings_network::checkers::stream;
use crate::layers::rings_network::node::ranges::{Report, Request, Slots, State};
use crate::layers::rings_network::node::{self, Stacked, traffic};
use crate::layers::rings_network::{
    CheckerContext, Happening, Peer, Setup, WorkloadContext, World,
};
use crate::overlays::chord::node::maintenance::Task;
use crate::protocol::{Address, Input};
use crate::sim::measure::{Metrics, Tally};
use crate::sim::random::{Generator, RunSeed};
use crate::sim::{self, Action, Checker};
use stats::Burst;

pub(super) struct RangesChecker {
    has_timers: bool,
    members: BTreeMap<Address, Record>,
    tally: Tally,
    burst: Burst,
    /// The tables that have been proved, and the attempts that those took.
    proved: (u64, u64),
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
        let (members, burst, proved) = Default::default();
        Self {
            has_timers,
            members,
            tally: Tally::new(METRICS, "finger_lookups."),
            burst,
            proved,
            rng,
        }
    }

    fn on_report(&mut self, context: &mut CheckerContext<'_>, node: Peer, report: &Report) {
        let Some(record) = self.members.get_mut(&node.address()) else { return };
        let (now, is_measuring) = (context.world.now(), context.world.is_measuring());
        let mut blame = |claim, what: &str| {
            let node = context.world.name_of(node.address());
            context.breach(claim, format!("{node} {what}"));
        };
        let mut measure = |name, number| _ = is_measuring.then(|| self.tally.add(name, number));
        match *report {
            Report::Asked { request, yields } => {
                if !record.open.is_empty() {
                    blame(claim::ONE_FINGER_OPERATION, "began a finger lookup while one was out");
                }
                record.open.push((request, Slots::default()));
                record.attempts += 1;
                measure("finger_lookups.total", 1);
                measure("finger_lookups.yields", yields.into());
                if is_measuring {
                    self.burst.on_attempt(now);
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
                measure("finger_lookups.failed", 1);
                measure("finger_lookups.retry_s", pause.micros());
            }
            Report::Superseded(request) => {
                record.close(request);
                measure("finger_lookups.superseded", 1);
            }
            Report::Stale => measure("finger_lookups.stale_reports", 1),
            Report::HintsChanged(slots) => {
                record.open.iter_mut().for_each(|(_, changed)| *changed = changed.with(slots));
            }
            Report::Complete => {
                if !std::mem::replace(&mut record.was_proved, true) && is_measuring {
                    self.proved = (self.proved.0 + 1, self.proved.1 + record.attempts);
                    measure("finger_lookups.time_s", (now - record.since).micros());
                }
            }
        }
    }
}

impl Record {
    fn close(&mut self, request: Request) -> Option<Slots> {
        let position = self.open.iter().position(|&(open, _)| open == request)?;
        Some(self.open.swap_remove(position).1)
    }
}

impl sim::Workload<Stacked> for RangesChecker {
    fn drive(&mut self, context: &mut WorkloadContext<'_>, happening: &Happening<'_>) {
        match *happening {
            Happening::Started(node)
                if let Some(node) = context.world.nodes.get_mut(node.address()) =>
            {
                let ranges =
                    State::new(&Vec::from_iter(node.chord.table.fingers()), self.rng.next_u64());
                node.state_mut::<node::State>().ranges = Some(ranges);
            }
            Happening::RunStarted if !self.has_timers => {}
            // A node that joins later gets this task when it joins, as under any other finger policy.
            Happening::RunStarted | Happening::Action(Action::StartTimers) => {
                let task = Task::FillFingers.id();
                self.members.keys().for_each(|&it| {
                    context.input(it, traffic::FINGERS, Input::Task { task, random: 0 })
                });
            }
            _ => {}
        }
    }

    /// With the timers off, only this task starts an attempt.
    fn moves(&self, world: &World) -> Vec<Action> {
        let members = world.oracle().members();
        members
            .map(|member| Action::Task(Task::FixFingers.id(), world.space.plain(member.id())))
            .collect()
    }
}

impl Checker<Stacked> for RangesChecker {
    fn invariants(&self) -> Vec<&'static str> {
        vec![claim::ONE_FINGER_OPERATION, claim::NO_STALE_REPORT]
    }

    fn observe(&mut self, context: &mut CheckerContext<'_>, happening: &Happening<'_>) {
        match *happening {
            Happening::Admitted(node) => {
                let record = Record { since: context.world.now(), ..Record::default() };
                self.members.insert(node.address(), record);
            }
            Happening::Departed(node) => drop(self.members.remove(&node.address())),
            Happening::Report(node, report)
                if let Some(node::Report::Ranges(report)) = report.of_layer() =>
            {
                self.on_report(context, node, report)
            }
            _ => {}
        }
    }

    fn finish(self: Box<Self>, context: &mut CheckerContext<'_>, metrics: &mut Metrics) {
        let proved = self.members.values().filter(|record| record.was_proved).count();
        metrics.ratio("finger_lookups.proved", proved as f64, self.members.len() as f64);
        let messages = context.world.delivered.of(traffic::FINGERS) as f64;
        metrics.ratio(
            "finger_lookups.messages",
            messages,
            self.tally.count("finger_lookups.total"),
        );
        metrics.ratio("finger_lookups.per_node", self.proved.1 as f64, self.proved.0 as f64);
        metrics.ratio("finger_lookups.burst", self.burst.largest as f64, 1.0);
        self.tally.add_to(metrics, &[]);
    }
}
