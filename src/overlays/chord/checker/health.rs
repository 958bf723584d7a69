//! How far the nodes' lists and predecessors are from the true ones.
//!
//! They are judged as they change, so their figures are exact. A join or a
//! departure touches only the r nodes before it and the one after.

use std::{iter, mem};

use crate::base::{Id, Time};

use crate::overlays::chord::ring::RingView;
use crate::protocol::{Address, Peer};

pub(super) struct Health {
    list_length: usize,
    /// The true ring, by slot.
    links: Vec<Link>,
    members: usize,
    wrong_successors: usize,
    wrong_lists: usize,
    flawed: usize,
    /// When a successor, and when any entry of a list, was last wrong.
    last_wrong: [Time; 2],
    /// The share of members whose first successor is wrong, integrated over seconds.
    wrong_seconds: f64,
    integrated_until: Time,
}

#[derive(Clone, Copy)]
struct Link {
    member: Address,
    before: Address,
    after: Address,
    has_wrong_successor: bool,
    has_wrong_list: bool,
    is_flawed: bool,
}

const VACANT: Link = Link {
    member: Address::NOWHERE,
    before: Address::NOWHERE,
    after: Address::NOWHERE,
    has_wrong_successor: false,
    has_wrong_list: false,
    is_flawed: false,
};

impl Health {
    pub fn new<I: Id>(ring: &RingView<'_, I>, list_length: usize) -> Self {
        let members: Vec<_> = ring.oracle.members().map(Peer::address).collect();
        let mut health = Self {
            list_length,
            links: vec![VACANT; ring.slots],
            members: members.len(),
            wrong_successors: 0,
            wrong_lists: 0,
            last_wrong: [Time::ZERO; 2],
            flawed: 0,
            wrong_seconds: 0.0,
            integrated_until: Time::ZERO,
        };
        for (&member, &after) in members.iter().zip(members.iter().cycle().skip(1)) {
            health.links[member.slot()].member = member;
            health.link(member, after);
        }
        members.iter().for_each(|&member| health.judge(ring, member));
        health
    }

    /// Whether every member's list and predecessor are the true ones.
    pub fn is_flawless(&self) -> bool {
        self.flawed == 0
    }

    /// Since when every successor has been right, and since when every list.
    pub fn right_since(&self) -> [Option<Time>; 2] {
        let [successors, lists] = self.last_wrong;
        [
            (self.wrong_successors == 0).then_some(successors),
            (self.wrong_lists == 0).then_some(lists),
        ]
    }

    pub fn is_member(&self, node: Address) -> bool {
        self.links.get(node.slot()).is_some_and(|link| link.member == node)
    }

    pub fn take_wrong_seconds(&mut self, now: Time) -> f64 {
        self.advance(now);
        mem::take(&mut self.wrong_seconds)
    }

    /// The pointers of `member` have changed.
    pub fn on_changed<I: Id>(&mut self, ring: &RingView<'_, I>, member: Address) {
        self.advance(ring.now);
        self.judge(ring, member);
    }

    pub fn on_admitted<I: Id>(&mut self, ring: &RingView<'_, I>, node: Peer<I>) {
        self.advance(ring.now);
        self.links.resize(ring.slots, VACANT);
        let before = ring.oracle.before(node.id()).address();
        let (member, after) = (node.address(), self.links[before.slot()].after);
        self.links[member.slot()].member = member;
        self.link(before, member);
        self.link(member, after);
        self.members += 1;
        self.judge_back_from(ring, after, self.list_length + 2);
    }

    pub fn on_departed<I: Id>(&mut self, ring: &RingView<'_, I>, node: Address) {
        self.advance(ring.now);
        let link = mem::replace(&mut self.links[node.slot()], VACANT);
        self.wrong_successors -= usize::from(link.has_wrong_successor);
        self.wrong_lists -= usize::from(link.has_wrong_list);
        self.flawed -= usize::from(link.is_flawed);
        self.link(link.before, link.after);
        self.members -= 1;
        self.judge_back_from(ring, link.after, self.list_length + 1);
    }

    fn link(&mut self, before: Address, after: Address) {
        self.links[before.slot()].after = after;
        self.links[after.slot()].before = before;
    }

    fn advance(&mut self, now: Time) {
        let seconds = (now - mem::replace(&mut self.integrated_until, now)).secs();
        self.wrong_seconds += self.wrong_successors as f64 / self.members as f64 * seconds;
        for (wrong, last) in
            iter::zip([self.wrong_successors, self.wrong_lists], &mut self.last_wrong)
        {
            if wrong > 0 {
                *last = now;
            }
        }
    }

    fn judge_back_from<I: Id>(
        &mut self,
        ring: &RingView<'_, I>,
        mut member: Address,
        count: usize,
    ) {
        for _ in 0..count.min(self.members) {
            self.judge(ring, member);
            member = self.links[member.slot()].before;
        }
    }

    fn judge<I: Id>(&mut self, ring: &RingView<'_, I>, member: Address) {
        // An unreachable member has no pointers to judge.
        let Some(node) = ring.nodes.get(member) else { return };
        let (old, list) = (self.links[member.slot()], node.table.successors());
        let truth = iter::successors(Some(old.after), |next| Some(self.links[next.slot()].after));
        let right = list.iter().zip(truth).take_while(|(entry, truth)| entry.address() == *truth);
        let right = right.count();
        let full = self.list_length.min(self.members - 1);
        let predecessor = node.predecessor().map(Peer::address);
        let has_wrong_successor = right == 0;
        let has_wrong_list = right < full.max(list.len());
        let is_flawed = has_wrong_list || predecessor != Some(old.before);

        self.wrong_successors += usize::from(has_wrong_successor);
        self.wrong_successors -= usize::from(old.has_wrong_successor);
        self.wrong_lists += usize::from(has_wrong_list);
        self.wrong_lists -= usize::from(old.has_wrong_list);
        self.flawed = self.flawed + usize::from(is_flawed) - usize::from(old.is_flawed);
        self.links[member.slot()] = Link { has_wrong_successor, has_wrong_list, is_flawed, ..old };
    }
}
