//! Runs a small living ring, and keeps a frame of each change.
//!
//! Each step of the script has a frame, which shows all that came of it before the next step, timer
//! or churn. So does each listed lookup. Any other change to a member, a list or a predecessor has a frame of its own.

use std::ops::ControlFlow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{ChordWorld, Snapshot, Standing};
use crate::base::{PlainId, Time};
use crate::protocol::{Address, Traffic};
use crate::sim::{self, Action, Finding, Heard, Occurrence, Plan, Run, ScriptStep, Setup, Trace};

pub(crate) struct Recording {
    pub frames: Vec<Frame>,
    /// What stopped it before the end of the run.
    pub cut_short_by: Option<Limit>,
}

pub(crate) struct Frame {
    pub at: Time,
    pub occasion: Occasion,
    /// The nodes that differ from the frame before, in ring order.
    pub nodes: Vec<Snapshot>,
    /// What brought those changes about, in order.
    pub causes: Vec<Cause>,
    /// What the monitors have found since then.
    pub findings: Vec<Finding>,
}

pub(crate) enum Occasion {
    Start,
    Scripted(Action),
    /// Timers or churn.
    Unscripted,
    /// One of `lookups.list` has ended.
    Lookup(Box<Trace>),
    End,
}

pub(crate) enum Cause {
    /// With its sender and its receiver, unless no frame has shown them.
    Message(Heard, [Option<PlainId>; 2]),
    /// This node's timer made it change a pointer.
    Timer(PlainId),
}

#[derive(Clone, Copy)]
pub(crate) enum Limit {
    Nodes,
    Frames,
    /// Over all the frames.
    Pointers,
    Events,
}

impl Limit {
    pub const fn most(self) -> usize {
        match self {
            Self::Nodes => 256,
            Self::Frames => 1_000,
            Self::Pointers => 500_000,
            Self::Events => 20_000_000,
        }
    }

    fn check(self, count: usize) -> ControlFlow<Self> {
        if count > self.most() { ControlFlow::Break(self) } else { ControlFlow::Continue(()) }
    }
}

/// `run` is new, and was made from `setup`, which is living.
pub(crate) fn record(setup: &Setup<'_>, mut run: Run<dyn ChordWorld>) -> Recording {
    let coming = sim::in_order(setup.script).into_iter().rev();
    let coming = coming.map(|position| setup.script[position].clone()).collect();
    let ring = setup.starting_ids().into_iter().map(|id| (id, None)).collect();
    let listed = setup
        .lookups
        .list
        .iter()
        .map(|it| (it.at.unwrap_or(setup.warmup), it.from, it.key))
        .collect();
    let ids = (0..).map(Address::first).zip(setup.starting_ids()).collect();
    let mut recorder = Recorder { ring, ids, coming, listed, ..Recorder::default() };
    let cut_short_by = recorder.follow(&mut run).break_value();
    Recording { frames: recorder.frames, cut_short_by }
}

#[derive(Default)]
struct Recorder {
    /// The nodes that were there in the last frame. Before the first, they have no snapshots.
    ring: FxHashMap<PlainId, Option<Snapshot>>,
    /// Of every node that there has been.
    ids: FxHashMap<Address, PlainId>,
    frames: Vec<Frame>,
    /// The script's steps that are yet to come, soonest last.
    coming: Vec<ScriptStep>,
    /// The step whose consequences are still unfolding.
    open: Option<ScriptStep>,
    /// The start, the origin and the key of each listed lookup.
    listed: FxHashSet<(Time, PlainId, PlainId)>,
    /// Those of the next frame.
    causes: Vec<Cause>,
    /// The last message of maintenance that each node has had from each other.
    last_heard: FxHashMap<(Address, Address), Heard>,
    /// The last message that each node has sent to a dead one.
    last_in_vain: FxHashMap<Option<PlainId>, Heard>,
    findings_shown: usize,
    pointers: usize,
}

impl Recorder {
    fn follow(&mut self, run: &mut Run<dyn ChordWorld>) -> ControlFlow<Limit> {
        self.add_frame(&*run.world, Time::ZERO, Occasion::Start)?;
        if !self.listed.is_empty() {
            run.world.trace_every_lookup();
        }
        for _ in 0..Limit::Events.most() {
            let changes = run.world.changes();
            let occurrence =
                run.world.advance_once().filter(|_| run.world.check_progress(0).is_ok());
            let Some(occurrence) = occurrence else { return ControlFlow::Continue(()) };
            let plan = if let Occurrence::Plan(plan) = occurrence { Some(plan) } else { None };
            if let Some(plan) = plan {
                self.before(&*run.world, plan)?;
                let opened = self.open.as_ref().filter(|_| plan == Plan::ScriptStep);
                let delivered = opened.and_then(|step| run.held_for(&step.action));
                self.note_messages(delivered);
                run.carry_out(plan);
            }
            let (traces, world) = (run.world.take_traces(), &*run.world);
            if plan == Some(Plan::End) {
                return self.add_frame(world, world.now(), Occasion::End);
            }
            if let Occurrence::Message(Heard { from, to, .. }) = occurrence {
                self.ids
                    .extend([from, to].into_iter().filter_map(|it| Some((it, world.id_at(it)?))));
            }
            self.note_cause(occurrence, world.changes() > changes);
            let may_differ = matches!(plan, Some(Plan::Churn(_) | Plan::FlashCrowd { .. }))
                || world.changes() > changes
                || world.findings().found.len() > self.findings_shown;
            if may_differ && self.open.is_none() {
                self.add_frame(world, world.now(), Occasion::Unscripted)?;
            }
            for trace in traces {
                if self.listed.contains(&(trace.started, trace.path[0], trace.key)) {
                    self.close_step(world)?;
                    self.add_frame(world, world.now(), Occasion::Lookup(trace.into()))?;
                }
            }
        }
        self.close_step(&*run.world)?;
        ControlFlow::Break(Limit::Events)
    }

