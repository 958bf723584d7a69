//! What a node's host does to it, whichever layers it has: it sets its clock.

use super::stream;
use crate::base::Time;
use crate::layers::rings_network::node::{RingsNetwork, Stacked, State};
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
}
