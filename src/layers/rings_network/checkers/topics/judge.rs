//! Passes what nodes report of topics to the monitors and the measurements.

use super::ideal::{Ideal, Staleness};
use super::metrics::{METRICS, RATES};
use super::monitors::agreement::Agreement;
use super::monitors::own_writes::OwnWrites;
use super::monitors::resurrection::Resurrection;
use super::monitors::{EMPTY, ObservedCopy, caps};
use crate::base::Time;
use crate::layers::rings_network::checkers::claim;
use crate::layers::rings_network::node::topics::{Event, Place, Refusal, Report, Rules};
use crate::layers::rings_network::node::traffic;
use crate::layers::rings_network::{CheckerContext, Setup, World};
use crate::protocol::Address;
use crate::sim::measure::{Metrics, Tally};

pub(super) struct Judge {
    rules: Rules,
    repair: Time,
    /// A write from before this is not measured.
    warmup: Time,
    is_lossy: bool,
    pub ideal: Ideal,
    pub agreement: Agreement,
    resurrection: Resurrection,
    own_writes: OwnWrites,
    counts: Tally,
}

impl Judge {
    pub fn new(rules: Rules, repair: Time, setup: &Setup<'_>) -> Self {
        Self {
            ideal: Ideal::new(&rules),
            rules,
            repair,
            warmup: setup.warmup,
            is_lossy: setup.network.loss.0 > 0.0,
            agreement: Agreement::new(repair, *setup.routing.timeout),
            resurrection: Resurrection::new(),
            own_writes: OwnWrites::new(),
            counts: Tally::new(METRICS, "topics."),
        }
    }

    pub fn on_report(&mut self, context: &mut CheckerContext<'_>, node: Address, report: &Report) {
        let place = if let Event::Touched(place) = report.event { place } else { Place::Cache };
        let Some(mut seen) = ObservedCopy::of(context.world, node, place, report.topic) else {
            return;
        };
        if place == Place::Cache {
            seen.copy = report.cached.as_deref().unwrap_or(&EMPTY);
        }
        let breaches = self.monitor(&seen, &report.event);
        self.measure(&seen, &report.event);
        breaches.into_iter().for_each(|(claim, what)| context.breach(claim, what));
    }

    pub fn forget(&mut self, node: Address) {
        self.ideal.forget(node);
        self.resurrection.forget(node);
        self.own_writes.forget(node);
    }

    pub fn check_stores(&self, context: &mut CheckerContext<'_>) {
        if let Some(what) = caps::inspect_stores(context.world, &self.rules) {
            context.breach(claim::TOPIC_CAPS, what);
        }
    }

    pub fn compare_replicas(&mut self, context: &mut CheckerContext<'_>) {
        let clock = self.ideal.clock(context.world.now());
        if let Some(what) = self.agreement.compare(context.world, &self.rules, clock, self.is_lossy)
        {
            context.breach(claim::REPLICAS_AGREE, what);
        }
    }

    pub fn find_lost_writes(&mut self, world: &World) {
        let lost = self.ideal.find_lost(world, self.warmup..world.now() - self.repair);
        self.counts.add("topics.lost_writes", lost);
    }

    pub fn add_to(mut self, world: &World, metrics: &mut Metrics) {
        for (name, count) in [
            ("topics.diverged", self.agreement.diverged),
            ("topics.elements_compared", self.agreement.elements_compared),
            ("topics.unsettled", self.agreement.unsettled()),
            ("topics.resurrected", self.resurrection.count()),
            ("topics.collected", self.resurrection.collected),
            ("topics.messages.write", world.delivered.of(traffic::TOPIC_WRITE)),
            ("topics.messages.read", world.delivered.of(traffic::TOPIC_READ)),
            ("topics.messages.repair", world.delivered.of(traffic::TOPIC_REPAIR)),
        ] {
            self.counts.add(name, count);
        }
        self.counts.add_to(metrics, RATES);
    }

    /// Breaches count during the warm-up too.
    fn monitor(&mut self, seen: &ObservedCopy<'_>, event: &Event) -> Vec<(&'static str, String)> {
        let (mut breaches, mut missed) = (Vec::new(), Vec::new());
        match event {
            Event::Touched(place) => {
                breaches = self.resurrection.inspect(seen);
                breaches.extend(caps::inspect_copy(seen).map(|what| (claim::TOPIC_CAPS, what)));
                if *place == Place::Cache {
                    missed = self.own_writes.inspect(seen);
                }
            }
            Event::Wrote(change) => {
                missed.extend(self.own_writes.on_write(seen, change));
                missed.extend(self.own_writes.inspect(seen));
            }
            Event::Removed(value) => missed.extend(OwnWrites::on_removal(seen, *value)),
            Event::Changed
            | Event::RepairFailed
            | Event::Capped(_)
            | Event::Evicted
            | Event::Refused(_) => self.agreement.disturb(seen.world.now(), seen.topic),
            Event::Read { .. } | Event::SentReadRepair | Event::HandedOff => {}
        }
        self.counts.add("topics.own_writes_missed", missed.len() as u64);
        breaches.extend(missed.into_iter().map(|what| (claim::OWN_WRITES_IN_ORDER, what)));
        breaches
    }

    fn measure(&mut self, seen: &ObservedCopy<'_>, event: &Event) {
        let &ObservedCopy { world, node, topic, copy, .. } = seen;
        let (now, is_measuring) = (world.now(), world.is_measuring());
        let mut count = |name, count: u64| self.counts.add(name, count * u64::from(is_measuring));
        match *event {
            Event::Wrote(ref change) => {
                self.ideal.write(now, topic, change);
                count("topics.writes", change.elements().len() as u64);
                count("topics.overwrites", change.reset().is_some().into());
            }
            Event::Removed(value) => {
                count("topics.removals", self.ideal.remove(now, topic, value).into());
            }
            Event::Read { ticket } => {
                let Staleness { misses_a_write, shows_a_removal } =
                    self.ideal.end_read(now, (node, ticket), topic, copy);
                count("topics.reads", 1);
                count("topics.reads.absent", (!copy.is_live()).into());
                count("topics.stale_reads", (misses_a_write || shows_a_removal).into());
                count("topics.stale_reads.missing", misses_a_write.into());
                count("topics.stale_reads.removed", shows_a_removal.into());
                if is_measuring {
                    self.counts.add("topics.read_elements", copy.elements().len() as u64);
                }
            }
            Event::SentReadRepair => count("topics.read_repairs", 1),
            Event::HandedOff => count("topics.hand_offs", 1),
            Event::Capped(elements) => count("topics.capped", elements as u64),
            Event::Evicted => count("topics.evicted", 1),
            Event::Refused(Refusal::TopicFull) => count("topics.refused.topic_full", 1),
            Event::Refused(Refusal::ShareFull) => count("topics.refused.share_full", 1),
            Event::Touched(_) | Event::Changed | Event::RepairFailed => {}
        }
    }
}
