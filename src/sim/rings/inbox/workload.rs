//! Random mail, for peers that are offline.

use std::collections::BTreeSet;
use std::ops::Range;

use rand::RngExt;
use rand_distr::Exp1;

use super::settings::Mail;
use crate::id::Id;
use crate::sim::random::{self, Concern, Luck, Stream};
use crate::sim::world::World;
use crate::time::Time;

pub(super) struct Workload<I> {
    rate: f64,
    /// When mail is written.
    span: Range<Time>,
    strangers: u64,
    /// Peers that have been offline. Those that are back are struck off when they are next drawn.
    offline: Vec<I>,
    listed: BTreeSet<I>,
    rng: Stream,
}

impl<I: Id> Workload<I> {
    pub fn new(mail: &Mail, span: Range<Time>, luck: Luck) -> Self {
        Self {
            rate: mail.per_second.0,
            span,
            strangers: mail.recipients.0,
            offline: Vec::new(),
            listed: BTreeSet::new(),
            rng: luck.stream(Concern::Mail),
        }
    }

    /// Draws the ids of the peers that are offline from the start.
    pub fn start(&mut self, world: &World<I>) {
        for _ in 0..self.strangers {
            let stranger = world.space.random(&mut self.rng);
            self.add(stranger);
        }
    }

    pub fn add(&mut self, recipient: I) {
        if self.listed.insert(recipient) {
            self.offline.push(recipient);
        }
    }

    /// The wait for the next message after `now`, if there is one.
    pub fn gap(&mut self, now: Time) -> Option<Time> {
        let gap = Time::rounded(self.rng.sample::<f64, _>(Exp1) * 1e6 / self.rate);
        let next = now.max(self.span.start) + gap;
        (next < self.span.end).then_some(next - now)
    }

    pub fn recipient(&mut self, world: &World<I>) -> Option<I> {
        loop {
            let place = random::index(&mut self.rng, self.offline.len());
            let recipient = *self.offline.get(place)?;
            if world.host.oracle.member(recipient).is_none() {
                return Some(recipient);
            }
            self.listed.remove(&self.offline.swap_remove(place));
        }
    }
}
