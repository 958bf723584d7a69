//! Follows each hold from its writing to its end, and judges what becomes of it.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::base::Time;
use crate::layers::rings_network::checkers::claim;
use crate::layers::rings_network::node::inbox::key_of;
use crate::layers::rings_network::{CheckerContext, Key, World};
use crate::protocol::Address;
use crate::sim::measure::{Histogram, Metrics};

pub(super) struct Holds {
    /// By number.
    records: Vec<Record>,
    /// From this age on, some node's clock may say that a hold has expired.
    lifetime: Time,
    /// When each node departed.
    departures: FxHashMap<Address, Time>,
    /// How many holds were checked against their true chain.
    compared: u64,
    redelivered: u64,
    ack_latency: Histogram,
}

struct Record {
    recipient: Key,
    written: Time,
    /// Every node that has stored it.
    keepers: Vec<Address>,
    is_acknowledged: bool,
    is_delivered: bool,
    /// Its last copy was deleted, and none has been made since.
    is_deleted: bool,
}

/// What became of an acknowledged hold.
#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Delivered,
    Expired,
    /// Every node that had a copy has gone.
    Lost,
    Deleted,
    /// A copy lives, and its recipient had the time to get it.
    Stranded,
    Waiting,
}

/// What a hold's chain must have been by the time of its acknowledgement.
pub(super) struct ChainRequirement {
    pub replicas: usize,
    /// Since when every view has been true, so that the chain is known exactly.
    pub settled_since: Option<Time>,
}

impl Record {
    fn is_at(&self, world: &World, node: Address, number: u32) -> bool {
        let key = key_of(self.recipient, world.space);
        world.inbox_at(node).is_some_and(|inbox| inbox.knows(key, number))
    }

    fn has_copy(&self, world: &World, number: u32) -> bool {
        self.keepers.iter().any(|&keeper| self.is_at(world, keeper, number))
    }

    fn describe_stranded(&self, world: &World) -> String {
        format!(
            "{} has a live copy, which its recipient came back for and never got",
            self.name(world)
        )
    }

    fn name(&self, world: &World) -> String {
        let recipient = world.space.format_placed(self.recipient);
        format!("the mail written for {recipient} at {} s", self.written.secs())
    }
}

impl Holds {
    pub fn new(lifetime: Time) -> Self {
        Self {
            records: Vec::new(),
            lifetime,
            departures: FxHashMap::default(),
            compared: 0,
            redelivered: 0,
            ack_latency: Histogram::with_resolution(1_000),
        }
    }

    /// Returns the new hold's number.
    pub fn open(&mut self, recipient: Key, written: Time) -> u32 {
        let (keepers, is_acknowledged, is_delivered, is_deleted) = Default::default();
        self.records.push(Record {
            recipient,
            written,
            keepers,
            is_acknowledged,
            is_delivered,
            is_deleted,
        });
        self.records.len() as u32 - 1
    }

    pub fn on_stored(&mut self, number: u32, node: Address) {
        let record = &mut self.records[number as usize];
        record.is_deleted = false;
        if !record.keepers.contains(&node) {
            record.keepers.push(node);
        }
    }

    pub fn on_delivered(&mut self, number: u32) {
        let is_delivered = &mut self.records[number as usize].is_delivered;
        self.redelivered += u64::from(std::mem::replace(is_delivered, true));
    }

    pub fn on_departure(&mut self, node: Address, now: Time) {
        self.departures.insert(node, now);
    }

    /// While views disagree there is no one chain, but there must be r copies, or one for each of
    /// the `known_holders`.
    pub fn on_acknowledged(
        &mut self,
        context: &mut CheckerContext<'_>,
        number: u32,
        ChainRequirement { replicas, settled_since }: ChainRequirement,
        known_holders: impl FnOnce() -> usize,
    ) {
        let (world, record) = (context.world, &mut self.records[number as usize]);
        let age = world.now() - record.written;
        record.is_acknowledged = true;
        self.ack_latency.record(age.micros());
        // A removal that has come first takes the place of a copy.
        if age >= self.lifetime || record.is_delivered {
            return;
        }
        let copies = record.keepers.len();
        let flaw = if settled_since.is_some_and(|since| since <= record.written) {
            self.compared += 1;
            let mut chain = world.chain_of(key_of(record.recipient, world.space), replicas);
            let lacking = chain.find(|member| !record.is_at(world, member.address(), number));
            lacking.map(|member| format!("its member {} had it", world.name_of(member.address())))
        } else {
            let is_short = copies < replicas && copies < known_holders();
            is_short.then(|| format!("more than {copies} of its members had it"))
        };
        if let Some(flaw) = flaw {
            let what = format!("{} was acknowledged before {flaw}", record.name(world));
            context.breach(claim::HELD_BY_EVERY_MEMBER, what);
        }
    }

