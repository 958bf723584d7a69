//! Chord with a layer on top, which reads the node's pointers and has it look keys up.
//!
//! Chord runs unchanged inside, so its checkers, its search and its explorer work as ever.

mod node;

pub(crate) use node::{Event, Layer, LayerContext, Layered, Message, Node, Report, Timer};

use super::chord::node::{self as chord_node, Chord, Rules};
use super::chord::{self, OnChord, RingChecker};
use crate::protocol::{Peer, Traffic};
use crate::sim::random::RunSeed;
use crate::sim::{self, Checker, Members, NodeStore, Oracle, Overlay, World};

/// The world at time zero. `state_at` gives the layer's state for a slot of the starting ring.
pub(super) fn world<L: Layer>(
    setup: &chord::Setup<'_>,
    engine: &sim::Setup<'_>,
    seed: RunSeed,
    is_tracing: bool,
    layer: L,
    mut state_at: impl FnMut(usize) -> L::State,
    checker: impl Checker<Layered<L>>,
) -> Box<World<Layered<L>>> {
    let around = |(slot, chord): (usize, Option<_>)| Some(Node::new(chord?, state_at(slot)));
    World::new(
        engine,
        seed,
        is_tracing,
        Layered { chord: Chord::new(setup.rules()), layer },
        |start| NodeStore::new(chord::starting_nodes(setup, start, seed).enumerate().map(around)),
        |world| vec![Box::new(RingChecker::new(setup, seed, world)), Box::new(checker)],
    )
}

impl<L: Layer> Overlay for Layered<L> {
    const IS_FOREIGN: bool = L::IS_FOREIGN;
    const CAUSE_OF_STORMS: Option<[&str; 2]> = Chord::<L::Id>::CAUSE_OF_STORMS;

    fn maintenance_traffic() -> Vec<(Traffic, &'static str)> {
        [&Chord::<L::Id>::maintenance_traffic(), L::MAINTENANCE_TRAFFIC].concat()
    }

    fn owner(members: &impl Members<L::Id>, key: L::Id) -> Peer<L::Id> {
        Chord::owner(members, key)
    }

    fn is_owner(oracle: &Oracle<L::Id>, node: Peer<L::Id>, key: L::Id) -> bool {
        Chord::is_owner(oracle, node, key)
    }

    fn acquaintances(&self) -> usize {
        self.chord.acquaintances()
    }

    fn joiner(&self, me: Peer<L::Id>, acquaintances: Vec<Peer<L::Id>>) -> Node<L> {
        Node::new(self.chord.joiner(me, acquaintances), self.layer.joiner(me))
    }
}

impl<L: Layer> OnChord for Layered<L> {
    fn chord_rules(&self) -> &Rules {
        &self.chord.rules
    }

    fn chord_report(report: &Report<L>) -> Option<&chord_node::Report<L::Id>> {
        if let Report::Chord(report) = report { Some(report) } else { None }
    }
}
