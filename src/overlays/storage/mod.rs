//! The clients of a store, and the oracle that judges what they see. The store itself is a layer on
//! Chord, or a user's program.

mod clients;
mod history;
mod metrics;
mod oracle;
mod script;
mod settings;
mod settling;

pub(crate) use clients::Clients;
pub(crate) use metrics::{METRICS, add_losses};
pub(crate) use script::Action;
pub(crate) use settings::{Safeguard, Store, holders, on_distinct_machines};

use crate::overlays::chord::OnChord;
use crate::protocol::{Address, Traffic};

pub(crate) mod traffic {
    use super::Traffic;

    pub const REPAIR: Traffic = crate::overlays::custom::TASKS.next();
    /// Reads and writes, which are no maintenance.
    pub const ACCESS: Traffic = REPAIR.next();
}

/// A ring whose nodes take requests about values.
pub(crate) trait Stores: OnChord<Command: From<Request<Self::Id>>> {
    fn answer(report: &Self::Report) -> Option<&Answer>;
}

/// Stands for a value as one write has left it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Value<I> {
    pub key: I,
    /// Tells it from others under its key, which a small ring will have.
    pub number: u32,
    /// Stands for the writer's clock and id. All clocks agree, so that is the write's place among those
    /// to this value, from 1. The value from before the run has 0.
    pub version: u32,
}

/// A node answers every put and get, unless it departs first.
pub(crate) enum Request<I> {
    Put { ticket: u64, value: Value<I>, text: String },
    Get { ticket: u64, value: Value<I> },
    Repair { random: u64 },
}

pub(crate) struct Answer {
    pub ticket: u64,
    pub outcome: Outcome,
    /// The holders that replied to a read, where that is known.
    pub replied: Vec<Address>,
}

pub(crate) enum Outcome {
    Failed,
    Stored,
    /// A read has found that there is no value.
    Nothing,
    Text(String),
    /// In place of the text that this version has.
    Version(u32),
}

/// What the value with this `number` is before the run.
pub(crate) fn first_text(number: u32) -> String {
    format!("v{number}")
}
