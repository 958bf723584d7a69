//! A read or a write, at its origin. It looks the key up and asks the owner, and then the other holders:
//! a read until enough have replied, and a write only if the owner is silent.

use super::message::AccessMessage;
use super::{Message, Pending, Step, Timer, Value};
use crate::base::Id;
use crate::overlays::storage::{Answer, Outcome};
use crate::protocol::{Address, Context, Peer, Report, Timeouts, Token};

pub(super) struct Access<I> {
    /// A read's has the version 0.
    value: Value<I>,
    owner: Address,
    /// The node that named the owner, until it has been asked who else holds the value.
    referrer: Option<Address>,
    /// Those that are yet to be asked, once somebody has named them.
    holders: Option<std::vec::IntoIter<Address>>,
    awaited: usize,
    replied: Vec<Address>,
    newest: Option<u32>,
}

impl<I: Id> Step<'_, '_, I> {
    pub(super) fn access(&mut self, ticket: u64, value: Value<I>) {
        let (referrer, holders, awaited, replied, newest) = Default::default();
        let access =
            Access { value, owner: Address::NOWHERE, referrer, holders, awaited, replied, newest };
        self.state.accesses.insert(ticket, access);
        self.look_up(value.key, Pending::Access(ticket));
    }

    pub(super) fn on_owner_found(&mut self, ticket: u64, found: Option<(Address, Peer<I>)>) {
        let Some(((referrer, owner), access)) = found.zip(self.state.accesses.get_mut(&ticket))
        else {
            return self.answer(ticket, Outcome::Failed);
        };
        (access.owner, access.referrer, access.awaited) = (owner.address(), Some(referrer), 1);
        let value = access.value;
        self.ask(owner.address(), ticket, value);
    }

    /// The `holder` that was asked, or else the referrer, has given this `reply` or stayed silent.
    pub(super) fn on_reply(
        &mut self,
        ticket: u64,
        holder: Option<Address>,
        reply: Option<AccessMessage<I>>,
    ) {
        let Some(access) = self.state.accesses.get_mut(&ticket) else { return };
        access.awaited -= 1;
        let named = match reply {
            Some(AccessMessage::Stored(true)) => return self.answer(ticket, Outcome::Stored),
            Some(AccessMessage::Stored(false)) => return self.answer(ticket, Outcome::Failed),
            Some(AccessMessage::Got { version, holders, .. }) => {
                access.newest = access.newest.max(Some(version));
                Some(holders)
            }
            Some(AccessMessage::Holders(holders)) => Some(holders),
            _ => None,
        };
        if let Some(mut named) = named {
            access.replied.extend(holder);
            // Only the first list counts, so that a read of a lost value does not walk round the ring.
            named.retain(|&holder| holder != access.owner);
            access.holders.get_or_insert(named.into_iter());
            access.referrer = None;
        }
        self.go_on(ticket);
    }

    pub(super) fn on_access_message(
        &mut self,
        from: Address,
        token: Token,
        message: AccessMessage<I>,
    ) {
        let addresses = |holders: Vec<Peer<I>>| holders.into_iter().map(Peer::address).collect();
        let reply = match message {
            AccessMessage::Get(value) => match self.state.holdings.get(value) {
                Some(Value { version, .. }) => {
                    let holders = if self.rules.read_copies > 1 {
                        self.replica_holders()
                    } else {
                        Vec::new()
                    };
                    AccessMessage::Got {
                        version,
                        bytes: self.rules.value_bytes,
                        holders: addresses(holders),
                    }
                }
                None => AccessMessage::Holders(addresses(self.replica_holders())),
            },
            AccessMessage::GetHolders(key) => {
                AccessMessage::Holders(addresses(self.holders_of(key)))
            }
            AccessMessage::Put { value, .. } => return self.on_put((from, token), value),
            AccessMessage::Copy { value, .. } => {
                self.state.holdings.add([value]);
                AccessMessage::Stored(true)
            }
            reply => {
                return match self.world().cancel_timer(token) {
                    Some(Timer::Asking(ticket, holder)) => {
                        self.on_reply(ticket, holder, Some(reply))
                    }
                    Some(Timer::Copying(put)) => self.on_copied(put, true),
                    _ => {}
                };
            }
        };
        self.world().send(from, Message::Access(token, reply));
    }

    /// A read that has its replies, but no value, goes on to the last holder.
    fn go_on(&mut self, ticket: u64) {
        let Some(access) = self.state.accesses.get_mut(&ticket) else { return };
        let (value, needed) =
            (access.value, if access.value.version > 0 { 1 } else { self.rules.read_copies });
        let lacking = needed.saturating_sub(access.replied.len());
        if let Some(version) = access.newest.filter(|_| lacking == 0) {
            return self.answer(ticket, Outcome::Version(version));
        }
        let more = lacking.max(1).saturating_sub(access.awaited);
        let next = Vec::from_iter(access.holders.iter_mut().flatten().take(more));
        access.awaited += next.len();
        if access.awaited > 0 {
            next.into_iter().for_each(|holder| self.ask(holder, ticket, value));
        } else if let Some(referrer) = access.referrer.take() {
            access.awaited = 1;
            self.request(
                self.timeouts(),
                referrer,
                Timer::Asking(ticket, None),
                AccessMessage::GetHolders(value.key),
            );
        } else {
            self.answer(ticket, if lacking == 0 { Outcome::Nothing } else { Outcome::Failed });
        }
    }

    fn ask(&mut self, holder: Address, ticket: u64, value: Value<I>) {
        let (usual, timer) = (self.timeouts(), Timer::Asking(ticket, Some(holder)));
        if value.version == 0 {
            return self.request(usual, holder, timer, AccessMessage::Get(value));
        }
        // The owner waits for its own requests before it replies.
        let longer = Timeouts { timeout: usual.timeout.times(2), round_trips: None, ..usual };
        self.request(
            longer,
            holder,
            timer,
            AccessMessage::Put { value, bytes: self.rules.value_bytes },
        );
    }

    fn answer(&mut self, ticket: u64, outcome: Outcome) {
        if let Some(Access { replied, .. }) = self.state.accesses.remove(&ticket) {
            self.world().report(Report::Overlay(Answer { ticket, outcome, replied }));
        }
    }

    /// Of a key that lies just after this node.
    fn holders_of(&self, key: I) -> Vec<Peer<I>> {
        let past_the_key = self.successors().filter(|it| key.is_in_arc(self.me().id(), it.id()));
        self.on_distinct_machines(past_the_key).take(self.rules.replicas).collect()
    }
}
