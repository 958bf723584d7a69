//! What lies under the links: handshakes take time and can fail, and a dead peer's links close.

use rand::RngExt;

use super::{DIAL_ENDS, LIVENESS_ENDS, LinksChecker};
use crate::base::Time;
use crate::layers::rings_network::checkers::claim;
use crate::layers::rings_network::node;
use crate::layers::rings_network::node::links::{Command, State};
use crate::layers::rings_network::{CheckerContext, WorkloadContext, World};
use crate::protocol::{Address, Traffic};

/// A handshake whose offer has been answered.
pub(super) struct Dial {
    answerer: Address,
    ends: Time,
    transaction: u32,
    /// The class that its messages are counted in.
    traffic: Traffic,
    succeeds: bool,
}

impl Dial {
    /// Whether the link opens now, and whether the offerer and the answerer still wait for that.
    fn outcome(&self, world: &World, offerer: Address) -> (bool, [bool; 2]) {
        let Self { answerer, transaction, succeeds, .. } = *self;
        let waits = [
            world.links_of(offerer).is_some_and(|links| links.is_dialling(answerer, transaction)),
            world.links_of(answerer).is_some_and(|links| links.has_answered(offerer, transaction)),
        ];
        let are_awake = !world.is_paused(offerer) && !world.is_paused(answerer);
        (succeeds && waits == [true; 2] && are_awake && !world.is_cut(offerer, answerer), waits)
    }
}

impl LinksChecker {
    pub(super) fn dial(
        &mut self,
        context: &mut WorkloadContext<'_>,
        offerer: Address,
        answerer: Address,
        transaction: u32,
        traffic: Traffic,
    ) {
        let takes = self.settings.handshake.sample(&mut self.rng);
        let succeeds = !self.rng.random_bool(self.settings.handshake_failure.0)
            && takes < self.settings.generation;
        let takes = takes.min(self.settings.generation);
        let ends = context.world.now() + takes;
        let dial = Dial { answerer, ends, transaction, traffic, succeeds };
        self.dials.entry(offerer).or_default().push(dial);
        context.plan(takes, DIAL_ENDS, offerer);
    }

    pub(super) fn judge_dial(&mut self, context: &mut CheckerContext<'_>, offerer: Address) {
        let (world, Some(at)) = (context.world, self.soonest_dial(offerer)) else { return };
        let dial = &self.dials[&offerer][at];
        let (is_open, _) = dial.outcome(world, offerer);
        self.tally
            .add(if is_open { "links.made" } else { "links.failed" }, world.is_measuring().into());
        if is_open && world.links_of(offerer).is_some_and(|links| links.is_linked(dial.answerer)) {
            let (offerer, answerer) = (world.name_of(offerer), world.name_of(dial.answerer));
            context.breach(claim::ONE_LINK, format!("{offerer} and {answerer} made a second link"));
        }
    }

    /// Opens the link at both ends at once, or at neither.
    pub(super) fn end_dial(&mut self, context: &mut WorkloadContext<'_>, offerer: Address) {
        let Some((at, dials)) = self.soonest_dial(offerer).zip(self.dials.get_mut(&offerer)) else {
            return;
        };
        let dial @ Dial { answerer, traffic, .. } = dials.swap_remove(at);
        if dials.is_empty() {
            self.dials.remove(&offerer);
        }
        let (is_open, waits) = dial.outcome(context.world, offerer);
        for (waits, (end, other)) in
            waits.into_iter().zip([(offerer, answerer), (answerer, offerer)])
        {
            let peer = context.world.rings().peer_at(other);
            let is_member = context.world.oracle().is_member(peer);
            if waits {
                let dialled = Command::Dialled { peer, offerer, is_open, is_member };
                context.command(end, traffic, node::Command::Links(dialled));
            }
        }
    }

    fn soonest_dial(&self, offerer: Address) -> Option<usize> {
        let dials = self.dials.get(&offerer)?;
        (0..dials.len()).min_by_key(|&at| (dials[at].ends, dials[at].transaction))
    }

    /// A node that leaves closes its links itself, sooner than this.
    pub(super) fn plan_closing(&mut self, context: &mut WorkloadContext<'_>, going: Address) {
        let peers = context.world.links_of(going).map(|links| links.linked().collect());
        self.dangling.insert(going, peers.unwrap_or_default());
        context.plan(self.settings.liveness, LIVENESS_ENDS, going);
    }

    pub(super) fn close(&mut self, context: &mut WorkloadContext<'_>, gone: Address) {
        for peer in self.dangling.remove(&gone).unwrap_or_default() {
            context.tell_links(peer, Command::Closed(gone));
            let Some(node) = context.world.nodes.get(peer) else { continue };
            // A joiner is handed its next bootstrap when it tries again.
            let is_member = context.world.oracle().is_member(node.peer());
            if is_member && node.links().is_some_and(State::needs_guard) {
                self.find_guard(context, node.peer());
            }
        }
    }
}
