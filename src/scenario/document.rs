//! The fields of a scenario file. Each section's type belongs to the floor that uses it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::defaults::Defaults;
use super::faults::Faults;
use super::format::FORMAT;
use super::syntax::Raw;
use super::variants::Variants;
use super::{Expectation, Plot};

use super::selection::Selection;
use super::{Protocols, syntax};
use crate::base::{Count, Entries, Time, is_default};
use crate::layers::rings_network::Rings;
use crate::overlays::chord::settings::{Maintenance, Ring, Routing};
use crate::overlays::storage::Store;
use crate::sim::search::Search;
use crate::sim::{Churn, Keys, Lookups, Network, ScriptStep};

/// Fields about the experiment as a whole, which cannot differ between its points.
pub(super) const UNSWEEPABLE: [&str; 7] =
    ["format", "about", "defaults", "variants", "sweep", "expect", "plots"];

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename = "Scenario")]
pub(crate) struct Document {
    pub format: Count,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub about: String,
    pub seed: Count,
    pub repeats: Count,
    #[serde(skip_serializing_if = "is_default")]
    pub overlay: Selection,
    pub ring: Ring,
    pub keys: Keys,
    pub network: Network,
    pub routing: Routing,
    pub lookups: Lookups,
    pub faults: Faults,
    /// `None` leaves the ring frozen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub maintenance: Option<Maintenance>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub churn: Option<Churn>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub store: Option<Store>,
    #[serde(skip_serializing_if = "is_default")]
    pub rings: Rings,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub script: Vec<ScriptStep>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub search: Option<Search>,
    #[serde(skip_serializing_if = "is_default")]
    pub warmup: Time,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration: Option<Time>,
    #[serde(skip_serializing_if = "is_default")]
    pub defaults: Defaults,
    #[serde(skip_serializing_if = "Entries::is_empty")]
    pub variants: Variants,
    /// Picks one of those.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variant: Option<String>,
    #[serde(skip_serializing_if = "Entries::is_empty")]
    pub sweep: Entries<String, Vec<Raw>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub expect: Vec<Expectation>,
    /// `None` asks for a sensible set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plots: Option<Vec<Plot>>,
    /// Those that `overlay` may name.
    #[serde(skip)]
    pub protocols: Protocols,
}

impl Default for Document {
    fn default() -> Self {
        Self {
            format: Count(FORMAT),
            about: String::new(),
            seed: Count(1),
            repeats: Count(1),
            overlay: Selection::default(),
            ring: Ring::default(),
            keys: Keys::default(),
            network: Network::default(),
            routing: Routing::default(),
            lookups: Lookups::default(),
            faults: Faults::default(),
            maintenance: None,
            churn: None,
            store: None,
            rings: Rings::default(),
            script: Vec::new(),
            search: None,
            warmup: Time::ZERO,
            duration: None,
            defaults: Defaults::default(),
            variants: Entries::default(),
            variant: None,
            sweep: Entries::default(),
            expect: Vec::new(),
            plots: None,
            protocols: Protocols::default(),
        }
    }
}

impl Document {
    /// An error comes with the bytes of `text` that it is about.
    pub(super) fn read(
        text: &str,
        protocols: &Protocols,
    ) -> Result<Self, (ron::Error, Range<usize>)> {
        let read: Self = syntax::read(text)
            .map_err(|error| (error.code.clone(), syntax::span_of(&error, text)))?;
        let overlay = read
            .overlay
            .resolved(protocols)
            .map_err(|error| (error, syntax::locate(text, &["overlay"]).0))?;
        Ok(Self { overlay, protocols: protocols.clone(), ..read })
    }

    /// Reads `text`, which is this document's with some edit.
    pub(super) fn reread(&self, text: &str) -> Result<Self, ron::Error> {
        Self::read(text, &self.protocols).map_err(|(error, _)| error)
    }

    /// Only the fields that a run reads.
    pub(super) fn settings(&self) -> Self {
        let (about, variants, sweep, expect) = Default::default();
        Self { about, variants, sweep, expect, plots: None, ..self.clone() }
    }

    /// Those that the sweep or a variant sets.
    pub(super) fn varied_paths(&self) -> impl Iterator<Item = &str> {
        let of_variants = self.variants.iter().flat_map(|(_, overrides)| overrides.iter());
        of_variants.map(|(path, _)| &**path).chain(self.sweep.iter().map(|(path, _)| &**path))
    }

    /// Writes out the defaults that depend on other fields, unless a sweep varies those.
    pub(super) fn spell_out_defaults(&mut self) {
        let varied = Vec::from_iter(self.varied_paths().map(str::to_owned));
        let sweeps = |field: &str| varied.iter().any(|path| path.starts_with(field));
        if !sweeps("rings") {
            self.rings.impose(&mut self.routing);
        }
        if !sweeps("duration") && !sweeps("lookups.list") {
            self.lookups.count = self.lookups.quota(self.duration).map(Count);
        }
    }
}
