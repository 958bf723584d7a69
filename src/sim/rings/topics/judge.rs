//! Hears what nodes report of topics, and passes it to the monitors and the measurements.

use super::ideal::{Ideal, Staleness};
use super::metrics::Counts;
use super::monitors::agreement::Agreement;
use super::monitors::own_writes::OwnWrites;
use super::monitors::resurrection::Resurrection;
use super::monitors::{NOTHING, Sighting, caps};
use crate::id::Id;
use crate::node::Address;
use crate::node::rings::topics::{News, Place, Refusal, Report, Rules};
use crate::sim::Setup;
use crate::sim::measure::{Tally, Traffic};
use crate::sim::rings::{Claim, Scene};
use crate::sim::world::World;
use crate::time::Time;

pub(super) struct Judge<I> {
    rules: Rules,
    repair: Time,
    /// A write from before this is not measured.
    warmup: Time,
    is_lossy: bool,
    pub ideal: Ideal<I>,
    pub agreement: Agreement<I>,
    resurrection: Resurrection<I>,
    own_writes: OwnWrites<I>,
    counts: Counts,
}

impl<I: Id> Judge<I> {
    pub fn new(rules: Rules, repair: Time, setup: &Setup<'_>) -> Self {
        Self {
            ideal: Ideal::new(&rules),
            rules,
            repair,
            warmup: setup.warmup,
            is_lossy: setup.network.loss.0 > 0.0,
            agreement: Agreement::new(repair, setup.routing_in_force().timeout),
            resurrection: Resurrection::new(),
            own_writes: OwnWrites::new(),
            counts: Counts::new(),
        }
    }

    pub fn hear(&mut self, scene: &mut Scene<'_, I>, node: Address, report: &Report<I>) {
        let place = if let News::Touched(place) = report.news { place } else { Place::Cache };
        let Some(mut seen) = Sighting::of(scene.world, node, place, report.topic) else { return };
        if place == Place::Cache {
            seen.copy = report.cached.as_deref().unwrap_or(&NOTHING);
        }
        let breaches = self.monitor(&seen, &report.news);
        self.measure(&seen, &report.news);
        breaches.into_iter().for_each(|(claim, what)| scene.breach(claim, what));
    }

    pub fn forget(&mut self, node: Address) {
        self.ideal.forget(node);
        self.resurrection.forget(node);
        self.own_writes.forget(node);
    }

    pub fn check_stores(&self, scene: &mut Scene<'_, I>) {
        if let Some(what) = caps::inspect_stores(scene.world, &self.rules) {
            scene.breach(Claim::TopicCaps, what);
        }
    }

    pub fn compare_replicas(&mut self, scene: &mut Scene<'_, I>) {
        let clock = self.ideal.clock(scene.world.now());
        if let Some(what) = self.agreement.compare(scene.world, &self.rules, clock, self.is_lossy) {
            scene.breach(Claim::ReplicasAgree, what);
        }
    }

    pub fn find_lost_writes(&mut self, world: &World<I>) {
        let lost = self.ideal.find_lost(world, self.warmup..world.now() - self.repair);
        self.counts.add("topics.lost_writes", lost);
    }

    pub fn add_to(mut self, world: &World<I>, tally: &mut Tally) {
        for (name, count) in [
            ("topics.diverged", self.agreement.diverged),
            ("topics.elements_compared", self.agreement.elements_compared),
            ("topics.unsettled", self.agreement.unsettled()),
            ("topics.resurrected", self.resurrection.count()),
            ("topics.collected", self.resurrection.collected),
            ("topics.messages.write", world.delivered.of(Traffic::TopicWrite)),
            ("topics.messages.read", world.delivered.of(Traffic::TopicRead)),
            ("topics.messages.repair", world.delivered.of(Traffic::TopicRepair)),
        ] {
            self.counts.add(name, count);
        }
        self.counts.add_to(tally);
    }

    /// Breaches count during the warm-up too.
    fn monitor(&mut self, seen: &Sighting<'_, I>, news: &News) -> Vec<(Claim, String)> {
        let (mut breaches, mut missed) = (Vec::new(), Vec::new());
        match news {
            News::Touched(place) => {
                breaches = self.resurrection.inspect(seen);
                breaches.extend(caps::inspect_copy(seen).map(|what| (Claim::TopicCaps, what)));
                if *place == Place::Cache {
                    missed = self.own_writes.inspect(seen);
                }
            }
            News::Wrote(change) => {
                missed.extend(self.own_writes.on_write(seen, change));
                missed.extend(self.own_writes.inspect(seen));
            }
            News::Removed(value) => missed.extend(OwnWrites::on_removal(seen, *value)),
            News::Changed
            | News::RepairFailed
            | News::Capped(_)
            | News::Evicted
            | News::Refused(_) => self.agreement.disturb(seen.world.now(), seen.topic),
            News::Read { .. } | News::SentReadRepair | News::HandedOff => {}
        }
        self.counts.add("topics.own_writes_missed", missed.len() as u64);
        breaches.extend(missed.into_iter().map(|what| (Claim::OwnWritesInOrder, what)));
        breaches
    }

    fn measure(&mut self, seen: &Sighting<'_, I>, news: &News) {
        let &Sighting { world, node, topic, copy, .. } = seen;
        let (now, is_measuring) = (world.now(), world.is_measuring());
        let mut count = |name, count: u64| self.counts.add(name, count * u64::from(is_measuring));
        match *news {
            News::Wrote(ref change) => {
                self.ideal.write(now, topic, change);
                count("topics.writes", change.elements().len() as u64);
                count("topics.overwrites", change.reset().is_some().into());
            }
            News::Removed(value) => {
                count("topics.removals", self.ideal.remove(now, topic, value).into());
            }
            News::Read { ticket } => {
                let Staleness { misses_a_write, shows_a_removal } =
                    self.ideal.end_read(now, (node, ticket), topic, copy);
                count("topics.reads", 1);
                count("topics.reads.absent", (!copy.is_live()).into());
                count("topics.stale_reads", (misses_a_write || shows_a_removal).into());
                count("topics.stale_reads.missing", misses_a_write.into());
                count("topics.stale_reads.removed", shows_a_removal.into());
                if is_measuring {
                    self.counts.read_elements.record(copy.elements().len() as u64);
                }
            }
            News::SentReadRepair => count("topics.read_repairs", 1),
            News::HandedOff => count("topics.hand_offs", 1),
            News::Capped(elements) => count("topics.capped", elements as u64),
            News::Evicted => count("topics.evicted", 1),
            News::Refused(Refusal::TopicFull) => count("topics.refused.topic_full", 1),
            News::Refused(Refusal::ShareFull) => count("topics.refused.share_full", 1),
            News::Touched(_) | News::Changed | News::RepairFailed => {}
        }
    }
}
