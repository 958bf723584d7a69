//! What a script, or a search, can ask of the inbox.

use serde::{Deserialize, Serialize};

use crate::error::{Invalid, require};
use crate::id::{Id, PlainId};
use crate::node::rings::inbox::{Custody, State};
use crate::sim::Setup;
use crate::sim::world::World;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Action {
    /// A message for a peer that is offline reaches the node responsible for it.
    Mail {
        to: PlainId,
    },
    /// The node makes one repair pass.
    Pass(PlainId),
    /// The node probes its chain neighbours.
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

    pub(in crate::sim) fn validate(self, setup: &Setup<'_>, path: &str) -> Result<(), Invalid> {
        require!(setup.rings.inbox.is_some(), path, "this needs a `rings.inbox` section");
        setup.ring.validate_id(self.id(), || path.to_owned())
    }
}

/// Mail is for the id just before a member, so that any join into that gap changes its owner.
pub(super) fn moves<I: Id>(world: &World<I>) -> impl Iterator<Item = Action> {
    let (space, oracle) = (world.space, &world.host.oracle);
    oracle.members().flat_map(move |member| {
        let (id, before) = (space.plain(member.id()), member.id().minus(space.reach(0)));
        let mail =
            oracle.member(before).is_none().then(|| Action::Mail { to: space.plain(before) });
        let own = match world.inbox_at(member.address()).map(State::custody) {
            Some(Custody::Holds) => Some(Action::Probe(id)),
            Some(Custody::NotYet) => Some(Action::OpenGate(id)),
            _ => None,
        };
        [mail, Some(Action::Pass(id)), own].into_iter().flatten()
    })
}
