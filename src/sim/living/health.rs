//! How far the nodes' pointers are from the true ones.
//!
//! Lists and predecessors are judged as they change, so their figures are exact. A join or a
//! departure touches only the r nodes before it and the one after.

use std::{iter, mem};

use crate::id::Id;
use crate::node::{Address, Node, Peer};
use crate::sim::random::{self, Stream};
use crate::sim::world::World;
use crate::time::Time;

/// How many nodes have their fingers looked at in one sample.
const SAMPLED_NODES: usize = 64;

pub(in crate::sim) struct Health {
    list_length: usize,
    /// The true ring, by slot.
    links: Vec<Link>,
    members: usize,
    wrong_heads: usize,
    flawed: usize,
    last_flawed: Time,
    integrals: Integrals,
    integrated_until: Time,
}

#[derive(Clone, Copy)]
struct Link {
    member: Address,
    before: Address,
    after: Address,
    has_wrong_head: bool,
    is_flawed: bool,
}

const VACANT: Link = Link {
    member: Address::NOWHERE,
    before: Address::NOWHERE,
    after: Address::NOWHERE,
    has_wrong_head: false,
    is_flawed: false,
};

#[derive(Default)]
pub(super) struct Integrals {
    pub node_seconds: f64,
    /// Of the share of members whose first successor is wrong.
    pub wrong_seconds: f64,
}

impl Health {
    pub(super) fn new<I: Id>(world: &World<I>, list_length: usize) -> Self {
        let ring: Vec<_> = world.host.oracle.members().map(Peer::address).collect();
        let mut health = Self {
            list_length,
            links: vec![VACANT; world.host.machines.len()],
            members: ring.len(),
            wrong_heads: 0,
            flawed: 0,
            last_flawed: Time::ZERO,
            integrals: Integrals::default(),
            integrated_until: Time::ZERO,
        };
        for (&member, &after) in ring.iter().zip(ring.iter().cycle().skip(1)) {
            health.links[member.slot()].member = member;
            health.link(member, after);
        }
        ring.iter().for_each(|&member| health.judge(world, member));
        health
    }

    /// Whether every member's list and predecessor are the true ones.
    pub fn is_flawless(&self) -> bool {
        self.flawed == 0
    }

    /// When the ring last was not flawless.
    pub(super) fn last_flawed(&self) -> Time {
        self.last_flawed
    }

    pub(super) fn take_integrals(&mut self, now: Time) -> Integrals {
        self.advance(now);
        mem::take(&mut self.integrals)
    }

    pub(super) fn on_changed<I: Id>(&mut self, world: &World<I>, node: Address) {
        if self.links.get(node.slot()).is_some_and(|link| link.member == node) {
            self.advance(world.now());
            self.judge(world, node);
        }
    }

    pub(super) fn on_admitted<I: Id>(&mut self, world: &World<I>, node: Peer<I>) {
        self.advance(world.now());
        self.links.resize(world.host.machines.len(), VACANT);
        let before = world.host.oracle.predecessor(node.id()).address();
        let (member, after) = (node.address(), self.links[before.slot()].after);
        self.links[member.slot()].member = member;
        self.link(before, member);
        self.link(member, after);
        self.members += 1;
        self.judge_back_from(world, after, self.list_length + 2);
    }

    pub(super) fn on_departed<I: Id>(&mut self, world: &World<I>, node: Address) {
        self.advance(world.now());
        let link = mem::replace(&mut self.links[node.slot()], VACANT);
        self.wrong_heads -= usize::from(link.has_wrong_head);
        self.flawed -= usize::from(link.is_flawed);
        self.link(link.before, link.after);
        self.members -= 1;
        self.judge_back_from(world, link.after, self.list_length + 1);
    }

    fn link(&mut self, before: Address, after: Address) {
        self.links[before.slot()].after = after;
        self.links[after.slot()].before = before;
    }

    fn advance(&mut self, now: Time) {
        let seconds = (now - mem::replace(&mut self.integrated_until, now)).secs();
        self.integrals.node_seconds += self.members as f64 * seconds;
        self.integrals.wrong_seconds += self.wrong_heads as f64 / self.members as f64 * seconds;
        if !self.is_flawless() {
            self.last_flawed = now;
        }
    }

    fn judge_back_from<I: Id>(&mut self, world: &World<I>, mut member: Address, count: usize) {
        for _ in 0..count.min(self.members) {
            self.judge(world, member);
            member = self.links[member.slot()].before;
        }
    }

    fn judge<I: Id>(&mut self, world: &World<I>, member: Address) {
        // An unreachable member has no pointers to judge.
        let Some(node) = world.nodes.get(member) else { return };
        let (old, list) = (self.links[member.slot()], node.table().successors());
        let truth = iter::successors(Some(old.after), |next| Some(self.links[next.slot()].after));
        let right = list.iter().zip(truth).take_while(|(entry, truth)| entry.address() == *truth);
        let right = right.count();
        let full = self.list_length.min(self.members - 1);
        let predecessor = node.predecessor().map(Peer::address);
        let has_wrong_head = right == 0;
        let is_flawed = right < full.max(list.len()) || predecessor != Some(old.before);

        self.wrong_heads += usize::from(has_wrong_head);
        self.wrong_heads -= usize::from(old.has_wrong_head);
        self.flawed = self.flawed + usize::from(is_flawed) - usize::from(old.is_flawed);
        self.links[member.slot()] = Link { has_wrong_head, is_flawed, ..old };
    }
}

/// Over some members: the share of their true distinct fingers that they lack, and the share of
/// the fingers that they hold that are dead.
pub(super) fn sample_fingers<I: Id>(world: &World<I>, rng: &mut Stream) -> (f64, f64) {
    let origins = &world.origins;
    let sampled = (0..origins.len().min(SAMPLED_NODES)).map(|turn| {
        origins
            [if origins.len() > SAMPLED_NODES { random::index(rng, origins.len()) } else { turn }]
    });
    let (mut wanted, mut lacking, mut held, mut dead) = (0, 0, 0, 0);
    for node in sampled.filter_map(|address| world.nodes.get(address)) {
        let fingers = node.table().fingers();
        for truth in true_fingers(world, node) {
            wanted += 1;
            lacking += usize::from(!fingers.contains(&truth));
        }
        held += fingers.len();
        dead += fingers.iter().filter(|held| world.nodes.get(held.address()).is_none()).count();
    }
    (lacking as f64 / wanted.max(1) as f64, dead as f64 / held.max(1) as f64)
}

fn true_fingers<I: Id>(world: &World<I>, node: &Node<I>) -> impl Iterator<Item = Peer<I>> {
    let (me, space) = (node.peer().id(), world.space);
    let finger = move |slot: u32| {
        let reach: I = (slot < space.bits()).then(|| space.reach(slot))?;
        Some(world.host.oracle.owner(me.plus(reach))).filter(|finger| finger.id() != me)
    };
    iter::successors(finger(0), move |last| finger(space.slot_of(me.distance_to(last.id())) + 1))
}
