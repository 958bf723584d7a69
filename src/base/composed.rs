//! Reading one RON enum whose variants come from several Rust enums. Serde's `untagged` would lose
//! the place and the cause of an error.

use std::{fmt, iter};

use serde::Deserializer;
use serde::de::value::{EnumAccessDeserializer, MapDeserializer};
use serde::de::{
    self, DeserializeOwned, DeserializeSeed, EnumAccess, IntoDeserializer, VariantAccess,
};

use crate::base::value::Name;

/// An enum that is written as the variants of its parts.
pub(crate) trait Composed: Sized {
    /// The names of each part's variants, as [`names_of`] gives them.
    fn parts() -> Vec<&'static [&'static str]>;

    fn read_part<'de, D: Deserializer<'de>>(part: usize, variant: D) -> Result<Self, D::Error>;
}

pub(crate) fn read<'de, T: Composed, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    struct Visitor<T>(std::marker::PhantomData<T>);

    impl<'de, T: Composed> de::Visitor<'de> for Visitor<T> {
        type Value = T;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            write!(f, "one of `{}`", T::parts().concat().join("`, `"))
        }

        fn visit_enum<A: EnumAccess<'de>>(self, data: A) -> Result<T, A::Error> {
            let ((Name(name), contents), parts) = (data.variant()?, T::parts());
            let Some(part) = parts.iter().position(|names| names.contains(&&*name)) else {
                // Serde wants a list that lives for ever.
                return Err(de::Error::unknown_variant(&name, parts.concat().leak()));
            };
            T::read_part(part, EnumAccessDeserializer::new(Named { name: &name, contents }))
        }
    }

    deserializer.deserialize_enum("Choice", &[], Visitor(std::marker::PhantomData))
}

/// The names of an enum's variants, which serde tells only to somebody who gives a wrong one.
pub(crate) fn names_of<T: DeserializeOwned>() -> &'static [&'static str] {
    match T::deserialize(IntoDeserializer::<ron::Error>::into_deserializer("")) {
        Err(ron::Error::NoSuchEnumVariant { expected, .. }) => expected,
        _ => &[],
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
