//! A schedule played once more, to note what each step changed.

use super::stage::Stage;
use super::{Property, Schedule, Searcher};
use crate::id::{Id, PlainId, with_id_type};
use crate::node::{Node, Peer};
use crate::sim::{Action, Cue, Finding};
use crate::time::Time;

pub(crate) struct Story {
    /// Every node, before the first step.
    pub start: Vec<Pointers>,
    pub scenes: Vec<Scene>,
    pub finish: Vec<Pointers>,
    /// The time from step to step while messages are held.
    pub pace: Time,
    /// When the last step has played out.
    pub end: Time,
}

pub(crate) struct Scene {
    pub cue: Cue,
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

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        (self.id, self.address) == (other.id, other.address)
    }
}

impl Searcher<'_> {
    pub fn tell(&self, schedule: &Schedule) -> Story {
        with_id_type!(self.setup.ring.space(), I => {
            self.on_stage::<I, _>(schedule.up_to(0), |stage| Story::of(stage, schedule))
        })
    }
}

impl Story {
    fn of<I: Id>(mut stage: Stage<'_, I>, schedule: &Schedule) -> Self {
        let start = pointers(&stage);
        let scenes = schedule.steps.iter().map(|step| Scene::of(&mut stage, step)).collect();
        let (finish, end) = (pointers(&stage), stage.world().now());
        Self { start, scenes, finish, pace: schedule.pace, end }
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.scenes.iter().flat_map(|scene| &scene.findings)
    }

    /// How it breaks `property`.
    pub fn breach(&self, property: Property) -> &str {
        let is_it = |it: &&Finding| it.invariant.map(Property::Invariant) == Some(property);
        let found = self.findings().find(is_it);
        found.map_or("the faults stop, and the ring does not become ideal", |it| &it.what)
    }
}

impl Scene {
    fn of<I: Id>(stage: &mut Stage<'_, I>, step: &Action) -> Self {
        let (before, found) = (pointers(stage), stage.findings().len());
        let cue = Cue { at: stage.world().now(), action: step.clone() };
        stage.play(step.clone());
        let changes = pointers(stage).into_iter().flat_map(|now| now.since(&before)).collect();
        Self { cue, changes, findings: stage.findings()[found..].to_vec() }
    }
}

impl Pointers {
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

/// In ring order.
fn pointers<I: Id>(stage: &Stage<'_, I>) -> Vec<Pointers> {
    let world = stage.world();
    let entry = |peer: Peer<I>| Entry {
        id: world.space.plain(peer.id()),
        is_live: world.nodes.get(peer.address()).is_some(),
        address: peer.address().bits(),
    };
    let of_node = |node: &Node<I>| {
        let promised = stage.director().life.monitor.promised_to(node.peer().address());
        let list = promised.unwrap_or(node.table().successors());
        Pointers {
            id: stage.id_of(node),
            successors: list.iter().copied().map(entry).collect(),
            predecessor: node.predecessor().map(entry),
            is_promised: promised.is_some(),
        }
    };
    let mut all: Vec<_> = world.nodes.iter().map(of_node).collect();
    all.sort_by_key(|pointers| pointers.id);
    all
}
