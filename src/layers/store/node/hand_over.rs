//! Giving values up. A node that holds one outside its own arc and its leases finds the owner,
//! which either renews the lease, or says what it holds. Only that is deleted.
//!
//! Where values are written, the owner's list goes by way of its other holders, each of which strikes out
//! what it lacks. Otherwise a hand-over could leave a write with fewer copies than were promised.

use super::holdings::covers;
use super::message::RepairMessage;
use super::{Arc, Pending, Step, Value};
use crate::base::Id;
use crate::protocol::{Address, Peer};

impl<I: Id> Step<'_, '_, I> {
    pub(super) fn look_for_a_stray(&mut self, random: u64) {
        let arcs = self.held_arcs().map(|(arc, _)| arc).collect();
        if let Some(key) = self.state.holdings.stray(arcs, random) {
            self.look_up(key, Pending::Stray(key));
        }
    }

    pub(super) fn offer(&mut self, key: I, owner: Peer<I>) {
        if owner == self.me() {
            return;
        }
        if self.rules.waits_for_acknowledgement {
            self.send(owner.address(), RepairMessage::Offer(key));
        } else {
            let strays = self.not_own(Arc { after: key.minus(I::ONE), until: owner.id() });
            self.state.holdings.remove(&strays);
            self.send_copies(owner.address(), strays, Vec::new());
        }
    }

    pub(super) fn on_offer(&mut self, from: Address, key: I) {
        let Some(arc) = self.own_arc().filter(|arc| arc.contains(key)) else { return };
        let holders = Vec::from_iter(self.replica_holders().into_iter().map(Peer::address));
        if let Some(place) = holders.iter().position(|&holder| holder == from) {
            return self.send_digest(from, arc, place + 1);
        }
        let witnesses = if self.rules.is_written { holders } else { Vec::new() };
        if !self.rules.is_written || 1 + witnesses.len() >= self.rules.write_copies {
            let held = self.state.holdings.within(arc).collect();
            self.on_release(self.me().address(), arc, held, [vec![from], witnesses].concat());
        }
    }

    /// `onward` are the nodes that the release has yet to reach, from the last.
    pub(super) fn on_release(
        &mut self,
        owner: Address,
        arc: Arc<I>,
        mut held: Vec<Value<I>>,
        mut onward: Vec<Address>,
    ) {
        if let Some(next) = onward.pop() {
            held.retain(|&value| self.state.holdings.covers(value));
            return self.send(next, RepairMessage::Release { arc, held, owner, onward });
        }
        let is_held = |value: &Value<I>| covers(&held, *value);
        let (acknowledged, rest): (Vec<_>, Vec<_>) =
            self.not_own(arc).into_iter().partition(is_held);
        self.state.holdings.remove(&acknowledged);
        if !rest.is_empty() {
            self.send(owner, RepairMessage::HandOver(self.copies(rest)));
        } else if !acknowledged.is_empty() {
            self.look_for_a_stray(0);
        }
    }

    /// Each value goes to the machine that takes this one's place among its holders. A leaver
    /// cannot wait to hear that it has arrived.
    pub(super) fn leave(&mut self) {
        let heirs = self.following(self.rules.replicas);
        let Some(last) = heirs.len().checked_sub(1) else { return };
        let mut shares = vec![Vec::new(); heirs.len()];
        for value in self.state.holdings.iter() {
            let arc = self.held_arcs().find(|(arc, _)| arc.contains(value.key));
            let heir = arc.map_or(0, |(_, rank)| self.rules.replicas - 1 - rank);
            shares[heir.min(last)].push(value);
        }
        for (heir, share) in heirs.into_iter().zip(shares) {
            self.send_copies(heir.address(), share, Vec::new());
        }
    }

    /// Each arc that this node should hold, with how many machines it is after the owner.
    fn held_arcs(&self) -> impl Iterator<Item = (Arc<I>, usize)> {
        let leased = self.state.leases.iter().map(|lease| (lease.arc, lease.rank));
        self.own_arc().map(|arc| (arc, 0)).into_iter().chain(leased)
    }

    /// What it holds of `arc`, but for what it takes for its own.
    fn not_own(&self, arc: Arc<I>) -> Vec<Value<I>> {
        let is_own = |value: &Value<I>| self.own_arc().is_some_and(|own| own.contains(value.key));
        self.state.holdings.within(arc).filter(|value| !is_own(value)).collect()
    }
}
