//! What a script can have a node do with topics.

use serde::{Deserialize, Serialize};

use super::Topics;
use crate::base::{Invalid, PlainId, Time, require};
use crate::layers::rings_network::Setup;

/// A topic is named by its key, which is that of its first replica.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Action {
    Write {
        id: PlainId,
        topic: PlainId,
        value: u32,
    },
    Extend {
        id: PlainId,
        topic: PlainId,
        values: Vec<u32>,
        lifetime: Time,
    },
    Overwrite {
        id: PlainId,
        topic: PlainId,
        values: Vec<u32>,
    },
    Remove {
        id: PlainId,
        topic: PlainId,
        value: u32,
    },
    Read {
        id: PlainId,
        topic: PlainId,
    },
    Repair {
        id: PlainId,
    },
    /// Puts the node's clock this far ahead of the simulation's.
    SetClock {
        id: PlainId,
        ahead: Time,
    },
}

impl Action {
    /// The node that does it.
    pub fn actor(&self) -> PlainId {
        let (Self::Write { id, .. }
        | Self::Extend { id, .. }
        | Self::Overwrite { id, .. }
        | Self::Remove { id, .. }
        | Self::Read { id, .. }
        | Self::Repair { id }
        | Self::SetClock { id, .. }) = *self;
        id
    }

    pub fn validate(&self, setup: &Setup<'_>, path: &str) -> Result<(), Invalid> {
        let topics: Option<&Topics> = setup.rings.topics.as_ref();
        require!(topics.is_some(), path, "this needs a `rings.topics` section, even an empty one");
        if let (Self::Extend { lifetime, .. }, Some(topics)) = (self, topics) {
            topics.validate_lifetime(*lifetime, path)?;
        }
        match *self {
            Self::Write { topic, .. }
            | Self::Extend { topic, .. }
            | Self::Overwrite { topic, .. }
            | Self::Remove { topic, .. }
            | Self::Read { topic, .. } => setup.ids.validate_id(topic, || path.to_owned()),
            Self::Repair { .. } | Self::SetClock { .. } => Ok(()),
        }
    }
}
