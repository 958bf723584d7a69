//! Measurements, and their names.

mod catalog;
pub(super) mod census;
mod histogram;
mod lookups;
mod tally;
mod timeline;
mod traffic;

pub(super) use catalog::metric;
pub(crate) use catalog::{Kind, METRICS, Metric, Statistic};
pub use histogram::Histogram;
pub(super) use lookups::{Judged, LookupStats};
pub(crate) use tally::{Measurement, Tally};
pub(crate) use timeline::Timeline;
pub(super) use traffic::{Delivered, Traffic};
