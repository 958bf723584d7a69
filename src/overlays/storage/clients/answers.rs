//! Takes each answer to the oracle, and counts its verdicts.

use rustc_hash::FxHashMap;

use super::Clients;
use crate::base::Id;
use crate::overlays::storage::history::History;
use crate::overlays::storage::metrics::{STALE_READ_RATE, WRITE_FAILURE_RATE};
use crate::overlays::storage::oracle::{Kind, Operation, Verdict};
use crate::overlays::storage::{Answer, Outcome, Stores, Value};
use crate::sim::{Finding, World};

pub(super) const LOST_WRITE: &str = "A write was lost";
const FAILED_WRITE: &str = "A write was not acknowledged";

impl<I: Id> Clients<I> {
    pub(super) fn take<P: Stores<Id = I>>(&mut self, world: &mut World<P>, answer: &Answer) {
        let Some(operation @ Operation { number, at, kind, .. }) = self.oracle.end(answer.ticket)
        else {
            return;
        };
        let (now, is_measured) = (world.now(), at >= self.warmup);
        let latest = match kind {
            Kind::Read { latest } => latest,
            Kind::Write { version } => {
                let is_stored = matches!(answer.outcome, Outcome::Stored);
                is_stored.then(|| self.oracle.acknowledge(number, version, now));
                if is_measured {
                    is_stored.then(|| self.outcomes.on_write(now - at));
                    world.add_to_timeline(WRITE_FAILURE_RATE, at, !is_stored);
                    if !is_stored && self.tells_faults && !world.findings.has_fault(FAILED_WRITE) {
                        let history = self.history(world, number).of_failed_write(operation);
                        world.findings.add(Finding::of_fault(FAILED_WRITE, now, history));
                    }
                }
                return;
            }
        };
        let got = match &answer.outcome {
            Outcome::Text(text) => Some(text.clone()),
            Outcome::Version(version) => Some(self.oracle.text(number, *version)),
            Outcome::Failed | Outcome::Stored | Outcome::Nothing => None,
        };
        let (got, is_answered) = (got.as_deref(), !matches!(answer.outcome, Outcome::Failed));
        let verdict = self.oracle.judge(number, latest, got);
        if self.last_reads.first_ticket.is_some_and(|first| answer.ticket >= first) {
            return self.take_last_read(world, number, verdict, got);
        } else if !is_measured {
            return;
        }
        is_answered.then(|| self.outcomes.on_read(verdict, now - at));
        world.add_to_timeline(STALE_READ_RATE, at, matches!(verdict, Verdict::Stale(_)));
        let fault = match verdict {
            _ if !is_answered => "A read got no answer",
            Verdict::Right => return,
            Verdict::Stale(_) => "A read was stale",
            Verdict::Missing => "A read missed its value",
            Verdict::Invented => "A read was invented",
        };
        if self.tells_faults && !world.findings.has_fault(fault) {
            let history = self.history(world, number).of_read(
                operation,
                latest,
                (verdict, got),
                &answer.replied,
            );
            world.findings.add(Finding::of_fault(fault, now, history));
        }
    }

    pub(super) fn history<'a, P: Stores<Id = I>>(
        &'a self,
        world: &'a World<P>,
        number: u32,
    ) -> History<'a, P> {
        History {
            world,
            oracle: &self.oracle,
            replicas: self.replicas,
            number,
            key: self.keys[number as usize],
        }
    }

    /// How many writes are lost if only these copies are `left`, and the history of the first.
    pub fn lost_writes<P: Stores<Id = I>>(
        &self,
        world: &World<P>,
        left: impl Iterator<Item = Value<I>>,
    ) -> (u64, Option<Finding>) {
        let mut lost = FxHashMap::from_iter(
            self.oracle.acknowledged().into_iter().map(|number| (number, None)),
        );
        for Value { number, version, .. } in left {
            if !self.oracle.precedes(number, version, self.oracle.latest(number)) {
                lost.remove(&number);
            }
            lost.entry(number).and_modify(|newest| *newest = Some(version).max(*newest));
        }
        let first = lost.iter().min().map(|(&number, newest)| {
            let left = newest.map(|version| self.oracle.text(number, version));
            Finding::of_fault(
                LOST_WRITE,
                world.end_time(),
                self.history(world, number).of_loss(left.as_deref()),
            )
        });
        (lost.len() as u64, first)
    }
}
