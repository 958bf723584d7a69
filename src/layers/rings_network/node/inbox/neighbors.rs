//! Learning who holds mail: declarations, the age gate, and the lists of previous holders.

use std::mem;

use super::repair::Round;
use super::view::{HolderArc, PreviousHolders, View};
use super::{Message, Report, Safeguard, State};
use crate::base::Time;
use crate::layers::rings_network::Peer;
use crate::layers::rings_network::node::Step;
use crate::protocol::Address;

/// What a node declares. It only ever goes from `NotYet` to `Holds`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Custody {
    Never,
    /// It has a relay store, but its age gate has not opened.
    NotYet,
    Holds,
}

pub(super) struct Contact {
    peer: Peer,
    /// `None` until it has answered.
    custody: Option<Custody>,
    met: Time,
}

impl State {
    /// The declaration of a peer that has answered, and is under no suspicion.
    pub(super) fn custody_of(&self, peer: Peer) -> Option<Custody> {
        let contact = self.contacts.iter().find(|contact| contact.peer == peer)?;
        contact.custody.filter(|_| !self.distrusts(peer))
    }

    /// Whether anything that the view is made from names `peer`.
    pub(super) fn names(&self, peer: Peer) -> bool {
        self.contacts.iter().any(|contact| contact.peer == peer)
            || self.previous_holders.arcs.iter().any(|arc| arc.holder == peer)
            || self.next.cached == Some(peer)
    }
}

