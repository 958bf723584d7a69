//! Watches the lists of previous holders settle.

use super::truth::Holders;
use crate::base::Time;
use crate::layers::rings_network::checkers::claim;
use crate::layers::rings_network::node::Node;
use crate::layers::rings_network::{CheckerContext, World};
use crate::sim::measure::{Histogram, Metrics};

pub(super) struct Lists {
    replicas: usize,
    /// A pass's period, and time for its message to arrive.
    pass: Time,
    /// A list that is lost on its way is a pass late, and the bound does not allow for that.
    is_judged: bool,
    /// Since when the ring has been ideal, with no change of declaration or of suspicion.
    stable_since: Option<Time>,
    /// When every list was first seen to be true, in this stable period.
    pub settled_since: Option<Time>,
    passes: Histogram,
}

impl Lists {
    pub fn new(replicas: usize, pass: Time, is_judged: bool) -> Self {
        let (stable_since, settled_since) = (None, None);
        Self { replicas, pass, is_judged, stable_since, settled_since, passes: Histogram::new() }
    }

    /// The starting nodes have been given the true lists.
    pub fn start(&mut self, is_ideal: bool) {
        self.settled_since = is_ideal.then_some(Time::ZERO);
    }

    /// Something that the lists depend on has changed, so their time to settle starts again.
    pub fn disturb(&mut self) {
        (self.stable_since, self.settled_since) = (None, None);
    }

    /// Called at each tick of each node, so that the start of a stable period is seen at once.
    pub fn note_ring(&mut self, context: &CheckerContext<'_>) {
        if context.world.is_ideal() {
            self.stable_since.get_or_insert(context.world.now());
        } else {
            self.disturb();
        }
    }

    pub fn audit(&mut self, context: &mut CheckerContext<'_>) {
        let (world, now) = (context.world, context.world.now());
        if !context.world.is_ideal() || has_live_suspect(world) {
            self.disturb();
        }
        let Some(stable_for) = self.stable_since.map(|since| now - since) else { return };
        let holders = Holders::of(world);
        let is_wrong = |node: &&Node| {
            let list = node.inbox().map_or(&[][..], |inbox| inbox.previous_holders());
            let others = holders.around(node.peer()).filter(|arc| arc.holder != node.peer());
            !others.take(self.replicas).eq(list.iter().copied())
        };
        let Some(node) = world.nodes.iter().find(is_wrong) else {
            if self.settled_since.is_none() {
                self.settled_since = Some(now);
                self.passes.record(stable_for.micros().div_ceil(self.pass.micros()));
            }
            return;
        };
        self.settled_since = None;
        let allowed = (self.replicas * (holders.longest_run + 1)) as u64;
        let passes = stable_for.micros() / self.pass.micros();
        if passes >= allowed && self.is_judged && !context.world.findings.has_broken_assumption() {
            let node = world.name_of(node.peer().address());
            let what = format!(
                "the previous holders of {node} are wrong after {passes} passes, and r(L + 1) is \
                 {allowed}"
            );
            context.breach(claim::HOLDER_LISTS_SETTLE, what);
        }
    }

    pub fn time_for(&self, passes: u64) -> Time {
        Time::from_micros(self.pass.micros().saturating_mul(passes))
    }

    pub fn add_to(self, metrics: &mut Metrics) {
        metrics.histogram("inbox.settle_passes", self.passes);
    }
}

fn has_live_suspect(world: &World) -> bool {
    let mut distrusted =
        world.nodes.iter().filter_map(Node::inbox).flat_map(|inbox| inbox.distrusted());
    distrusted.any(|suspect| world.nodes.get(suspect.address()).is_some())
}
