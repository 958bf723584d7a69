//! The machines that have failed before the run starts.

use super::{Ids, Placement};
use crate::base::{Fraction, Id, PlainId};
use crate::sim::random::{self, RunSeed, Stream};

/// The part of a scenario's `faults` section that every overlay has.
#[derive(Clone, Copy, Default)]
pub(crate) struct Failures<'a> {
    pub crashed: Fraction,
    pub crashed_ids: &'a [PlainId],
    pub unreachable_ids: &'a [PlainId],
    /// Whether tables hold addresses that nobody has. They are in the starting nodes' slots, which are
    /// therefore given to no joiner.
    pub has_dead_pointers: bool,
}

/// How one machine starts, and so all its ids.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Status {
    Running,
    /// Still a member, but silent.
    Unreachable,
    Crashed,
}

impl Failures<'_> {
    /// The status of each machine.
    pub(super) fn draw<I: Id>(
        &self,
        ids: &Ids<'_>,
        placement: &Placement<I>,
        seed: RunSeed,
    ) -> Vec<Status> {
        let mut statuses = vec![Status::Running; ids.machines()];
        for (named, status) in
            [(self.unreachable_ids, Status::Unreachable), (self.crashed_ids, Status::Crashed)]
        {
            for slot in named.iter().filter_map(|&id| placement.slot_of(ids.space().place(id))) {
                statuses[placement.machines[slot] as usize] = status;
            }
        }
        let count = self.crashed.of(statuses.len());
        if count > 0 {
            let mut running: Vec<_> =
                (0..statuses.len()).filter(|&at| statuses[at] == Status::Running).collect();
            let (count, mut rng) = (count.min(running.len()), seed.generator(Stream::CRASHES));
            for &machine in random::choose(&mut rng, &mut running, count) {
                statuses[machine] = Status::Crashed;
            }
        }
        statuses
    }

    /// Every id that is named, with its path.
    pub fn named_nodes(&self) -> impl Iterator<Item = (String, PlainId)> {
        [("crashed_ids", self.crashed_ids), ("unreachable_ids", self.unreachable_ids)]
            .into_iter()
            .flat_map(|(field, ids)| {
                let named = move |(position, &id)| (format!("faults.{field}.{position}"), id);
                ids.iter().enumerate().map(named)
            })
    }
}
