//! A topic's replicas agree, once the ring and the topic have been left alone for long enough.

use std::collections::BTreeMap;

use super::ObservedCopy;
use crate::base::Time;
use crate::layers::rings_network::node::topics::{Place, Rules};
use crate::layers::rings_network::{Key, World};

pub(crate) struct Agreement {
    /// How long repair is given.
    patience: Time,
    ring_disturbed: Time,
    topics: BTreeMap<Key, QuietPeriod>,
    pub diverged: u64,
    pub elements_compared: u64,
}

/// The time since a topic was last disturbed.
struct QuietPeriod {
    since: Time,
    /// When its replicas were last compared. Once is enough for one quiet period.
    compared: Option<Time>,
}

impl Agreement {
    /// A write that went astray waits up to a `period` for the next round, and each of the two
    /// lookups, its own and that round's, may take as long again.
    pub fn new(period: Time, timeout: Time) -> Self {
        Self {
            patience: period + period + period + timeout + timeout,
            ring_disturbed: Time::ZERO,
            topics: BTreeMap::new(),
            diverged: 0,
            elements_compared: 0,
        }
    }

    pub fn disturb_ring(&mut self, until: Time) {
        self.ring_disturbed = self.ring_disturbed.max(until);
    }

    /// The topic has changed, or has met a cap, or its repair was held up.
    pub fn disturb(&mut self, now: Time, topic: Key) {
        self.topics.insert(topic, QuietPeriod { since: now, compared: None });
    }

    /// The topics that have not been compared since they or the ring were last disturbed.
    pub fn unsettled(&self) -> u64 {
        let is_open = |quiet: &&QuietPeriod| quiet.compared <= Some(self.ring_disturbed);
        self.topics.values().filter(is_open).count() as u64
    }

    /// Compares the topics that have settled, as they would be at `clock`, which no node's is past.
    /// With `may_lag`, the network can defeat any number of rounds, and a topic that differs is
    /// only left for later.
    pub fn compare(
        &mut self,
        world: &World,
        rules: &Rules,
        clock: Time,
        may_lag: bool,
    ) -> Option<String> {
        let (now, mut breach) = (world.now(), None);
        for (&topic, quiet) in &mut self.topics {
            let since = quiet.since.max(self.ring_disturbed);
            if quiet.compared > Some(since) || now < since + self.patience {
                continue;
            }
            let Some(replicas) = replicas_of(world, rules, topic) else { continue };
            let aged = |seen: &ObservedCopy<'_>| seen.copy.clone().aged(clock, rules);
            let first = aged(&replicas[0]);
            match replicas[1..].iter().find(|other| aged(other) != first) {
                Some(_) if may_lag => continue,
                Some(other) => {
                    self.diverged += 1;
                    let quiet = (now - since).secs().round();
                    let what = format!("{} differs from {other} after {quiet} s", replicas[0]);
                    breach.get_or_insert(what);
                }
                None => {}
            }
            let others = replicas.iter().filter(|other| other.node != replicas[0].node);
            self.elements_compared += (first.elements().len() * others.count()) as u64;
            quiet.compared = Some(now);
        }
        breach
    }
}

/// `None` if a true owner is out of reach.
fn replicas_of<'w>(world: &'w World, rules: &Rules, topic: Key) -> Option<Vec<ObservedCopy<'w>>> {
    let owner = |replica| world.oracle().before(rules.replica_key(topic, replica));
    let copy = |replica| ObservedCopy::of(world, owner(replica).address(), Place::Store, topic);
    (0..rules.replicas).map(copy).collect()
}
