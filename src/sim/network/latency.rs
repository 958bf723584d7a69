//! Reading a latency model, which is either a distribution or a topology.

use serde::{Deserialize, Deserializer, Serialize};

use super::settings::Topology;
use crate::base::composed::{self, Composed, names_of};
use crate::sim::Distribution;

/// Written as either kind's own variants: `Constant("50ms")`, `PerLink(...)`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub(crate) enum Latency {
    PerMessage(Distribution),
    PerPair(Topology),
}

impl Composed for Latency {
    fn parts() -> Vec<&'static [&'static str]> {
        vec![names_of::<Distribution>(), names_of::<Topology>()]
    }

    fn read_part<'de, D: Deserializer<'de>>(part: usize, variant: D) -> Result<Self, D::Error> {
        match part {
            0 => Distribution::deserialize(variant).map(Self::PerMessage),
            _ => Topology::deserialize(variant).map(Self::PerPair),
        }
    }
}

impl<'de> Deserialize<'de> for Latency {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        composed::read(deserializer)
    }
}
