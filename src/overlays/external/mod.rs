//! A user's own Chord, in any language: a program that takes each step on its standard input.
//!
//! The pointers that it states are copied into a Chord node, so Chord's checkers, its search and its
//! explorer work as ever.

mod exchange;
mod node;
mod process;
mod program;
mod step;
mod validate;
mod watchdog;

use std::borrow::Borrow;

pub(crate) use program::Program;
pub(super) use validate::{ignored_fields, validate};

use super::chord::inspect::ChordWorld;
use super::chord::node::{Chord, Report, Rules, traffic};
use super::chord::{self, OnChord, RingChecker};
use crate::error::Result;
use crate::id::Wide;
use crate::protocol::{Peer, Traffic};
use crate::sim::random::RunSeed;
use crate::sim::{self, Members, NodeStore, Overlay, World};
use node::Node;
use step::{External, Start};

/// The world at time zero, whose nodes have been told their pointers.
pub(super) fn world(
    setup: &chord::Setup<'_>,
    seed: RunSeed,
    is_tracing: bool,
) -> Box<dyn ChordWorld> {
    let setup = &chord::Setup { keeps_predecessors: true, ..*setup };
    // A program knows a node by its id alone, so a pointer reaches a node that has returned.
    let engine = sim::Setup { same_address: true, ..setup.engine() };
    let mut starting = Vec::new();
    let mut world = World::new(
        &engine,
        seed,
        is_tracing,
        External::new(setup, seed),
        |start| {
            starting.extend(start.slots().map(|slot| start.placement.peer(slot)));
            let nodes = chord::starting_nodes(setup, start, seed);
            NodeStore::new(nodes.map(|node| node.map(Node::around)))
        },
        |world| vec![Box::new(RingChecker::new(setup, seed, world))],
    );
    starting.iter().for_each(|&node| world.protocol.enrol(node));
    for node in starting {
        if let Some(fingers) = chord::fingers_of(&world, node.address()) {
            world.command(node.address(), traffic::STABILIZE, Start { fingers });
        }
    }
    world
}

impl Overlay for External {
    const IS_FOREIGN: bool = true;
    const ABSENT_METRICS: &[&str] = &["timeouts", "owner_timeouts"];

    fn maintenance_traffic() -> Vec<(Traffic, &'static str)> {
        Chord::<Wide>::maintenance_traffic()
    }

    fn owner(members: &impl Members<Wide>, key: Wide) -> Peer<Wide> {
        Chord::owner(members, key)
    }

    fn joiner(&self, me: Peer<Wide>, _: Vec<Peer<Wide>>) -> Node {
        self.enrol(me);
        Node::joiner(me)
    }

    fn check(&self) -> Result<()> {
        Program::check()
    }
}

impl OnChord for External {
    fn chord_rules(&self) -> &Rules {
        &self.rules
    }

    fn chord_report(report: &Report<Wide>) -> Option<&Report<Wide>> {
        Some(report)
    }

    fn stated_fingers(node: &Node) -> Option<&[Option<Peer<Wide>>]> {
        Some(&node.fingers[..]).filter(|fingers| !fingers.is_empty())
    }
}

impl Borrow<chord::node::Node<Wide>> for Node {
    fn borrow(&self) -> &chord::node::Node<Wide> {
        &self.chord
    }
}
