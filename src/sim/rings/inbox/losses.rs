//! Times how long a member takes to notice that a chain neighbour has gone.

use std::collections::BTreeMap;

use crate::id::Id;
use crate::node::Address;
use crate::node::rings::inbox::Rules;
use crate::sim::measure::{Histogram, Tally};
use crate::sim::rings::{Claim, Scene};
use crate::sim::world::World;
use crate::time::Time;

pub(super) struct Losses {
    /// One period until the next probe leaves, and then the whole periods that it is waited for.
    pub limit: Time,
    /// For each member, the neighbours that it has lost without knowing, and when.
    unnoticed: BTreeMap<Address, Vec<(Address, Time)>>,
    delays: Histogram,
}

impl Losses {
    pub fn new(rules: &Rules) -> Self {
        let waited = rules.suspect_after.micros().next_multiple_of(rules.probe.micros());
        Self {
            limit: rules.probe + Time::from_micros(waited),
            unnoticed: BTreeMap::new(),
            delays: Histogram::with_resolution(1_000_000),
        }
    }

    /// `lost` is about to stop. Returns the members that are to notice.
    pub fn on_departure<I: Id>(&mut self, world: &World<I>, lost: Address) -> Vec<Address> {
        self.excuse(lost);
        let mut watchers: Vec<_> =
            world.inbox_at(lost).into_iter().flat_map(|it| it.neighbours()).collect();
        watchers.retain(|&node| world.inbox_at(node).is_some_and(|it| it.is_neighbour(lost)));
        for &watcher in &watchers {
            self.unnoticed.entry(watcher).or_default().push((lost, world.now()));
        }
        watchers
    }

    pub fn excuse(&mut self, watcher: Address) {
        self.unnoticed.remove(&watcher);
    }

    pub fn on_parted<I: Id>(&mut self, world: &World<I>, watcher: Address, neighbour: Address) {
        let Some(unnoticed) = self.unnoticed.get_mut(&watcher) else { return };
        for (_, since) in unnoticed.extract_if(.., |(lost, _)| *lost == neighbour) {
            if world.is_measuring() {
                self.delays.record((world.now() - since).micros());
            }
        }
    }

    pub fn judge<I: Id>(&self, scene: &mut Scene<'_, I>, watcher: Address) {
        let mut unnoticed = self.unnoticed.get(&watcher).into_iter().flatten();
        if unnoticed.any(|&(_, since)| scene.world.now() - since > self.limit) {
            let (watcher, limit) = (scene.world.spell(watcher), self.limit);
            let what = format!("{watcher} still counts on a neighbour that went {limit} ago");
            scene.breach(Claim::LossIsNoticed, what);
        }
    }

    pub fn add_to(self, tally: &mut Tally) {
        tally.histogram("inbox.notice_s", self.delays);
    }
}
