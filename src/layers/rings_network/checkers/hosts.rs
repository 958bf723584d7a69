//! What a node's host does to it, whichever layers it has: it sets its clock, and may suspend it.

use super::stream;
use crate::base::Time;
use crate::layers::rings_network::node::{Command, RingsNetwork, Stacked, State, traffic};
use crate::layers::rings_network::{Happening, WorkloadContext, World};
use crate::protocol::Address;
use crate::sim::{Checker, Workload};

use crate::sim::random::{self, Generator, RunSeed};

pub(super) struct Hosts {
    clock_skew: Time,
    rng: Generator,
}

impl Hosts {
    pub fn new(clock_skew: Time, seed: RunSeed) -> Self {
        Self { clock_skew, rng: seed.generator(stream::CLOCKS) }
    }
}

impl Checker<Stacked> for Hosts {}

impl Workload<Stacked> for Hosts {
    fn drive(&mut self, context: &mut WorkloadContext<'_>, happening: &Happening<'_>) {
        match *happening {
            Happening::Started(node) => {
                let skew = random::index(&mut self.rng, self.clock_skew.micros() as usize + 1);
                context.state_mut(node.address()).skew = Time::from_micros(skew as u64);
                context
                    .world
                    .protocol
                    .layer_mut::<RingsNetwork>()
                    .ids
                    .insert(node.address(), node.id());
            }
            // A suspended node that departs never wakes to end the lookups that it holds.
            Happening::Departing(node) => {
                let held: Vec<_> = context.state_mut(node.address()).held_lookups().collect();
                held.into_iter().for_each(|ticket| context.abandon_lookup(ticket));
            }
            Happening::Suspended(nodes, lasting) => nodes
                .iter()
                .for_each(|&it| context.command(it, traffic::LINKS, Command::Suspend(lasting))),
            Happening::RunEnded => {
                context.world.protocol.layer_mut::<RingsNetwork>().has_ended = true
            }
            _ => {}
        }
    }
}

impl WorkloadContext<'_> {
    /// `node` must be running.
    pub(super) fn state_mut(&mut self, node: Address) -> &mut State {
        self.world.nodes.get_mut(node).expect("the node is running").state_mut()
    }
}

impl World {
    pub(super) fn rings(&self) -> &RingsNetwork {
        self.protocol.layer()
    }

    pub(super) fn is_suspended(&self, node: Address) -> bool {
        self.nodes.get(node).is_some_and(|node| node.rings().is_suspended())
    }
}
