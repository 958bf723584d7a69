//! What lies under the links: handshakes take time and can fail, and a dead peer's links close.

use rand::RngExt;

use super::{DIAL_ENDS, LIVENESS_ENDS, LinksLayer};
use crate::id::Id;
use crate::node::rings::links::{Command, State};
use crate::node::{Address, Peer, rings};
use crate::sim::measure::Traffic;
use crate::sim::rings::{Claim, Scene};

/// A handshake whose offer has been answered.
pub(super) struct Dial {
    answerer: Address,
    transaction: u32,
    /// What set it off.
    traffic: Traffic,
    is_lucky: bool,
}

impl LinksLayer {
    pub(super) fn dial<I: Id>(
        &mut self,
        scene: &mut Scene<'_, I>,
        offerer: Address,
        answerer: Address,
        transaction: u32,
    ) {
        let takes = self.settings.handshake.sample(&mut self.rng);
        let is_lucky = !self.rng.random_bool(self.settings.handshake_failure.0)
            && takes < self.settings.generation;
        let takes = takes.min(self.settings.generation);
        let dial = Dial { answerer, transaction, traffic: scene.world.host.traffic, is_lucky };
        self.dials.insert((offerer, scene.world.now() + takes, transaction), dial);
        scene.plan(takes, DIAL_ENDS, offerer);
    }

    /// Opens the link at both ends at once, or at neither.
    pub(super) fn end_dial<I: Id>(&mut self, scene: &mut Scene<'_, I>, offerer: Address) {
        let soonest = self.dials.range((offerer, Default::default(), 0)..).next();
        let key = soonest.map(|(&key, _)| key).filter(|key| key.0 == offerer);
        let Some(dial) = key.and_then(|key| self.dials.remove(&key)) else { return };
        let (world, Dial { answerer, transaction, traffic, is_lucky }) = (&*scene.world, dial);
        let waits = [
            world.links_of(offerer).is_some_and(|links| links.is_dialling(answerer, transaction)),
            world.links_of(answerer).is_some_and(|links| links.has_answered(offerer, transaction)),
        ];
        let is_open = is_lucky
            && waits == [true; 2]
            && ![offerer, answerer].into_iter().any(|end| world.is_suspended(end))
            && !world.is_cut(offerer, answerer);
        let count = if is_open { &mut self.counts.made } else { &mut self.counts.failed };
        *count += u64::from(world.is_measuring());
        if is_open && world.links_of(offerer).is_some_and(|links| links.is_linked(answerer)) {
            let (offerer, answerer) = (world.spell(offerer), world.spell(answerer));
            scene.breach(Claim::OneLink, format!("{offerer} and {answerer} made a second link"));
        }
        for (waits, (end, other)) in
            waits.into_iter().zip([(offerer, answerer), (answerer, offerer)])
        {
            let peer = Peer::new(scene.world.host.switchboard.ids[&other], other);
            let is_member = scene.world.host.oracle.is_member(peer);
            if waits {
                let dialled = Command::Dialled { peer, offerer, is_open, is_member };
                scene.command(end, traffic, rings::Command::Links(dialled));
            }
        }
    }

    /// A node that leaves closes its links itself, sooner than this.
    pub(super) fn plan_closing<I: Id>(&mut self, scene: &mut Scene<'_, I>, going: Address) {
        let peers = scene.world.links_of(going).map(|links| links.linked().collect());
        self.dangling.insert(going, peers.unwrap_or_default());
        scene.plan(self.settings.liveness, LIVENESS_ENDS, going);
    }

    pub(super) fn close<I: Id>(&mut self, scene: &mut Scene<'_, I>, gone: Address) {
        for peer in self.dangling.remove(&gone).unwrap_or_default() {
            scene.tell_links(peer, Command::Closed(gone));
            let Some(node) = scene.world.nodes.get(peer) else { continue };
            // A joiner is handed its next bootstrap when it tries again.
            let is_member = scene.world.host.oracle.is_member(node.peer());
            if is_member && node.links().is_some_and(State::needs_guard) {
                self.find_guard(scene, node.peer());
            }
        }
    }
}
