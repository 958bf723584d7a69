//! Holds a protocol to its invariants, for as long as the faults keep to its assumptions.

use std::cell::Cell;

use super::finding;
use super::invariants::Invariant;
use super::lists::Lists;
use super::returns::Returns;
use crate::base::Id;
use crate::overlays::chord::node::maintenance::{Protocol, Safeguard};
use crate::overlays::chord::node::{Node, Report};
use crate::overlays::chord::ring::RingView;
use crate::overlays::chord::settings::Setup;
use crate::protocol::{Address, Peer};
use crate::sim::Finding;

/// A ring of up to this many nodes is checked after every change, and a larger one at every sample.
const SMALL_RING: usize = 128;

pub(in crate::overlays::chord) struct Monitor<I> {
    pub(super) judged: &'static [Invariant],
    broken: Vec<Invariant>,
    list_length: usize,
    judges_false_suspicion: bool,
    loses_messages: bool,
    /// Only where a node returns to its old address.
    pub(super) returns: Option<Returns>,
    /// `None` when there is nothing to watch: no protocol, or a broken assumption.
    lists: Option<Lists<I>>,
    /// A failure takes at most one principal and the protocol takes none, so they need counting
    /// only when this runs low.
    principals_at_least: Cell<usize>,
    has_changed: bool,
    /// When an assumption broke.
    pub(super) stopped_at_s: Option<f64>,
    /// Those that the engine has yet to be told of.
    pub(super) findings: Vec<Finding>,
}

/// Why a protocol's assumptions do not allow a failure.
enum Objection {
    Strands(Address),
    TooFewPrincipals,
}

impl<I: Id> Monitor<I> {
    pub fn new(ring: &RingView<'_, I>, setup: &Setup<'_>) -> Self {
        let rules = ring.rules.maintenance.as_ref();
        let judged = rules.map_or(&[][..], |rules| {
            let has_all = rules.protocol == Protocol::Zave2017;
            if has_all && rules.keeps(Safeguard::PrincipalGuard) {
                &Invariant::ALL
            } else {
                Invariant::OF_THE_RING
            }
        });
        let mut monitor = Self {
            judged,
            broken: Vec::new(),
            list_length: rules.map_or(0, |rules| rules.list_length),
            judges_false_suspicion: setup.maintenance.is_some_and(|it| it.judge_false_suspicion),
            loses_messages: setup.network.loss.0 > 0.0 && setup.routing.retries() == 0,
            returns: setup.same_address.then(|| Returns::new(&setup.routing)),
            lists: rules.map(|_| Lists::new(ring)),
            principals_at_least: Cell::new(0),
            has_changed: true,
            stopped_at_s: None,
            findings: Vec::new(),
        };
        monitor.check(ring);
        if let Some(first) = std::mem::take(&mut monitor.findings).into_iter().next() {
            let what =
                format!("the starting ring breaks {}: {}", monitor.broken[0].name(), first.what);
            monitor.stop_judging(Finding { invariant: None, what, ..first });
        }
        if let Some(field) = setup.network.obstacle() {
            let what = format!("some machines cannot talk, by `{field}`");
            monitor.stop_judging(Finding::new(None, ring.now, what));
        }
        monitor
    }

    pub fn on_report(&mut self, ring: &RingView<'_, I>, node: Address, report: &Report<I>) {
        let Some(lists) = &mut self.lists else { return };
        let changed = match *report {
            Report::SuccessorsChanged => node,
            Report::QueryFailed => return self.take_back_promise(ring, node),
            Report::Answered { asker, token } if lists.promise(ring, node, asker, token) => asker,
            Report::Suspected(suspect)
                if !self.judges_false_suspicion
                    && is_false(self.returns.as_ref(), ring, suspect) =>
            {
                let (node, suspect) = (ring.name_of(node), ring.name_of(suspect));
                let mut what = format!("{node} took {suspect}, which lives, for dead");
                if self.loses_messages {
                    what += " (under `network.loss` with `routing.retries: 0`, one lost message is enough for that)";
                }
                return self.break_assumption(ring, what);
            }
            _ => return,
        };
        lists.refresh(ring, changed);
        self.on_change(ring);
    }

    /// The list that a reply in flight will bring `node`, and which counts as its own already.
    pub fn promised_to(&self, node: Address) -> Option<&[Peer<I>]> {
        self.lists.as_ref()?.promised_to(node)
    }

    /// The members that no list skips, for as long as the ring is judged.
    pub fn principals(&self, ring: &RingView<'_, I>) -> Vec<Peer<I>> {
        self.lists.as_ref().map(|lists| lists.graph(ring).principals()).unwrap_or_default()
    }

    pub fn may_fail(&self, ring: &RingView<'_, I>, node: Address) -> bool {
        self.objection(ring, node).is_none()
    }

