//! One run, played a step at a time, and the rules for which steps may be taken.

use super::{Fault, Property, Schedule, Searcher};
use crate::id::{Id, PlainId};
use crate::node::lookup::Style;
use crate::node::{Address, Node};
use crate::sim::living::{Director, Held, HeldTimer, Holding};
use crate::sim::measure::Tally;
use crate::sim::rings::Layers;
use crate::sim::run::Run;
use crate::sim::world::World;
use crate::sim::{Action, Digest, Finding};
use crate::time::Time;

/// Enough for twenty timeouts in a row.
const TIME_FOR_AN_OPERATION: Time = Time::from_secs(10);
/// Every timer of every node fires within this, and its operation ends.
const ROUND: Time = Time::from_secs(31);
/// News travels a node a round, and there is a list, a predecessor and a join to put right.
const ROUNDS_PER_NODE: usize = 5;
const SPARE_ROUNDS: usize = 10;
/// A ring that is ideal by then has this many more for its layers to settle.
const ROUNDS_FOR_LAYERS: usize = 60;
/// There a timeout outlasts a round, and giving up on a handshake takes six.
const SLOWER_OVER_LINKS: usize = 6;

pub(super) struct Stage<'a, I> {
    pub searcher: &'a Searcher<'a>,
    run: Run<'a, I>,
    /// What has been played so far.
    pub played: Schedule,
    /// Each property that has broken, with the number of steps that it took.
    pub broken: Vec<(Property, usize)>,
    /// Whether the ring became ideal, once the timers have been started.
    pub has_healed: Option<bool>,
    departed: Vec<PlainId>,
}

impl<'a, I: Id> Stage<'a, I> {
    pub fn new(searcher: &'a Searcher<'a>, mut run: Run<'a, I>, played: Schedule) -> Self {
        run.advance(TIME_FOR_AN_OPERATION);
        let (broken, departed) = Default::default();
        Self { searcher, run, played, broken, has_healed: None, departed }
    }

    pub fn world(&self) -> &World<I> {
        &self.run.world
    }

