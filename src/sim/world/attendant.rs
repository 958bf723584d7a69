//! Those who attend a living ring. A checker can only look at it. A workload also acts on its nodes.

use std::any::Any;
use std::mem;
use std::ops::{Deref, DerefMut};

use super::host::Event;
use super::{Hosted, World};
use crate::base::{PlainId, Time};
use crate::protocol::{Address, Input, Peer, Traffic};
use crate::sim::control::{CheckerEvent, Plan};
use crate::sim::measure::Metrics;
use crate::sim::{Action, Finding};

pub(crate) enum Happening<'a, P: Hosted> {
    /// The node is about to take its first step.
    Started(Peer<P::Id>),
    /// The node has become a member, or is one at the start.
    Admitted(Peer<P::Id>),
    /// The starting nodes have all been started and admitted.
    RunStarted,
    /// The node, a member or a joiner, is about to stop, and its state can still be read.
    Departing(Peer<P::Id>),
    Departed(Peer<P::Id>),
    Report(Peer<P::Id>, &'a P::Report),
    /// The tag and the node of what this attendant has planned. The node may have gone since.
    Planned(u8, Address),
    /// The script has done this.
    Action(&'a Action),
    /// The machines of these nodes take no step for this long.
    Suspended(&'a [Address], Time),
    /// It is time to judge the state: at every step of a script or a search, at every sample, and at the end.
    Check,
    RunEnded,
}

/// Judges and measures.
#[expect(unused_variables, reason = "the defaults do nothing")]
pub(crate) trait Checker<P: Hosted>: Any {
    /// The invariants that it judges. Each has the metric `violations.NAME`.
    fn invariants(&self) -> Vec<&'static str> {
        Vec::new()
    }

    fn observe(&mut self, context: &mut CheckerContext<'_, P>, happening: &Happening<'_, P>) {}

    /// Each of its gauges for the timeline, integrated over the `seconds` since the last sample.
    fn sample(
        &mut self,
        context: &mut CheckerContext<'_, P>,
        seconds: f64,
    ) -> Vec<(&'static str, f64)> {
        Vec::new()
    }

    /// Whether all that it promises of a quiet ring has been judged. A search waits for that.
    fn is_settled(&self) -> bool {
        true
    }

    /// Whether it goes on hearing reports after the end, and finishes only once no message is left.
    fn outlasts_the_end(&self) -> bool {
        false
    }

    /// Whether, after the end, something that has been asked of the nodes may yet be answered.
    fn awaits_answers(&self, world: &World<P>) -> bool {
        false
    }

    fn finish(self: Box<Self>, context: &mut CheckerContext<'_, P>, metrics: &mut Metrics) {}
}

/// The users and the hosts of an overlay's nodes. It judges what comes of its work as a checker, in
/// which role it has observed each happening already.
pub(crate) trait Workload<P: Hosted>: Checker<P> {
    fn drive(&mut self, context: &mut WorkloadContext<'_, P>, happening: &Happening<'_, P>);

    /// What a search may try now.
    fn moves(&self, _world: &World<P>) -> Vec<Action> {
        Vec::new()
    }

    /// Whether a search that shrinks a schedule may take this step now.
    fn allows(&self, world: &World<P>, action: &Action) -> bool {
        self.moves(world).contains(action)
    }
}

pub(crate) enum Attendant<P: Hosted> {
    Checker(Box<dyn Checker<P>>),
    Workload(Box<dyn Workload<P>>),
}

pub(crate) struct CheckerContext<'a, P: Hosted> {
    pub world: &'a World<P>,
    findings: Vec<Finding>,
    plans: Vec<(Time, u8, Address)>,
    is_flawless: Option<bool>,
}

pub(crate) struct WorkloadContext<'a, P: Hosted> {
    pub world: &'a mut World<P>,
    position: u8,
}

