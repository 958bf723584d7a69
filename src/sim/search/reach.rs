//! What a search reached, which is all that a clean one can speak for.

use rustc_hash::FxHashSet;

use super::stage::Stage;
use super::{Fault, Grain, Searcher};
use crate::id::Id;
use crate::node::upkeep::Protocol;
use crate::node::{Address, Node, Peer};
use crate::sim::living::Held;
use crate::sim::measure::{Tally, Traffic};
use crate::sim::random::scramble;
use crate::sim::world::World;
use crate::sim::{Action, Digest};

/// Past this many, states are counted from a sample.
const MOST_STATES_KEPT: usize = 1 << 21;

/// A situation in which maintenance protocols tend to go wrong.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Case {
    JoinsIntoOneGap,
    DeadHead,
    FailureMidStabilization,
    FailureMidJoin,
    Overtaking,
    AbandonedRequest,
}

#[derive(Default)]
pub(crate) struct Reach {
    pub by_operations: u64,
    pub by_messages: u64,
    pub steps: u64,
    /// The schedules that ended in a ring that became ideal and stayed so.
    pub healed: u64,
    /// Those of them in which a layer never came to rest, and so was not judged to the end.
    pub unsettled: u64,
    /// Those whose faults turned out to break an assumption.
    pub excused: u64,
    met: [u64; Case::ALL.len()],
    /// The hashes of the states that were seen, of those that have `sampling` leading zeros. No
    /// figure depends on their order.
    states: FxHashSet<u64>,
    sampling: u32,
}

impl Case {
    pub const ALL: [Self; 6] = [
        Self::JoinsIntoOneGap,
        Self::DeadHead,
        Self::FailureMidStabilization,
        Self::FailureMidJoin,
        Self::Overtaking,
        Self::AbandonedRequest,
    ];

    pub fn name(self) -> &'static str {
        self.words().0
    }

    pub fn description(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::JoinsIntoOneGap => ("joins_into_one_gap", "concurrent joins into one gap"),
            Self::DeadHead => ("dead_head", "upkeep by a node whose head is dead"),
            Self::FailureMidStabilization => {
                ("failure_mid_stabilization", "a failure in mid-stabilization")
            }
            Self::FailureMidJoin => ("failure_mid_join", "a failure in mid-join"),
            Self::Overtaking => ("overtaking", "a message that overtakes another on its link"),
            Self::AbandonedRequest => {
                ("abandoned_request", "a request given up while a reply is in flight")
            }
        }
    }

    pub(super) fn applies(self, searcher: &Searcher<'_>) -> bool {
        self != Self::AbandonedRequest
            || searcher.staging.maintenance.protocol == Protocol::Zave2017
            || searcher.search.allows(Fault::FalseSuspicion)
    }

    /// The cases that arise if `step` is taken now.
    pub(super) fn met_by<I: Id>(stage: &Stage<'_, I>, step: &Action) -> impl Iterator<Item = Self> {
        let (world, holding) = (stage.world(), stage.holding());
        let victim = step.departing().and_then(|id| stage.node(id));
        let interrupts = move |traffic| {
            victim.is_some_and(|victim| holding.involves(victim.peer().address(), traffic))
        };
        let held = holding.find(step);
        Self::ALL.into_iter().filter(move |case| match (case, step, held) {
            (Self::JoinsIntoOneGap, &Action::Join { id: Some(id), .. }, _) => {
                shares_gap(world, world.space.place(id))
            }
            (Self::DeadHead, ..) => {
                let head = step.chore().and_then(|(id, _)| stage.node(id)?.table().successor());
                head.is_some_and(|head| world.nodes.get(head.address()).is_none())
            }
            (Self::FailureMidStabilization, ..) => interrupts(Traffic::Stabilize),
            (Self::FailureMidJoin, ..) => interrupts(Traffic::Join),
            (Self::Overtaking, _, Some(Held::Letter(at))) => {
                let link = |at: usize| {
                    (holding.letters[at].delivery.from, holding.letters[at].delivery.to)
                };
                (0..at).any(|older| link(older) == link(at))
            }
            (Self::AbandonedRequest, _, Some(Held::Timer(at))) => {
                holding.is_in_flight(&holding.timers[at])
            }
            _ => false,
        })
    }
}