    pub fn director(&self) -> &Director<'a, I> {
        self.run.director.as_ref().expect("a stage's run never ends")
    }

    pub fn holding(&self) -> &Holding<I> {
        self.director().holding()
    }

    pub fn findings(&self) -> &[Finding] {
        &self.director().life.monitor.findings
    }

    /// The running node that has `id`, be it a member or still joining.
    pub fn node(&self, id: PlainId) -> Option<&Node<I>> {
        let world = self.world();
        world.nodes.get(self.director().life.address_of(world, world.space.place(id))?)
    }

    /// How many nodes run.
    pub fn running(&self) -> usize {
        self.director().life.ids_taken(self.world())
    }

    pub fn id_of(&self, node: &Node<I>) -> PlainId {
        self.world().space.plain(node.peer().id())
    }

    /// Whether the faults have gone beyond what the protocol assumes, so that nothing is judged.
    pub fn is_excused(&self) -> bool {
        self.findings().iter().any(|finding| finding.invariant.is_none())
    }

    /// Whether a layer still has promises to keep, and nothing has been found to explain that.
    pub fn has_unsettled_layers(&self) -> bool {
        self.findings().is_empty() && !self.director().life.layers.are_settled()
    }

    /// The members that no list skips, less the stable base.
    pub fn mortal_principals(&self) -> Vec<PlainId> {
        let principals = self.director().life.monitor.principals(self.world());
        let ids = principals.into_iter().map(|member| self.world().space.plain(member.id()));
        ids.filter(|id| !self.searcher.base.contains(id)).collect()
    }

    /// `step`, if it can be taken now. A join through a member that has gone goes through another.
    pub fn admit(&mut self, step: Action) -> Option<Action> {
        let (search, holding) = (self.searcher.search, self.holding());
        let is_allowed = match step {
            _ if self.is_excused() || self.has_healed.is_some() => false,
            Action::Join { id: Some(id), via: Some(via), .. } => return self.admit_join(id, via),
            Action::Crash { id: Some(id), .. } => search.allows(Fault::Crash) && self.may_go(id),
            Action::Leave { id: Some(id), .. } => search.allows(Fault::Leave) && self.may_go(id),
            Action::HoldMessages => !holding.is_on,
            Action::ReleaseMessages => holding.is_on,
            // A ring that has broken an invariant is not expected to heal.
            Action::StartTimers => !holding.is_on && self.broken.is_empty(),
            _ => match holding.find(&step) {
                Some(Held::Letter(_)) => true,
                Some(Held::Timer(at)) => self.may_fire(&holding.timers[at]),
                None => match step.chore() {
                    Some((id, _)) => self.member(id).is_some(),
                    None => self.layer_moves().contains(&step),
                },
            },
        };
        is_allowed.then_some(step)
    }

    /// What the Rings layers offer now.
    pub fn layer_moves(&self) -> Vec<Action> {
        self.director().life.layers.moves(self.world())
    }

    /// Plays `step`, if it can be taken now.
    pub fn attempt(&mut self, step: Action) {
        if let Some(step) = self.admit(step) {
            self.play(step);
        }
    }

    /// Plays an admitted step, and lets time pass until the next is due.
    pub fn play(&mut self, step: Action) {
        self.departed.extend(step.departing());
        let Run { world, director, .. } = &mut self.run;
        director.iter_mut().for_each(|director| director.play(world, &step));
        let routing = &self.searcher.staging.routing;
        match routing.style {
            _ if step == Action::StartTimers => self.has_healed = Some(self.heal()),
            _ if self.holding().is_on => self.run.advance(self.played.pace),
            Style::Iterative => self.run.advance(TIME_FOR_AN_OPERATION),
            Style::Recursive => self.run.advance(TIME_FOR_AN_OPERATION + routing.deadline),
        }
        self.played.steps.push(step);
        self.note_broken_properties();
    }

    /// Counts what broke.
    pub fn finish(self, tally: &mut Tally) -> (Digest, Vec<Finding>) {
        let Run { mut world, director, .. } = self.run;
        if let Some(has_healed) = self.has_healed {
            tally.ratio("health.ideal_at_end", f64::from(u8::from(has_healed)), 1.0);
        }
        let findings = director.map(|Director { mut life, .. }| {
            life.with_layers(&mut world, |layers, ring| layers.finish(ring, tally));
            life.monitor.finish(&world, tally)
        });
        (world.host.digest, findings.unwrap_or_default())
    }

    /// A request times out only if no reply can come. To give up on a node that has said it is
    /// busy suspects nobody.
    pub fn may_fire(&self, timer: &HeldTimer) -> bool {
        let nodes = &self.world().nodes;
        let is_in_vain = |asked| nodes.get(asked).is_none() && !self.holding().is_in_flight(timer);
        timer.asked.is_none_or(is_in_vain)
            || nodes.get(timer.owner).is_some_and(|owner| owner.was_told_to_wait(timer.token))
            || self.searcher.search.allows(Fault::FalseSuspicion)
    }

    fn admit_join(&self, id: PlainId, via: PlainId) -> Option<Action> {
        let (world, search) = (self.world(), self.searcher.search);
        let may_start = match self.node(id) {
            Some(node) => self.director().life.is_waiting_to_retry(node.peer()),
            None if self.departed.contains(&id) => search.allows(Fault::Rejoin),
            None => search.joiners.contains(&id),
        };
        let first = || world.space.plain(world.host.oracle.owner(I::ZERO).id());
        may_start.then(|| Action::join(id, self.member(via).map_or_else(first, |_| via)))
    }

    fn may_go(&mut self, id: PlainId) -> bool {
        let Some(node) = self.node(id).map(|node| node.peer().address()) else { return false };
        let Run { world, director, .. } = &mut self.run;
        !self.searcher.base.contains(&id)
            && world.origins != [node]
            && director.as_mut().is_some_and(|it| it.life.monitor.objection(world, node).is_none())
    }

    fn member(&self, id: PlainId) -> Option<Address> {
        self.world().host.oracle.member(self.world().space.place(id))
    }

    /// Runs on the nodes' own timers, until the ring has been ideal for a whole round or has had
    /// all the rounds that it could need.
    fn heal(&mut self) -> bool {
        let slowdown =
            if self.searcher.setup.rings.links.is_some() { SLOWER_OVER_LINKS } else { 1 };
        let rounds = (SPARE_ROUNDS + ROUNDS_PER_NODE * self.running()) * slowdown;
        for round in 1.. {
            let start = self.world().now();
            self.run.advance(ROUND);
            if self.director().life.ideal_since().is_some_and(|since| since <= start) {
                if !self.has_unsettled_layers() || round >= rounds + ROUNDS_FOR_LAYERS {
                    return true;
                }
            } else if round >= rounds {
                break;
            }
        }
        // A ring that keeps falling out of the ideal is stopped while it is out.
        (0..ROUND.micros() / 1_000).all(|_| {
            let is_ideal = self.director().life.is_ideal();
            is_ideal.then(|| self.run.advance(Time::from_millis(1))).is_some()
        })
    }

    fn note_broken_properties(&mut self) {
        let Run { world, director: Some(Director { life, .. }), .. } = &mut self.run else {
            return;
        };
        life.with_layers(world, Layers::check);
        let invariants = life.monitor.findings.iter().map_while(|finding| finding.invariant);
        let new = invariants.skip(self.broken.len());
        self.broken.extend(new.map(|it| (Property::Invariant(it), self.played.steps.len())));
        if self.has_healed == Some(false) && self.findings().is_empty() {
            self.broken.push((Property::EventuallyIdeal, self.played.steps.len()));
        }
    }
}
