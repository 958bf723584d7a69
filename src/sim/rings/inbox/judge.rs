//! Hears what happens to the inbox, and passes each thing to the monitor that it concerns.

use std::collections::{BTreeMap, BTreeSet};

use super::holds::{Holds, Standard};
use super::lists::Lists;
use super::losses::Losses;
use super::metrics::Counts;
use super::settings::Inbox;
use crate::id::Id;
use crate::node::rings::inbox::{Custody, Report, Rules};
use crate::node::{Address, Node};
use crate::sim::Setup;
use crate::sim::measure::{Histogram, Tally};
use crate::sim::rings::{Claim, Scene};
use crate::sim::world::World;
use crate::time::Time;

const MOST_DIGESTS_A_PASS: u64 = 2;
/// On settled views: one to resend, one to hand off, and one for the digests that follow.
const PASSES_AT_REST: u64 = 3;

pub(super) struct Judge<I> {
    pub holds: Holds<I>,
    pub lists: Lists,
    pub losses: Losses,
    counts: Counts,
    replicas: usize,
    /// For each holder, by when every other node must have heard of it.
    known_by: BTreeMap<Address, Time>,
    /// A node that has cut live ones out of its view may take the ring for a small one.
    has_shunned_the_living: bool,
    /// The digest messages of the latest pass.
    digests: Option<u64>,
    digests_per_pass: Histogram,
}

impl<I: Id> Judge<I> {
    pub fn new(settings: &Inbox, rules: &Rules, setup: &Setup<'_>) -> Self {
        let pass = settings.repair + setup.routing_in_force().timeout;
        Self {
            holds: Holds::new(rules.expiry - setup.rings.clock_skew),
            lists: Lists::new(rules.replicas, pass, setup.network.loss.0 == 0.0),
            losses: Losses::new(rules),
            counts: Counts::new(setup.warmup),
            replicas: rules.replicas,
            known_by: BTreeMap::new(),
            has_shunned_the_living: false,
            digests: None,
            digests_per_pass: Histogram::new(),
        }
    }

    pub fn on_admitted(&mut self, world: &World<I>) {
        self.lists.disturb();
        self.counts.take_census(world);
    }

    pub fn on_departed(&mut self, world: &World<I>, node: Address) {
        self.lists.disturb();
        self.counts.take_census(world);
        self.holds.on_departure(node, world.now());
        self.known_by.remove(&node);
    }

    pub fn on_new_holder(&mut self, node: Address, known_by: Time) {
        self.lists.disturb();
        self.known_by.insert(node, known_by);
    }

    /// A node's reports are heard before the next pass begins.
    pub fn on_pass(&mut self) {
        self.digests.replace(0).into_iter().for_each(|sent| self.digests_per_pass.record(sent));
    }

    pub fn hear(&mut self, scene: &mut Scene<'_, I>, node: Address, report: &Report) {
        self.counts.note(scene.world, report);
        match *report {
            Report::Stored(number) => self.holds.on_stored(number, node),
            Report::Acknowledged(number) => self.on_acknowledged(scene, number),
            Report::Delivered(number) => self.holds.on_delivered(number),
            Report::HandedOff { ref holds, offered } => {
                holds.iter().for_each(|&it| self.holds.on_handed_off(scene, node, it, offered));
            }
            Report::SentDigests => self.on_digests(scene, node),
            Report::Parted(neighbour) => self.losses.on_parted(scene.world, node, neighbour),
            Report::Suspected(peer) | Report::Evicted(peer)
                if scene.world.nodes.get(peer).is_some() =>
            {
                self.has_shunned_the_living = true;
                self.lists.disturb();
            }
            Report::Cleared => self.lists.disturb(),
            _ => {}
        }
    }

    /// Gives each member `patience` to fetch its mail, from when the lists settle, with the timers
    /// running `since`. Returns whether the inbox is at rest, with nothing left to fetch.
    pub fn audit_rest(&self, scene: &mut Scene<'_, I>, since: Time, patience: Time) -> bool {
        let Some(since) = self.lists.settled_since.map(|it| it.max(since)) else { return false };
        let is_young =
            |node: &Node<I>| node.inbox().is_some_and(|it| it.custody() == Custody::NotYet);
        let (now, has_shut_gate) = (scene.world.now(), scene.world.nodes.iter().any(is_young));
        let is_all_fetched = self.holds.audit_fetches(scene, since, patience);
        is_all_fetched && !has_shut_gate && now - since >= self.lists.time_for(PASSES_AT_REST)
    }

    /// `recalled` are the recipients that stayed through the settling period.
    pub fn finish(
        mut self,
        scene: &mut Scene<'_, I>,
        tally: &mut Tally,
        mut recalled: BTreeSet<I>,
    ) {
        // On a ring that has come apart, nobody can be expected to find anything.
        if !scene.is_ideal || scene.monitor.is_excused() {
            recalled.clear();
        }
        self.on_pass();
        self.counts.take_census(scene.world);
        self.counts.add_to(tally, scene.world);
        self.holds.finish(scene, tally, &recalled);
        self.lists.add_to(tally);
        self.losses.add_to(tally);
        tally.histogram("inbox.digests_per_pass", self.digests_per_pass);
    }

    fn on_acknowledged(&mut self, scene: &mut Scene<'_, I>, number: u32) {
        let standard =
            Standard { replicas: self.replicas, settled_since: self.lists.settled_since };
        let is_fair = !self.has_shunned_the_living && !scene.monitor.is_excused();
        let now = scene.world.now();
        let known = || self.known_by.values().filter(|&&by| is_fair && by <= now).count();
        self.holds.on_acknowledged(scene, number, standard, known);
    }

    fn on_digests(&mut self, scene: &mut Scene<'_, I>, node: Address) {
        let sent = self.digests.get_or_insert(0);
        *sent += 1;
        if *sent == MOST_DIGESTS_A_PASS + 1 {
            let node = scene.world.spell(node);
            scene.breach(
                Claim::TwoDigestsAPass,
                format!("{node} sent a third digest message in one pass"),
            );
        }
    }
}
