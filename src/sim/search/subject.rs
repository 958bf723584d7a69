//! What a search needs to know of the overlay that it tries to break.

use crate::base::{PlainId, Time};
use crate::protocol::{Address, TaskId, Token, Traffic};
use crate::sim::{Action, Control, Run};

/// An overlay with its settings.
pub(crate) trait Subject: Sync {
    /// A run on an ideal ring of `members` with the timers off, which never ends by itself.
    fn start(&self, seed: u64, members: &[PlainId]) -> Run<dyn Searchable>;

    /// Whether the settings allow a starting ring of only these `members`.
    fn can_start_from(&self, members: &[PlainId]) -> bool;
}

/// What the search is told of its subject beforehand.
#[derive(Clone, Default)]
pub(crate) struct Profile {
    pub seed: u64,
    pub members: Vec<PlainId>,
    /// Those of them that never fail.
    pub stable_base: Vec<PlainId>,
    /// Each task, with the weights that a schedule may give it.
    pub tasks: Vec<(TaskId, &'static [usize])>,
    /// Whether its checkers offer moves.
    pub has_moves: bool,
    /// The invariants after whose breach the ring still heals, so that others can yet be judged.
    pub harmless_to_the_ring: Vec<&'static str>,
    /// Its own hard cases.
    pub cases: &'static [Case],
    /// Whether a node may give a request up without taking anyone for dead.
    pub abandons_requests: bool,
    /// Whether any timer may be a request's, so that none fires while a message is in flight.
    pub hides_requests: bool,
    /// How much longer than a few timeouts an operation may take.
    pub longest_wait: Time,
    /// How many times the usual number of rounds it may need to heal.
    pub slowdown: usize,
}

/// A world, with the overlay's heuristics for it.
pub(crate) trait Searchable: Control {
    /// Whether the protocol's assumptions allow `node` to fail now.
    fn may_fail(&self, node: Address) -> bool;

    /// The members whose failure would hurt the most.
    fn critical_members(&self) -> Vec<PlainId>;

    /// How much an adversary would like `node` to do a task now, relative to the others.
    fn task_weight(&self, node: Address) -> usize;

    /// Whether this timer of `node` may fire without that taking a live node for dead.
    fn may_abandon(&self, node: Address, timer: Token) -> bool;

    /// The same for states that are the same to the invariants.
    fn state_hash(&self) -> u64;

    /// Whether taking `step` now would be the case of this name, whose test is [`Test::Overlay`].
    fn meets(&self, case: &str, step: &Action) -> bool;
}

/// A situation in which maintenance protocols tend to go wrong. It has the metric `search.met.NAME`.
#[derive(Clone, Copy)]
pub(crate) struct Case {
    pub name: &'static str,
    pub description: &'static str,
    pub test: Test,
}

/// How to tell that a step meets a case.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Test {
    /// It stops a node that has a part in an operation of this kind.
    Interrupts(Traffic),
    Overtakes,
    Abandons,
    /// [`Searchable::meets`] says.
    Overlay,
}

impl Case {
    pub(super) const OF_ANY_OVERLAY: [Self; 3] = [
        Self {
            name: "failure_mid_join",
            description: "a failure in mid-join",
            test: Test::Interrupts(Traffic::JOIN),
        },
        Self {
            name: "overtaking",
            description: "a message that overtakes another on its link",
            test: Test::Overtakes,
        },
        Self {
            name: "abandoned_request",
            description: "a request given up while a reply is in flight",
            test: Test::Abandons,
        },
    ];
}
