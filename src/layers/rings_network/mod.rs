//! The Rings Network: links, finger convergence, topics and an inbox, as layers round `Zave2017`.

mod checkers;
mod node;
mod script;
mod settings;

pub(crate) use checkers::METRICS;
pub(crate) use checkers::inbox::Action as InboxAction;
pub(crate) use checkers::links::Action as LinkAction;
pub(crate) use checkers::topics::Action as TopicAction;
pub(crate) use script::LayerAction;
pub(crate) use settings::Rings;
use settings::Setup;

use super::stack::{Builder, LayerSettings, Stack};
use crate::base::{Invalid, PlainId, Wide};
use crate::overlays::{Usage, chord};
use crate::protocol::{self, Address};
use crate::sim::search::Profile;
use crate::sim::start::Placement;
use crate::sim::{self, Action};
use checkers::links::Links;
use node::RingsNetwork;

/// Over links a timeout outlasts a round, and giving up on a handshake takes six.
const SLOWDOWN_OVER_LINKS: usize = 6;

/// The layers' own state dwarfs their ids, so they are compiled for the widest alone.
type Key = Wide;
type Peer = protocol::Peer<Key>;
type World = sim::World<Stack<Key>>;
type CheckerContext<'a> = sim::CheckerContext<'a, Stack<Key>>;
type WorkloadContext<'a> = sim::WorkloadContext<'a, Stack<Key>>;
type Happening<'a> = sim::Happening<'a, Stack<Key>>;

impl LayerSettings for Rings {
    fn usage(&self, path: &str) -> Option<Usage> {
        match path {
            "rings" => Some(Usage::Taken),
            "routing.style" | "routing.timeout" if self.links.is_some() => Some(Usage::Superseded),
            _ => None,
        }
    }

    fn message_names(&self) -> Vec<&'static str> {
        node::MESSAGE_NAMES.concat()
    }

    fn complete(&self, setup: &mut sim::Setup<'_>) {
        setup.maintenance.iter_mut().for_each(|it| it.skips_missed_rounds = true);
    }

    fn validate(&self, setup: &chord::Setup<'_>, _: u64) -> Result<(), Invalid> {
        Setup { chord: *setup, rings: self }.validate()
    }

    fn takes(&self, action: &Action) -> bool {
        action.of_overlay::<LayerAction>().is_some()
    }

    fn named_nodes(&self) -> Vec<(String, PlainId)> {
        self.links.iter().flat_map(Links::named_nodes).collect()
    }

    fn memory(&self, setup: &chord::Setup<'_>) -> f64 {
        Setup { chord: *setup, rings: self }.memory()
    }

    fn describe_to(&self, profile: &mut Profile) {
        profile.has_moves |= *self != Self::default();
        if self.links.is_some() {
            profile.slowdown = SLOWDOWN_OVER_LINKS;
        }
    }

    fn add_to_wide(&self, stack: &mut Builder<'_, Key>) {
        let (setup, Self { links, topics, inbox, .. }) =
            (&Setup { chord: stack.setup, rings: self }, self);
        if !setup.has_layers() {
            return;
        }
        // Tables may name the crashed nodes too.
        let ids = Placement::new(&setup.ids, stack.seed).ids;
        let rules = RingsNetwork {
            links: links.as_ref().map(Links::rules),
            ranges: setup.ranges(),
            topics: topics.as_ref().map(|topics| topics.rules(setup.ids.space())),
            inbox: inbox.as_ref().zip(setup.maintenance).map(|(inbox, it)| inbox.rules(it)),
            ids: ids.iter().enumerate().map(|(slot, &id)| (Address::first(slot), id)).collect(),
            has_ended: false,
        };
        // Each layer's checker gives a node that layer's state, before its first step.
        stack.add(rules, |_| node::State::default());
        checkers::add_all(setup, stack);
    }
}
