//! Chord as first published, with the repair steps of 2002. Its flaws are kept on purpose.

use super::{News, Timer, View};
use crate::id::Id;
use crate::node::{Effects, Peer, Turn};

/// The operation that waits for a reply from `head`.
pub(crate) struct Wait<I> {
    operation: Operation,
    head: Peer<I>,
}

#[derive(Clone, Copy, PartialEq)]
enum Operation {
    Stabilize,
    Reconcile,
    Update,
}

impl<I: Id, E: Effects<I>> Turn<'_, I, E> {
    /// The successor is taken on trust, and nothing backs it up.
    pub(super) fn join_2001(&mut self, successor: Peer<I>) {
        self.set_successors([successor].into_iter());
        self.announce(News::Joined);
    }

    pub(super) fn stabilize_2001(&mut self) {
        self.ask_head(Operation::Stabilize);
    }

    pub(super) fn reconcile(&mut self) {
        self.ask_head(Operation::Reconcile);
    }

    pub(super) fn update(&mut self) {
        if let Some(head) = self.node.table.successor() {
            self.ping(head, Timer::Chord2001(Wait { operation: Operation::Update, head }));
        }
    }

    pub(super) fn on_view_2001(&mut self, wait: Wait<I>, view: &View<I>) {
        if self.node.table.successor() != Some(wait.head) {
            return;
        }
        if wait.operation == Operation::Reconcile {
            return self.set_successors(view.chain());
        }
        if let Some(closer) = view.closer_than(wait.head, self.me()) {
            self.replace_head(closer);
        }
        self.notify_head();
    }

    pub(super) fn on_silence_2001(&mut self, Wait { operation, head }: Wait<I>) {
        match self.node.table.successors() {
            [first, rest @ ..]
                if operation == Operation::Update && *first == head && !rest.is_empty() =>
            {
                let rest = rest.to_vec();
                self.take_for_dead(head);
                self.set_successors(rest.into_iter());
            }
            _ => self.give_up_on(head, None),
        }
    }

    pub(super) fn on_notify_2001(&mut self, notifier: Peer<I>) {
        if self.is_closer_predecessor(notifier) {
            self.set_predecessor(Some(notifier));
        }
    }

    /// Nobody has checked that `head` lives, and the old head is forgotten.
    pub(super) fn replace_head(&mut self, head: Peer<I>) {
        let mut list = self.node.table.successors().to_vec();
        list[0] = head;
        self.set_successors(list.into_iter());
    }

    fn ask_head(&mut self, operation: Operation) {
        if let Some(head) = self.node.table.successor() {
            self.ask_view(head.address(), Timer::Chord2001(Wait { operation, head }));
        }
    }
}
