//! Chord as in the journal paper of 2003: lists are copied whole, and neighbors tell each other of
//! newcomers and of leaving.
//!
//! Three repairs are additions to the paper's Figure 6. Each is a [`Safeguard`] that can be taken out.

use super::{Maintainer, Message, Neighbors, Safeguard, Timer};
use crate::base::Id;
use crate::overlays::chord::node::{Chord, Report, Step};
use crate::protocol::{Address, Context, Peer, Token};

pub(super) struct Chord2003<'s, 'a, I, C> {
    pub step: &'s mut Step<'a, I, C>,
}

pub(crate) enum Wait<I> {
    Join,
    /// A round passes over the nodes that it has found `silent`, whom others may still name.
    Stabilize {
        successor: Peer<I>,
        silent: Vec<Address>,
    },
}

impl<I: Id, C: Context<Chord<I>>> Maintainer<I> for Chord2003<'_, '_, I, C> {
    fn confirms_join(&self) -> bool {
        self.keeps(Safeguard::CheckJoinSuccessor)
    }

    /// Stoica et al. 2003, Figure 6: the answer is the successor. As an addition, the joiner is a
    /// member only once that successor has sent its list.
    fn join(&mut self, _: Address, successor: Peer<I>) {
        if self.keeps(Safeguard::CheckJoinSuccessor) {
            self.step.get_neighbors(successor.address(), Timer::Chord2003(Wait::Join));
        } else {
            self.step.set_successors([successor].into_iter());
            self.step.end_join(true);
        }
    }

    /// Stoica et al. 2003, Section IV-E.4: tell the successor of the predecessor, and the
    /// predecessor of the last entry of the list.
    fn leave(&mut self) {
        let (predecessor, list) = (self.step.node.predecessor(), self.step.node.table.successors());
        let Some((&successor, &last)) = list.first().zip(list.last()) else { return };
        self.step.send(successor.address(), Message::TakePredecessor(predecessor));
        if let Some(predecessor) = predecessor {
            self.step.send(predecessor.address(), Message::TakeLastEntry(last));
        }
    }

    /// Stoica et al. 2003, Figure 6 and Section IV-E.3: ask the successor for its predecessor and
    /// its list, copy the list, adopt the predecessor if it is closer, and notify.
    fn stabilize(&mut self, _: u64) {
        self.ask_successor(Vec::new());
    }

    /// Stoica et al. 2003, Figure 6: clear a dead predecessor.
    fn check_predecessor(&mut self) {
        self.step.ping_predecessor();
    }

    fn on_get_neighbors(&mut self, asker: Address, token: Token) {
        self.step.send_neighbors(asker, token);
    }

    /// Stoica et al. 2003, Figure 6: adopt the notifier if there is no closer predecessor. As in
    /// Section V-A, the old predecessor is told.
    fn notify(&mut self, notifier: Peer<I>) {
        if self.step.is_closer_predecessor(notifier) {
            if let Some(old) = self.step.node.predecessor() {
                self.step.send(old.address(), Message::Newcomer(notifier));
            }
            self.step.set_predecessor(Some(notifier));
        }
    }

    /// Stoica et al. 2003, Section V-A: a silent node leaves the list too.
    fn evict(&mut self, silent: Address) {
        let list = self.step.node.table.successors();
        if list.iter().any(|entry| entry.address() == silent) {
            let was_only_entry = list.len() == 1;
            self.step.report(Report::Suspected(silent));
            self.drop_from_list(&[silent], None);
            if was_only_entry {
                self.ask_successor(vec![silent]);
            }
        }
    }

    fn adopt_successor(&mut self, closer: Peer<I>) {
        let table = &self.step.node.table;
        if table.successor().is_some_and(|successor| closer.is_between(table.owner(), successor)) {
            let list = [&[closer], table.successors()].concat();
            self.set_ordered_list(list.into_iter());
        }
    }
}

