//! The simulator's side of the Rings Network's layers: workloads, monitors and measurements.

mod claims;
mod delivery;
pub(super) mod inbox;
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
use super::measure::{Metric, Traffic};
use super::random::Luck;
use crate::id::Id;
use crate::node;
use crate::node::rings::{self, Message};

/// Each layer's metrics, in the order of a result's columns.
pub(super) const METRICS: &[&[Metric]] =
    &[links::METRICS, delivery::METRICS, ranges::METRICS, topics::METRICS, inbox::METRICS];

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
    if let Some(inbox) = &setup.rings.inbox {
        layers.push(Box::new(inbox::InboxLayer::new(inbox, setup, luck)));
    }
    layers
}

/// The kind of traffic that `message` is whatever set it off, if it has one.
#[cold]
pub(super) fn traffic_of<I>(message: &Message<I>) -> Option<Traffic> {
    match message {
        Message::Inbox(message) => Some(inbox::traffic_of(message)),
        Message::Links(rings::links::Message::Parcel(parcel)) => match parcel.message()? {
            node::Message::Rings(carried) => traffic_of(carried),
            _ => None,
        },
        _ => None,
    }
}
