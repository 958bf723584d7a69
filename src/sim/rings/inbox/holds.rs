//! Follows each hold from its writing to its end, and judges what becomes of it.

use std::collections::{BTreeMap, BTreeSet};

use crate::id::Id;
use crate::node::Address;
use crate::node::rings::inbox::key_of;
use crate::sim::measure::{Histogram, Tally};
use crate::sim::rings::{Claim, Scene};
use crate::sim::world::World;
use crate::time::Time;

pub(super) struct Holds<I> {
    /// By number.
    records: Vec<Record<I>>,
    /// From this age on, some node's clock may say that a hold has expired.
    lifetime: Time,
    /// When each node went.
    departures: BTreeMap<Address, Time>,
    compared: u64,
    redelivered: u64,
    ack_latency: Histogram,
}

struct Record<I> {
    recipient: I,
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
enum Fate {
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
pub(super) struct Standard {
    pub replicas: usize,
    /// Since when every view has been true, so that the chain is known exactly.
    pub settled_since: Option<Time>,
}

impl<I: Id> Record<I> {
    fn is_at(&self, world: &World<I>, node: Address, number: u32) -> bool {
        let key = key_of(self.recipient, world.space);
        world.inbox_at(node).is_some_and(|inbox| inbox.knows(key, number))
    }

    fn has_copy(&self, world: &World<I>, number: u32) -> bool {
        self.keepers.iter().any(|&keeper| self.is_at(world, keeper, number))
    }

    fn stranded(&self, world: &World<I>) -> String {
        format!("{} has a live copy, and its recipient came back in vain", self.name(world))
    }

    fn name(&self, world: &World<I>) -> String {
        let recipient = world.space.spell(world.space.plain(self.recipient));
        format!("the mail written for {recipient} at {} s", self.written.secs())
    }
}

impl<I: Id> Holds<I> {
    pub fn new(lifetime: Time) -> Self {
        Self {
            records: Vec::new(),
            lifetime,
            departures: BTreeMap::new(),
            compared: 0,
            redelivered: 0,
            ack_latency: Histogram::with_resolution(1_000),
        }
    }

    /// Returns the new hold's number.
    pub fn open(&mut self, recipient: I, written: Time) -> u32 {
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
        scene: &mut Scene<'_, I>,
        number: u32,
        Standard { replicas, settled_since }: Standard,
        known_holders: impl FnOnce() -> usize,
    ) {
        let (world, record) = (&*scene.world, &mut self.records[number as usize]);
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
            lacking.map(|member| format!("its member {} had it", world.spell(member.address())))
        } else {
            let is_short = copies < replicas && copies < known_holders();
            is_short.then(|| format!("more than {copies} of its members had it"))
        };
        if let Some(flaw) = flaw {
            let what = format!("{} was acknowledged before {flaw}", record.name(world));
            scene.breach(Claim::HeldByEveryMember, what);
        }
    }

    /// `node` has deleted its copy. A member that took it over after `offered` may have crashed
    /// while its acknowledgement was on the way, and that is a loss like any other.
    pub fn on_handed_off(
        &mut self,
        scene: &mut Scene<'_, I>,
        node: Address,
        number: u32,
        offered: Time,
    ) {
        let (world, record) = (&*scene.world, &self.records[number as usize]);
        let has_just_gone = |keeper| self.departures.get(keeper).is_some_and(|&at| at >= offered);
        if self.fate(world, number, None) == Some(Fate::Lost)
            && !record.keepers.iter().any(has_just_gone)
        {
            let what =
                format!("{} deleted the last copy of {}", world.spell(node), record.name(world));
            self.records[number as usize].is_deleted = true;
            scene.breach(Claim::NoLossWithSurvivor, what);
        }
    }

    /// Those for whom mail has been written and not delivered.
    pub fn recipients(&self) -> BTreeSet<I> {
        let undelivered = self.records.iter().filter(|record| !record.is_delivered);
        undelivered.map(|record| record.recipient).collect()
    }

    /// Returns whether no member has mail waiting. One that has had `patience` to fetch it, in the
    /// calm that began `since`, never will.
    pub fn audit_fetches(&self, scene: &mut Scene<'_, I>, since: Time, patience: Time) -> bool {
        let world = &*scene.world;
        let is_owed = |&(number, record): &(u32, &Record<I>)| {
            world.host.oracle.member(record.recipient).is_some()
                && self.fate(world, number, None) == Some(Fate::Waiting)
        };
        let Some((_, oldest)) = (0..).zip(&self.records).find(is_owed) else { return true };
        if world.now() - since.max(oldest.written) >= patience && !scene.monitor.is_excused() {
            scene.breach(Claim::NoLossWithSurvivor, oldest.stranded(world));
        }
        false
    }

    /// `present` are the recipients that stayed through the settling period.
    pub fn finish(self, scene: &mut Scene<'_, I>, tally: &mut Tally, present: &BTreeSet<I>) {
        let numbers = 0..self.records.len() as u32;
        let fates: Vec<_> = numbers.map(|it| self.fate(scene.world, it, Some(present))).collect();
        if let Some(number) = fates.iter().position(|&fate| fate == Some(Fate::Stranded)) {
            scene.breach(Claim::NoLossWithSurvivor, self.records[number].stranded(scene.world));
        }
        let count =
            |any: &[Fate]| fates.iter().flatten().filter(|it| any.contains(it)).count() as u64;
        let (acknowledged, lost) =
            (fates.iter().flatten().count(), count(&[Fate::Lost, Fate::Deleted]));
        let is_surprise = |record: &&Record<I>| record.is_delivered && !record.is_acknowledged;
        tally.count("inbox.written", self.records.len() as u64);
        tally.count("inbox.acknowledged", acknowledged as u64);
        tally.count("inbox.delivered", count(&[Fate::Delivered]));
        tally.count("inbox.expired", count(&[Fate::Expired]));
        tally.count("inbox.waiting", count(&[Fate::Waiting, Fate::Stranded]));
        tally.count("inbox.lost", lost);
        tally.count("inbox.lost_with_survivor", count(&[Fate::Deleted, Fate::Stranded]));
        tally.ratio("inbox.loss_rate", lost as f64, acknowledged as f64);
        let surprises = self.records.iter().filter(is_surprise).count();
        tally.count("inbox.delivered_unacknowledged", surprises as u64);
        tally.count("inbox.redelivered", self.redelivered);
        tally.count("inbox.chains_compared", self.compared);
        tally.histogram("inbox.ack_ms", self.ack_latency);
    }

    /// `None` unless it was acknowledged.
    fn fate(&self, world: &World<I>, number: u32, present: Option<&BTreeSet<I>>) -> Option<Fate> {
        let record = Some(&self.records[number as usize]).filter(|it| it.is_acknowledged)?;
        Some(if record.is_delivered {
            Fate::Delivered
        } else if world.now() - record.written >= self.lifetime {
            Fate::Expired
        } else if !record.has_copy(world, number) {
            if record.is_deleted { Fate::Deleted } else { Fate::Lost }
        } else if present.is_some_and(|present| present.contains(&record.recipient)) {
            Fate::Stranded
        } else {
            Fate::Waiting
        })
    }
}
