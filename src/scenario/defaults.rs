//! A scenario's `defaults`: the values that its points take for the settings that they leave out.
//!
//! Fitting gives these, and so does the migration of format 1. They end up in their own sections,
//! unless a sweep would undo that there, or some overlay of the scenario would refuse them.

use serde::{Deserialize, Serialize};

use super::document::Document;
use super::sweep::PlannedPoint;
use super::usage::usage;
use crate::base::{Count, Time};
use crate::overlays::Usage;
use crate::overlays::chord::node::lookup::OnTimeout;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Defaults {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nodes: Option<Count>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub successors: Option<Count>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retries: Option<Count>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub on_timeout: Option<OnTimeout>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deadline: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub via_successors: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub queue_bytes: Option<Count>,
}

impl Document {
    /// Whether its overlay has a use for the field at `path`.
    pub(super) fn takes(&self, path: &str) -> bool {
        usage(&*self.build_overlay(), path) == Usage::Taken
    }

    /// Keeps the `defaults` of its `points`: each in its own section, if that reaches them all.
    pub(super) fn write_in(&mut self, defaults: Defaults, points: &[PlannedPoint]) {
        let usual_of = |it: &PlannedPoint| Defaults::usual().taken_by(&it.settings);
        let undoes = |path: &str| ["ring", "ring.members", "routing"].contains(&path);
        self.defaults = defaults;
        if points.iter().all(|it| usual_of(it) == usual_of(&points[0]))
            && !self.varied_paths().any(undoes)
        {
            // A point with no uplink would refuse a queue.
            self.fill_with(Defaults {
                queue_bytes: None,
                ..defaults.taken_by(&points[0].settings)
            });
            self.defaults = Defaults { queue_bytes: defaults.queue_bytes, ..Defaults::default() };
        }
    }

    /// Gives each setting that is left out its default, if the overlay takes it.
    pub(super) fn fill(&mut self, defaults: Defaults) {
        self.fill_with(defaults.taken_by(self));
    }

    fn fill_with(&mut self, defaults: Defaults) {
        let Self { ring, routing, network, .. } = self;
        network.queue_bytes.fill(defaults.queue_bytes.filter(|_| network.uplink.is_some()));
        ring.nodes = ring.nodes.or(defaults.nodes.filter(|_| ring.members.is_none()));
        ring.successors.fill(defaults.successors);
        routing.timeout.fill(defaults.timeout);
        routing.retries.fill(defaults.retries);
        routing.on_timeout.fill(defaults.on_timeout);
        routing.deadline.fill(defaults.deadline);
        routing.via_successors.fill(defaults.via_successors);
    }
}

impl Defaults {
    fn taken_by(self, settings: &Document) -> Self {
        Self {
            successors: self.successors.filter(|_| settings.takes("ring.successors")),
            timeout: self.timeout.filter(|_| settings.takes("routing.timeout")),
            retries: self.retries.filter(|_| settings.takes("routing.retries")),
            on_timeout: self.on_timeout.filter(|_| settings.takes("routing.on_timeout")),
            via_successors: self
                .via_successors
                .filter(|_| settings.takes("routing.via_successors")),
            ..self
        }
    }

    /// What each setting is where nothing calls for more.
    pub(super) fn usual() -> Self {
        let Document { ring, routing, .. } = Document::default();
        Self {
            nodes: Some(Count(ring.ids().machines() as u64)),
            successors: Some(*ring.successors),
            timeout: Some(*routing.timeout),
            retries: Some(*routing.retries),
            on_timeout: Some(*routing.on_timeout),
            deadline: Some(*routing.deadline),
            via_successors: Some(*routing.via_successors),
            queue_bytes: None,
        }
    }
}
