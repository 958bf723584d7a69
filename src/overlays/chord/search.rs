//! What a search knows of Chord: the settings that it plays under, and where the flaws lie.

use super::checker::RingChecker;
use super::node::lookup::Style;
use super::node::maintenance::{Protocol, Task};
use super::node::{Node, traffic};
use super::ring::{OnChord, RingView};
use super::settings::{Maintenance, Ring, Routing, Settings};
use crate::base::{Id, PlainId};
use crate::protocol::{Address, Peer, Token};
use crate::sim::random::scramble;
use crate::sim::search::{Case, Fault, Profile, Search, Searchable, Test};
use crate::sim::{Action, Digest, Members, Observe, World};

const JOINS_INTO_ONE_GAP: &str = "joins_into_one_gap";
const DEAD_SUCCESSOR: &str = "dead_head";
const CASES: &[Case] = &[
    Case {
        name: JOINS_INTO_ONE_GAP,
        description: "concurrent joins into one gap",
        test: Test::Overlay,
    },
    Case {
        name: DEAD_SUCCESSOR,
        description: "maintenance by a node whose successor is dead",
        test: Test::Overlay,
    },
    Case {
        name: "failure_mid_stabilization",
        description: "a failure in mid-stabilization",
        test: Test::Interrupts(traffic::STABILIZE),
    },
];

impl Settings {
    /// Those that schedules are played under. The search decides when things happen, so every length of
    /// time is the default one.
    pub fn for_search(&self, search: &Search) -> Self {
        let (usual, period) = (Routing::default(), Maintenance::default().stabilize);
        let (timeout, deadline) = ((*usual.timeout).into(), (*usual.deadline).into());
        let Ring { bits, successors, base, .. } = self.ring;
        Self {
            ring: Ring { bits, successors, base, ..Ring::default() },
            routing: Routing {
                timeout,
                deadline,
                timeout_round_trips: None,
                restart_after: None,
                ..self.routing
            },
            faults: Default::default(),
            maintenance: self.maintenance.clone().map(|maintenance| Maintenance {
                stabilize: period,
                fix_fingers: period,
                check_predecessor: None,
                strong_stabilize: maintenance.strong_stabilize.and(Some(period)),
                sample: maintenance.sample.and(Some(period)),
                stable_base: false,
                timers: false,
                judge_false_suspicion: search.allows(Fault::FalseSuspicion),
                ..maintenance
            }),
        }
    }
}

pub(super) fn describe(settings: &Settings, profile: &mut Profile) {
    let Some(maintenance) = &settings.maintenance else { return };
    profile
        .tasks
        .extend(maintenance.periods().into_iter().map(|(task, _)| (task.id(), weights(task))));
    profile.cases = CASES;
    profile.abandons_requests = maintenance.protocol == Protocol::Zave2017;
    if settings.routing.style == Style::Recursive {
        profile.longest_wait = *settings.routing.deadline;
    }
}

/// Every schedule stabilizes. Some do without the other repairs, which would hide a flaw.
fn weights(task: Task) -> &'static [usize] {
    match task {
        Task::Stabilize => &[8, 16, 32],
        Task::Reconcile | Task::Update | Task::CheckPredecessor => &[0, 1, 4, 16],
        _ => &[0, 0, 1, 4],
    }
}

impl<P: OnChord> Searchable for World<P> {
    fn may_fail(&self, node: Address) -> bool {
        let checker = self.checker::<RingChecker<P::Id>>();
        checker.is_some_and(|checker| checker.monitor.may_fail(&RingView::of(self), node))
    }

    /// No ring splits while it has a principal: a member that no list skips.
    fn critical_members(&self) -> Vec<PlainId> {
        let checker = self.checker::<RingChecker<P::Id>>().into_iter();
        let principals =
            checker.flat_map(|checker| checker.monitor.principals(&RingView::of(self)));
        principals.map(|member| self.space.plain(member.id())).collect()
    }

    fn task_weight(&self, node: Address) -> usize {
        let ring = &RingView::of(self);
        ring.nodes.get(node).map_or(0, |node| task_weight(ring, node))
    }

    fn may_abandon(&self, node: Address, timer: Token) -> bool {
        let (ring, checker) = (&RingView::of(self), self.checker::<RingChecker<P::Id>>());
        ring.nodes.get(node).is_some_and(|node| node.will_ask_again(timer))
            && checker.is_none_or(|checker| checker.monitor.may_give_up(ring, node))
    }

    fn state_hash(&self) -> u64 {
        state_hash(&RingView::of(self))
    }

    fn meets(&self, case: &str, step: &Action) -> bool {
        let ring = &RingView::of(self);
        match (case, step) {
            (JOINS_INTO_ONE_GAP, &Action::Join { id: Some(id), .. }) => {
                shares_gap(ring, self.space.place(id))
            }
            (DEAD_SUCCESSOR, &Action::Task(_, id)) => {
                let successor =
                    self.running(id).and_then(|it| ring.nodes.get(it)?.table.successor());
                successor.is_some_and(|successor| !ring.is_running(successor.address()))
            }
            _ => false,
        }
    }
}

/// A dead successor is to go soon, since the next failure must wait for that. A later entry that
/// skips a member, or is the node itself, is to stay.
fn task_weight<I: Id>(ring: &RingView<'_, I>, node: &Node<I>) -> usize {
    let (list, one) = (node.table.successors(), ring.space.power_of_two(0));
    let misleads = |[before, entry]: &[Peer<I>; 2]| {
        let is_next = || ring.oracle.at_or_after(before.id().plus(one)) == *entry;
        ring.is_running(entry.address()) && (*entry == node.peer() || !is_next())
    };
    match list.first() {
        Some(successor) if !ring.is_running(successor.address()) => 128,
        _ if list.array_windows().any(misleads) => 1,
        _ => 16,
    }
}

/// A state is who runs, and each one's list and predecessor.
fn state_hash<I: Id>(ring: &RingView<'_, I>) -> u64 {
    let of_node = |node: &Node<I>| {
        let mut digest = Digest(node.predecessor().map_or(1, |_| 2));
        let named = [node.peer()].into_iter().chain(node.predecessor());
        for peer in named.chain(node.table.successors().iter().copied()) {
            digest.add(
                scramble(ring.space.fold(peer.id())) ^ u64::from(ring.is_running(peer.address())),
            );
        }
        scramble(digest.0)
    };
    ring.nodes.iter().map(of_node).fold(0, u64::wrapping_add)
}

/// Whether some node's successor skips both `id` and another running node.
fn shares_gap<I: Id>(ring: &RingView<'_, I>, id: I) -> bool {
    let others = || ring.nodes.iter().map(Node::peer).filter(|other| other.id() != id);
    ring.nodes.iter().any(|node| {
        let (start, successor) = (node.peer(), node.table.successor());
        successor.is_some_and(|end| {
            id.is_between(start.id(), end.id()) && others().any(|it| it.is_between(start, end))
        })
    })
}
