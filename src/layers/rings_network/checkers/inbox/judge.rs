//! Passes each event of the inbox to the monitor that it concerns.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::holds::{ChainRequirement, Holds};
use super::lists::Lists;
use super::losses::Losses;
use super::metrics::{METRICS, add_messages, note};
use super::settings::Inbox;
use crate::base::Time;
use crate::layers::rings_network::checkers::claim;
use crate::layers::rings_network::node::Node;
use crate::layers::rings_network::node::inbox::{Custody, Report, Rules};
use crate::layers::rings_network::{CheckerContext, Key, Setup, World};
use crate::protocol::Address;
use crate::sim::measure::{Metrics, Tally};

const MOST_DIGESTS_A_PASS: u64 = 2;
/// On settled views: one to resend, one to hand off, and one for the digests that follow.
const PASSES_AT_REST: u64 = 3;

pub(super) struct Judge {
    pub holds: Holds,
    pub lists: Lists,
    pub losses: Losses,
    tally: Tally,
    replicas: usize,
    /// For each holder, by when every other node must have heard of it.
    known_by: FxHashMap<Address, Time>,
    /// A node that has cut live ones out of its view may take the ring for a small one.
    has_suspected_a_live_node: bool,
    /// The digest messages of the latest pass.
    digests: Option<u64>,
}

impl Judge {
    pub fn new(settings: &Inbox, rules: &Rules, setup: &Setup<'_>) -> Self {
        let pass = settings.repair + *setup.routing.timeout;
        Self {
            holds: Holds::new(rules.expiry - setup.rings.clock_skew),
            lists: Lists::new(rules.replicas, pass, setup.network.loss.0 == 0.0),
            losses: Losses::new(rules),
            tally: Tally::new(METRICS, "inbox."),
            replicas: rules.replicas,
            known_by: FxHashMap::default(),
            has_suspected_a_live_node: false,
            digests: None,
        }
    }

    pub fn on_departed(&mut self, world: &World, node: Address) {
        self.lists.disturb();

        self.holds.on_departure(node, world.now());
        self.known_by.remove(&node);
    }

    pub fn on_new_holder(&mut self, node: Address, known_by: Time) {
        self.lists.disturb();
        self.known_by.insert(node, known_by);
    }

    /// Every report of one pass comes before the next pass begins, at any node.
    pub fn on_pass(&mut self) {
        self.digests
            .replace(0)
            .into_iter()
            .for_each(|sent| self.tally.add("inbox.digests_per_pass", sent));
    }

    pub fn on_report(&mut self, context: &mut CheckerContext<'_>, node: Address, report: &Report) {
        note(&mut self.tally, context.world, report);
        match *report {
            Report::Stored(number) => self.holds.on_stored(number, node),
            Report::Acknowledged(number) => self.on_acknowledged(context, number),
            Report::Delivered(number) => self.holds.on_delivered(number),
            Report::HandedOff { ref holds, offered } => {
                holds.iter().for_each(|&it| self.holds.on_handed_off(context, node, it, offered));
            }
            Report::SentDigests => self.on_digests(context, node),
            Report::Parted(neighbor) => self.losses.on_parted(context.world, node, neighbor),
            Report::Suspected(peer) | Report::Evicted(peer)
                if context.world.nodes.get(peer).is_some() =>
            {
                self.has_suspected_a_live_node = true;
                self.lists.disturb();
            }
            Report::Cleared => self.lists.disturb(),
            _ => {}
        }
    }

    /// Gives each member `patience` to fetch its mail, from when the lists settle, with the timers
    /// running `since`. Returns whether the inbox is at rest, with nothing left to fetch.
    pub fn audit_rest(
        &self,
        context: &mut CheckerContext<'_>,
        since: Time,
        patience: Time,
    ) -> bool {
        let Some(since) = self.lists.settled_since.map(|it| it.max(since)) else { return false };
        let is_all_fetched = self.holds.audit_fetches(context, since, patience);
        is_all_fetched && self.is_at_rest(context.world, since)
    }

    /// Whether mail has stopped moving, on lists that have been true `since`.
    fn is_at_rest(&self, world: &World, since: Time) -> bool {
        let is_young = |node: &Node| node.inbox().is_some_and(|it| it.custody() == Custody::NotYet);
        !world.nodes.iter().any(is_young)
            && world.now() - since >= self.lists.time_for(PASSES_AT_REST)
    }

    /// `recalled` are the recipients that have been back for long enough to fetch their mail.
    pub fn finish(
        mut self,
        context: &mut CheckerContext<'_>,
        metrics: &mut Metrics,
        mut recalled: BTreeSet<Key>,
    ) {
        let world = context.world;
        // Until the inbox is at rest, mail may still be on its way. On a ring that has come apart,
        // nobody can be expected to find anything.
        let is_at_rest = self.lists.settled_since.is_some_and(|it| self.is_at_rest(world, it));
        if !is_at_rest || !world.is_ideal() || world.findings.has_broken_assumption() {
            recalled.clear();
        }
        self.on_pass();

        self.tally.add_to(metrics, &[]);
        add_messages(metrics, world);
        self.holds.finish(context, metrics, &recalled);
        self.lists.add_to(metrics);
        self.losses.add_to(metrics);
    }

    fn on_acknowledged(&mut self, context: &mut CheckerContext<'_>, number: u32) {
        let requirement =
            ChainRequirement { replicas: self.replicas, settled_since: self.lists.settled_since };
        let are_views_reliable =
            !self.has_suspected_a_live_node && !context.world.findings.has_broken_assumption();
        let now = context.world.now();
        let known =
            || self.known_by.values().filter(|&&by| are_views_reliable && by <= now).count();
        self.holds.on_acknowledged(context, number, requirement, known);
    }

    fn on_digests(&mut self, context: &mut CheckerContext<'_>, node: Address) {
        let sent = self.digests.get_or_insert(0);
        *sent += 1;
        if *sent == MOST_DIGESTS_A_PASS + 1 {
            let node = context.world.name_of(node);
            context.breach(
                claim::TWO_DIGESTS_A_PASS,
                format!("{node} sent a third digest message in one pass"),
            );
        }
    }
}
