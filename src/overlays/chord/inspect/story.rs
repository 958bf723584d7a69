//! A schedule played once more, to note what each step changed.

use super::Narrated;
use crate::base::{Id, PlainId, Space, Time};
use crate::overlays::chord::checker::RingChecker;
use crate::overlays::chord::node::Node;
use crate::overlays::chord::ring::RingView;
use crate::protocol::Peer;
use crate::sim::search::{Property, Schedule, Trial};
use crate::sim::{Action, Finding, ScriptStep};

pub(crate) struct Story {
    /// Every node, before the first step.
    pub start: Vec<Pointers>,
    pub steps: Vec<StoryStep>,
    pub finish: Vec<Pointers>,
    /// The time from step to step while messages are held.
    pub pace: Time,
    /// When the last step has played out.
    pub end: Time,
}

pub(crate) struct StoryStep {
    pub step: ScriptStep,
    pub changes: Vec<Change>,
    pub findings: Vec<Finding>,
}

pub(crate) enum Change {
    Successors {
        id: PlainId,
        list: Vec<Entry>,
        /// The reply that brings this list is still on its way. The monitors count it already.
        is_promised: bool,
    },
    Predecessor {
        id: PlainId,
        entry: Option<Entry>,
    },
}

pub(crate) struct Pointers {
    pub id: PlainId,
    pub successors: Vec<Entry>,
    pub predecessor: Option<Entry>,
    is_promised: bool,
}

/// A pointer to a node. It stays the same pointer when that node dies.
#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub id: PlainId,
    pub is_live: bool,
    address: u32,
}

impl Entry {
    pub fn new<I: Id>(space: Space, peer: Peer<I>, is_live: bool) -> Self {
        Self { id: space.plain(peer.id()), is_live, address: peer.address().bits() }
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        (self.id, self.address) == (other.id, other.address)
    }
}

impl Story {
    /// `trial` has played no step yet.
    pub fn of(mut trial: Trial<'_, dyn Narrated>, schedule: &Schedule) -> Self {
        let start = trial.world().pointers();
        let steps = schedule.steps.iter().map(|step| StoryStep::of(&mut trial, step)).collect();
        let (finish, end) = (trial.world().pointers(), trial.world().now());
        Self { start, steps, finish, pace: schedule.pace, end }
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.steps.iter().flat_map(|step| &step.findings)
    }

    /// How it breaks `property`.
    pub fn breach(&self, property: Property) -> &str {
        let is_it = |it: &&Finding| it.invariant.as_deref() == Some(property.name());
        let found = self.findings().find(is_it);
        found.map_or("the faults stop, and the ring does not become ideal", |it| &it.what)
    }
}

impl StoryStep {
    fn of(trial: &mut Trial<'_, dyn Narrated>, action: &Action) -> Self {
        let (before, found) = (trial.world().pointers(), trial.world().findings().found.len());
        let step = ScriptStep { at: trial.world().now(), action: action.clone() };
        trial.play(action.clone());
        let changes =
            trial.world().pointers().into_iter().flat_map(|now| now.since(&before)).collect();
        Self { step, changes, findings: trial.world().findings().found[found..].to_vec() }
    }
}

impl Pointers {
    /// For a node that has only a list of those that it knows.
    pub fn of_a_list(id: PlainId, known: Vec<Entry>) -> Self {
        Self { id, successors: known, predecessor: None, is_promised: false }
    }

    fn since(self, before: &[Self]) -> impl Iterator<Item = Change> + use<> {
        let Self { id, successors, predecessor, is_promised } = self;
        let old = before.iter().find(|old| old.id == id);
        let has_new_list = old.map_or(&[][..], |old| &old.successors) != successors;
        let list = has_new_list.then_some(Change::Successors { id, list: successors, is_promised });
        let has_new_predecessor = old.and_then(|old| old.predecessor) != predecessor;
        list.into_iter()
            .chain(has_new_predecessor.then_some(Change::Predecessor { id, entry: predecessor }))
    }
}

pub(super) fn pointers<I: Id>(
    ring: &RingView<'_, I>,
    checker: Option<&RingChecker<I>>,
) -> Vec<Pointers> {
    let entry = |peer: Peer<I>| Entry::new(ring.space, peer, ring.is_running(peer.address()));
    let of_node = |node: &Node<I>| {
        let promised = checker.and_then(|it| it.monitor.promised_to(node.peer().address()));
        let list = promised.unwrap_or(node.table.successors());
        Pointers {
            id: ring.space.plain(node.peer().id()),
            successors: list.iter().copied().map(entry).collect(),
            predecessor: node.predecessor().map(entry),
            is_promised: promised.is_some(),
        }
    };
    let mut all: Vec<_> = ring.nodes.iter().map(of_node).collect();
    all.sort_by_cached_key(|pointers| pointers.id.0);
    all
}
