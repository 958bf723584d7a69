//! Holds a protocol to its invariants, for as long as the faults keep to its assumptions.

mod finding;
mod invariants;
mod lists;

pub(crate) use finding::Finding;
pub(crate) use invariants::Invariant;
pub(super) use invariants::Snapshot;

use super::measure::Tally;
use super::rings::Claim;
use super::world::World;
use crate::id::Id;
use crate::node::upkeep::{News, Protocol, Safeguard};
use crate::node::{Address, Peer};
use crate::time::Time;
use lists::Lists;

/// A ring of up to this many nodes is checked after every change.
const SMALL_RING: usize = 128;
/// A larger one waits for this many steps a node, so that checking stays a small part of the work.
const STEPS_PER_NODE_BETWEEN_CHECKS: u64 = 16;

pub(super) struct Monitor<I> {
    judged: &'static [Invariant],
    /// The invariants that the Rings layers watch.
    claims: Vec<Invariant>,
    list_length: usize,
    judges_false_suspicion: bool,
    /// `None` when there is nothing to watch: no protocol, or a broken assumption.
    lists: Option<Lists<I>>,
    /// A failure takes at most one principal and the protocol takes none, so they need counting
    /// only when this runs low.
    principals_at_least: usize,
    has_changed: bool,
    checked_at_step: u64,
    /// The first breach of each invariant, and then any broken assumption.
    pub findings: Vec<Finding>,
}

/// Why a protocol's assumptions do not allow a failure.
pub(super) enum Objection {
    Strands(Address),
    TooFewPrincipals,
}

