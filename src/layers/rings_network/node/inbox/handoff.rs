//! A node that has left a key's chain gives its carrier to a member, and only then deletes it.

use super::view::Standing;
use super::{Carrier, Custody, Message, Refusal, Report, Safeguard, State};
use crate::base::Time;
use crate::layers::rings_network::node::{PendingLookup, Step};
use crate::layers::rings_network::{Key, Peer};
use crate::protocol::Address;

/// One offer of one carrier. The member that takes it sends this back.
#[derive(Clone, Copy)]
pub(crate) struct Offer {
    key: Key,
    revision: u64,
    made: Time,
    /// The sender's declaration. It may be a stranger, so this stands for their handshake.
    custody: Custody,
}

impl State {
    /// A carrier is taken only by a member of its chain, and only from a node that holds mail.
    fn takes(&self, offer: Offer) -> bool {
        offer.custody == Custody::Holds
            && matches!(self.view.standing(offer.key), Standing::Member { .. })
    }
}

impl Step<'_> {
    pub(super) fn hand_off_carriers(&mut self) {
        let mut keys: Vec<_> = self.relay_store().iter().map(|(key, _)| key).collect();
        keys.retain(|&key| self.is_outside_chain(key));
        for key in keys {
            let view = &self.inbox().view;
            if let Some(holder) = view.holder(key) {
                self.offer_carrier(key, &[holder]);
            } else {
                let ends =
                    [view.behind().last().map(|arc| arc.holder), view.holders_ahead().last()];
                self.offer_carrier(key, &Vec::from_iter(ends.into_iter().flatten()));
                self.find_storer(key, PendingLookup::Carrier(key));
            }
        }
    }

    /// The owner always places its own keys, so it can name their holder.
    pub(crate) fn on_carrier_owner_found(&mut self, key: Key, owner: Option<Peer>) {
        if let Some(owner) = owner.filter(|_| self.relay_store().get(key).is_some()) {
            self.ask_for_holder(owner, Some(key));
        }
    }

    pub(super) fn offer_carrier(&mut self, key: Key, takers: &[Peer]) {
        let carrier = self.relay_store().get(key).cloned();
        let Some(carrier) = carrier.filter(|_| self.is_outside_chain(key)) else { return };
        let custody = self.inbox().custody;
        let offer = Offer { key, revision: carrier.revision(), made: self.now, custody };
        for taker in takers {
            self.note_shipped(taker.address(), carrier.holds());
            self.send_inbox(taker.address(), Message::HandOff(offer, carrier.clone()));
        }
        if !self.inbox_rules().keeps(Safeguard::AcknowledgedHandOff) {
            self.on_carrier_taken(offer);
        }
    }

    /// A node passes on nothing that it refuses, so views that disagree cannot bounce a carrier.
    pub(super) fn on_carrier_offered(&mut self, from: Address, offer: Offer, carrier: &Carrier) {
        if !self.inbox().takes(offer) {
            return self.report_inbox(Report::Refused(Refusal::NotHeldHere));
        }
        self.keep_mail(offer.key, carrier.entries());
        // The sender now counts on this copy, even if this node once offered it the same one.
        self.relay_store().revise(offer.key);
        self.send_inbox(from, Message::TakeOver(offer));
    }

    pub(super) fn on_carrier_taken(&mut self, Offer { key, revision, made, .. }: Offer) {
        if self.is_outside_chain(key)
            && let Some(carrier) = self.relay_store().delete(key, revision)
        {
            let holds = carrier.holds().map(|hold| hold.number).collect();
            self.report_inbox(Report::HandedOff { holds, offered: made });
        }
    }

    fn is_outside_chain(&mut self, key: Key) -> bool {
        self.inbox().view.standing(key) == Standing::Outside
    }
}

#[cfg(test)]
mod tests {
    use super::super::View;
    use super::*;

    #[test]
    fn a_member_takes_a_carrier_only_from_a_node_that_holds_mail() {
        let me = Peer::new(Key::ZERO, Address::first(0));
        let mut alone = State::new(me, Custody::Holds);
        alone.view = View::new((me, true), None, &[], &alone.previous_holders, 1);
        let offer = |custody| Offer { key: Key::ZERO, revision: 0, made: Time::ZERO, custody };
        let senders = [Custody::Holds, Custody::NotYet, Custody::Never];
        assert_eq!(senders.map(|custody| alone.takes(offer(custody))), [true, false, false]);
    }
}
