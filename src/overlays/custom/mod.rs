//! The public trait for a protocol, and what runs one on the engine.

mod adapter;
mod checker;
mod context;
mod erased;
mod over_chord;
mod protocol;
mod script;
mod world;

pub use context::{Context, Ticket};
pub(crate) use erased::Erased;
pub use protocol::{Input, Period, Protocol, Start};
pub(crate) use script::{Action, MESSAGE_NAME};

use crate::sim::measure::Kind::Count;
use crate::sim::measure::{Metric, metric};

pub(super) const METRICS: &[Metric] =
    &[metric("maintenance.messages.tasks", Count, "Messages of the overlay's periodic tasks")];
