//! The Rings Network: links, finger convergence, topics and an inbox, as layers round `Zave2017`.

mod checkers;
mod node;
mod script;
mod settings;

pub(super) use checkers::METRICS;
pub(crate) use checkers::inbox::Action as InboxAction;
pub(crate) use checkers::links::Action as LinkAction;
pub(crate) use checkers::topics::Action as TopicAction;
pub(super) use node::MESSAGE_NAMES;
pub(crate) use script::LayerAction;
pub(crate) use settings::{Rings, Setup};

use super::chord::inspect::ChordWorld;
use super::chord::node::{Chord, Report, Rules};
use super::chord::{self, OnChord};
use crate::id::Wide;
use crate::protocol::{self, Address, Traffic};
use crate::sim::random::RunSeed;
use crate::sim::start::Placement;
use crate::sim::{self, Members, NodeStore, Oracle, Overlay};
use checkers::links::Links;
use node::{Node, RingsNetwork, traffic};

/// The layers' own state dwarfs their ids, so they are compiled for the widest alone.
type Key = Wide;
type Peer = protocol::Peer<Key>;
type World = sim::World<RingsNetwork>;
type CheckerContext<'a> = sim::CheckerContext<'a, RingsNetwork>;

/// A world of nodes with the layers that `setup` switches on, at time zero.
pub(super) fn world(setup: &Setup<'_>, seed: RunSeed, is_tracing: bool) -> Box<dyn ChordWorld> {
    let (chord, Rings { links, topics, inbox, .. }) = (setup.in_force(), setup.rings);
    // Tables may name the crashed nodes too.
    let ids = Placement::new(&setup.ids(), seed).ids;
    let protocol = RingsNetwork {
        chord: Chord::new(chord.rules()),
        links: links.as_ref().map(Links::rules),
        ranges: setup.ranges(),
        topics: topics.as_ref().map(|topics| topics.rules(setup.ids().space())),
        inbox: inbox.as_ref().zip(setup.maintenance).map(|(inbox, it)| inbox.rules(it)),
        ids: ids.iter().enumerate().map(|(slot, &id)| (Address::first(slot), id)).collect(),
        has_ended: false,
    };
    World::new(
        &chord.engine(),
        seed,
        is_tracing,
        protocol,
        |start| {
            NodeStore::new(
                chord::starting_nodes(&chord, start, seed).map(|it| it.map(Node::around)),
            )
        },
        |world| checkers::all(setup, seed, world),
    )
}

impl Overlay for RingsNetwork {
    const CAUSE_OF_STORMS: Option<[&str; 2]> = Chord::<Key>::CAUSE_OF_STORMS;

    fn maintenance_traffic() -> Vec<(Traffic, &'static str)> {
        let own = [
            (traffic::TOPIC_REPAIR, "topic_repair"),
            (traffic::INBOX_REPAIR, "inbox_repair"),
            (traffic::INBOX_VIEWS, "inbox_views"),
            (traffic::INBOX_PROBES, "inbox_probes"),
        ];
        [&Chord::<Key>::maintenance_traffic(), &own[..]].concat()
    }

    fn owner(members: &impl Members<Key>, key: Key) -> Peer {
        Chord::owner(members, key)
    }

    fn is_owner(oracle: &Oracle<Key>, node: Peer, key: Key) -> bool {
        Chord::is_owner(oracle, node, key)
    }

    fn acquaintances(&self) -> usize {
        self.chord.acquaintances()
    }

    fn joiner(&self, me: Peer, acquaintances: Vec<Peer>) -> Node {
        Node::around(self.chord.joiner(me, acquaintances))
    }
}

impl OnChord for RingsNetwork {
    fn chord_rules(&self) -> &Rules {
        &self.chord.rules
    }

    fn chord_report(report: &node::Report) -> Option<&Report<Key>> {
        if let node::Report::Chord(report) = report { Some(report) } else { None }
    }
}
