//! A scenario's `rings` section.

use std::ops::Deref;

use serde::{Deserialize, Serialize};

use super::LayerAction;
use super::checkers::delivery::Delivery;
use super::checkers::inbox::Inbox;
use super::checkers::links::Links;
use super::checkers::topics::Topics;
use super::node::ranges::Ranges;
use crate::base::{Invalid, Time, is_default, require};
use crate::layers::stack::LayerSettings;
use crate::overlays::chord;
use crate::overlays::chord::node::lookup::{Routing, Style};
use crate::overlays::chord::node::maintenance::{FingerMode, Protocol};
use crate::sim::ScriptStep;

/// What any layer adds to a node, which has the widest ids.
const BYTES_PER_NODE: f64 = 2_500.0;
/// What links, or ranges, keep for each node that a node knows.
const BYTES_PER_PEER: f64 = 120.0;

/// A layer is on if its section is there.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Rings {
    /// The most that two nodes' clocks differ by.
    #[serde(skip_serializing_if = "is_default")]
    pub clock_skew: Time,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub links: Option<Links>,
    /// Messages to send over the links, to see what becomes of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delivery: Option<Delivery>,
    /// It is `maintenance.fingers` that switches this layer on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ranges: Option<Ranges>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub topics: Option<Topics>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inbox: Option<Inbox>,
}

impl Rings {
    /// Whether a scenario with Chord's settings and this `script` speaks of the layers at all.
    pub fn is_wanted(&self, chord: &chord::Settings, script: &[ScriptStep]) -> bool {
        let has_ranges =
            chord.maintenance.as_ref().is_some_and(|it| it.fingers == FingerMode::Ranges);
        has_ranges || !is_default(self) || script.iter().any(|step| self.takes(&step.action))
    }

    /// Over links, lookups are recursive and requests wait for the liveness deadline.
    pub fn impose(&self, routing: &mut Routing) {
        if let Some(links) = &self.links {
            routing.style = Style::Recursive;
            if routing.timeout == Routing::default().timeout {
                routing.timeout = links.liveness.into();
            }
        }
    }
}

/// Chord's sections, which it dereferences to, and the layers'.
#[derive(Clone, Copy)]
pub(crate) struct Setup<'a> {
    pub chord: chord::Setup<'a>,
    pub rings: &'a Rings,
}

impl<'a> Deref for Setup<'a> {
    type Target = chord::Setup<'a>;

    fn deref(&self) -> &Self::Target {
        &self.chord
    }
}

impl Setup<'_> {
    pub fn has_layers(&self) -> bool {
        let Rings { links, delivery, topics, inbox, .. } = self.rings;
        links.is_some()
            || delivery.is_some()
            || topics.is_some()
            || inbox.is_some()
            || self.ranges().is_some()
    }

    /// The settings of finger convergence, if it is on.
    pub(super) fn ranges(&self) -> Option<Ranges> {
        let is_on = self.maintenance?.fingers == FingerMode::Ranges;
        is_on.then(|| self.rings.ranges.clone().unwrap_or_default())
    }

    /// About how many bytes the layers add to a run.
    pub fn memory(&self) -> f64 {
        let nodes = if self.has_layers() { self.ids.size() as f64 } else { 0.0 };
        let peers = libm::log2(nodes.max(1.0)) + self.ring.list_length() as f64;
        let layers = u8::from(self.rings.links.is_some()) + u8::from(self.ranges().is_some());
        nodes * (BYTES_PER_NODE + f64::from(layers) * peers * BYTES_PER_PEER)
            + self.rings.topics.as_ref().map_or(0.0, |topics| topics.memory(self))
            + self.rings.inbox.as_ref().map_or(0.0, |inbox| inbox.memory(self))
    }

    /// Links are a transport with a model of its own.
    fn validate_transport(&self) -> Result<(), Invalid> {
        require!(
            self.routing.timeout_round_trips.is_none(),
            "routing.timeout_round_trips",
            "over links, a request waits for `rings.links.liveness`"
        );
        require!(
            self.network.obstacle().is_none(),
            self.network.obstacle().unwrap_or_default(),
            "over links, `handshake_failure` and `leaves` say which machines cannot talk"
        );
        require!(
            self.faults.dead_fingers.0 == 0.0,
            "faults.dead_fingers",
            "a link is to a node, so only `faults.crashed` can leave fingers dead over links"
        );
        Ok(())
    }

    /// Chord's sections have been checked, each by itself.
    pub fn validate(&self) -> Result<(), Invalid> {
        require!(
            !self.has_layers()
                || self.maintenance.is_some_and(|it| it.protocol == Protocol::Zave2017),
            if self.maintenance.is_some() { "maintenance.protocol" } else { "rings" },
            "the Rings layers need a `maintenance` section with `protocol: Zave2017`"
        );
        require!(
            !(self.has_layers() && self.same_address),
            "churn.same_address",
            "the Rings layers know a node's lives apart by their addresses"
        );
        require!(
            self.ranges().is_none() || self.ring.slots().are_plain(),
            "maintenance.fingers",
            "`Ranges` proves the fingers of base 2, each the first node of its interval"
        );
        if self.rings.links.is_some() {
            self.validate_transport()?;
        }
        self.rings.links.iter().try_for_each(|links| links.validate(self))?;
        self.rings.delivery.iter().try_for_each(|delivery| delivery.validate(self))?;
        self.ranges().iter().try_for_each(|ranges| ranges.validate(self))?;
        self.rings.topics.iter().try_for_each(|topics| topics.validate(self))?;
        self.rings.inbox.iter().try_for_each(|inbox| inbox.validate(self))?;
        for (position, step) in self.script.iter().enumerate() {
            let path = format!("script.{position}.action");
            step.action
                .of_overlay::<LayerAction>()
                .map_or(Ok(()), |it| it.validate(self, &path))?;
        }
        Ok(())
    }
}
