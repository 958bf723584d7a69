//! What a script, or a search, can ask of the inbox.

use serde::{Deserialize, Serialize};

use crate::base::{Invalid, PlainId, require};
use crate::layers::rings_network::Setup;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Action {
    /// A message for a peer that is offline reaches the node responsible for it.
    Mail {
        to: PlainId,
    },
    /// The node makes one repair pass.
    Pass(PlainId),
    /// The node probes its chain neighbors.
    Probe(PlainId),
    OpenGate(PlainId),
}

impl Action {
    pub(super) fn id(self) -> PlainId {
        let (Self::Mail { to: id } | Self::Pass(id) | Self::Probe(id) | Self::OpenGate(id)) = self;
        id
    }

    /// The member that must be there for it.
    pub fn actor(self) -> Option<PlainId> {
        (!matches!(self, Self::Mail { .. })).then(|| self.id())
    }

    pub(crate) fn validate(self, setup: &Setup<'_>, path: &str) -> Result<(), Invalid> {
        require!(setup.rings.inbox.is_some(), path, "this needs a `rings.inbox` section");
        setup.ids.validate_id(self.id(), || path.to_owned())
    }
}
