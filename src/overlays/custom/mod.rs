//! The public trait for a protocol, and what runs one on the engine.

mod adapter;
mod checker;
mod context;
mod overlay;
mod protocol;
mod script;
mod world;

pub(crate) use adapter::{Adapter, Node, Sample};
pub(crate) use checker::{OwnChecker, Runs};
pub use context::{Context, Ticket};
pub(crate) use overlay::Custom;
pub use protocol::{Input, Period, Protocol, Start};
pub(crate) use script::{Action, MESSAGE_NAME, TASKS};

use crate::sim::measure::Kind::Count;
use crate::sim::measure::{Metric, metric};

pub(crate) const METRICS: &[Metric] =
    &[metric("maintenance.messages.tasks", Count, "Messages of the overlay's periodic tasks")];
