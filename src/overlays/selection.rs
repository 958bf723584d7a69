//! A scenario's `overlay`: Chord, Kademlia, a user's program, or the protocol that this binary adds.

use std::fmt::{self, Debug};
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, OnceLock};

use ron::value::RawValue;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::catalog;
use super::custom::{Erased, Protocol};
use super::kademlia::Kademlia;
use crate::error::{Error, Result};
use crate::notation;

const CHORD: &str = "Chord";
const PROGRAM: &str = "Program";
static ADDED: OnceLock<Choice> = OnceLock::new();

#[derive(Clone, Default)]
pub(crate) enum Selection {
    #[default]
    Chord,
    /// The Chord that the command line names after `--`.
    Program,
    Protocol(Chosen),
}

pub(crate) struct Chosen {
    /// With every default written out.
    text: String,
    /// Settings are never changed, so a panic cannot leave them broken.
    protocol: AssertUnwindSafe<Arc<dyn Erased>>,
}

#[derive(Clone, Copy)]
struct Choice {
    name: &'static str,
    /// From the brackets that follow the name.
    read: fn(&str) -> Result<Chosen, ron::Error>,
}

/// Makes `P` a choice, with its metrics. It must come before any scenario is read.
pub(crate) fn register<P: Protocol>() -> Result<()> {
    let is_word = |name: &str| {
        name.starts_with(|it: char| it.is_ascii_alphabetic()) && name.chars().all(is_part_of_a_name)
    };
    if !is_word(P::NAME) || names().contains(&P::NAME) {
        let message = format!("a protocol cannot be called `{}`", P::NAME);
        return Err(Error::new(message).help("its `NAME` is one word that is not taken".to_owned()));
    }
    catalog::add(P::METRICS, P::INVARIANTS)?;
    ADDED.get_or_init(Choice::of::<P>);
    Ok(())
}

impl Selection {
    pub fn protocol(&self) -> Option<&Arc<dyn Erased>> {
        if let Self::Protocol(chosen) = self { Some(&chosen.protocol.0) } else { None }
    }

    fn text(&self) -> &str {
        match self {
            Self::Chord => CHORD,
            Self::Program => PROGRAM,
            Self::Protocol(chosen) => &chosen.text,
        }
    }
}

impl Choice {
    fn of<P: Protocol>() -> Self {
        let read = |fields: &str| {
            let protocol: P = notation::read(fields).map_err(|error| error.code)?;
            let text = format!("{}{}", P::NAME, notation::write(&protocol));
            Ok(Chosen { text, protocol: AssertUnwindSafe(Arc::new(protocol)) })
        };
        Self { name: P::NAME, read }
    }

    fn all() -> impl Iterator<Item = Self> {
        [Self::of::<Kademlia>()].into_iter().chain(ADDED.get().copied())
    }
}

fn names() -> Vec<&'static str> {
    [CHORD, PROGRAM].into_iter().chain(Choice::all().map(|choice| choice.name)).collect()
}

fn is_part_of_a_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

impl<'de> Deserialize<'de> for Selection {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        use de::Error;
        let raw = Box::<RawValue>::deserialize(deserializer)?;
        let text = raw.trim().get_ron();
        let (name, fields) =
            text.split_at(text.find(|it| !is_part_of_a_name(it)).unwrap_or(text.len()));
        let fields = if fields.is_empty() { "()" } else { fields };
        if let Some(plain) = [Self::Chord, Self::Program].into_iter().find(|it| it.text() == name) {
            let why = "Chord's settings are in `ring`, `routing` and `maintenance`, and only the command line can name a program";
            return notation::read::<()>(fields).map(|()| plain).map_err(|_| D::Error::custom(why));
        }
        let Some(choice) = Choice::all().find(|choice| choice.name == name) else {
            // Serde wants a list that lives for ever.
            return Err(D::Error::unknown_variant(
                if name.is_empty() { text } else { name },
                names().leak(),
            ));
        };
        (choice.read)(fields).map(Self::Protocol).map_err(|error| match error {
            ron::Error::NoSuchStructField { expected, found, .. } => {
                D::Error::unknown_field(&found, expected)
            }
            ron::Error::NoSuchEnumVariant { expected, found, .. } => {
                D::Error::unknown_variant(&found, expected)
            }
            other => D::Error::custom(format!("in the settings of `{name}`: {other}")),
        })
    }
}

impl Serialize for Selection {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        RawValue::from_ron(self.text()).expect("it was written as RON").serialize(serializer)
    }
}

impl Clone for Chosen {
    fn clone(&self) -> Self {
        Self { text: self.text.clone(), protocol: AssertUnwindSafe(self.protocol.0.clone()) }
    }
}

impl PartialEq for Selection {
    fn eq(&self, other: &Self) -> bool {
        self.text() == other.text()
    }
}

impl Debug for Selection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text())
    }
}
