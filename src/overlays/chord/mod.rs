//! Chord: its node, its starting tables, its checkers and its settings.
//!
//! The papers that the comments cite:
//!
//! - Stoica et al. 2001, *Chord: A Scalable Peer-to-peer Lookup Service for Internet Applications*
//! - Stoica et al. 2003, *Chord: A Scalable Peer-to-peer Lookup Protocol for Internet Applications*
//! - Zave 2012, *Using Lightweight Modeling to Understand Chord*
//! - Zave 2017, *Reasoning about Identifier Spaces: How to Make Chord Correct*

mod checker;
mod forecast;
pub(crate) mod inspect;
mod metrics;
pub(crate) mod node;
mod overlay;
mod ring;
mod script;
mod search;
pub(crate) mod settings;
mod start;

pub(crate) use checker::RingChecker;
pub(crate) use metrics::{DEAD_FINGERS, METRICS, STALE_FINGERS};
pub(crate) use ring::{OnChord, fingers_of};
pub(crate) use script::{Action, MESSAGE_NAMES};
pub(crate) use settings::{Settings, Setup};
pub(crate) use start::starting_nodes;

use crate::base::Id;
use crate::protocol::{Peer, Traffic};
use crate::sim::{Hosted, Members, Oracle};
use node::{Chord, Node, Table, maintenance, traffic};

impl<I: Id> Hosted for Chord<I> {
    const CAUSE_OF_STORMS: Option<[&str; 2]> = Some([
        "a recursive lookup that is rerouted round a live node goes on in two copies",
        "raise `routing.timeout` above the round trip",
    ]);

    #[inline(always)]
    fn prefetch<'a>(
        &self,
        coming: impl FnOnce() -> Option<(&'a Self::Node, Option<&'a Self::Message>)>,
    ) {
        if self.rules.reads_outside_rows
            && let Some((node, _)) = coming()
        {
            node.prefetch();
        }
    }

    fn maintenance_traffic(&self) -> Vec<(Traffic, &'static str)> {
        traffic::MAINTENANCE.to_vec()
    }

    /// Stoica et al. 2003, Section IV-B: a key belongs to its successor.
    fn owner(members: &impl Members<I>, key: I) -> Peer<I> {
        members.at_or_after(key)
    }

    #[inline]
    fn is_owner(oracle: &Oracle<I>, node: Peer<I>, key: I) -> bool {
        oracle.is_at_or_after(node, key)
    }

    fn acquaintances(&self) -> usize {
        self.rules.maintenance.as_ref().map_or(0, maintenance::Rules::acquaintances)
    }

    fn joiner(&self, me: Peer<I>, acquaintances: Vec<Peer<I>>) -> Node<I> {
        Node::new(Table::new(me, &[], &[]), Some(maintenance::State::new(None, acquaintances)))
    }
}
