//! Watches finger convergence, with a record of its own of each node's open attempts.

mod settings;
mod stats;

use std::collections::BTreeMap;

use rand::Rng;

pub(super) use stats::METRICS;

use super::{Claim, Layer, Scene};
use crate::id::Id;
use crate::node::rings::ranges::{Report, Request, Slots, State};
use crate::node::upkeep::Chore;
use crate::node::{Address, Command, Peer, rings};
use crate::sim::Setup;
use crate::sim::living::Action;
use crate::sim::measure::{Tally, Traffic};
use crate::sim::random::{Concern, Luck, Stream};
use crate::sim::world::World;
use crate::time::Time;
use stats::Stats;

pub(super) struct RangesLayer {
    has_timers: bool,
    members: BTreeMap<Address, Record>,
    stats: Stats,
    rng: Stream,
}

#[derive(Default)]
struct Record {
    since: Time,
    attempts: u64,
    was_proved: bool,
    /// Each with the slots whose hints have changed since it began.
    open: Vec<(Request, Slots)>,
}

impl RangesLayer {
    pub fn new(setup: &Setup<'_>, luck: Luck) -> Self {
        let has_timers = setup.maintenance.is_some_and(|maintenance| maintenance.timers);
        let rng = luck.stream(Concern::Lifecycles);
        Self { has_timers, members: BTreeMap::new(), stats: Stats::new(), rng }
    }

    /// A later joiner is set going as it is under any other policy.
    fn set_members_going<I: Id>(&self, scene: &mut Scene<'_, I>) {
        for &node in self.members.keys() {
            let start = Command::Chore { chore: Chore::FillFingers, luck: 0 };
            scene.world.command(node, Traffic::Fingers, start);
        }
    }
}

impl Record {
    fn close(&mut self, request: Request) -> Option<Slots> {
        let position = self.open.iter().position(|&(open, _)| open == request)?;
        Some(self.open.swap_remove(position).1)
    }
}

impl<I: Id> Layer<I> for RangesLayer {
    fn claims(&self) -> &'static [Claim] {
        &[Claim::OneFingerOperation, Claim::NoStaleReport]
    }

    fn equip(&mut self, scene: &mut Scene<'_, I>, node: Peer<I>) {
        let Some(node) = scene.world.nodes.get_mut(node.address()) else { return };
        let ranges = State::new(node.table().fingers(), self.rng.next_u64());
        if let Some(state) = node.rings_mut() {
            state.ranges = Some(ranges);
        }
    }

    fn start(&mut self, scene: &mut Scene<'_, I>) {
        if self.has_timers {
            self.set_members_going(scene);
        }
    }

    fn on_admitted(&mut self, scene: &mut Scene<'_, I>, node: Peer<I>) {
        self.members
            .insert(node.address(), Record { since: scene.world.now(), ..Record::default() });
    }

    fn after_departure(&mut self, _: &mut Scene<'_, I>, node: Peer<I>) {
        self.members.remove(&node.address());
    }

    fn hear(&mut self, scene: &mut Scene<'_, I>, node: Peer<I>, report: &rings::Report<I>) {
        let rings::Report::Ranges(report) = report else { return };
        let Some(record) = self.members.get_mut(&node.address()) else { return };
        let (now, is_measuring) = (scene.world.now(), scene.world.is_measuring());
        let mut blame = |claim, what: &str| {
            let node = scene.world.spell(node.address());
            scene.breach(claim, format!("{node} {what}"));
        };
        match *report {
            Report::Asked { request, yields } => {
                if !record.open.is_empty() {
                    blame(Claim::OneFingerOperation, "began a finger lookup while one was out");
                }
                record.open.push((request, Slots::default()));
                record.attempts += 1;
                if is_measuring {
                    self.stats.on_attempt(now, yields);
                }
            }
            Report::Applied { request, slots } => match record.close(request) {
                None => blame(Claim::NoStaleReport, "took a finger from an attempt that was over"),
                Some(changed) if changed.meets(slots) => {
                    blame(
                        Claim::NoStaleReport,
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

    fn play(&mut self, scene: &mut Scene<'_, I>, action: &Action) {
        if *action == Action::StartTimers {
            self.set_members_going(scene);
        }
    }

    /// With the timers off, this is what sets an attempt off.
    fn moves(&self, world: &World<I>) -> Vec<Action> {
        let members = world.host.oracle.members();
        members.map(|member| Action::FixFingers(world.space.plain(member.id()))).collect()
    }

    fn finish(self: Box<Self>, scene: &mut Scene<'_, I>, tally: &mut Tally) {
        let proved = self.members.values().filter(|record| record.was_proved).count();
        tally.ratio("finger_lookups.proved", proved as f64, self.members.len() as f64);
        self.stats.add_to(tally, scene.world.delivered.of(Traffic::Fingers));
    }
}
