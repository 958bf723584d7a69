//! Reading a value that may be written in several ways, with the parser's own errors and their places.

use std::fmt;

use serde::de::{self, Unexpected};

pub(crate) enum Scalar<'a> {
    Whole(u128),
    /// Also a negative whole number.
    Float(f64),
    Text(&'a str),
}

/// `convert` gives `None` for what is not as `expecting` says, or else may give a reason of its own.
pub(crate) struct Visitor<T> {
    pub expecting: &'static str,
    pub convert: fn(Scalar<'_>) -> Option<Result<T, String>>,
}

impl<T> Visitor<T> {
    fn take<E: de::Error>(self, scalar: Scalar<'_>, found: Unexpected<'_>) -> Result<T, E> {
        (self.convert)(scalar).ok_or_else(|| E::invalid_value(found, &self))?.map_err(E::custom)
    }
}

impl<T> de::Visitor<'_> for Visitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.expecting)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<T, E> {
        self.take(Scalar::Whole(number.into()), Unexpected::Unsigned(number))
    }

    fn visit_u128<E: de::Error>(self, number: u128) -> Result<T, E> {
        self.take(Scalar::Whole(number), Unexpected::Other(&format!("`{number}`")))
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<T, E> {
        self.take(Scalar::Float(number as f64), Unexpected::Signed(number))
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<T, E> {
        self.take(Scalar::Float(number), Unexpected::Float(number))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        self.take(Scalar::Text(text), Unexpected::Str(text))
    }
}

/// Implements `Deserialize` with a [`Visitor`] that has these arms of a `match` on a [`Scalar`].
macro_rules! read_as_scalar {
    ($type:ty, $expecting:expr, $($pattern:pat $(if $guard:expr)? => $result:expr),+ $(,)?) => {
        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                use $crate::base::scalar::{Scalar::*, Visitor};
                from.deserialize_any(Visitor {
                    expecting: $expecting,
                    convert: |scalar| match scalar {
                        $($pattern $(if $guard)? => Some($result),)+
                        _ => None,
                    },
                })
            }
        }
    };
}
pub(crate) use read_as_scalar;
