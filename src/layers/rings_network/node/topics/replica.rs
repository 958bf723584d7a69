//! What the owner of a replica does with what it is sent.

use super::{Account, Carrier, Event, Message, Place, Replica, Value};
use crate::layers::rings_network::Key;
use crate::layers::rings_network::node::Step;
use crate::protocol::{Address, Token};

impl Step<'_> {
    pub(super) fn on_topic_change(&mut self, from: Address, replica: Replica, change: &Carrier) {
        self.report_topic(replica.topic, Event::Changed);
        let account = self.account_of(from);
        self.join_into_store(replica, change, account);
    }

    pub(super) fn on_topic_removal(&mut self, from: Address, replica: Replica, value: Value) {
        let removal = self.aged_stored(replica.topic).map(|stored| stored.removal_of(value));
        self.on_topic_change(from, replica, &removal.unwrap_or_default());
    }

    pub(super) fn on_topic_fetch(&mut self, reader: Address, token: Token, topic: Key) {
        let live = self.aged_stored(topic).filter(|stored| stored.is_live()).cloned();
        self.report_topic(topic, Event::Touched(Place::Store));
        self.send_topics(reader, Message::Fetched(token, topic, live));
    }

    /// Returns whether the store took it. What is not this node's to keep, its next repair round
    /// hands off.
    pub(super) fn join_into_store(
        &mut self,
        Replica { topic, number }: Replica,
        change: &Carrier,
        account: Account,
    ) -> bool {
        let (rules, clock) = (self.topics_rules(), self.clock());
        let store = &mut self.topics().store;
        store.age(topic, clock, rules);
        let outcome = store.admit(topic, change, account, rules);
        match &outcome {
            Ok(losses) => {
                store.stand_for(topic, number);
                if losses.capped > 0 {
                    self.report_topic(topic, Event::Capped(losses.capped));
                }
                for &evicted in &losses.evicted {
                    self.report_topic(evicted, Event::Evicted);
                }
            }
            Err(refusal) => self.report_topic(topic, Event::Refused(*refusal)),
        }
        self.report_topic(topic, Event::Touched(Place::Store));
        outcome.is_ok()
    }

    pub(super) fn aged_stored(&mut self, topic: Key) -> Option<&Carrier> {
        let (rules, clock) = (self.topics_rules(), self.clock());
        let store = &mut self.topics().store;
        store.age(topic, clock, rules);
        store.get(topic)
    }

    /// Over links, the peer that delivers a message may only have passed it on.
    pub(super) fn account_of(&mut self, sender: Address) -> Account {
        let link = self.state().last_link.unwrap_or(Address::NOWHERE);
        if sender == self.me().address() { Account::Own } else { Account::Slot(link) }
    }
}
