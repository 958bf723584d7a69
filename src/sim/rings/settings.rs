//! A scenario's `rings` section.

use serde::{Deserialize, Serialize};

use super::delivery::Delivery;
use super::inbox::Inbox;
use super::links::Links;
use super::topics::Topics;
use crate::error::{Invalid, require};
use crate::id::PlainId;
use crate::node::lookup::{Routing, Style};
use crate::node::rings;
use crate::node::rings::ranges::Ranges;
use crate::node::upkeep::{FingerUpkeep, Protocol};
use crate::sim::Setup;
use crate::time::Time;
use crate::value::is_default;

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
    /// Every starting node that is named, with its path.
    pub fn named_nodes(&self) -> impl Iterator<Item = (String, PlainId)> {
        self.links.iter().flat_map(Links::named_nodes)
    }
}

impl Setup<'_> {
    pub(in crate::sim) fn has_layers(&self) -> bool {
        let Rings { clock_skew, ranges, .. } = self.rings.clone();
        *self.rings != Rings { clock_skew, ranges, ..Rings::default() } || self.ranges().is_some()
    }

    /// The settings of finger convergence, if it is on.
    pub(super) fn ranges(&self) -> Option<Ranges> {
        let is_on = self.maintenance?.fingers == FingerUpkeep::Ranges;
        is_on.then(|| self.rings.ranges.clone().unwrap_or_default())
    }

    /// Over links, lookups are recursive and requests wait for the liveness deadline.
    pub fn routing_in_force(&self) -> Routing {
        let routing = self.routing.clone();
        match &self.rings.links {
            Some(links) => Routing { style: Style::Recursive, timeout: links.liveness, ..routing },
            None => routing,
        }
    }

    pub(in crate::sim) fn rings_rules(&self) -> Option<rings::Rules> {
        let maintenance = self.maintenance.filter(|_| self.has_layers())?;
        Some(rings::Rules {
            has_ended: false,
            links: self.rings.links.as_ref().map(Links::rules),
            ranges: self.ranges(),
            topics: self.rings.topics.as_ref().map(|topics| topics.rules(self.ring.space())),
            inbox: self.rings.inbox.as_ref().map(|inbox| inbox.rules(maintenance)),
        })
    }

    pub(in crate::sim) fn validate_rings(&self) -> Result<(), Invalid> {
        require!(
            !self.has_layers()
                || self.maintenance.is_some_and(|upkeep| upkeep.protocol == Protocol::Zave2017),
            if self.maintenance.is_some() { "maintenance.protocol" } else { "rings" },
            "the Rings layers need a `maintenance` section with `protocol: Zave2017`"
        );
        self.rings.links.iter().try_for_each(|links| links.validate(self))?;
        self.rings.delivery.iter().try_for_each(|delivery| delivery.validate(self))?;
        self.ranges().iter().try_for_each(|ranges| ranges.validate(self))?;
        self.rings.topics.iter().try_for_each(|topics| topics.validate(self))?;
        self.rings.inbox.iter().try_for_each(|inbox| inbox.validate(self))?;
        Ok(())
    }
}
