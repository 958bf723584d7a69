//! A read looks the key up, asks the owner, and then the other holders in turn.

use super::message::ReadMessage;
use super::{Message, Pending, Served, Step, Timer, Value};
use crate::base::Id;
use crate::protocol::{Address, Context, Peer, Report};

pub(crate) struct Read<I> {
    value: Value<I>,
    serial: u64,
    owner: Address,
    /// The node that named the owner, until it has been asked who else holds the value.
    referrer: Option<Address>,
    /// Those that are yet to be asked, once somebody has named them.
    holders: Option<std::vec::IntoIter<Address>>,
}

impl<I: Id> Step<'_, '_, I> {
    pub(super) fn read(&mut self, value: Value<I>, serial: u64) {
        let read = Read { value, serial, owner: Address::NOWHERE, referrer: None, holders: None };
        self.look_up(value.key, Pending::Read(read.into()));
    }

    pub(super) fn ask_owner(&mut self, mut read: Box<Read<I>>, referrer: Address, owner: Peer<I>) {
        (read.owner, read.referrer) = (owner.address(), Some(referrer));
        self.ask(owner.address(), read);
    }

    /// With nobody left to ask, the read has failed.
    pub(super) fn ask_next(&mut self, mut read: Box<Read<I>>) {
        let key = read.value.key;
        if let Some(holder) = read.holders.as_mut().and_then(Iterator::next) {
            self.ask(holder, read);
        } else if let Some(referrer) = read.referrer.take() {
            let request = |token| Message::Read(ReadMessage::GetHolders(token, key));
            self.request(referrer, Timer::Asking(read), request);
        }
    }

    pub(super) fn on_read_message(&mut self, from: Address, message: ReadMessage<I>) {
        let addresses = |holders: Vec<Peer<I>>| holders.into_iter().map(Peer::address).collect();
        let reply = match message {
            ReadMessage::Get(token, value) if self.state.holdings.contains(value) => {
                ReadMessage::Got { token, bytes: self.rules.value_bytes }
            }
            ReadMessage::Get(token, _) => {
                ReadMessage::Holders(token, addresses(self.replica_holders()))
            }
            ReadMessage::GetHolders(token, key) => {
                ReadMessage::Holders(token, addresses(self.holders_of(key)))
            }
            ReadMessage::Got { token, .. } => {
                if let Some(Timer::Asking(read)) = self.world().cancel_timer(token) {
                    self.world().report(Report::Overlay(Served { serial: read.serial }));
                }
                return;
            }
            ReadMessage::Holders(token, holders) => {
                if let Some(Timer::Asking(read)) = self.world().cancel_timer(token) {
                    self.on_holders(read, holders);
                }
                return;
            }
        };
        self.world().send(from, Message::Read(reply));
    }

    /// Only the first list counts, so that a read of a lost value does not walk round the ring.
    fn on_holders(&mut self, mut read: Box<Read<I>>, mut holders: Vec<Address>) {
        holders.retain(|&holder| holder != read.owner);
        read.holders.get_or_insert(holders.into_iter());
        read.referrer = None;
        self.ask_next(read);
    }

    /// Of a key that lies just after this node.
    fn holders_of(&self, key: I) -> Vec<Peer<I>> {
        let past_the_key = self.successors().filter(|it| key.is_in_arc(self.me().id(), it.id()));
        self.on_distinct_machines(past_the_key).take(self.rules.replicas).collect()
    }

    fn ask(&mut self, holder: Address, read: Box<Read<I>>) {
        let value = read.value;
        let request = |token| Message::Read(ReadMessage::Get(token, value));
        self.request(holder, Timer::Asking(read), request);
    }
}
