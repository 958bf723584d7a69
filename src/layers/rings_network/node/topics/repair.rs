//! The repair round: hand each replica that has moved to its new owner, and republish to the rest.

use std::mem;

use super::{Account, Carrier, Event, Message, PendingLookup, Place, Replica, Safeguard};
use crate::base::Id;
use crate::layers::rings_network::node::Step;
use crate::layers::rings_network::{Key, Peer};
use crate::protocol::Address;

impl Step<'_> {
    pub(super) fn repair_topics(&mut self) {
        // The order does not matter: each report only marks its topic as disturbed.
        for replica in mem::take(&mut self.topics().unfound) {
            self.report_topic(replica.topic, Event::RepairFailed);
        }
        for topic in Vec::from_iter(self.topics().cache.keys().copied()) {
            self.age_cached(topic);
        }
        for topic in Vec::from_iter(self.topics().store.iter().map(|(topic, _)| topic)) {
            self.repair_topic(topic);
        }
    }

    pub(super) fn repair_replica(&mut self, owner: Address, replica: Replica) {
        let Replica { topic, number } = replica;
        self.topics().unfound.remove(&replica);
        let store = &self.topics().store;
        let (has_moved, revision) = (store.stands_for(topic, number), store.revision(topic));
        let Some(carrier) = store.get(topic).cloned() else { return };
        if has_moved {
            self.send_topics(owner, Message::HandOff { replica, carrier, revision });
        } else {
            self.send_topics(owner, Message::Republish(replica, carrier));
        }
    }

    pub(super) fn on_republished(&mut self, from: Address, replica: Replica, carrier: Carrier) {
        let (carrier, account) = (self.aged(carrier), self.account_of(from));
        self.join_into_store(replica, &carrier, account);
    }

    /// Only an owner by its own view takes over, so two views that differ cannot both let go.
    pub(super) fn on_topic_hand_off(
        &mut self,
        from: Address,
        replica: Replica,
        carrier: Carrier,
        revision: u64,
    ) {
        // A node takes its range from the node before it.
        let is_custody = self.node.predecessor().map(Peer::address) == Some(from);
        let account = if is_custody { Account::Custody } else { self.account_of(from) };
        let carrier = self.aged(carrier);
        if self.owns_replica(replica) && self.join_into_store(replica, &carrier, account) {
            self.send_topics(from, Message::TakenOver { replica, revision });
        }
    }

    pub(super) fn on_topic_taken_over(&mut self, replica: Replica, revision: u64) {
        self.topics().store.release(replica.topic, replica.number, revision);
        self.report_topic(replica.topic, Event::HandedOff);
    }

    fn repair_topic(&mut self, topic: Key) {
        self.aged_stored(topic);
        self.report_topic(topic, Event::Touched(Place::Store));
        let (owned, others): (Vec<_>, Vec<_>) =
            self.replicas_of(topic).partition(|&replica| self.owns_replica(replica));
        let (rules, store) = (self.topics_rules(), &mut self.topics().store);
        owned.iter().for_each(|replica| store.stand_for(topic, replica.number));
        // What is left after a hand-off only guards this node against stale copies.
        if !(0..rules.replicas).any(|number| store.stands_for(topic, number)) {
            return;
        }
        for replica in others {
            let has_moved = self.topics().store.stands_for(topic, replica.number);
            if rules.keeps(if has_moved { Safeguard::HandOff } else { Safeguard::Republish }) {
                self.topics().unfound.insert(replica);
                self.find_replica(replica, PendingLookup::Repair(replica));
            }
        }
    }

    fn owns_replica(&self, Replica { topic, number }: Replica) -> bool {
        let key = self.topics_rules().replica_key(topic, number);
        self.node
            .table
            .successor()
            .is_some_and(|successor| key.is_in_arc(self.me().id(), successor.id()))
    }
}
