//! The protocols that a scenario's `overlay` can name, besides Chord and a program.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use super::catalog::Catalog;
use super::selection::{self, Selection};
use super::{Scenario, bundled};
use crate::base::{Error, Result, notation, text};
use crate::layers::stack::LayerSettings;
use crate::overlays::Overlay;
use crate::overlays::custom::{Custom, Protocol};
use crate::overlays::kademlia::Kademlia;
use crate::sim::measure::{Kind, metric};

const MAX_FILE_MIB: u64 = 64;

/// Kademlia and your own protocols, with their metrics. It reads the scenarios that name them.
#[derive(Clone, Debug)]
pub struct Protocols {
    choices: Arc<[Choice]>,
    pub(crate) catalog: Arc<Catalog>,
}

#[derive(Clone, Copy, Debug)]
struct Choice {
    name: &'static str,
    /// From the brackets that follow the name.
    read: fn(&str) -> Result<Selection, ron::Error>,
}

/// What a protocol's settings give, once its type is forgotten.
pub(super) enum Role {
    Overlay(Box<dyn Overlay>),
    Layer(Box<dyn LayerSettings>),
}

impl Default for Protocols {
    fn default() -> Self {
        static BUILT_IN: LazyLock<Protocols> = LazyLock::new(|| Protocols {
            choices: [Choice::of::<Kademlia>()].into(),
            catalog: Catalog::built_in().into(),
        });
        BUILT_IN.clone()
    }
}

impl Protocols {
    /// Makes `P` one more choice. Fails if its name or a metric's is taken, or is not a plain word.
    pub fn with<P: Protocol>(self) -> Result<Self, Error> {
        self.add(Choice::of::<P>(), P::METRICS, P::INVARIANTS, P::MESSAGES)
    }

    /// Reads a scenario from RON text, as [`Scenario::parse`] does.
    pub fn parse(&self, text: &str) -> Result<Scenario, Error> {
        Scenario::from_text(self, "scenario", "scenario", text)
    }

    /// Reads a scenario from a file, as [`Scenario::load`] does.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Scenario, Error> {
        let path = path.as_ref();
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        self.embedded(path, &name, &text::read(path, MAX_FILE_MIB)?)
    }

    /// One of the scenarios that come with chordsim, as [`Scenario::bundled`] gives it.
    pub fn bundled(&self, name: &str) -> Result<Scenario, Error> {
        Scenario::from_text(self, name, name, bundled::named(name)?.text)
    }

    /// The scenario whose resolved `text` is kept inside the file at `path`, as a result's is.
    pub(crate) fn embedded(&self, path: &Path, name: &str, text: &str) -> Result<Scenario> {
        Scenario::from_text(self, name, &path.to_string_lossy(), text)
    }

    /// Reads the `fields` in brackets of the protocol called `name`.
    pub(super) fn read(&self, name: &str, fields: &str) -> Result<Selection, ron::Error> {
        let choice = self.choices.iter().find(|choice| choice.name == name);
        // Serde wants a list that lives for ever.
        let unknown = || serde::de::Error::unknown_variant(name, self.names().leak());
        choice.map_or_else(|| Err(unknown()), |choice| (choice.read)(fields))
    }

    fn names(&self) -> Vec<&'static str> {
        selection::BUILT_IN.into_iter().chain(self.choices.iter().map(|it| it.name)).collect()
    }

    fn add(
        mut self,
        choice: Choice,
        histograms: &[(&'static str, &'static str)],
        invariants: &[&str],
        messages: &[&str],
    ) -> Result<Self> {
        let is_word = |name: &str| {
            name.starts_with(|it: char| it.is_ascii_alphabetic())
                && name.chars().all(selection::is_part_of_a_name)
        };
        if !is_word(choice.name) || self.names().contains(&choice.name) {
            let message = format!("a protocol cannot be called `{}`", choice.name);
            return Err(
                Error::new(message).help("its `NAME` is one word that is not taken".to_owned())
            );
        }
        if let Some(name) = messages.iter().find(|name| !is_word(name)) {
            let message = format!("a message cannot be called `{name}`");
            return Err(Error::new(message).help("each of the `MESSAGES` is one word".to_owned()));
        }
        let count = |invariant| {
            let [name, label] =
                [format!("violations.{invariant}"), format!("Runs that broke {invariant}")];
            metric(name.leak(), Kind::Count, label.leak())
        };
        let histograms =
            histograms.iter().map(|&(name, label)| metric(name, Kind::Histogram, label));
        for metric in histograms.chain(invariants.iter().map(count)) {
            Arc::make_mut(&mut self.catalog).add(metric, &Self::default().catalog)?;
        }
        Ok(Self { choices: [&self.choices[..], &[choice]].concat().into(), ..self })
    }
}

impl Choice {
    fn of<P: Protocol>() -> Self {
        let read = |fields: &str| {
            let protocol = Arc::new(notation::read::<P>(fields).map_err(|error| error.code)?);
            let text = format!("{}{}", P::NAME, notation::write(&*protocol));
            let role = move || {
                let custom = Box::new(Custom(protocol.clone()));
                // Only the branch that is taken is compiled.
                if const { P::OVER_CHORD } { Role::Layer(custom) } else { Role::Overlay(custom) }
            };
            Ok(Selection::of_protocol(text, role))
        };
        Self { name: P::NAME, read }
    }
}
