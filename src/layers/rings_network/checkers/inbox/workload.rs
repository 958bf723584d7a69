//! Random mail, for peers that are offline.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::settings::Mail;
use crate::base::Time;
use crate::layers::rings_network::checkers::stream;
use crate::layers::rings_network::{Key, World};
use crate::sim::random::{self, Generator, RunSeed};
use crate::sim::variates::exponential;

pub(super) struct Workload {
    rate: f64,
    /// When mail is written.
    span: Range<Time>,
    unknown_peers: u64,
    /// Peers that have been offline. Those that are back are struck off when they are next drawn.
    offline: Vec<Key>,
    listed: FxHashSet<Key>,
    rng: Generator,
}

impl Workload {
    pub fn new(mail: &Mail, span: Range<Time>, seed: RunSeed) -> Self {
        Self {
            rate: mail.per_second.0,
            span,
            unknown_peers: mail.recipients.0,
            offline: Vec::new(),
            listed: FxHashSet::default(),
            rng: seed.generator(stream::MAIL),
        }
    }

    /// Draws the ids of the peers that are offline from the start.
    pub fn start(&mut self, world: &World) {
        for _ in 0..self.unknown_peers {
            let unknown = world.space.random(&mut self.rng);
            self.add(unknown);
        }
    }

    pub fn add(&mut self, recipient: Key) {
        if self.listed.insert(recipient) {
            self.offline.push(recipient);
        }
    }

    /// The wait for the next message after `now`, if there is one.
    pub fn gap(&mut self, now: Time) -> Option<Time> {
        let gap = Time::rounded(exponential(&mut self.rng) * 1e6 / self.rate);
        let next = now.max(self.span.start) + gap;
        (next < self.span.end).then_some(next - now)
    }

    pub fn recipient(&mut self, world: &World) -> Option<Key> {
        loop {
            let place = random::index(&mut self.rng, self.offline.len());
            let recipient = *self.offline.get(place)?;
            if world.oracle().member(recipient).is_none() {
                return Some(recipient);
            }
            self.listed.remove(&self.offline.swap_remove(place));
        }
    }
}
