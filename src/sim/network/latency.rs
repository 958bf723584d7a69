//! Reading a latency model, which is either a distribution or a topology.

use std::{fmt, iter};

use serde::de::value::{EnumAccessDeserializer, MapDeserializer};
use serde::de::{self, DeserializeSeed, EnumAccess, IntoDeserializer, VariantAccess};
use serde::{Deserialize, Deserializer, Serialize};

use super::settings::Topology;
use crate::sim::Distribution;
use crate::value::Name;

/// Written as either kind's own variants: `Constant("50ms")`, `PerLink(...)`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub(crate) enum Latency {
    PerMessage(Distribution),
    PerPair(Topology),
}

/// The distributions, and then the topologies.
const LATENCIES: &[&str] = &[
    "Constant",
    "Uniform",
    "Exponential",
    "LogNormal",
    "Weibull",
    "Pareto",
    "PerLink",
    "Euclidean",
    "TransitStub",
    "Matrix",
];
const DISTRIBUTIONS: usize = 6;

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
    type Variant = Contents<V>;

    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Contents<V>), V::Error> {
        Ok((seed.deserialize(self.name.into_deserializer())?, Contents(self.contents)))
    }
}

/// What follows a variant's name. A bare `Euclidean` is taken for `Euclidean()`.
struct Contents<V>(V);

impl<'de, V: VariantAccess<'de>> VariantAccess<'de> for Contents<V> {
    type Error = V::Error;

    fn unit_variant(self) -> Result<(), V::Error> {
        self.0.unit_variant()
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, V::Error> {
        self.0.newtype_variant_seed(seed)
    }

    fn tuple_variant<T: de::Visitor<'de>>(
        self,
        len: usize,
        visitor: T,
    ) -> Result<T::Value, V::Error> {
        self.0.tuple_variant(len, visitor)
    }

    fn struct_variant<T: de::Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: T,
    ) -> Result<T::Value, V::Error> {
        let mut waiting = Some(visitor);
        let read = self.0.struct_variant(fields, Relay(&mut waiting));
        // The parser leaves the visitor unused, and the text unread, if no bracket opens.
        let no_fields = MapDeserializer::new(iter::empty::<(&str, ())>());
        waiting.map_or(read, |visitor| visitor.visit_map(no_fields))
    }
}

struct Relay<'a, T>(&'a mut Option<T>);

impl<'de, T: de::Visitor<'de>> de::Visitor<'de> for Relay<'_, T> {
    type Value = T::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("`field: value` pairs")
    }

    fn visit_map<A: de::MapAccess<'de>>(self, fields: A) -> Result<T::Value, A::Error> {
        self.0.take().expect("a visitor is used once").visit_map(fields)
    }
}