impl<I: Id> Monitor<I> {
    pub fn new(world: &World<I>, judges_false_suspicion: bool) -> Self {
        let rules = world.rules.upkeep.as_ref();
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
            claims: Vec::new(),
            list_length: rules.map_or(0, |rules| rules.list_length),
            judges_false_suspicion,
            lists: rules.map(|_| Lists::new(world)),
            principals_at_least: 0,
            has_changed: true,
            checked_at_step: 0,
            findings: Vec::new(),
        };
        monitor.check(world);
        if let Some(Finding { invariant: Some(invariant), what, nodes, .. }) =
            std::mem::take(&mut monitor.findings).into_iter().next()
        {
            let what = format!("the starting ring breaks {}: {what}", invariant.name());
            monitor.stand_down(Finding { nodes, ..Finding::new(None, world.now(), what) });
        }
        monitor
    }

    pub fn hear(&mut self, world: &World<I>, node: Address, news: News) {
        let Some(lists) = &mut self.lists else { return };
        let changed = match news {
            News::ListChanged => node,
            News::QueryFailed => return self.take_back_promise(world, node),
            News::Answered { asker, token } if lists.promise(world, node, asker, token) => asker,
            News::Suspected(suspect)
                if world.nodes.get(suspect).is_some() && !self.judges_false_suspicion =>
            {
                let (node, suspect) = (world.spell(node), world.spell(suspect));
                let what = format!("{node} took {suspect}, which lives, for dead");
                return self.stand_down(Finding::new(None, world.now(), what));
            }
            _ => return,
        };
        lists.refresh(world, changed);
        self.on_change(world);
    }

    /// The list that a reply in flight will bring `node`, and which counts as its own already.
    pub fn promised_to(&self, node: Address) -> Option<&[Peer<I>]> {
        self.lists.as_ref()?.promised_to(node)
    }

    /// The members that no list skips, for as long as the ring is judged.
    pub fn principals(&self, world: &World<I>) -> Vec<Peer<I>> {
        self.lists.as_ref().map(|lists| lists.snapshot(world).principals()).unwrap_or_default()
    }

    /// What the protocol's assumptions have against the failure of `node` now.
    pub fn objection(&mut self, world: &World<I>, node: Address) -> Option<Objection> {
        let lists = self.lists.as_ref()?;
        if let Some(member) = lists.stranded_without(world, node) {
            return Some(Objection::Strands(member));
        }
        let needed = self.list_length + 1;
        if self.judged.contains(&Invariant::SufficientPrincipals)
            && self.principals_at_least <= needed
        {
            let principals = lists.snapshot(world).principals();
            self.principals_at_least = principals.len();
            if principals.len() <= needed && principals.iter().any(|it| it.address() == node) {
                return Some(Objection::TooFewPrincipals);
            }
        }
        None
    }

    pub fn before_departure(&mut self, world: &World<I>, node: Address) {
        let Some(objection) = self.objection(world, node) else { return };
        // What the protocol had broken by now still counts.
        self.check(world);
        let name = world.spell(node);
        let what = match objection {
            Objection::Strands(member) => {
                format!("the loss of {name} left {} without a live successor", world.spell(member))
            }
            Objection::TooFewPrincipals => {
                format!("{name} was lost while it was one of only r+1 principals")
            }
        };
        self.stand_down(Finding::new(None, world.now(), what));
    }

    pub fn after_departure(&mut self, world: &World<I>, node: Address) {
        let Some(lists) = &mut self.lists else { return };
        lists.departures += 1;
        for affected in lists.leaning_on(node).chain([node]).collect::<Vec<_>>() {
            lists.refresh(world, affected);
        }
        self.principals_at_least = self.principals_at_least.saturating_sub(1);
        self.on_change(world);
    }

    pub fn on_partition(&mut self, world: &World<I>) {
        self.excuse(world, "the network was partitioned".to_owned());
    }

    /// Stops judging the ring, because `what` breaks an assumption of its protocol.
    pub fn excuse(&mut self, world: &World<I>, what: String) {
        self.check(world);
        self.stand_down(Finding::new(None, world.now(), what));
    }

    pub fn watch(&mut self, claims: &[Claim]) {
        self.claims.extend(claims.iter().copied().map(Invariant::Layer));
    }

    pub fn breach(&mut self, claim: Claim, at: Time, what: String) {
        let invariant = Some(Invariant::Layer(claim));
        if !self.has_found(invariant) {
            self.findings.push(Finding::new(invariant, at, what));
        }
    }

    /// Whether the faults have gone beyond what the protocol assumes.
    pub fn is_excused(&self) -> bool {
        self.has_found(None)
    }

    pub fn check_if_due(&mut self, world: &World<I>) {
        let wait = STEPS_PER_NODE_BETWEEN_CHECKS * world.origins.len() as u64;
        if world.steps >= self.checked_at_step + wait {
            self.check(world);
        }
    }

    pub fn finish(mut self, world: &World<I>, tally: &mut Tally) -> Vec<Finding> {
        if self.judged.is_empty() {
            return Vec::new();
        }
        self.check(world);
        let mut count = |name: &str, happened: bool| tally.count(name, happened.into());
        for &invariant in self.judged.iter().chain(&self.claims) {
            count(&format!("violations.{}", invariant.name()), self.has_found(Some(invariant)));
        }
        count("violations.total", self.findings.iter().any(|found| found.invariant.is_some()));
        count("assumptions_broken", self.has_found(None));
        self.findings
    }

    /// `node` has given up its query, so a step that counted as taken never was. It showed its
    /// list to nobody meanwhile, so only the failures that the step had allowed are in doubt. If
    /// the lists as they are cannot bear those, the failures broke an assumption.
    fn take_back_promise(&mut self, world: &World<I>, node: Address) {
        let Some(lists) = &mut self.lists else { return };
        let Some(was_relied_on) = lists.was_promise_relied_on(node) else { return };
        lists.refresh(world, node);
        self.principals_at_least = 0;
        let is_unbearable = was_relied_on && {
            let snapshot = lists.snapshot(world);
            let breaks = |invariant| snapshot.culprits(invariant, self.list_length).is_some();
            let guards_principals = self.judged.contains(&Invariant::SufficientPrincipals);
            breaks(Invariant::OneLiveSuccessor)
                || guards_principals && breaks(Invariant::SufficientPrincipals)
        };
        if is_unbearable {
            let name = world.spell(node);
            let what = format!("a failure was safe only by a reply that {name} then gave up on");
            return self.stand_down(Finding::new(None, world.now(), what));
        }
        self.on_change(world);
    }

    fn on_change(&mut self, world: &World<I>) {
        self.has_changed = true;
        if world.origins.len() <= SMALL_RING {
            self.check(world);
        }
    }

    fn check(&mut self, world: &World<I>) {
        let Some(lists) = self.lists.as_ref().filter(|_| self.has_changed) else { return };
        let snapshot = lists.snapshot(world);
        for &invariant in self.judged {
            if !self.has_found(Some(invariant))
                && let Some(culprits) = snapshot.culprits(invariant, self.list_length)
            {
                let finding = Finding::new(Some(invariant), world.now(), invariant.breach());
                self.findings.push(finding.showing(&snapshot, &culprits, world.space));
            }
        }
        (self.has_changed, self.checked_at_step) = (false, world.steps);
    }

    /// Nothing that follows a broken assumption is the protocol's fault.
    fn stand_down(&mut self, finding: Finding) {
        if self.lists.take().is_some() {
            self.findings.push(finding);
        }
    }

    fn has_found(&self, invariant: Option<Invariant>) -> bool {
        self.findings.iter().any(|finding| finding.invariant == invariant)
    }
}
