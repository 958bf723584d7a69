//! What a monitor saw.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use super::{Invariant, Snapshot};
use crate::id::{Id, Space};
use crate::node::Peer;
use crate::time::Time;

const MOST_NODES_SHOWN: usize = 12;

/// A broken invariant, or a broken assumption of the protocol.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Finding {
    /// `None` when the faults are to blame, and not the protocol.
    pub invariant: Option<Invariant>,
    pub at_s: f64,
    pub what: String,
    pub nodes: Vec<Listing>,
}

/// A node and its successor list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Listing {
    pub id: String,
    pub successors: Vec<String>,
    /// The entries that are not live members.
    pub dead: Vec<String>,
}

impl Finding {
    pub(super) fn new(invariant: Option<Invariant>, at: Time, what: impl Into<String>) -> Self {
        Self { invariant, at_s: at.secs(), what: what.into(), nodes: Vec::new() }
    }

    /// Adds the lists of the first few of `members`.
    pub(super) fn showing<I: Id>(
        mut self,
        snapshot: &Snapshot<'_, I>,
        members: &[usize],
        space: Space,
    ) -> Self {
        let spell = |peer: &Peer<I>| space.spell(space.plain(peer.id()));
        for &member in members.iter().take(MOST_NODES_SHOWN) {
            let (owner, list) = snapshot.members[member];
            let dead = list.iter().filter(|&&entry| !snapshot.is_live(entry)).map(spell).collect();
            let successors = list.iter().map(spell).collect();
            self.nodes.push(Listing { id: spell(&owner), successors, dead });
        }
        self
    }
}

impl Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let subject = self.invariant.map_or_else(|| "an assumption".to_owned(), Invariant::name);
        write!(f, "{subject} broke at {} s: {}", self.at_s, self.what)?;
        self.nodes.iter().try_for_each(|listing| write!(f, "\n  {listing}"))
    }
}

impl Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mark =
            |id: &String| if self.dead.contains(id) { format!("{id} (dead)") } else { id.clone() };
        let entries: Vec<_> = self.successors.iter().map(mark).collect();
        write!(f, "{} -> [{}]", self.id, entries.join(", "))
    }
}
