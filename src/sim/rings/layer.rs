//! What the simulator asks of a layer, and what a layer may do in return.

use super::Claim;
use crate::id::Id;
use crate::node::{Address, Command, Peer, rings};
use crate::sim::host::{Appointment, Event};
use crate::sim::living::{Action, Plan};
use crate::sim::measure::{Tally, Traffic};
use crate::sim::monitor::Monitor;
use crate::sim::world::World;
use crate::time::Time;

/// Every layer hears of everything, and picks out what is its own.
pub(super) trait Layer<I> {
    /// The invariants that it watches.
    fn claims(&self) -> &'static [Claim];

    /// Gives a node this layer's state, before the node's first step.
    fn equip(&mut self, scene: &mut Scene<'_, I>, node: Peer<I>);

    /// The starting nodes are all equipped and admitted.
    fn start(&mut self, _scene: &mut Scene<'_, I>) {}

    /// `node` has become a member, or is one at the start.
    fn on_admitted(&mut self, _scene: &mut Scene<'_, I>, _node: Peer<I>) {}

    /// `node`, a member or a joiner, is about to stop, and its state can still be read.
    fn before_departure(&mut self, _scene: &mut Scene<'_, I>, _node: Peer<I>) {}

    fn after_departure(&mut self, _scene: &mut Scene<'_, I>, _node: Peer<I>) {}

    fn hear(&mut self, scene: &mut Scene<'_, I>, node: Peer<I>, report: &rings::Report<I>);

    /// What it asked for with [`Scene::plan`] is due. `node` may have gone since.
    fn carry_out(&mut self, _scene: &mut Scene<'_, I>, _tag: u8, _node: Address) {}

    fn play(&mut self, _scene: &mut Scene<'_, I>, _action: &Action) {}

    /// What a search may try now.
    fn moves(&self, _world: &World<I>) -> Vec<Action> {
        Vec::new()
    }

    /// Whether all that it promises of a quiet ring has been judged. A search waits for that.
    fn is_settled(&self) -> bool {
        true
    }

    /// Judges the claims that are about a state and not about a report. A search calls this after
    /// every step, and a timed run at every sample and at its end.
    fn check(&mut self, _scene: &mut Scene<'_, I>) {}

    fn finish(self: Box<Self>, scene: &mut Scene<'_, I>, tally: &mut Tally);
}

/// What a layer acts on.
pub(super) struct Scene<'s, I> {
    pub world: &'s mut World<I>,
    pub monitor: &'s mut Monitor<I>,
    /// Whether every pointer is the true one, and nobody is still trying to join.
    pub is_ideal: bool,
    /// The position of the layer that is acting.
    pub layer: u8,
}

/// An event that a layer has planned.
#[derive(Clone, Copy)]
pub(in crate::sim) struct Planned {
    pub(super) layer: u8,
    pub(super) tag: u8,
    pub(super) node: Address,
}

impl<I: Id> Scene<'_, I> {
    /// Has [`Layer::carry_out`] called with `tag` and `node`, unless the run has ended by then.
    pub fn plan(&mut self, after: Time, tag: u8, node: Address) {
        self.world.host.queue.post(after, Event::Layer(Planned { layer: self.layer, tag, node }));
    }

    /// What the node reports in turn is heard once the caller has returned.
    pub fn command(&mut self, node: Address, traffic: Traffic, command: rings::Command<I>) {
        self.world.command(node, traffic, Command::Rings(Box::new(command)));
    }

    /// Stops the churn, and has each of `ids` join that is not there.
    pub fn recall(&mut self, ids: Vec<I>) {
        self.world.host.switchboard.recalled = ids;
        self.world.host.queue.appoint(Time::ZERO, Appointment::Living(Plan::Recall));
    }

    /// Of a node that is running.
    pub fn state_mut(&mut self, node: Address) -> Option<&mut rings::State<I>> {
        self.world.nodes.get_mut(node)?.rings_mut()
    }

    /// Only the first breach of a claim is kept.
    pub fn breach(&mut self, claim: Claim, what: impl Into<String>) {
        self.monitor.breach(claim, self.world.now(), what.into());
    }
}
