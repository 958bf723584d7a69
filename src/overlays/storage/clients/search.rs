//! The steps that a search may take with a store, and the judgement that ends each schedule.

use super::{Clients, Context, SETTLE};
use crate::base::Id;
use crate::overlays::storage::settling::{self, Settling};
use crate::overlays::storage::{Action, Stores};
use crate::protocol::Address;
use crate::sim::{self, Observe, World};

impl<I: Id> Clients<I> {
    pub fn invariants(&self) -> Vec<&'static str> {
        self.settling.iter().map(|_| settling::INVARIANT).collect()
    }

    pub fn is_settled(&self) -> bool {
        let has_read = |it: &Settling| it.is_reading && !self.is_busy();
        self.settling.as_ref().is_none_or(|it| {
            has_read(it) || it.is_excused() || self.oracle.acknowledged().is_empty()
        })
    }

    /// Repairs are the most, since a value moves only by several.
    pub fn moves<P: Stores<Id = I>>(&self, world: &World<P>) -> Vec<sim::Action> {
        let members = Vec::from_iter(world.oracle().members().map(|it| world.space.plain(it.id())));
        let mut moves = Vec::from_iter(members.iter().map(|&id| Action::Repair(id)));
        let turn = (self.outcomes.reads + self.outcomes.writes) as usize;
        let mut clients = members.iter().cycle().skip(turn);
        if let Some(&key) = self.searched.get(turn / 2 % self.searched.len().max(1)) {
            let value = char::from(b'a' + (self.outcomes.writes % 26) as u8).to_string();
            moves.extend(clients.next().map(|&from| Action::Put { from, key, value }));
            moves.extend(clients.next().map(|&from| Action::Get { from, key }));
        }
        moves.into_iter().map(Into::into).collect()
    }

    /// Any member may be asked anything.
    pub fn allows<P: Stores<Id = I>>(&self, world: &World<P>, action: &sim::Action) -> bool {
        action.of_overlay().is_some_and(|it: &Action| world.member(it.member()).is_some())
    }

    pub(super) fn settle<P: Stores<Id = I>>(&mut self, context: &mut Context<'_, P>) {
        let Some(settling) = self.settling.as_mut().filter(|it| !it.is_excused()) else { return };
        let members =
            if context.world.is_ideal() { context.world.members.clone() } else { Vec::new() };
        if !members.is_empty() && settling.count_round(members.len()) {
            settling.is_reading = true;
            self.last_reads.waiting = self.oracle.acknowledged();
        } else {
            members.into_iter().for_each(|node| self.repair(context, node));
            context.plan(settling::ROUND, SETTLE, Address::NOWHERE);
        }
    }
}
