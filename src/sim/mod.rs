//! The simulated world: clock and queue, network, workload, oracle and measurements.

mod digest;
mod distribution;
mod forecast;
mod host;
mod ledger;
mod living;
pub(crate) mod measure;
mod monitor;
mod network;
mod nodes;
mod oracle;
mod probe;
mod queue;
pub(crate) mod random;
mod residual;
mod ring;
mod run;
mod schedule;
mod setup;
mod slab;
mod trace;
mod workload;
mod world;

pub(crate) use digest::Digest;
pub(crate) use distribution::Distribution;
pub(crate) use forecast::Forecast;
pub(crate) use living::{Churn, Cue, Maintenance};
pub(crate) use monitor::Finding;
pub(crate) use network::{Matrix, Network};
pub(crate) use probe::{Probe, TableView, probe};
pub(crate) use ring::{Faults, Keys, Layout, Ring};
pub(crate) use run::{Outputs, Watcher, run};
pub(crate) use setup::Setup;
pub(crate) use trace::{Choice, Step};
pub use trace::{Outcome, Trace};
pub(crate) use workload::Lookups;