impl<P: Hosted> CheckerContext<'_, P> {
    /// Has [`Happening::Planned`] come with `tag` and `node`, unless the run has ended by then.
    pub fn plan(&mut self, after: Time, tag: u8, node: Address) {
        self.plans.push((after, tag, node));
    }

    /// Says whether every member's routing state is now the true one.
    pub fn set_flawless(&mut self, is_flawless: bool) {
        self.is_flawless = Some(is_flawless);
    }

    /// Only the first breach of an invariant is kept.
    pub fn breach(&mut self, invariant: &str, what: impl Into<String>) {
        self.find(Finding::new(Some(invariant), self.world.now(), what));
    }

    pub fn find(&mut self, finding: Finding) {
        self.findings.push(finding);
    }
}

impl<P: Hosted> WorkloadContext<'_, P> {
    /// As [`CheckerContext::plan`].
    pub fn plan(&mut self, after: Time, tag: u8, node: Address) {
        let plan = Plan::Checker(CheckerEvent { checker: self.position, tag, node });
        self.world.host.queue.post(after, Event::Planned(plan));
    }

    /// What the node reports in turn is heard once the workload has returned.
    pub fn input(&mut self, node: Address, traffic: Traffic, input: Input<P>) {
        self.world.step_once(node, traffic, input);
    }

    pub fn command(&mut self, node: Address, traffic: Traffic, command: impl Into<P::Command>) {
        self.input(node, traffic, Input::Command(command.into()));
    }

    /// Stops the churn, and has each of `ids` join that is not there.
    pub fn recall(&mut self, ids: Vec<PlainId>) {
        self.world.membership.recalled = ids;
        self.world.host.queue.appoint(Time::ZERO, Plan::Recall);
    }
}

impl<P: Hosted> World<P> {
    /// Tells every attendant in turn, and then acts on what that has made nodes report.
    pub(super) fn announce(&mut self, happening: Happening<'_, P>) {
        self.for_each_attendant(&mut |world, position, it| world.tell(position, it, &happening));
        self.hear_reports();
    }

    pub(super) fn for_each_attendant(
        &mut self,
        visit: &mut dyn FnMut(&mut Self, u8, &mut Attendant<P>),
    ) {
        let mut attendants = mem::take(&mut self.attendants);
        (0..).zip(&mut attendants).for_each(|(position, it)| visit(self, position, it));
        self.attendants = attendants;
    }

    #[inline(never)]
    pub(super) fn tell(
        &mut self,
        position: u8,
        attendant: &mut Attendant<P>,
        happening: &Happening<'_, P>,
    ) {
        self.show(position, |context| attendant.observe(context, happening));
        if let Attendant::Workload(workload) = attendant {
            workload.drive(&mut WorkloadContext { world: self, position }, happening);
        }
    }

    /// Lets the checker at `position` look, and takes note of what it says.
    pub(super) fn show(&mut self, position: u8, look: impl FnOnce(&mut CheckerContext<'_, P>)) {
        let (findings, plans, is_flawless) = Default::default();
        let mut context = CheckerContext { world: self, findings, plans, is_flawless };
        look(&mut context);
        let (CheckerContext { findings, plans, is_flawless, .. }, now) = (context, self.now());
        findings.into_iter().for_each(|finding| self.findings.add(finding));
        is_flawless.into_iter().for_each(|it| self.observer.set_flawless(now, it));
        for (after, tag, node) in plans {
            WorkloadContext { world: self, position }.plan(after, tag, node);
        }
    }

    pub(super) fn dismiss(&mut self, attendants: Vec<Attendant<P>>, metrics: &mut Metrics) {
        for attendant in attendants {
            let checker: Box<dyn Checker<P>> = match attendant {
                Attendant::Checker(checker) => checker,
                Attendant::Workload(workload) => workload,
            };
            self.show(0, |context| checker.finish(context, metrics));
        }
    }
}

impl<P: Hosted> Deref for Attendant<P> {
    type Target = dyn Checker<P>;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Checker(checker) => &**checker,
            Self::Workload(workload) => &**workload,
        }
    }
}

impl<P: Hosted> DerefMut for Attendant<P> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        match self {
            Self::Checker(checker) => &mut **checker,
            Self::Workload(workload) => &mut **workload,
        }
    }
}
