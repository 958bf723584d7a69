//! `store.judge_writes`: once the script has started the timers and the ring is ideal, every node
//! repairs for a while, and then each key that was written is read.

use super::Stores;
use crate::base::Time;
use crate::overlays::chord::node::Node;
use crate::protocol::Peer;
use crate::sim::{Action, Happening, Observe, World};
use std::borrow::Borrow;

pub(super) const INVARIANT: &str = "NoLostWrite";
pub(super) const ROUND: Time = Time::from_secs(10);
/// A lease must run out, and then a node may have an arc to hand over to each of the others.
const ROUNDS_FOR_LEASES: usize = 4;
const ROUNDS_PER_MEMBER: usize = 3;

pub(super) struct Settling {
    write_copies: u64,
    /// With the leaves that are no better.
    crashes: u64,
    are_messages_held: bool,
    /// Whether the last node to depart could have handed its values to the nodes on its list.
    had_heirs: bool,
    rounds: usize,
    pub is_reading: bool,
}

impl Settling {
    pub fn new(write_copies: u64) -> Self {
        let (crashes, are_messages_held, had_heirs, rounds, is_reading) = Default::default();
        Self { write_copies, crashes, are_messages_held, had_heirs, rounds, is_reading }
    }

    /// A leaver cannot wait to hear that its values have arrived. So a leave counts as a crash, unless its
    /// messages go at once to nodes that run.
    pub fn observe<P: Stores>(&mut self, world: &World<P>, happening: &Happening<'_, P>) {
        match *happening {
            Happening::Departing(node) => {
                let node: Option<&Node<P::Id>> =
                    world.nodes.get(node.address()).map(Borrow::borrow);
                let runs = |heir: &Peer<P::Id>| world.is_running(heir.address());
                self.had_heirs = !self.are_messages_held
                    && node.is_some_and(|it| it.table.successors().iter().all(runs));
                self.crashes += 1;
            }
            Happening::Action(Action::Leave { .. }) => {
                self.crashes -= u64::from(std::mem::take(&mut self.had_heirs))
            }
            Happening::Action(Action::HoldMessages) => self.are_messages_held = true,
            Happening::Action(Action::ReleaseMessages) => self.are_messages_held = false,
            _ => {}
        }
    }

    /// Whether so many have crashed that a write may rightly be lost.
    pub fn is_excused(&self) -> bool {
        self.crashes >= self.write_copies
    }

    /// Counts a round on an ideal ring of this many `members`, and returns whether it was the last.
    pub fn count_round(&mut self, members: usize) -> bool {
        self.rounds += 1;
        self.rounds > ROUNDS_FOR_LEASES + ROUNDS_PER_MEMBER * members
    }
}
