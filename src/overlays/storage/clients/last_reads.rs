//! Reading each key once more, when nothing else is under way.

use super::answers::LOST_WRITE;
use super::{Clients, Context};
use crate::base::Id;
use crate::overlays::storage::oracle::Verdict;
use crate::overlays::storage::{Stores, settling};
use crate::sim::{Finding, World};

const LAST_READS_AT_ONCE: usize = 64;

/// The reads that show what is left of each value.
#[derive(Default)]
pub(crate) struct LastReads {
    /// The numbers of the values that are yet to be read, from the last.
    pub(super) waiting: Vec<u32>,
    /// Every read from this one on is one of them.
    pub(super) first_ticket: Option<u64>,
    open: usize,
    pub lost_values: u64,
    pub lost_writes: u64,
}

impl<I: Id> Clients<I> {
    /// Reads every key once more, as soon as no other operation is under way.
    pub fn read_all(&mut self) {
        self.last_reads.waiting = (0..self.keys.len() as u32).rev().collect();
    }

    pub fn last_reads(&self) -> &LastReads {
        &self.last_reads
    }

    /// Whether any operation is under way, or any last read is yet to be made.
    pub fn is_busy(&self) -> bool {
        self.oracle.open().next().is_some() || !self.last_reads.waiting.is_empty()
    }

    pub(super) fn go_on_reading<P: Stores<Id = I>>(&mut self, context: &mut Context<'_, P>) {
        while !self.last_reads.waiting.is_empty() && self.last_reads.open < LAST_READS_AT_ONCE {
            if self.last_reads.first_ticket.is_none() && self.oracle.open().next().is_some() {
                return;
            }
            self.last_reads.first_ticket.get_or_insert(self.oracle.next_place());
            self.last_reads.open += 1;
            let (members, number) =
                (&context.world.members, self.last_reads.waiting.pop().unwrap_or_default());
            self.read(context, members[number as usize % members.len()], number);
        }
    }

    pub(super) fn take_last_read<P: Stores<Id = I>>(
        &mut self,
        world: &mut World<P>,
        number: u32,
        verdict: Verdict,
        got: Option<&str>,
    ) {
        self.last_reads.open = self.last_reads.open.saturating_sub(1);
        if verdict == Verdict::Right || !self.has_value(number) {
            return;
        }
        let was_written = self.oracle.latest(number) > 0;
        self.last_reads.lost_values += u64::from(!matches!(verdict, Verdict::Stale(_)));
        self.last_reads.lost_writes += u64::from(was_written);
        let history = self.history(world, number).of_loss(got);
        world.findings.add(match &self.settling {
            Some(it) if it.is_reading && !it.is_excused() && was_written => {
                Finding::new(Some(settling::INVARIANT), world.end_time(), history)
            }
            _ if was_written => Finding::of_fault(LOST_WRITE, world.end_time(), history),
            _ => Finding::of_fault("A value was lost", world.end_time(), history),
        });
    }
}