    /// What the protocol's assumptions have against the failure of `node` now.
    fn objection(&self, ring: &RingView<'_, I>, node: Address) -> Option<Objection> {
        let lists = self.lists.as_ref()?;
        if let Some(member) = lists.stranded_without(ring, node) {
            return Some(Objection::Strands(member));
        }
        let needed = self.list_length + 1;
        if self.judged.contains(&Invariant::SufficientPrincipals)
            && self.principals_at_least.get() <= needed
        {
            let principals = lists.graph(ring).principals();
            self.principals_at_least.set(principals.len());
            if principals.len() <= needed && principals.iter().any(|it| it.address() == node) {
                return Some(Objection::TooFewPrincipals);
            }
        }
        None
    }

    pub fn before_departure(&mut self, ring: &RingView<'_, I>, node: Address) {
        let Some(objection) = self.objection(ring, node) else { return };
        let name = ring.name_of(node);
        let what = match objection {
            Objection::Strands(member) => {
                format!("the loss of {name} left {} without a live successor", ring.name_of(member))
            }
            Objection::TooFewPrincipals => {
                format!("{name} was lost while it was one of only r+1 principals")
            }
        };
        self.break_assumption(ring, what);
    }

    pub fn after_departure(&mut self, ring: &RingView<'_, I>, node: Address) {
        let Some(lists) = &mut self.lists else { return };
        lists.departures += 1;
        for affected in lists.dependents_of(node).chain([node]).collect::<Vec<_>>() {
            lists.refresh(ring, affected);
        }
        self.principals_at_least.update(|least| least.saturating_sub(1));
        self.on_change(ring);
    }

    /// Stops judging the ring, because `what` breaks an assumption of its protocol. What the
    /// protocol had broken by now still counts.
    pub fn break_assumption(&mut self, ring: &RingView<'_, I>, what: String) {
        self.check(ring);
        self.stop_judging(Finding::new(None, ring.now, what));
    }

    /// Whether the failures so far are allowed even if `node` gives up its query. It has shown its
    /// list to nobody meanwhile, so only those that its promised list allowed are in doubt.
    pub fn may_give_up(&self, ring: &RingView<'_, I>, node: Address) -> bool {
        let in_doubt = self.lists.as_ref().filter(|lists| lists.was_promise_relied_on(node));
        in_doubt.is_none_or(|lists| {
            let graph = lists.graph_without_promise(ring, node);
            let holds = |invariant| graph.culprits(invariant, self.list_length).is_none();
            let guards_principals = self.judged.contains(&Invariant::SufficientPrincipals);
            holds(Invariant::OneLiveSuccessor)
                && (!guards_principals || holds(Invariant::SufficientPrincipals))
        })
    }

    /// `node` has given up its query, so a step that counted as taken never was.
    fn take_back_promise(&mut self, ring: &RingView<'_, I>, node: Address) {
        let is_unsafe = !self.may_give_up(ring, node);
        let Some(lists) = self.lists.as_mut().filter(|it| it.promised_to(node).is_some()) else {
            return;
        };
        lists.refresh(ring, node);
        self.principals_at_least.set(0);
        if is_unsafe {
            let name = ring.name_of(node);
            let what = format!("a failure was safe only by a reply that {name} then gave up on");
            return self.stop_judging(Finding::new(None, ring.now, what));
        }
        self.on_change(ring);
    }

    fn on_change(&mut self, ring: &RingView<'_, I>) {
        self.has_changed = true;
        if ring.members.len() <= SMALL_RING {
            self.check(ring);
        }
    }

    pub fn check(&mut self, ring: &RingView<'_, I>) {
        let Some(lists) = self.lists.as_ref().filter(|_| self.has_changed) else { return };
        let graph = lists.graph(ring);
        for &invariant in self.judged {
            if !self.broken.contains(&invariant)
                && let Some(culprits) = graph.culprits(invariant, self.list_length)
            {
                self.broken.push(invariant);
                self.findings.push(finding::breach(ring, &graph, invariant, &culprits));
            }
        }
        self.has_changed = false;
    }

    /// Nothing that follows a broken assumption is the protocol's fault.
    fn stop_judging(&mut self, finding: Finding) {
        if self.lists.take().is_some() {
            self.stopped_at_s = Some(finding.at_s);
            self.findings.push(finding);
        }
    }
}

/// Whether it was wrong to take `suspect` for dead when it was asked.
fn is_false<I: Id>(returns: Option<&Returns>, ring: &RingView<'_, I>, suspect: Address) -> bool {
    let was_there = |node: &Node<I>| {
        returns.is_none_or(|it| node.has_joined() && !it.may_have_missed(suspect, ring.now))
    };
    ring.nodes.get(suspect).is_some_and(was_there)
}
