//! Chord as first published, with the repair steps of 2002, as Zave 2012 specifies it. Its flaws are
//! kept on purpose.

use super::{Maintainer, Neighbors, Timer};
use crate::base::Id;
use crate::overlays::chord::node::{Chord, Step};
use crate::protocol::{Address, Context, Peer, Token};

pub(super) struct Chord2001<'s, 'a, I, C> {
    pub step: &'s mut Step<'a, I, C>,
}

/// The operation that waits for a reply from `successor`.
pub(crate) struct Wait<I> {
    operation: Operation,
    successor: Peer<I>,
}

#[derive(Clone, Copy, PartialEq)]
enum Operation {
    Stabilize,
    Reconcile,
    Update,
}

impl<I: Id, C: Context<Chord<I>>> Maintainer<I> for Chord2001<'_, '_, I, C> {
    /// Stoica et al. 2001, Figure 7: the successor is taken on trust, and nothing backs it up.
    fn join(&mut self, _: Address, successor: Peer<I>) {
        self.step.set_successors([successor].into_iter());
        self.step.end_join(true);
    }

    /// Stoica et al. 2001, Figure 7: ask the successor for its predecessor, adopt that if it is
    /// closer, and notify.
    fn stabilize(&mut self, _: u64) {
        self.ask_successor(Operation::Stabilize);
    }

    /// Zave 2012, Section 2: refill the rest of the list from the successor's.
    fn reconcile(&mut self, _: u64) {
        self.ask_successor(Operation::Reconcile);
    }

    /// Zave 2012, Section 2: a dead successor gives way to the first live entry of the list.
    fn update(&mut self, _: u64) {
        self.ping_successor();
    }

    /// Zave 2012, Section 2, where it is called flush: clear a dead predecessor.
    fn check_predecessor(&mut self) {
        self.step.ping_predecessor();
    }

    fn on_get_neighbors(&mut self, asker: Address, token: Token) {
        self.step.send_neighbors(asker, token);
    }

    /// Stoica et al. 2001, Figure 7: adopt the notifier if there is no closer predecessor.
    fn notify(&mut self, notifier: Peer<I>) {
        if self.step.is_closer_predecessor(notifier) {
            self.step.set_predecessor(Some(notifier));
        }
    }

    /// Nobody has checked that `closer` lives, and the old successor is forgotten.
    fn adopt_successor(&mut self, closer: Peer<I>) {
        let mut list = self.step.node.table.successors().to_vec();
        list[0] = closer;
        self.step.set_successors(list.into_iter());
    }
}

impl<I: Id, C: Context<Chord<I>>> Chord2001<'_, '_, I, C> {
    pub fn on_reply(&mut self, Wait { operation, successor }: Wait<I>, neighbors: &Neighbors<I>) {
        match operation {
            _ if self.step.successor() != Some(successor) => {}
            Operation::Reconcile => self.step.set_successors(neighbors.list_behind()),
            _ => self.stabilize_reply(successor, neighbors),
        }
    }

    pub fn on_timeout(&mut self, Wait { operation, successor }: Wait<I>) {
        match self.step.node.table.successors() {
            [first, rest @ ..]
                if operation == Operation::Update && *first == successor && !rest.is_empty() =>
            {
                let rest = rest.to_vec();
                self.step.take_for_dead(successor);
                self.step.set_successors(rest.into_iter());
                self.ping_successor();
            }
            _ => self.step.give_up_on(successor, None),
        }
    }

    fn stabilize_reply(&mut self, successor: Peer<I>, neighbors: &Neighbors<I>) {
        if let Some(closer) = neighbors.closer_than(successor, self.step.me()) {
            self.adopt_successor(closer);
        }
        self.step.notify_successor();
    }

    fn ping_successor(&mut self) {
        if let Some(successor) = self.step.successor() {
            let wait = Wait { operation: Operation::Update, successor };
            self.step.ping(successor, Timer::Chord2001(wait));
        }
    }

    fn ask_successor(&mut self, operation: Operation) {
        if let Some(successor) = self.step.successor() {
            self.step.get_neighbors(
                successor.address(),
                Timer::Chord2001(Wait { operation, successor }),
            );
        }
    }
}
