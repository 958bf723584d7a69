//! Runs a small living ring, and keeps a frame of each change.
//!
//! Each cue of the script has a frame, which shows all that came of it before the next cue, timer
//! or churn. Any other change to a member, a list or a predecessor has a frame of its own.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use super::host::{Appointment, Event, Next};
use super::living::Plan;
use super::queue::Due;
use super::run::Run;
use super::{Action, Finding, Portrait, Setup, Standing, starting_ids};
use crate::id::{Id, PlainId, with_id_type};
use crate::node::upkeep::News;
use crate::time::Time;

pub(crate) struct Recording {
    pub frames: Vec<Frame>,
    /// What stopped it before the end of the run.
    pub cut_short_by: Option<Limit>,
}

pub(crate) struct Frame {
    pub at: Time,
    pub occasion: Occasion,
    /// The nodes that differ from the frame before, in ring order.
    pub nodes: Vec<Portrait>,
    /// What the monitors have found since then.
    pub findings: Vec<Finding>,
}

pub(crate) enum Occasion {
    Start,
    Cue(Action),
    /// Timers or churn.
    Unscripted,
    End,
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

/// The first repeat of a valid, living `setup`: the very run that gives its results.
pub(crate) fn record(setup: &Setup<'_>) -> Recording {
    with_id_type!(setup.ring.space(), I => {
        let mut watcher = ();
        let mut recorder = Recorder {
            run: Run::<I>::new(setup, setup.luck(0), &mut watcher),
            ring: starting_ids(setup).into_iter().map(|id| (id, None)).collect(),
            frames: Vec::new(),
            open: None,
            findings_shown: 0,
            pointers: 0,
        };
        let cut_short_by = recorder.follow(setup).break_value();
        Recording { frames: recorder.frames, cut_short_by }
    })
}

struct Recorder<'a, I> {
    run: Run<'a, I>,
    /// The nodes that were there in the last frame. Before the first, they have no portraits.
    ring: BTreeMap<PlainId, Option<Portrait>>,
    frames: Vec<Frame>,
    /// The cue whose consequences are still unfolding.
    open: Option<(Time, Action)>,
    findings_shown: usize,
    pointers: usize,
}

impl<I: Id> Recorder<'_, I> {
    fn follow(&mut self, setup: &Setup<'_>) -> ControlFlow<Limit> {
        let mut cues: Vec<_> = setup.script.iter().collect();
        cues.sort_by_key(|cue| cue.at);
        let (mut cues, mut events) = (cues.into_iter(), 0);
        self.shoot(Time::ZERO, Occasion::Start)?;
        while let Some(due) = self.run.world.host.queue.pop() {
            let now = self.run.world.now();
            events += 1;
            if has_its_own_cause(&due) || events > Limit::Events.most() {
                self.close_cue()?;
            }
            Limit::Events.check(events)?;
            let is_end = matches!(due, Due::Appointment(Appointment::End));
            if matches!(due, Due::Appointment(Appointment::Living(Plan::Cue))) {
                self.open = cues.next().map(|cue| (cue.at, cue.action.clone()));
            }
            let may_have_changed = self.apply(due);
            if is_end {
                return self.shoot(now, Occasion::End);
            }
            if may_have_changed && self.open.is_none() {
                self.shoot(now, Occasion::Unscripted)?;
            }
        }
        self.close_cue()
    }

    /// Returns whether there may be something new to show.
    fn apply(&mut self, due: Next<I>) -> bool {
        let is_turnover = matches!(
            due,
            Due::Appointment(Appointment::Living(Plan::Churn(_) | Plan::Crowd { .. }))
        );
        self.run.apply(due);
        let has_moved = self.run.world.host.news.iter().any(|(_, news)| {
            matches!(news, News::Joined | News::ListChanged | News::PredecessorChanged)
        });
        self.run.pass_on_news();
        is_turnover || has_moved || self.findings().len() > self.findings_shown
    }

    fn close_cue(&mut self) -> ControlFlow<Limit> {
        let Some((at, action)) = self.open.take() else { return ControlFlow::Continue(()) };
        self.shoot(at, Occasion::Cue(action))
    }

    /// Adds a frame. Only a cue gets one in which nothing is new.
    fn shoot(&mut self, at: Time, occasion: Occasion) -> ControlFlow<Limit> {
        Limit::Nodes.check(self.run.world.nodes.iter().count())?;
        let nodes = self.take_changes();
        let findings = self.findings()[self.findings_shown..].to_vec();
        if !nodes.is_empty() || !findings.is_empty() || matches!(occasion, Occasion::Cue(_)) {
            self.findings_shown += findings.len();
            self.pointers += nodes.iter().map(Portrait::pointer_count).sum::<usize>();
            Limit::Frames.check(self.frames.len() + 1)?;
            Limit::Pointers.check(self.pointers)?;
            self.frames.push(Frame { at, occasion, nodes, findings });
        }
        ControlFlow::Continue(())
    }

    fn take_changes(&mut self) -> Vec<Portrait> {
        let world = &self.run.world;
        let now: BTreeMap<_, _> = world.portraits().map(|(id, node)| (id, Some(node))).collect();
        let gone = self.ring.keys().filter(|id| !now.contains_key(id));
        let gone = gone.map(|&id| (id, Portrait::blank(world.space.spell(id), Standing::Gone)));
        let changed = now.iter().filter(|&(id, node)| self.ring.get(id) != Some(node));
        let changed = changed.filter_map(|(&id, node)| Some((id, node.clone()?)));
        let changes: BTreeMap<_, _> = gone.chain(changed).collect();
        self.ring = now;
        changes.into_values().collect()
    }

    fn findings(&self) -> &[Finding] {
        self.run.director.as_ref().map_or(&self.run.findings, |it| &it.life.monitor.findings)
    }
}

/// Whether this can change the ring, and does not follow from the last cue.
fn has_its_own_cause<I>(due: &Next<I>) -> bool {
    match due {
        Due::Appointment(Appointment::Living(Plan::Sample)) => false,
        Due::Appointment(Appointment::Living(_) | Appointment::End) => true,
        _ => matches!(due, Due::Event(Event::Tick { .. })),
    }
}
