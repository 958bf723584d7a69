//! Chord as in the journal paper of 2003: lists are copied whole, and neighbours tell each other
//! of newcomers and of leaving.

use super::{News, Timer, View};
use crate::id::Id;
use crate::node::{Address, Effects, MessageKind, Peer, Turn};

pub(crate) enum Message<I> {
    /// To the old predecessor: this node has come between us.
    Newcomer(Peer<I>),
    /// From a leaver to its successor, with its predecessor.
    TakePredecessor(Option<Peer<I>>),
    /// From a leaver to its predecessor, with the last entry of its list.
    TakeLastEntry(Peer<I>),
}

impl<I> Message<I> {
    pub fn kind(&self) -> MessageKind {
        match self {
            Self::Newcomer(_) => MessageKind::Newcomer,
            Self::TakePredecessor(_) => MessageKind::TakePredecessor,
            Self::TakeLastEntry(_) => MessageKind::TakeLastEntry,
        }
    }
}

pub(crate) enum Wait<I> {
    Join,
    /// A round goes on until a head answers that knows of nobody closer. It passes over the
    /// nodes that it has found `silent`, whom others may still name.
    Stabilize {
        head: Peer<I>,
        silent: Vec<Address>,
    },
}

impl<I: Id, E: Effects<I>> Turn<'_, I, E> {
    pub(in crate::node) fn join_2003(&mut self, successor: Peer<I>) {
        self.ask_view(successor.address(), Timer::Chord2003(Wait::Join));
    }

    pub(super) fn leave_2003(&mut self) {
        let (predecessor, table) = (self.upkeep().predecessor, &self.node.table);
        let Some((&head, &last)) = table.successors().first().zip(table.successors().last()) else {
            return;
        };
        self.send_2003(head, Message::TakePredecessor(predecessor));
        if let Some(predecessor) = predecessor {
            self.send_2003(predecessor, Message::TakeLastEntry(last));
        }
    }

    pub(super) fn stabilize_2003(&mut self, silent: Vec<Address>) {
        if let Some(head) = self.node.table.successor() {
            self.ask_view(head.address(), Timer::Chord2003(Wait::Stabilize { head, silent }));
        }
    }

    pub(super) fn on_view_2003(&mut self, wait: Wait<I>, view: &View<I>) {
        let Wait::Stabilize { head, silent } = wait else {
            self.set_orderly_list(view.chain());
            return self.announce(News::Joined);
        };
        if self.node.table.successor() != Some(head) {
            return;
        }
        let closer = view.closer_than(head, self.me());
        let closer = closer.filter(|closer| !silent.contains(&closer.address()));
        self.set_orderly_list(closer.into_iter().chain(view.chain()));
        match closer {
            Some(_) => self.stabilize_2003(silent),
            None => self.notify_head(),
        }
    }

    pub(super) fn on_silence_2003(&mut self, wait: Wait<I>) {
        let Wait::Stabilize { head, mut silent } = wait else {
            return self.announce(News::JoinFailed);
        };
        self.take_for_dead(head);
        silent.push(head.address());
        self.drop_from_list(&silent, None);
        self.stabilize_2003(silent);
    }

    pub(super) fn on_notify_2003(&mut self, notifier: Peer<I>) {
        if self.is_closer_predecessor(notifier) {
            if let Some(old) = self.upkeep().predecessor {
                self.send_2003(old, Message::Newcomer(notifier));
            }
            self.set_predecessor(Some(notifier));
        }
    }

    pub(super) fn on_message_2003(&mut self, from: Address, message: &Message<I>) {
        match *message {
            Message::Newcomer(newcomer) => self.put_in_front(newcomer),
            Message::TakePredecessor(heir) => {
                if self.upkeep().predecessor.is_some_and(|known| known.address() == from) {
                    self.set_predecessor(heir);
                }
            }
            Message::TakeLastEntry(last) => {
                self.node.table.remove_finger(from);
                self.drop_from_list(&[from], Some(last));
            }
        }
    }

    pub(super) fn evict_from_list(&mut self, silent: Address) {
        let list = self.node.table.successors();
        if list.iter().any(|entry| entry.address() == silent) {
            let was_only_entry = list.len() == 1;
            self.announce(News::Suspected(silent));
            self.drop_from_list(&[silent], None);
            if was_only_entry {
                self.stabilize_2003(vec![silent]);
            }
        }
    }

    /// Takes `candidate` for the head, if it is closer than the present one.
    pub(super) fn put_in_front(&mut self, candidate: Peer<I>) {
        let table = &self.node.table;
        if table.successor().is_some_and(|head| candidate.is_between(table.owner(), head)) {
            let list = [&[candidate], table.successors()].concat();
            self.set_orderly_list(list.into_iter());
        }
    }

    /// If that empties the list, the nearest node still known heads it, and stabilizing walks back
    /// from there. Looking its own id up would not help: the ring still answers with this node.
    fn drop_from_list(&mut self, gone: &[Address], new_last: Option<Peer<I>>) {
        let (predecessor, table) = (self.upkeep().predecessor, &self.node.table);
        let remains = |peer: &Peer<I>| !gone.contains(&peer.address());
        let mut list: Vec<_> =
            table.successors().iter().copied().chain(new_last).filter(remains).collect();
        if list.is_empty() {
            list.extend(table.fingers().iter().copied().chain(predecessor).find(remains));
        }
        self.set_orderly_list(list.into_iter());
    }

    /// Keeps `list` for as long as it leads away from this node, so that it repeats no entry. A
    /// node with nobody to list is its own successor.
    fn set_orderly_list(&mut self, list: impl Iterator<Item = Peer<I>> + Clone) {
        let me = self.me();
        let onward = list.scan(I::ZERO, move |reached, entry| {
            let distance = me.id().distance_to(entry.id());
            (std::mem::replace(reached, distance) < distance).then_some(entry)
        });
        if onward.clone().next().is_some() {
            self.set_successors(onward);
        } else {
            self.set_successors([me].into_iter());
        }
    }

    fn send_2003(&mut self, to: Peer<I>, message: Message<I>) {
        self.send_upkeep(to.address(), super::Message::Chord2003(message));
    }
}
