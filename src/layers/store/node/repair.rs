//! Each round, an owner and the holders of its arc compare a digest, and copy what either lacks.
//!
//! Nothing here is repeated: what is lost is made up for in the next round.

use super::holdings::covers;
use super::message::RepairMessage;
use super::{Arc, Message, State, Step, Value};
use crate::base::Id;
use crate::protocol::{Address, Context};

/// A lease outlasts one lost digest.
const ROUNDS_OF_A_LEASE: u8 = 3;

/// An arc whose owner has lately taken this node for one of its holders.
pub(super) struct Lease<I> {
    pub arc: Arc<I>,
    /// How many machines after the owner this node is.
    pub rank: usize,
    rounds_left: u8,
}

impl<I: Id> State<I> {
    pub fn renew_lease(&mut self, arc: Arc<I>, rank: usize) {
        let lease = Lease { arc, rank, rounds_left: ROUNDS_OF_A_LEASE };
        match self.leases.iter_mut().find(|old| old.arc.until == arc.until) {
            Some(old) => *old = lease,
            None => self.leases.push(lease),
        }
    }
}

impl<I: Id> Step<'_, '_, I> {
    pub(super) fn repair(&mut self, random: u64) {
        self.state.leases.iter_mut().for_each(|lease| lease.rounds_left -= 1);
        self.state.leases.retain(|lease| lease.rounds_left > 0);
        let Some(arc) = self.own_arc() else { return };
        for (rank, holder) in (1..).zip(self.replica_holders()) {
            self.send_digest(holder.address(), arc, rank);
        }
        self.look_for_a_stray(random);
    }

    pub(super) fn on_repair_message(&mut self, from: Address, message: RepairMessage<I>) {
        match message {
            RepairMessage::Digest { arc, digest, rank } => {
                self.state.renew_lease(arc, rank);
                if self.state.holdings.digest(arc) != digest {
                    let held = self.state.holdings.within(arc).collect();
                    self.send(from, RepairMessage::Inventory { arc, held });
                }
            }
            RepairMessage::Inventory { arc, held } => self.on_inventory(from, arc, held),
            RepairMessage::Copies { copies, wanted } => {
                self.state.holdings.add(copies.values);
                let wanted =
                    wanted.into_iter().filter_map(|it| self.state.holdings.get(it)).collect();
                self.send_copies(from, wanted, Vec::new());
            }
            RepairMessage::Offer(key) => self.on_offer(from, key),
            RepairMessage::Release { arc, held, owner, onward } => {
                self.on_release(owner, arc, held, onward)
            }
            RepairMessage::HandOver(copies) => {
                let key = copies.values[0].key;
                self.state.holdings.add(copies.values);
                // The other holders will not have them before the next round.
                if !self.rules.is_written {
                    self.on_offer(from, key);
                }
            }
        }
    }

    pub(super) fn send_digest(&mut self, holder: Address, arc: Arc<I>, rank: usize) {
        let digest = self.state.holdings.digest(arc);
        self.send(holder, RepairMessage::Digest { arc, digest, rank });
    }

    /// Sends nothing if there is nothing to say.
    pub(super) fn send_copies(
        &mut self,
        to: Address,
        values: Vec<Value<I>>,
        wanted: Vec<Value<I>>,
    ) {
        if !values.is_empty() || !wanted.is_empty() {
            self.send(to, RepairMessage::Copies { copies: self.copies(values), wanted });
        }
    }

    pub(super) fn send(&mut self, to: Address, message: RepairMessage<I>) {
        self.world().send(to, Message::Repair(message.into()));
    }

    fn on_inventory(&mut self, holder: Address, arc: Arc<I>, mut held: Vec<Value<I>>) {
        let own = &self.state.holdings;
        let lacking = own.within(arc).filter(|&value| !covers(&held, value)).collect();
        held.retain(|&value| !own.covers(value));
        self.send_copies(holder, lacking, held);
    }
}
