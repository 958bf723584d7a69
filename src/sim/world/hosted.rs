//! What the engine needs of a protocol besides its nodes' rules. All of this may see the membership.

use crate::base::Result;
use crate::protocol::{Peer, Protocol, Traffic};
use crate::sim::{Members, Oracle};

pub(crate) trait Hosted: Protocol {
    /// Whether a node may try to cancel a timer by a token that is another's.
    const MIXES_TOKENS_UP: bool = false;

    /// Those of the engine's metrics that say nothing of it.
    const ABSENT_METRICS: &[&str] = &[];

    /// What is likely to have happened if messages multiply, and the remedy.
    const CAUSE_OF_STORMS: Option<[&str; 2]> = None;

    /// The classes of messages that count as maintenance, besides joining and leaving. Each has
    /// the metric `maintenance.messages.NAME`.
    fn maintenance_traffic(&self) -> Vec<(Traffic, &'static str)>;

    /// The node that a lookup of `key` has to find.
    fn owner(members: &impl Members<Self::Id>, key: Self::Id) -> Peer<Self::Id>;

    /// The same question, for an overlay that can answer it without a search.
    fn is_owner(oracle: &Oracle<Self::Id>, node: Peer<Self::Id>, key: Self::Id) -> bool {
        Self::owner(oracle, key) == node
    }

    /// How many random members a new node is told of, as from a list of known hosts.
    fn acquaintances(&self) -> usize {
        0
    }

    /// A node that has yet to join.
    fn joiner(&self, me: Peer<Self::Id>, acquaintances: Vec<Peer<Self::Id>>) -> Self::Node;

    /// Fetches what a node keeps outside its own row, shortly before its step. `coming` gives the node,
    /// with its message unless it is to run a task.
    #[inline(always)]
    fn prefetch<'a>(
        &self,
        _coming: impl FnOnce() -> Option<(&'a Self::Node, Option<&'a Self::Message>)>,
    ) {
    }

    /// Whether random lookups may start on a `machine`.
    #[inline]
    fn has_users(&self, _machine: impl Fn() -> u32) -> bool {
        true
    }

    /// False for a user's code, which the engine must then stop by itself.
    fn comes_to_rest(&self) -> bool {
        true
    }

    /// Fails if the run must not go on.
    fn check(&self) -> Result<()> {
        Ok(())
    }
}
