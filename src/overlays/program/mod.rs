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
mod store;
mod watchdog;

use std::borrow::Borrow;
use std::mem;

pub(crate) use overlay::ProgramRing;
pub(crate) use sessions::Program;

use super::Watch;
use super::chord::inspect::ChordWorld;
use super::chord::node::{Chord, Rules, traffic};
use super::chord::{self, OnChord, RingChecker};
use super::storage::{self, Clients, Store};
use crate::base::{Result, Wide};
use crate::protocol::{Peer, Traffic};
use crate::sim::random::RunSeed;
use crate::sim::{self, Attendant, Hosted, Members, NodeStore, World};
use node::Node;
use step::{Command, ProgramNodes, Report};
use store::StoreChecker;

/// The world at time zero, whose nodes have been told their pointers.
fn world(
    setup: &chord::Setup<'_>,
    store: Option<&Store>,
    seed: RunSeed,
    watch: Watch,
) -> Box<dyn ChordWorld> {
    // A program knows a node by its id alone, so a pointer reaches a node that has returned.
    let engine = sim::Setup { same_address: true, ..setup.engine.clone() };
    let mut keys = store.map_or(Vec::new(), |store| store.keys::<Wide>(setup, seed));
    // A program has one value to a key.
    keys.dedup();
    let (mut starting, mut values) = (Vec::new(), None);
    let mut world = World::new(
        &engine,
        seed,
        watch.traces_lookups(),
        ProgramNodes::new(setup, store, seed),
        |start| {
            starting.extend(start.slots().map(|slot| start.placement.peer(slot)));
            values = store.map(|it| store::dealt(&keys, &start.placement, it.replicas.0 as usize));
            let nodes = chord::starting_nodes(setup, start, seed, Watch::Pointers);
            NodeStore::new(nodes.map(|node| node.map(Node::around)))
        },
        |world| {
            let clients = store.map(|store| {
                let mut clients = Clients::new(store, setup, seed, keys.clone());
                clients.tells_faults = true;
                Attendant::Workload(Box::new(StoreChecker(clients)))
            });
            [RingChecker::attend(setup, seed, world)].into_iter().chain(clients).collect()
        },
    );
    starting.iter().for_each(|&node| world.protocol.enrol(node));
    for node in starting {
        if let Some(fingers) = chord::fingers_of(&world, node.address()) {
            let values = values.as_mut().map(|all| mem::take(&mut all[node.address().slot()]));
            world.command(node.address(), traffic::STABILIZE, Command::Start { fingers, values });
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
        let of_a_store = self.has_store.then_some((storage::traffic::REPAIR, "store"));
        traffic::MAINTENANCE.into_iter().chain(of_a_store).collect()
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

    fn chord_report(report: &Report) -> Option<&chord::node::Report<Wide>> {
        if let Report::Chord(report) = report { Some(report) } else { None }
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
