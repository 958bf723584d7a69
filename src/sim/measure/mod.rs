//! Measurements, and their names.

pub(crate) mod catalog;
mod histogram;
pub(crate) mod levels;
mod lookups;
mod metrics;
mod tally;
mod timeline;
mod traffic;

pub(crate) use catalog::{Kind, Metric, Statistic, Trials, metric};
pub use histogram::Histogram;
pub(crate) use histogram::Ranks;
pub(super) use lookups::{Judged, LookupStats};
pub(crate) use metrics::{Measurement, Metrics};
pub(crate) use tally::Tally;
pub(crate) use timeline::Timeline;
pub(crate) use traffic::ByTraffic;
