//! Messages, counted by what set them off.

use super::Tally;
use crate::node::upkeep::Chore;

/// Whatever a step sends or waits for inherits this from the step's input.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::sim) enum Traffic {
    Lookup,
    Stabilize,
    Fingers,
    Predecessor,
    Join,
    Leave,
    Evict,
    Remedies,
    Links,
    Delivery,
    TopicWrite,
    TopicRead,
    TopicRepair,
    InboxMail,
    InboxRepair,
    InboxViews,
    InboxProbes,
}

/// Room for every kind. Those of the Rings layers come last, and are not upkeep.
const KINDS: usize = 24;

const UPKEEP: [(Traffic, &str); 7] = [
    (Traffic::Stabilize, "stabilize"),
    (Traffic::Fingers, "fingers"),
    (Traffic::Predecessor, "predecessor"),
    (Traffic::Join, "join"),
    (Traffic::Leave, "leave"),
    (Traffic::Evict, "evict"),
    (Traffic::Remedies, "remedies"),
];

/// The messages that reached another node after the warm-up.
#[derive(Default)]
pub(in crate::sim) struct Delivered([u64; KINDS]);

impl Traffic {
    pub fn of(chore: Chore) -> Self {
        match chore {
            Chore::Stabilize | Chore::Reconcile | Chore::Update => Self::Stabilize,
            Chore::CheckPredecessor => Self::Predecessor,
            Chore::FixFingers | Chore::FillFingers => Self::Fingers,
            Chore::StrongStabilize | Chore::Sample => Self::Remedies,
        }
    }
}

impl Delivered {
    #[inline]
    pub fn add(&mut self, traffic: Traffic, count: u64) {
        self.0[traffic as usize] += count;
    }

    pub fn of(&self, traffic: Traffic) -> u64 {
        self.0[traffic as usize]
    }

    pub fn total(&self) -> u64 {
        self.0.iter().sum()
    }

    pub fn upkeep(&self) -> u64 {
        UPKEEP.iter().map(|&(traffic, _)| self.of(traffic)).sum()
    }

    pub fn add_upkeep_to(&self, tally: &mut Tally) {
        for (traffic, name) in UPKEEP {
            tally.count(&format!("maintenance.messages.{name}"), self.of(traffic));
        }
    }
}
