//! Times how long a member takes to notice that a chain neighbor has gone.

use rustc_hash::FxHashMap;

use crate::base::Time;
use crate::layers::rings_network::checkers::claim;
use crate::layers::rings_network::node::inbox::Rules;
use crate::layers::rings_network::{CheckerContext, World};
use crate::protocol::Address;
use crate::sim::measure::{Histogram, Metrics};

pub(super) struct Losses {
    /// One period until the next probe leaves, and then the whole periods that it is waited for.
    pub limit: Time,
    /// For each member, the neighbors that it has lost without knowing, and when.
    unnoticed: FxHashMap<Address, Vec<(Address, Time)>>,
    delays: Histogram,
}

impl Losses {
    pub fn new(rules: &Rules) -> Self {
        let waited = rules.suspect_after.micros().next_multiple_of(rules.probe.micros());
        Self {
            limit: rules.probe + Time::from_micros(waited),
            unnoticed: FxHashMap::default(),
            delays: Histogram::with_resolution(1_000_000),
        }
    }

    /// `lost` is about to stop. Returns the members that are to notice.
    pub fn on_departure(&mut self, world: &World, lost: Address) -> Vec<Address> {
        self.excuse(lost);
        let mut watchers: Vec<_> =
            world.inbox_at(lost).into_iter().flat_map(|it| it.neighbors()).collect();
        watchers.retain(|&node| world.inbox_at(node).is_some_and(|it| it.is_neighbor(lost)));
        for &watcher in &watchers {
            self.unnoticed.entry(watcher).or_default().push((lost, world.now()));
        }
        watchers
    }

    /// `watcher` is departing or suspended, and cannot be expected to notice anything.
    pub fn excuse(&mut self, watcher: Address) {
        self.unnoticed.remove(&watcher);
    }

    pub fn on_parted(&mut self, world: &World, watcher: Address, neighbor: Address) {
        let Some(unnoticed) = self.unnoticed.get_mut(&watcher) else { return };
        for (_, since) in unnoticed.extract_if(.., |(lost, _)| *lost == neighbor) {
            if world.is_measuring() {
                self.delays.record((world.now() - since).micros());
            }
        }
    }

    pub fn judge(&self, context: &mut CheckerContext<'_>, watcher: Address) {
        let mut unnoticed = self.unnoticed.get(&watcher).into_iter().flatten();
        if unnoticed.any(|&(_, since)| context.world.now() - since > self.limit) {
            let (watcher, limit) = (context.world.name_of(watcher), self.limit);
            let what = format!("{watcher} still counts on a neighbor that went {limit} ago");
            context.breach(claim::LOSS_IS_NOTICED, what);
        }
    }

    pub fn add_to(self, metrics: &mut Metrics) {
        metrics.histogram("inbox.notice_s", self.delays);
    }
}
