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
}

/// Which of them a point's overlay has a use for. Every overlay has nodes and a deadline.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Takes {
    pub successors: bool,
    pub timeout: bool,
    pub retries: bool,
    /// `on_timeout` and `via_successors`.
    pub chords_routing: bool,
}

impl Takes {
    pub const ALL: Self =
        Self { successors: true, timeout: true, retries: true, chords_routing: true };
}

impl Document {
    pub(super) fn takes(&self) -> Takes {
        let overlay = self.build_overlay();
        let [successors, timeout, retries, chords_routing] =
            ["ring.successors", "routing.timeout", "routing.retries", "routing.on_timeout"]
                .map(|path| usage(&*overlay, path) == Usage::Taken);
        Takes { successors, timeout, retries, chords_routing }
    }

    /// Keeps the `defaults` of its `points`: each in its own section, if that reaches them all.
    pub(super) fn write_in(&mut self, defaults: Defaults, points: &[PlannedPoint]) {
        let takes = points[0].settings.takes();
        let undoes = |path: &str| ["ring", "ring.members", "routing"].contains(&path);
        self.defaults = defaults;
        if points.iter().all(|it| it.settings.takes() == takes) && !self.varied_paths().any(undoes)
        {
            self.fill(defaults, takes);
            self.defaults = Defaults::default();
        }
    }

    /// Gives each setting that is left out its default, if the overlay `takes` it.
    pub(super) fn fill(&mut self, defaults: Defaults, takes: Takes) {
        let Self { ring, routing, .. } = self;
        ring.nodes = ring.nodes.or(defaults.nodes.filter(|_| ring.members.is_none()));
        ring.successors.fill(defaults.successors.filter(|_| takes.successors));
        routing.timeout.fill(defaults.timeout.filter(|_| takes.timeout));
        routing.retries.fill(defaults.retries.filter(|_| takes.retries));
        routing.on_timeout.fill(defaults.on_timeout.filter(|_| takes.chords_routing));
        routing.deadline.fill(defaults.deadline);
        routing.via_successors.fill(defaults.via_successors.filter(|_| takes.chords_routing));
    }
}

impl Defaults {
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
        }
    }
}
