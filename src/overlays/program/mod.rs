//! A user's own Chord, in any language: a program that takes each step on its standard input.
//!
//! The pointers that it states are copied into a Chord node, so Chord's checkers, its search and its
//! explorer work as ever.

mod exchange;
mod node;
mod overlay;
mod process;
mod sessions;
mod step;
mod watchdog;

use std::borrow::Borrow;

pub(crate) use overlay::ProgramRing;
pub(crate) use sessions::Program;

use super::Watch;
use super::chord::inspect::ChordWorld;
use super::chord::node::{Chord, Report, Rules, traffic};
use super::chord::{self, OnChord, RingChecker};
use crate::base::{Result, Wide};
use crate::protocol::{Peer, Traffic};
use crate::sim::random::RunSeed;
use crate::sim::{self, Hosted, Members, NodeStore, World};
use node::Node;
use step::{ProgramNodes, Start};

/// The world at time zero, whose nodes have been told their pointers.
fn world(setup: &chord::Setup<'_>, seed: RunSeed, watch: Watch) -> Box<dyn ChordWorld> {
    // A program knows a node by its id alone, so a pointer reaches a node that has returned.
    let engine = sim::Setup { same_address: true, ..setup.engine.clone() };
    let mut starting = Vec::new();
    let mut world = World::new(
        &engine,
        seed,
        watch.traces_lookups(),
        ProgramNodes::new(setup, seed),
        |start| {
            starting.extend(start.slots().map(|slot| start.placement.peer(slot)));
            let nodes = chord::starting_nodes(setup, start, seed, Watch::Pointers);
            NodeStore::new(nodes.map(|node| node.map(Node::around)))
        },
        |world| vec![RingChecker::attend(setup, seed, world)],
    );
    starting.iter().for_each(|&node| world.protocol.enrol(node));
    for node in starting {
        if let Some(fingers) = chord::fingers_of(&world, node.address()) {
            world.command(node.address(), traffic::STABILIZE, Start { fingers });
        }
    }
    world
}

impl Hosted for ProgramNodes {
    const MIXES_TOKENS_UP: bool = true;
    const ABSENT_METRICS: &[&str] = &["timeouts", "owner_timeouts"];

    fn comes_to_rest(&self) -> bool {
        false
    }

    fn maintenance_traffic(&self) -> Vec<(Traffic, &'static str)> {
        traffic::MAINTENANCE.to_vec()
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

impl OnChord for ProgramNodes {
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
