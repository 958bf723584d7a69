//! The script's `Suspend`.

use super::Layers;
use super::layers::Parts;
use crate::error::{Invalid, require};
use crate::id::Id;
use crate::node::lookup::Cause;
use crate::node::rings::{self, State};
use crate::node::{Address, Command, Node};
use crate::sim::Setup;
use crate::sim::measure::Traffic;
use crate::sim::world::World;
use crate::time::Time;

impl Setup<'_> {
    pub(in crate::sim) fn validate_suspension(&self, path: &str) -> Result<(), Invalid> {
        require!(
            self.has_layers(),
            path,
            "only a node with one of the `rings` layers can be suspended"
        );
        require!(self.ring.ids_per_machine() == 1, path, "this cannot go with virtual nodes");
        Ok(())
    }
}

impl<I: Id> Layers<I> {
    pub fn suspend((world, monitor, _): Parts<'_, I>, nodes: &[Address], lasting: Time) {
        let timeout = world.rules.routing.timeout;
        if lasting > timeout && !nodes.is_empty() {
            monitor.excuse(world, format!("a node was suspended for over the {timeout} timeout"));
        }
        for &node in nodes {
            let suspend = Command::Rings(Box::new(rings::Command::Suspend(lasting)));
            world.command(node, Traffic::Links, suspend);
        }
    }
}

impl<I: Id> World<I> {
    pub(super) fn is_suspended(&self, node: Address) -> bool {
        self.nodes.get(node).and_then(Node::rings).is_some_and(State::is_suspended)
    }

    /// Ends the lookups that a node has been holding, now that it will never wake.
    pub(super) fn lose_held_lookups(&mut self, node: Address) {
        let (now, host) = (self.now(), &mut self.host);
        let state = self.nodes.get(node).and_then(Node::rings);
        for ticket in state.into_iter().flat_map(State::held_lookups) {
            host.ledger.close(ticket, now, 0, Err(Cause::OriginLeft), None, &host.oracle);
        }
    }
}
