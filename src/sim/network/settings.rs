//! A scenario's `network` section.

use std::fmt;

use serde::de::value::EnumAccessDeserializer;
use serde::de::{self, DeserializeSeed, EnumAccess, IntoDeserializer, VariantAccess};
use serde::{Deserialize, Deserializer, Serialize};

use crate::error::Invalid;
use crate::sim::Distribution;
use crate::time::Time;
use crate::value::{Fraction, Name};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Network {
    /// One way.
    pub latency: Latency,
    /// The chance that a message is dropped.
    pub loss: Fraction,
}

/// Written as either kind's own variants: `Constant("50ms")`, `PerLink(...)`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub(crate) enum Latency {
    PerMessage(Distribution),
    PerPair(Topology),
}

/// A delay that is fixed for each pair of machines.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Topology {
    PerLink(Distribution),
}

/// The distributions, and then the topologies.
const LATENCIES: &[&str] =
    &["Constant", "Uniform", "Exponential", "LogNormal", "Weibull", "Pareto", "PerLink"];
const DISTRIBUTIONS: usize = 6;

impl Default for Network {
    fn default() -> Self {
        let latency = Latency::PerMessage(Distribution::Constant(Time::from_millis(50)));
        Self { latency, loss: Fraction(0.0) }
    }
}

impl Network {
    pub fn validate(&self) -> Result<(), Invalid> {
        let (Latency::PerMessage(distribution) | Latency::PerPair(Topology::PerLink(distribution))) =
            &self.latency;
        distribution.validate("network.latency")
    }
}

/// By hand, because serde's `untagged` would lose the place and the cause of an error.
impl<'de> Deserialize<'de> for Latency {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;

        impl<'de> de::Visitor<'de> for Visitor {
            type Value = Latency;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a latency model such as Constant(\"50ms\")")
            }

            fn visit_enum<A: EnumAccess<'de>>(self, data: A) -> Result<Latency, A::Error> {
                let (Name(name), contents) = data.variant()?;
                let variant = EnumAccessDeserializer::new(Named { name: &name, contents });
                match LATENCIES.iter().position(|known| *known == name) {
                    Some(..DISTRIBUTIONS) => {
                        Distribution::deserialize(variant).map(Latency::PerMessage)
                    }
                    Some(_) => Topology::deserialize(variant).map(Latency::PerPair),
                    None => Err(de::Error::unknown_variant(&name, LATENCIES)),
                }
            }
        }

        deserializer.deserialize_enum("Latency", LATENCIES, Visitor)
    }
}

/// A variant whose name has been read already.
struct Named<'a, V> {
    name: &'a str,
    contents: V,
}

impl<'de, V: VariantAccess<'de>> EnumAccess<'de> for Named<'_, V> {
    type Error = V::Error;
    type Variant = V;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, V), V::Error> {
        Ok((seed.deserialize(self.name.into_deserializer())?, self.contents))
    }
}
