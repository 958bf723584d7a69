//! The engine: clock and queue, network, membership and churn, script, workload, oracle, search and
//! measurements. It is generic over a protocol, and knows none.
//!
//! Only [`world`] is compiled for each protocol. The rest sees it through [`Control`].

pub(crate) mod churn;
mod control;
mod digest;
mod distribution;
mod driver;
mod findings;
pub(crate) mod measure;
mod network;
mod oracle;
mod poisson;

pub(crate) mod queue;
pub(crate) mod random;
mod residual;
mod run;
mod script;
pub(crate) mod search;
mod setup;
mod slab;
pub(crate) mod start;

mod trace;
pub(crate) mod variates;
mod workload;
mod world;

pub(crate) use churn::Churn;
pub(crate) use control::{Control, Heard, Observe, Occurrence, Plan};
pub(crate) use digest::Digest;
pub(crate) use distribution::Distribution;
pub(crate) use findings::{Finding, Findings};
pub(crate) use network::{Links, NEGLIGIBLE, Network, RoundTrips};
pub(crate) use oracle::{FixedMembers, Members, Oracle};
pub(crate) use poisson::Poisson;
pub(crate) use residual::Residual;
pub(crate) use run::{Outputs, Run, Watcher, trace_lookup};
pub(crate) use script::{Action, MessageName, OverlayAction, ScriptStep, in_order};
pub(crate) use setup::{Maintenance, Setup};
pub(crate) use trace::{Choice, Step};
pub use trace::{Outcome, Trace};
pub(crate) use workload::{Keys, Lookups};
pub(crate) use world::{
    Attendant, Checker, CheckerContext, Happening, Hosted, NodeStore, Workload, WorkloadContext,
    World,
};
