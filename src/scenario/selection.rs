//! A scenario's `overlay`, and the value that it makes of the scenario's other sections.

use std::fmt::{self, Debug};
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::protocols::{Protocols, Role};
use super::syntax::{self, Raw};
use super::{Document, Scenario, sweep};
use crate::base::{Invalid, Result};
use crate::layers::liars::Liars;
use crate::layers::stack::{LayerSettings, Layered};
use crate::overlays::program::ProgramRing;
use crate::overlays::{Overlay, chord};

const CHORD: &str = "Chord";
/// The Chord that the command line names after `--`.
const PROGRAM: &str = "Program";
pub(super) const BUILT_IN: [&str; 2] = [CHORD, PROGRAM];

type Settings = AssertUnwindSafe<Box<dyn Fn() -> Role + Send + Sync>>;

#[derive(Clone)]
pub(crate) struct Selection {
    /// With every default written out, once it has been resolved.
    text: String,
    /// Those of a [`Protocols`] member. They never change, so a panic cannot leave them broken.
    settings: Option<Arc<Settings>>,
}

impl Selection {
    pub(super) fn of_protocol(
        text: String,
        role: impl Fn() -> Role + Send + Sync + 'static,
    ) -> Self {
        Self { text, settings: Some(Arc::new(AssertUnwindSafe(Box::new(role)))) }
    }

    /// Makes sense of the text as it was read.
    pub(super) fn resolved(&self, protocols: &Protocols) -> Result<Self, ron::Error> {
        use ron::Error::{NoSuchEnumVariant, NoSuchStructField};
        let text = &*self.text;
        let end = text.find(|it| !is_part_of_a_name(it)).filter(|&end| end > 0);
        let (name, fields) = end.map_or((text, "()"), |end| text.split_at(end));
        if BUILT_IN.contains(&name) {
            let why = "Chord's settings are in `ring`, `routing` and `maintenance`, and only the command line can name a program";
            return syntax::read(fields)
                .map(|()| Self::named(name))
                .map_err(|_| de::Error::custom(why));
        }
        protocols.read(name, fields).map_err(|error| match error {
            NoSuchStructField { .. } | NoSuchEnumVariant { .. } => error,
            other => de::Error::custom(format!("in the settings of `{name}`: {other}")),
        })
    }

    fn named(name: &str) -> Self {
        Self { text: name.to_owned(), settings: None }
    }
}

impl Document {
    pub fn build_overlay(&self) -> Box<dyn Overlay> {
        let (mut chord, mut layers) = (self.chord(), Vec::<Box<dyn LayerSettings>>::new());
        let users_layer = match self.overlay.settings.as_ref().map(|role| role.0()) {
            Some(Role::Overlay(overlay)) => return overlay,
            Some(Role::Layer(layer)) => Some(layer),
            None if self.overlay.text == PROGRAM => {
                return Box::new(ProgramRing::new(chord, self.store.clone()));
            }
            None => None,
        };
        // Links carry the messages of all the others, so they are nearest to the network.
        if self.rings.is_wanted(&chord, &self.script) {
            self.rings.impose(&mut chord.routing);
            layers.push(Box::new(self.rings.clone()));
        }
        layers.extend(self.store.clone().map(|store| Box::new(store) as _));
        layers.extend(users_layer);
        layers.extend((self.faults.liars.0 > 0.0).then(|| Box::new(Liars(self.faults.liars)) as _));
        if layers.is_empty() { Box::new(chord) } else { Box::new(Layered { chord, layers }) }
    }

    /// Chord's sections as the overlay has them, which may not be as they are written.
    pub(crate) fn chord_in_force(&self) -> chord::Settings {
        self.build_overlay().ring().cloned().unwrap_or_else(|| self.chord())
    }

    fn chord(&self) -> chord::Settings {
        let (ring, faults, maintenance) =
            (self.ring.clone(), self.faults.of_tables(), self.maintenance.clone());
        chord::Settings { ring, routing: self.routing, faults, maintenance }
    }
}

impl Scenario {
    /// Has a user's program run in Chord's place, unless the scenario already says where it runs.
    pub(crate) fn hand_to_program(&mut self) -> Result<()> {
        let points = sweep::expand(&self.document, &self.source)?;
        let is_named = |name| points.iter().any(|point| point.settings.overlay.text == name);
        if is_named(PROGRAM) {
            return Ok(());
        }
        if !is_named(CHORD) || self.document.overlay.text != CHORD {
            let why = "a program stands in for Chord, and this scenario has another overlay";
            return Err(self.source.blame(Invalid::new("overlay", why)));
        }
        self.document.hand_to_program();
        Ok(())
    }
}

impl Document {
    pub fn hand_to_program(&mut self) {
        self.overlay = Selection::named(PROGRAM);
    }
}

pub(super) fn is_part_of_a_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

impl Default for Selection {
    fn default() -> Self {
        Self::named(CHORD)
    }
}

impl<'de> Deserialize<'de> for Selection {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Raw::deserialize(deserializer).map(|raw| Self::named(raw.text()))
    }
}

impl Serialize for Selection {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        syntax::read::<Raw>(&self.text).expect("it was written as RON").serialize(serializer)
    }
}

impl PartialEq for Selection {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Debug for Selection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