    /// `node` has deleted its copy. A member that took it over after `offered` may have crashed
    /// while its acknowledgement was on the way, and that is a loss like any other.
    pub fn on_handed_off(
        &mut self,
        context: &mut CheckerContext<'_>,
        node: Address,
        number: u32,
        offered: Time,
    ) {
        let (world, record) = (context.world, &self.records[number as usize]);
        let has_just_gone = |keeper| self.departures.get(keeper).is_some_and(|&at| at >= offered);
        if self.outcome(world, number, None) == Some(Outcome::Lost)
            && !record.keepers.iter().any(has_just_gone)
        {
            let what =
                format!("{} deleted the last copy of {}", world.name_of(node), record.name(world));
            self.records[number as usize].is_deleted = true;
            context.breach(claim::NO_LOSS_WITH_SURVIVOR, what);
        }
    }

    /// Those for whom mail has been written and not delivered.
    pub fn recipients(&self) -> BTreeSet<Key> {
        let undelivered = self.records.iter().filter(|record| !record.is_delivered);
        undelivered.map(|record| record.recipient).collect()
    }

    /// Returns whether no member has mail waiting. One that has had `patience` to fetch it, in the
    /// stable period that began `since`, never will.
    pub fn audit_fetches(
        &self,
        context: &mut CheckerContext<'_>,
        since: Time,
        patience: Time,
    ) -> bool {
        let world = context.world;
        let is_owed = |&(number, record): &(u32, &Record)| {
            world.oracle().member(record.recipient).is_some()
                && self.outcome(world, number, None) == Some(Outcome::Waiting)
        };
        let Some((_, oldest)) = (0..).zip(&self.records).find(is_owed) else { return true };
        if world.now() - since.max(oldest.written) >= patience
            && !context.world.findings.has_broken_assumption()
        {
            context.breach(claim::NO_LOSS_WITH_SURVIVOR, oldest.describe_stranded(world));
        }
        false
    }

    /// `present` are the recipients that have had the time to fetch their mail.
    pub fn finish(
        self,
        context: &mut CheckerContext<'_>,
        metrics: &mut Metrics,
        present: &BTreeSet<Key>,
    ) {
        let numbers = 0..self.records.len() as u32;
        let outcomes: Vec<_> =
            numbers.map(|it| self.outcome(context.world, it, Some(present))).collect();
        if let Some(number) =
            outcomes.iter().position(|&outcome| outcome == Some(Outcome::Stranded))
        {
            context.breach(
                claim::NO_LOSS_WITH_SURVIVOR,
                self.records[number].describe_stranded(context.world),
            );
        }
        let count = |any: &[Outcome]| {
            outcomes.iter().flatten().filter(|it| any.contains(it)).count() as u64
        };
        let (acknowledged, lost) =
            (outcomes.iter().flatten().count(), count(&[Outcome::Lost, Outcome::Deleted]));
        let is_unacknowledged_delivery =
            |record: &&Record| record.is_delivered && !record.is_acknowledged;
        metrics.count("inbox.written", self.records.len() as u64);
        metrics.count("inbox.acknowledged", acknowledged as u64);
        metrics.count("inbox.delivered", count(&[Outcome::Delivered]));
        metrics.count("inbox.expired", count(&[Outcome::Expired]));
        metrics.count("inbox.waiting", count(&[Outcome::Waiting, Outcome::Stranded]));
        metrics.count("inbox.lost", lost);
        metrics.count("inbox.lost_with_survivor", count(&[Outcome::Deleted, Outcome::Stranded]));
        metrics.ratio("inbox.loss_rate", lost as f64, acknowledged as f64);
        let unacknowledged = self.records.iter().filter(is_unacknowledged_delivery).count();
        metrics.count("inbox.delivered_unacknowledged", unacknowledged as u64);
        metrics.count("inbox.redelivered", self.redelivered);
        metrics.count("inbox.chains_compared", self.compared);
        metrics.histogram("inbox.ack_ms", self.ack_latency);
    }

    /// `None` unless it was acknowledged.
    fn outcome(
        &self,
        world: &World,
        number: u32,
        present: Option<&BTreeSet<Key>>,
    ) -> Option<Outcome> {
        let record = Some(&self.records[number as usize]).filter(|it| it.is_acknowledged)?;
        Some(if record.is_delivered {
            Outcome::Delivered
        } else if world.now() - record.written >= self.lifetime {
            Outcome::Expired
        } else if !record.has_copy(world, number) {
            if record.is_deleted { Outcome::Deleted } else { Outcome::Lost }
        } else if present.is_some_and(|present| present.contains(&record.recipient)) {
            Outcome::Stranded
        } else {
            Outcome::Waiting
        })
    }
}