impl Step<'_> {
    pub(super) fn start_inbox(&mut self, declared: Vec<(Peer, Custody)>, arcs: Vec<HolderArc>) {
        let contact = |(peer, custody)| Contact { peer, custody: Some(custody), met: Time::ZERO };
        self.inbox().contacts = declared.into_iter().map(contact).collect();
        self.inbox().previous_holders = PreviousHolders::behind(self.me(), arcs);
        self.on_inbox_ring_changed(true);
    }

    pub(crate) fn on_inbox_ring_changed(&mut self, has_new_list: bool) {
        let (me, met) = (self.me(), self.now);
        let mut peers = Vec::from_iter(self.node.predecessor());
        peers.extend(self.node.table.successors());
        self.inbox().contacts.retain(|contact| peers.contains(&contact.peer));
        for peer in peers.into_iter().filter(|peer| peer.is_real() && peer.id() != me.id()) {
            if !self.inbox().contacts.iter().any(|contact| contact.peer == peer) {
                self.inbox().contacts.push(Contact { peer, custody: None, met });
                self.send_inbox(peer.address(), Message::Greet);
            }
        }
        self.review_chain(false);
        if has_new_list {
            self.seek_next_holder_anew();
        }
    }

    /// A connection would deliver each declaration, but a message may be lost.
    pub(super) fn greet_again(&mut self) {
        let (now, gate) = (self.now, self.inbox_rules().age_gate);
        let is_overdue = |contact: &&Contact| match contact.custody {
            Some(custody) => custody == Custody::NotYet && now > contact.met + gate,
            None => true,
        };
        let inbox = &*self.inbox();
        let overdue = inbox.contacts.iter().filter(is_overdue).map(|contact| contact.peer);
        for peer in overdue.chain(inbox.evicted()).collect::<Vec<_>>() {
            self.send_inbox(peer.address(), Message::Greet);
        }
    }

    pub(super) fn on_greeting(&mut self, from: Address) {
        let State { custody, greeters, .. } = self.inbox();
        if *custody == Custody::NotYet && !greeters.contains(&from) {
            greeters.push(from);
        }
        let custody = *custody;
        self.send_inbox(from, Message::Declare(custody));
    }

    pub(super) fn on_declaration(&mut self, from: Address, custody: Custody) {
        let inbox = self.inbox();
        for contact in inbox.contacts.iter_mut().filter(|it| it.peer.address() == from) {
            contact.custody = contact.custody.max(Some(custody));
        }
        let is_back = inbox.readmit(from);
        self.review_chain(is_back);
    }

    pub(super) fn open_gate(&mut self) {
        self.inbox().custody = Custody::Holds;
        for greeter in mem::take(&mut self.inbox().greeters) {
            self.send_inbox(greeter, Message::Declare(Custody::Holds));
        }
        self.review_chain(false);
    }

    pub(super) fn pass_holders_on(&mut self, is_urgent: bool) {
        let relays = self.inbox().holds_mail() || self.inbox_rules().keeps(Safeguard::ListRelay);
        if let Some(successor) = self.node.table.successor().filter(|_| relays) {
            let arcs = self.inbox().view.holders_to_pass_on();
            self.send_inbox(successor.address(), Message::PreviousHolders { arcs, is_urgent });
        }
    }

    pub(super) fn on_previous_holders(
        &mut self,
        from: Address,
        arcs: Vec<HolderArc>,
        is_urgent: bool,
    ) {
        if self.node.predecessor().is_none_or(|before| before.address() != from) {
            return;
        }
        let previous_holders = PreviousHolders::behind(self.me(), arcs);
        let known = &mut self.inbox().previous_holders;
        if previous_holders.arcs != known.arcs
            || previous_holders.is_full_circle != known.is_full_circle
        {
            *known = previous_holders;
            self.review_chain(is_urgent);
        }
    }

    /// Brings the view up to date, and repairs the chain at once if a neighbor turns out to be
    /// lost, or if `is_urgent`.
    pub(super) fn review_chain(&mut self, is_urgent: bool) {
        let (me, [previous, next]) = (self.me(), self.inbox().neighbors);
        self.rebuild_view();
        let [new_previous, new_next] = self.inbox().neighbors;
        let previous = previous.filter(|&old| Some(old) != new_previous);
        let next = next.filter(|&old| Some(old) != new_next);
        for parted in [previous, next].into_iter().flatten() {
            if !self.inbox().is_neighbor(parted.address()) {
                self.report_inbox(Report::Parted(parted.address()));
            }
        }
        // A neighbor that gave way to a nearer one is not lost.
        let has_lost_previous =
            previous.is_some_and(|old| new_previous.is_none_or(|new| !new.is_between(old, me)));
        let has_lost_next =
            next.is_some_and(|old| new_next.is_none_or(|new| !new.is_between(me, old)));
        if has_lost_next {
            self.seek_next_holder();
        }
        if is_urgent || has_lost_previous || has_lost_next {
            self.repair_at_once();
        }
        self.redirect_refused_holds();
    }

    fn repair_at_once(&mut self) {
        if self.inbox_rules().keeps(Safeguard::EventDrivenRepair) {
            self.pass_holders_on(true);
            self.exchange_digests(Round::Urgent);
        }
    }

    /// A suspect counts as a node without a store: it keeps its keys, and holds nothing.
    fn rebuild_view(&mut self) {
        let inbox = self.context.state.inbox.as_ref().expect("the layer is on");
        let trusted = inbox.previous_holders.arcs.iter().filter(|arc| !inbox.distrusts(arc.holder));
        let previous_holders = PreviousHolders {
            arcs: trusted.copied().collect(),
            is_full_circle: inbox.previous_holders.is_full_circle,
        };
        let is_listed = |peer| previous_holders.arcs.iter().any(|arc| arc.holder == peer);
        let place =
            |peer| (peer, inbox.custody_of(peer) == Some(Custody::Holds) || is_listed(peer));
        let successors = self.node.table.successors().iter().filter(|peer| peer.is_real());
        let successors: Vec<_> = successors.copied().map(place).collect();
        let (me, predecessor) = ((self.me(), inbox.holds_mail()), self.node.predecessor());
        let replicas = self.inbox_rules().replicas;
        let view = View::new(me, predecessor.map(place), &successors, &previous_holders, replicas);

        let inbox = self.inbox();
        if view.holders_ahead().next().is_some() {
            inbox.next.cached = None;
        }
        inbox.view = view;
        if inbox.holds_mail() {
            let previous = inbox.view.behind().first().map(|arc| arc.holder);
            let next = inbox.next_holders().next();
            inbox.neighbors = [previous, next];
        }
        inbox.watch_neighbors();
    }
}
