//! The simulator's side of the Rings Network's layers: workloads, monitors and measurements.

mod claims;
mod layer;
mod layers;
mod settings;
pub(super) mod topics;

pub(crate) use claims::Claim;
pub(super) use layer::Planned;
use layer::{Layer, Scene};
pub(super) use layers::{Layers, Parts, Switchboard};
pub(crate) use settings::Rings;

use super::Setup;
use super::measure::Metric;
use super::random::Luck;
use crate::id::Id;

/// Each layer's metrics, in the order of a result's columns.
pub(super) const METRICS: &[&[Metric]] = &[topics::METRICS];

/// The layers that `setup` switches on.
fn layers_of<I: Id>(setup: &Setup<'_>, luck: Luck) -> Vec<Box<dyn Layer<I>>> {
    let mut layers: Vec<Box<dyn Layer<I>>> = Vec::new();
    if let Some(topics) = &setup.rings.topics {
        layers.push(Box::new(topics::TopicsLayer::new(topics, setup, luck)));
    }
    layers
}
