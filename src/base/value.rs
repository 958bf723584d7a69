//! The small types that settings are made of. Each checks itself as it is read, so that an error
//! points at the value.

use std::fmt::{self, Display};
use std::marker::PhantomData;
use std::ops::Deref;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::scalar::{Scalar, Visitor, read_as_scalar};

/// A whole number, which may be written as `2000`, `2_000` or `2e3`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(transparent)]
pub(crate) struct Count(pub u64);

const LARGEST_EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

read_as_scalar!(
    Count,
    "a whole number from 0",
    Whole(number) if number <= u64::MAX.into() => Ok(Count(number as u64)),
    Float(it) if it.fract() == 0.0 && (0.0..=LARGEST_EXACT).contains(&it) => Ok(Count(it as u64)),
);

/// Defines a number that must meet a condition, which NaN never does.
macro_rules! checked_number {
    ($(#[$doc:meta])* $name:ident, $what:literal, $is_valid:expr) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize)]
        #[serde(transparent)]
        pub(crate) struct $name(pub f64);

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let number = f64::deserialize(deserializer)?;
                if $is_valid(number) {
                    // Adding zero turns -0.0 into 0.0, so that equal values are spelt alike.
                    return Ok(Self(number + 0.0));
                }
                Err(de::Error::custom(format!("expected {}, found `{number}`", $what)))
            }
        }
    };
}

checked_number!(
    /// A share or a chance.
    Fraction, "a fraction from 0 to 1", |number| (0.0..=1.0).contains(&number)
);
checked_number!(Positive, "a number above 0", |number: f64| number > 0.0 && number.is_finite());
checked_number!(Finite, "a finite number", f64::is_finite);

impl Fraction {
    /// The nearest whole number to this share of `total`.
    pub fn of(self, total: usize) -> usize {
        (self.0 * total as f64).round() as usize
    }
}

/// A setting that is fitted to the scenario if it is left out. Until then it has its usual value.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fittable<T> {
    value: T,
    is_left_out: bool,
}

impl<T> Fittable<T> {
    pub const fn usually(value: T) -> Self {
        Self { value, is_left_out: true }
    }

    pub fn is_left_out(&self) -> bool {
        self.is_left_out
    }

    /// Takes `value`, if there is one, unless it has been written.
    pub fn fill(&mut self, value: Option<T>) {
        if let Some(value) = value.filter(|_| self.is_left_out) {
            *self = value.into();
        }
    }
}

impl<T> From<T> for Fittable<T> {
    fn from(value: T) -> Self {
        Self { value, is_left_out: false }
    }
}

impl<T> Deref for Fittable<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: PartialEq> PartialEq for Fittable<T> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl<T: Serialize> Serialize for Fittable<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.value.serialize(serializer)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Fittable<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::deserialize(deserializer).map(Self::from)
    }
}

/// A map that keeps its written order, and refuses a repeated key.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Entries<K, V>(pub Vec<(K, V)>);

impl<K, V> Entries<K, V> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &(K, V)> {
        self.0.iter()
    }
}

impl<K, V> Default for Entries<K, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K: Serialize, V: Serialize> Serialize for Entries<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter().map(|(key, value)| (key, value)))
    }
}

impl<'de, K, V> Deserialize<'de> for Entries<K, V>
where
    K: Deserialize<'de> + Display,
    V: Deserialize<'de>,
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(EntriesVisitor(PhantomData))
    }
}

pub(crate) struct EntriesVisitor<K, V>(pub PhantomData<(K, V)>);

impl<'de, K, V> de::Visitor<'de> for EntriesVisitor<K, V>
where
    K: Deserialize<'de> + Display,
    V: Deserialize<'de>,
{
    type Value = Entries<K, V>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let (mut entries, mut seen) = (Vec::new(), FxHashSet::default());
        while let Some(key) = map.next_key::<K>()? {
            if !seen.insert(key.to_string()) {
                return Err(de::Error::custom(format!("the key `{key}` is repeated")));
            }
            entries.push((key, map.next_value()?));
        }
        Ok(Entries(entries))
    }
}

/// The name of a field or of a variant.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Name(pub String);

impl Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let convert = |it: Scalar<'_>| {
            if let Scalar::Text(name) = it { Some(Ok(Self(name.to_owned()))) } else { None }
        };
        deserializer.deserialize_identifier(Visitor { expecting: "a name", convert })
    }
}

/// For `skip_serializing_if`: leaves out what says nothing.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
