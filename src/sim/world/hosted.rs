//! What the engine needs of a protocol besides its nodes' rules. All of this may see the membership.

use std::any::Any;

use super::World;
use super::host::Event;
use crate::base::error::Result;
use crate::base::id::PlainId;
use crate::base::time::Time;
use crate::protocol::{Address, Input, Peer, Protocol, Token, Traffic};
use crate::sim::control::{CheckerEvent, Plan};
use crate::sim::measure::Metrics;
use crate::sim::{Action, Finding, Members, Oracle};

pub(crate) trait Hosted: Protocol {
    /// Whether a node may try to cancel a timer by a token that is another's.
    const MIXES_TOKENS_UP: bool = false;

    /// Those of the engine's metrics that say nothing of it.
    const ABSENT_METRICS: &[&str] = &[];

    /// What is likely to have happened if messages multiply, and the remedy.
    const CAUSE_OF_STORMS: Option<[&str; 2]> = None;

    /// The classes of messages that count as maintenance, besides joining and leaving. Each has
    /// the metric `maintenance.messages.NAME`.
    fn maintenance_traffic(&self) -> Vec<(Traffic, &'static str)>;

    /// The node that a lookup of `key` has to find.
    fn owner(members: &impl Members<Self::Id>, key: Self::Id) -> Peer<Self::Id>;

    /// The same question, for an overlay that can answer it without a search.
    fn is_owner(oracle: &Oracle<Self::Id>, node: Peer<Self::Id>, key: Self::Id) -> bool {
        Self::owner(oracle, key) == node
    }

    /// How many random members a new node is told of, as from a list of known hosts.
    fn acquaintances(&self) -> usize {
        0
    }

    /// A node that has yet to join.
    fn joiner(&self, me: Peer<Self::Id>, acquaintances: Vec<Peer<Self::Id>>) -> Self::Node;

    /// False for a user's code, which the engine must then stop by itself.
    fn comes_to_rest(&self) -> bool {
        true
    }

    /// Fails if the run must not go on.
    fn check(&self) -> Result<()> {
        Ok(())
    }
}

/// Watches a living ring, and may drive a workload of the overlay's own. Every checker hears of
/// everything, in the order in which they were added.
#[expect(unused_variables, reason = "the defaults do nothing")]
pub(crate) trait Checker<P: Hosted>: Any {
    /// The invariants that it judges. Each has the metric `violations.NAME`.
    fn invariants(&self) -> Vec<&'static str> {
        Vec::new()
    }

    /// `node` is about to take its first step.
    fn on_started(&mut self, context: &mut CheckerContext<'_, P>, node: Peer<P::Id>) {}

    /// `node` has become a member, or is one at the start.
    fn on_admitted(&mut self, context: &mut CheckerContext<'_, P>, node: Peer<P::Id>) {}

    /// The starting nodes have all been started and admitted.
    fn start(&mut self, context: &mut CheckerContext<'_, P>) {}

    /// `node`, a member or a joiner, is about to stop, and its state can still be read.
    fn before_departure(&mut self, context: &mut CheckerContext<'_, P>, node: Peer<P::Id>) {}

    fn after_departure(&mut self, context: &mut CheckerContext<'_, P>, node: Peer<P::Id>) {}

    fn on_report(
        &mut self,
        context: &mut CheckerContext<'_, P>,
        node: Peer<P::Id>,
        report: &P::Report,
    ) {
    }

    /// What it asked for with [`CheckerContext::plan`] is due. `node` may have gone since.
    fn on_planned(&mut self, context: &mut CheckerContext<'_, P>, tag: u8, node: Address) {}

    /// The script has done this.
    fn on_action(&mut self, context: &mut CheckerContext<'_, P>, action: &Action) {}

    /// The script wants these nodes to take no step for a while.
    fn on_suspend(
        &mut self,
        context: &mut CheckerContext<'_, P>,
        nodes: &[Address],
        lasting: Time,
    ) {
    }

    /// Judges what is about a state and not about a report. It is called at every step of a script
    /// or of a search, at every sample, and at the end.
    fn check(&mut self, context: &mut CheckerContext<'_, P>) {}

    /// Each of its gauges for the timeline, integrated over the `seconds` since the last sample.
    fn sample(
        &mut self,
        context: &mut CheckerContext<'_, P>,
        seconds: f64,
    ) -> Vec<(&'static str, f64)> {
        Vec::new()
    }

    /// What a search may try now.
    fn moves(&self, world: &World<P>) -> Vec<Action> {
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

    /// Whether, after the end, something that it has asked of the nodes may yet be answered.
    fn awaits_answers(&self, world: &World<P>) -> bool {
        false
    }

    fn finish(self: Box<Self>, context: &mut CheckerContext<'_, P>, metrics: &mut Metrics) {}
}

/// What a checker acts on.
pub(crate) struct CheckerContext<'a, P: Hosted> {
    pub world: &'a mut World<P>,
    /// The checker's position.
    pub(super) checker: u8,
}

impl<P: Hosted> CheckerContext<'_, P> {
    /// Has [`Checker::on_planned`] called with `tag` and `node`, unless the run has ended by then.
    pub fn plan(&mut self, after: Time, tag: u8, node: Address) {
        let plan = Plan::Checker(CheckerEvent { checker: self.checker, tag, node });
        self.world.host.queue.post(after, Event::Planned(plan));
    }

    /// What the node reports in turn is heard once the checker has returned.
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

    /// Ends a user's lookup that only a departing node could have.
    pub fn abandon_lookup(&mut self, ticket: Token) {
        self.world.abandon_lookup(ticket);
    }

    /// Says whether every member's routing state is now the true one.
    pub fn set_flawless(&mut self, is_flawless: bool) {
        let now = self.world.now();
        self.world.observer.set_flawless(now, is_flawless);
    }

    /// Only the first breach of an invariant is kept.
    pub fn breach(&mut self, invariant: &str, what: impl Into<String>) {
        self.world.findings.add(Finding::new(Some(invariant), self.world.now(), what));
    }
}
