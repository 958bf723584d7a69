//! How far the nodes' fingers are from the true ones, from samples of the members.

use std::iter;

use crate::base::{Id, Time};
use crate::overlays::chord::node::Node;
use crate::overlays::chord::ring::RingView;
use crate::overlays::chord::{DEAD_FINGERS, STALE_FINGERS, Setup};
use crate::protocol::Peer;
use crate::sim::measure::Metrics;
use crate::sim::measure::levels::LEVELS;
use crate::sim::random::{self, Generator, RunSeed, Stream};

const FINGER_SAMPLES: Stream = Stream(25);
/// How many nodes have their fingers looked at in one sample.
const SAMPLED_NODES: usize = 64;

pub(super) struct FingerHealth {
    rng: Generator,
    /// The samples so far, each weighted by its seconds, if levels are asked for.
    by_level: Option<Box<[Counts; LEVELS]>>,
    /// Whether the warm-up is sampled too, to see when the fingers heal after a script's faults.
    times_healing: bool,
    /// Known only where a sample takes in every member.
    pub right_since: Option<Time>,
}

/// Of distinct fingers.
#[derive(Clone, Copy, Default)]
struct Counts {
    /// The true ones, and those of them that their nodes lack.
    wanted: f64,
    lacking: f64,
    /// Those that nodes hold, and those of them that are dead.
    held: f64,
    dead: f64,
}

impl FingerHealth {
    pub fn new(setup: &Setup<'_>, seed: RunSeed) -> Self {
        Self {
            rng: seed.generator(FINGER_SAMPLES),
            by_level: setup.by_level.then(Box::default),
            times_healing: !setup.script.is_empty() && setup.search.is_none(),
            right_since: None,
        }
    }

    /// The shares of stale fingers and of dead ones, times the `seconds` that this sample stands for.
    pub fn sample<I: Id>(&mut self, ring: &RingView<'_, I>, seconds: f64) -> [f64; 2] {
        let is_timed = self.times_healing && ring.members.len() <= SAMPLED_NODES;
        let levels = if is_timed || seconds > 0.0 { self.count(ring) } else { Default::default() };
        let mut all = Counts::default();
        levels.iter().for_each(|level| all.add(level, 1.0));
        if let Some(so_far) = &mut self.by_level {
            iter::zip(&mut **so_far, &levels).for_each(|(sum, level)| sum.add(level, seconds));
        }
        let is_right = is_timed && all.lacking + all.dead == 0.0;
        self.right_since = is_right.then(|| self.right_since.unwrap_or(ring.now));
        [all.lacking / all.wanted.max(1.0), all.dead / all.held.max(1.0)].map(|it| it * seconds)
    }

    pub fn add_to(&self, metrics: &mut Metrics) {
        for (level, counts) in self.by_level.iter().flat_map(|all| all.iter().enumerate()) {
            metrics.ratio(STALE_FINGERS[level].name, counts.lacking, counts.wanted);
            metrics.ratio(DEAD_FINGERS[level].name, counts.dead, counts.held);
        }
    }

    fn count<I: Id>(&mut self, ring: &RingView<'_, I>) -> [Counts; LEVELS] {
        let (members, mut levels) = (ring.members, [Counts::default(); LEVELS]);
        let sampled = (0..members.len().min(SAMPLED_NODES)).map(|nth| match members.len() {
            ..=SAMPLED_NODES => members[nth],
            all => members[random::index(&mut self.rng, all)],
        });
        for node in sampled.filter_map(|address| ring.nodes.get(address)) {
            let level = |finger: Peer<I>| {
                (ring.space.level(node.table.distance_to(finger)) as usize).min(LEVELS - 1)
            };
            for (truth, is_held) in true_fingers(ring, node) {
                levels[level(truth)].wanted += 1.0;
                levels[level(truth)].lacking += f64::from(!is_held);
            }
            for finger in node.table.fingers() {
                levels[level(finger)].held += 1.0;
                levels[level(finger)].dead += f64::from(!ring.is_running(finger.address()));
            }
        }
        levels
    }
}

impl Counts {
    fn add(&mut self, other: &Self, weight: f64) {
        self.wanted += other.wanted * weight;
        self.lacking += other.lacking * weight;
        self.held += other.held * weight;
        self.dead += other.dead * weight;
    }
}

/// Each with whether `node` holds it. A node that states its slots must hold it in all the right ones.
fn true_fingers<I: Id>(ring: &RingView<'_, I>, node: &Node<I>) -> Vec<(Peer<I>, bool)> {
    let (me, slots) = (node.peer(), &ring.rules.slots);
    if let Some(stated) = ring.nodes.stated_fingers(me.address()) {
        let slots =
            Vec::from_iter((0..slots.count()).map(|slot| ring.true_finger(me, slot)).zip(stated));
        let judged = |alike: &[(Peer<I>, &Option<Peer<I>>)]| {
            (alike[0].0, alike.iter().all(|&(truth, &held)| held == Some(truth)))
        };
        return slots.chunk_by(|one, next| one.0 == next.0).map(judged).collect();
    }
    let finger = |slot: u32| {
        (slot < slots.count()).then(|| ring.true_finger(me, slot)).filter(|it| it.id() != me.id())
    };
    let next = |last: &Peer<I>| finger(slots.at(node.table.distance_to(*last)) + 1);
    let is_held = |truth| node.table.fingers().any(|held| held == truth);
    iter::successors(finger(0), next).map(|truth| (truth, is_held(truth))).collect()
}
