//! The simulator's side of the Rings Network's layers: workloads, monitors and measurements.

mod claims;
mod delivery;
mod layer;
mod layers;
pub(super) mod links;
mod ranges;
mod settings;
mod suspension;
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
pub(super) const METRICS: &[&[Metric]] =
    &[links::METRICS, delivery::METRICS, ranges::METRICS, topics::METRICS];

/// The layers that `setup` switches on.
fn layers_of<I: Id>(setup: &Setup<'_>, luck: Luck) -> Vec<Box<dyn Layer<I>>> {
    let mut layers: Vec<Box<dyn Layer<I>>> = Vec::new();
    // The links come first, so that they are there when the other layers start.
    if let Some(links) = &setup.rings.links {
        layers.push(Box::new(links::LinksLayer::new(links, luck)));
        layers.push(Box::new(delivery::DeliveryLayer::new(setup, luck)));
    }
    if setup.ranges().is_some() {
        layers.push(Box::new(ranges::RangesLayer::new(setup, luck)));
    }
    if let Some(topics) = &setup.rings.topics {
        layers.push(Box::new(topics::TopicsLayer::new(topics, setup, luck)));
    }
    layers
}
