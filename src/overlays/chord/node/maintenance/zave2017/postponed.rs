//! For a wrapper whose transport has to connect first: going on with a query that had to wait.

use super::{Maintainer, Query, QueryKind, Zave2017};
use crate::base::Id;
use crate::overlays::chord::node::Chord;
use crate::protocol::{Context, Peer};

impl<I: Id> Query<I> {
    pub fn is_to_successor(&self) -> bool {
        self.kind == QueryKind::FromSuccessor
    }
}

impl<I: Id, C: Context<Chord<I>>> Zave2017<'_, '_, I, C> {
    /// Treats `peer` as it would the successor's predecessor.
    pub fn try_if_closer(&mut self, peer: Peer<I>) {
        if self.step.successor().is_some_and(|successor| peer.is_between(self.step.me(), successor))
        {
            self.stabilize_from_predecessor(peer, 0);
        }
    }

    /// The query's target is connected now.
    pub fn resume(&mut self, query: Query<I>) {
        if self.is_still_wanted(query) {
            self.query(query);
        }
    }

    /// There will be no connection. That is silence if `is_dead`, and else the next round tries again.
    pub fn abandon(&mut self, query: Query<I>, is_dead: bool) {
        match (query.kind, query.asked) {
            _ if !self.is_still_wanted(query) => {}
            (QueryKind::Join, _) => self.step.end_join(false),
            (QueryKind::FromSuccessor, Some(successor)) if is_dead => {
                self.step.take_for_dead(successor);
                self.drop_successor();
                self.stabilize(query.random);
            }
            (QueryKind::FromSuccessor, _) => {}
            (QueryKind::FromPredecessor, _) => self.step.notify_successor(),
        }
    }

    /// Another query may have begun meanwhile, or changed the list.
    fn is_still_wanted(&self, Query { asked, kind, .. }: Query<I>) -> bool {
        let successor = self.step.successor();
        let fits = match (kind, asked.zip(successor)) {
            (QueryKind::FromSuccessor, _) => asked == successor,
            (QueryKind::FromPredecessor, Some((closer, successor))) => {
                closer.is_between(self.step.me(), successor)
            }
            (QueryKind::FromPredecessor | QueryKind::Join, _) => true,
        };
        fits && !self.step.node.is_querying()
    }
}
