//! A query that had to wait for a link. Only a node with the Rings Network's links has these.

use super::Step;
use crate::id::Id;
use crate::node::upkeep::News;
use crate::node::{Address, Effects, Node, Peer, Turn};

pub(in crate::node) struct Question<I> {
    pub address: Address,
    asked: Option<Peer<I>>,
    step: Step,
    luck: u64,
}

impl<I: Copy> Copy for Question<I> {}

impl<I: Copy> Clone for Question<I> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<I> Question<I> {
    pub(super) fn new(address: Address, asked: Option<Peer<I>>, step: Step, luck: u64) -> Self {
        Self { address, asked, step, luck }
    }

    pub fn is_for_head(&self) -> bool {
        self.step == Step::Head
    }
}

impl<I: Id> Node<I> {
    pub(in crate::node) fn is_querying(&self) -> bool {
        self.open_query().is_some()
    }
}

impl<I: Id, E: Effects<I>> Turn<'_, I, E> {
    /// Treats `peer` as it would the head's predecessor, so that a link comes before any query.
    pub(in crate::node) fn try_if_closer(&mut self, peer: Peer<I>) {
        if self.node.table.successor().is_some_and(|head| peer.is_between(self.me(), head)) {
            self.try_closer(peer, 0);
        }
    }

    /// The link has been made.
    pub(in crate::node) fn ask_late(&mut self, question: Question<I>) {
        if self.still_stands(question) {
            self.query(question.address, question.asked, question.step, question.luck);
        }
    }

    /// There will be no link. That is silence if `is_dead`, and else the next round tries again.
    pub(in crate::node) fn leave_unasked(&mut self, question: Question<I>, is_dead: bool) {
        match (question.step, question.asked) {
            _ if !self.still_stands(question) => {}
            (Step::Join, _) => self.announce(News::JoinFailed),
            (Step::Head, Some(head)) if is_dead => {
                self.take_for_dead(head);
                self.drop_head();
                self.stabilize_zave(question.luck);
            }
            (Step::Head, _) => {}
            (Step::Closer, _) => self.notify_head(),
        }
    }

    /// Another query may have begun during the handshake, or changed the list.
    fn still_stands(&self, Question { asked, step, .. }: Question<I>) -> bool {
        let head = self.node.table.successor();
        let fits = match (step, asked.zip(head)) {
            (Step::Head, _) => asked == head,
            (Step::Closer, Some((closer, head))) => closer.is_between(self.me(), head),
            (Step::Closer | Step::Join, _) => true,
        };
        fits && !self.node.is_querying()
    }
}