impl<I: Id, C: Context<Chord<I>>> Chord2003<'_, '_, I, C> {
    pub fn on_reply(&mut self, wait: Wait<I>, neighbors: &Neighbors<I>) {
        match wait {
            Wait::Join => {
                self.set_ordered_list(neighbors.list_behind());
                self.step.end_join(true);
            }
            Wait::Stabilize { successor, silent } => {
                self.stabilize_reply(successor, silent, neighbors)
            }
        }
    }

    pub fn on_timeout(&mut self, wait: Wait<I>) {
        match wait {
            Wait::Join => self.step.end_join(false),
            Wait::Stabilize { successor, silent } => self.stabilize_timeout(successor, silent),
        }
    }

    pub fn predecessor_left(&mut self, leaver: Address, new: Option<Peer<I>>) {
        if self.step.node.predecessor().is_some_and(|known| known.address() == leaver) {
            self.step.set_predecessor(new);
        }
    }

    pub fn successor_left(&mut self, leaver: Address, last: Peer<I>) {
        self.step.lose_finger(leaver);
        self.drop_from_list(&[leaver], Some(last));
    }

    fn ask_successor(&mut self, silent: Vec<Address>) {
        if let Some(successor) = self.step.successor().filter(|it| !silent.contains(&it.address()))
        {
            self.step.get_neighbors(
                successor.address(),
                Timer::Chord2003(Wait::Stabilize { successor, silent }),
            );
        }
    }

    fn stabilize_reply(
        &mut self,
        successor: Peer<I>,
        silent: Vec<Address>,
        neighbors: &Neighbors<I>,
    ) {
        if self.step.successor() != Some(successor) {
            return;
        }
        let closer = neighbors.closer_than(successor, self.step.me());
        let closer = closer.filter(|closer| !silent.contains(&closer.address()));
        self.set_ordered_list(closer.into_iter().chain(neighbors.list_behind()));
        // As an addition, the round goes on until a successor knows of nobody closer.
        if closer.is_some() && self.keeps(Safeguard::RepeatUntilSettled) {
            self.ask_successor(silent);
        } else {
            self.step.notify_successor();
        }
    }

    /// Stoica et al. 2003, Section IV-E.3: a dead successor gives way to the first live entry.
    fn stabilize_timeout(&mut self, successor: Peer<I>, mut silent: Vec<Address>) {
        self.step.take_for_dead(successor);
        silent.push(successor.address());
        self.drop_from_list(&silent, None);
        self.ask_successor(silent);
    }

    /// As an addition, a node whose list this empties takes the nearest node that it still knows,
    /// and stabilizing walks back from there. Looking its own id up would not help: the ring still
    /// answers with this node.
    fn drop_from_list(&mut self, gone: &[Address], new_last: Option<Peer<I>>) {
        let (predecessor, table) = (self.step.node.predecessor(), &self.step.node.table);
        let remains = |peer: &Peer<I>| !gone.contains(&peer.address());
        let mut list: Vec<_> =
            table.successors().iter().copied().chain(new_last).filter(remains).collect();
        if list.is_empty() {
            if !self.keeps(Safeguard::FallBackOnFingers) {
                return;
            }
            list.extend(table.fingers().chain(predecessor).find(remains));
        }
        self.set_ordered_list(list.into_iter());
    }

    fn keeps(&self, safeguard: Safeguard) -> bool {
        self.step.maintenance_rules().keeps(safeguard)
    }

    /// Keeps `list` for as long as it leads away from this node, so that it repeats no entry. A
    /// node with nobody to list is its own successor.
    fn set_ordered_list(&mut self, list: impl Iterator<Item = Peer<I>> + Clone) {
        let me = self.step.me();
        let onward = list.scan(I::ZERO, move |reached, entry| {
            let distance = me.id().distance_to(entry.id());
            (std::mem::replace(reached, distance) < distance).then_some(entry)
        });
        if onward.clone().next().is_some() {
            self.step.set_successors(onward);
        } else {
            self.step.set_successors([me].into_iter());
        }
    }
}