/// Whether some member's head skips both `id` and another running node.
fn shares_gap<I: Id>(world: &World<I>, id: I) -> bool {
    let others = || world.nodes.iter().map(Node::peer).filter(|other| other.id() != id);
    world.nodes.iter().any(|node| {
        let (start, head) = (node.peer(), node.table().successor());
        head.is_some_and(|head| {
            id.is_between(start.id(), head.id()) && others().any(|it| it.is_between(start, head))
        })
    })
}

impl Reach {
    pub fn schedules(&self) -> u64 {
        self.by_operations + self.by_messages
    }

    /// The schedules in which `case` arose.
    pub fn met(&self, case: Case) -> u64 {
        self.met[case as usize]
    }

    pub fn states(&self) -> u64 {
        (self.states.len() as u64) << self.sampling
    }

    pub fn are_states_exact(&self) -> bool {
        self.sampling == 0
    }

    pub fn pool(&mut self, other: Self) {
        self.by_operations += other.by_operations;
        self.by_messages += other.by_messages;
        self.steps += other.steps;
        self.healed += other.healed;
        self.unsettled += other.unsettled;
        self.excused += other.excused;
        self.met.iter_mut().zip(other.met).for_each(|(count, more)| *count += more);
        self.thin_out(other.sampling);
        other.states.into_iter().for_each(|state| self.insert(state));
    }

    /// A state is who runs, and each one's list and predecessor. Returns its hash.
    pub(super) fn note_state<I: Id>(&mut self, world: &World<I>) -> u64 {
        let is_live = |address: Address| u64::from(world.nodes.get(address).is_some());
        let of_node = |node: &Node<I>| {
            let mut digest = Digest(node.predecessor().map_or(1, |_| 2));
            let named = [node.peer()].into_iter().chain(node.predecessor());
            named.chain(node.table().successors().iter().copied()).for_each(|peer: Peer<I>| {
                digest.add(scramble(peer.id().folded()) ^ is_live(peer.address()));
            });
            scramble(digest.0)
        };
        let state = world.nodes.iter().map(of_node).fold(0, u64::wrapping_add);
        self.insert(state);
        state
    }

    pub(super) fn note_schedule<I: Id>(
        &mut self,
        grain: Grain,
        stage: &Stage<'_, I>,
        met: &[Case],
    ) {
        self.by_operations += u64::from(grain == Grain::Operations);
        self.by_messages += u64::from(grain == Grain::Messages);
        self.steps += stage.played.steps.len() as u64;
        for case in Case::ALL {
            self.met[case as usize] += u64::from(met.contains(&case));
        }
    }

    pub(super) fn note_ending<I: Id>(&mut self, stage: &Stage<'_, I>) {
        self.healed += u64::from(stage.has_healed == Some(true));
        self.unsettled += u64::from(stage.has_unsettled_layers());
        self.excused += u64::from(stage.is_excused());
    }

    pub(super) fn add_to(&self, tally: &mut Tally) {
        tally.count("search.steps", self.steps);
        for case in Case::ALL {
            tally.count(&format!("search.met.{}", case.name()), self.met(case));
        }
    }

    fn insert(&mut self, state: u64) {
        if state.leading_zeros() >= self.sampling && self.states.insert(state) {
            while self.states.len() > MOST_STATES_KEPT {
                self.thin_out(self.sampling + 1);
            }
        }
    }

    fn thin_out(&mut self, sampling: u32) {
        if sampling > self.sampling {
            self.sampling = sampling;
            self.states.retain(|state| state.leading_zeros() >= sampling);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn too_many_states_to_keep_are_estimated_closely() {
        let (mut reach, count) = (Reach::default(), MOST_STATES_KEPT as u64 + 1_000);
        (0..count).chain(0..1_000).for_each(|state| reach.insert(scramble(state)));
        assert!(!reach.are_states_exact());
        assert!(reach.states().abs_diff(count) < count / 200, "{}", reach.states());
    }
}
