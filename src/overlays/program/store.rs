//! A program as the store. Nobody can look inside it, so what is left of a value is what a last read gets.

use super::step::{Command, ProgramNodes, Report};
use crate::base::Wide;
use crate::overlays::storage::{self, Answer, Clients, Request, Stores, add_losses};
use crate::sim::measure::Metrics;
use crate::sim::start::Placement;
use crate::sim::{Action, Checker, CheckerContext, Happening, Workload, WorkloadContext, World};

pub(super) struct StoreChecker(pub Clients<Wide>);

/// For each slot, the key and the number of each value that it holds at the start.
pub(super) fn dealt(
    keys: &[Wide],
    placement: &Placement<Wide>,
    replicas: usize,
) -> Vec<Vec<(Wide, u32)>> {
    let mut values = vec![Vec::new(); placement.ids.len()];
    for (&key, number) in keys.iter().zip(0..) {
        let owner = placement.ids.partition_point(|&id| id < key) % placement.ids.len();
        storage::holders(placement, owner, replicas)
            .for_each(|(_, slot)| values[slot].push((key, number)));
    }
    values
}

impl Stores for ProgramNodes {
    fn answer(report: &Report) -> Option<&Answer> {
        if let Report::Store(answer) = report { Some(answer) } else { None }
    }
}

impl From<Request<Wide>> for Command {
    fn from(request: Request<Wide>) -> Self {
        Self::Store(request)
    }
}

impl Workload<ProgramNodes> for StoreChecker {
    fn drive(
        &mut self,
        context: &mut WorkloadContext<'_, ProgramNodes>,
        happening: &Happening<'_, ProgramNodes>,
    ) {
        // Where writes are judged, they have been read already.
        if matches!(happening, Happening::RunEnded) && self.0.invariants().is_empty() {
            self.0.read_all();
        }
        self.0.drive(context, happening);
    }

    fn moves(&self, world: &World<ProgramNodes>) -> Vec<Action> {
        self.0.moves(world)
    }

    fn allows(&self, world: &World<ProgramNodes>, action: &Action) -> bool {
        self.0.allows(world, action)
    }
}

impl Checker<ProgramNodes> for StoreChecker {
    fn invariants(&self) -> Vec<&'static str> {
        self.0.invariants()
    }

    fn is_settled(&self) -> bool {
        self.0.is_settled()
    }

    fn outlasts_the_end(&self) -> bool {
        true
    }

    fn awaits_answers(&self, _: &World<ProgramNodes>) -> bool {
        self.0.is_busy()
    }

    fn finish(
        self: Box<Self>,
        context: &mut CheckerContext<'_, ProgramNodes>,
        metrics: &mut Metrics,
    ) {
        if self.0.invariants().is_empty() {
            let last = self.0.last_reads();
            let values = (0..self.0.numbers() as u32).filter(|&it| self.0.has_value(it)).count();
            add_losses(metrics, last.lost_values, values as u64, context.world.end_time());
            metrics.count("store.lost_writes", last.lost_writes);
        }
        self.0.finish(context.world, metrics);
    }
}