    /// A step of the script owns every message of maintenance until it is closed. Any other change has
    /// only the reply that made it after its request, or the request that got no reply.
    fn note_cause(&mut self, occurrence: Occurrence, has_changed: bool) {
        match occurrence {
            Occurrence::Message(heard) if heard.traffic != Traffic::LOOKUP || has_changed => {
                let shares_a_token = |earlier: &&Heard| {
                    earlier.tokens.iter().flatten().any(|&it| heard.tokens.contains(&Some(it)))
                };
                if self.open.is_some() {
                    self.note_messages([heard.clone()]);
                } else if heard.is_in_vain {
                    self.last_in_vain.insert(self.ids.get(&heard.from).copied(), heard.clone());
                } else if has_changed {
                    let request = self.last_heard.get(&(heard.to, heard.from));
                    let request = request.filter(shares_a_token).cloned();
                    self.note_messages(request.into_iter().chain([heard.clone()]));
                }
                self.last_heard.insert((heard.from, heard.to), heard);
            }
            Occurrence::Timer(node) if has_changed => {
                let unanswered = self.last_in_vain.remove(&Some(node));
                self.note_messages(unanswered);
                self.causes.push(Cause::Timer(node));
            }
            _ => {}
        }
    }

    fn note_messages(&mut self, messages: impl IntoIterator<Item = Heard>) {
        for heard in messages {
            let ends = [heard.from, heard.to].map(|end| self.ids.get(&end).copied());
            self.causes.push(Cause::Message(heard, ends));
        }
    }

    /// Closes the open step, if `plan` can change the ring and does not follow from that step.
    fn before(&mut self, world: &dyn ChordWorld, plan: Plan) -> ControlFlow<Limit> {
        if !matches!(
            plan,
            Plan::Sample | Plan::JoinRetry(_) | Plan::Checker(_) | Plan::ExactLookup(_)
        ) {
            self.close_step(world)?;
            self.open = self.coming.pop_if(|_| plan == Plan::ScriptStep);
        }
        ControlFlow::Continue(())
    }

    fn close_step(&mut self, world: &dyn ChordWorld) -> ControlFlow<Limit> {
        let Some(ScriptStep { at, action }) = self.open.take() else {
            return ControlFlow::Continue(());
        };
        self.add_frame(world, at, Occasion::Scripted(action))
    }

    /// Only a step of the script or a lookup gets a frame in which nothing is new.
    fn add_frame(
        &mut self,
        world: &dyn ChordWorld,
        at: Time,
        occasion: Occasion,
    ) -> ControlFlow<Limit> {
        Limit::Nodes.check(world.ids_taken())?;
        let (nodes, causes) = (self.take_changes(world), std::mem::take(&mut self.causes));
        let findings = world.findings().found[self.findings_shown..].to_vec();
        if !nodes.is_empty()
            || !findings.is_empty()
            || matches!(occasion, Occasion::Scripted(_) | Occasion::Lookup(_))
        {
            self.findings_shown += findings.len();
            self.pointers += nodes.iter().map(Snapshot::pointer_count).sum::<usize>();
            Limit::Frames.check(self.frames.len() + 1)?;
            Limit::Pointers.check(self.pointers)?;
            self.frames.push(Frame { at, occasion, nodes, causes, findings });
        }
        ControlFlow::Continue(())
    }

    fn take_changes(&mut self, world: &dyn ChordWorld) -> Vec<Snapshot> {
        let now: FxHashMap<_, _> =
            world.snapshots().into_iter().map(|(id, node)| (id, Some(node))).collect();
        self.ids.extend(now.keys().filter_map(|&id| Some((world.running(id)?, id))));
        let gone = self.ring.keys().filter(|id| !now.contains_key(id));
        let gone =
            gone.map(|&id| (id, Snapshot::blank(world.space().format_id(id), Standing::Gone)));
        let changed = now.iter().filter(|&(id, node)| self.ring.get(id) != Some(node));
        let changed = changed.filter_map(|(&id, node)| Some((id, node.clone()?)));
        let mut changes: Vec<_> = gone.chain(changed).collect();
        changes.sort_by_cached_key(|(id, _)| id.0);
        self.ring = now;
        changes.into_iter().map(|(_, node)| node).collect()
    }
}
