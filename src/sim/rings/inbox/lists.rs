//! Watches the lists of previous holders settle.

use super::truth::Holders;
use crate::id::Id;
use crate::node::Node;
use crate::sim::measure::{Histogram, Tally};
use crate::sim::rings::{Claim, Scene};
use crate::sim::world::World;
use crate::time::Time;

pub(super) struct Lists {
    replicas: usize,
    /// A pass's period, and time for its message to arrive.
    pass: Time,
    /// A list that is lost on its way is a pass late, and the bound does not allow for that.
    is_judged: bool,
    /// Since when the ring has been ideal, with no change of declaration or of suspicion.
    calm_since: Option<Time>,
    /// When every list was first seen to be true, in this calm.
    pub settled_since: Option<Time>,
    passes: Histogram,
}

impl Lists {
    pub fn new(replicas: usize, pass: Time, is_judged: bool) -> Self {
        let (calm_since, settled_since) = (None, None);
        Self { replicas, pass, is_judged, calm_since, settled_since, passes: Histogram::new() }
    }

    /// The starting nodes have been given the true lists.
    pub fn start(&mut self, is_ideal: bool) {
        self.settled_since = is_ideal.then_some(Time::ZERO);
    }

    pub fn disturb(&mut self) {
        (self.calm_since, self.settled_since) = (None, None);
    }

    /// Is called at every node's every tick, and so sees the calm begin at once.
    pub fn glance<I: Id>(&mut self, scene: &Scene<'_, I>) {
        if scene.is_ideal {
            self.calm_since.get_or_insert(scene.world.now());
        } else {
            self.disturb();
        }
    }

    pub fn audit<I: Id>(&mut self, scene: &mut Scene<'_, I>) {
        let (world, now) = (&*scene.world, scene.world.now());
        if !scene.is_ideal || has_live_suspect(world) {
            self.disturb();
        }
        let Some(calm) = self.calm_since.map(|since| now - since) else { return };
        let holders = Holders::of(world);
        let is_wrong = |node: &&Node<I>| {
            let list = node.inbox().map_or(&[][..], |inbox| inbox.previous_holders());
            let others = holders.around(node.peer()).filter(|post| post.holder != node.peer());
            !others.take(self.replicas).eq(list.iter().copied())
        };
        let Some(node) = world.nodes.iter().find(is_wrong) else {
            if self.settled_since.is_none() {
                self.settled_since = Some(now);
                self.passes.record(calm.micros().div_ceil(self.pass.micros()));
            }
            return;
        };
        self.settled_since = None;
        let allowed = (self.replicas * (holders.longest_run + 1)) as u64;
        let passes = calm.micros() / self.pass.micros();
        if passes >= allowed && self.is_judged && !scene.monitor.is_excused() {
            let node = world.spell(node.peer().address());
            let what = format!(
                "the previous holders of {node} are wrong after {passes} passes, and r(L + 1) is \
                 {allowed}"
            );
            scene.breach(Claim::HolderListsSettle, what);
        }
    }

    pub fn time_for(&self, passes: u64) -> Time {
        Time::from_micros(self.pass.micros().saturating_mul(passes))
    }

    pub fn add_to(self, tally: &mut Tally) {
        tally.histogram("inbox.settle_passes", self.passes);
    }
}

fn has_live_suspect<I: Id>(world: &World<I>) -> bool {
    let mut shunned = world.nodes.iter().filter_map(Node::inbox).flat_map(|inbox| inbox.shunned());
    shunned.any(|suspect| world.nodes.get(suspect.address()).is_some())
}
