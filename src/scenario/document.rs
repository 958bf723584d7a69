//! The fields of a scenario file. Each section's type belongs to the floor that uses it.

use serde::{Deserialize, Serialize};

use super::defaults::Defaults;
use super::format::FORMAT;
use super::syntax::Raw;
use super::variants::Variants;
use super::{Expectation, Plot};
use crate::overlays::chord::node::maintenance::{FingerMode, Protocol};
use crate::overlays::chord::settings::{Faults, Maintenance, Ring, Routing};
use crate::overlays::rings_network::Rings;
use crate::overlays::store::Store;
use crate::overlays::{Selection, Setup, chord, rings_network};
use crate::sim::search::Search;
use crate::sim::{Churn, Keys, Lookups, Network, ScriptStep};
use crate::time::Time;
use crate::value::{Count, Entries, is_default};

/// Fields about the experiment as a whole, which cannot differ between its points.
pub(super) const UNSWEEPABLE: [&str; 7] =
    ["format", "about", "defaults", "variants", "sweep", "expect", "plots"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
        }
    }
}

impl Document {
    pub fn setup(&self) -> Setup<'_> {
        let chord = chord::Setup {
            seed: self.seed.0,
            ring: &self.ring,
            keys: &self.keys,
            network: &self.network,
            routing: self.routing,
            lookups: &self.lookups,
            faults: &self.faults,
            maintenance: self.maintenance.as_ref(),
            churn: self.churn.as_ref().filter(|churn| churn.has_process()),
            same_address: self.churn.as_ref().is_some_and(|it| it.same_address == Some(true)),
            keeps_predecessors: false,
            script: &self.script,
            search: self.search.as_ref(),
            warmup: self.warmup,
            duration: self.duration,
        };
        let layers = rings_network::Setup { chord, rings: &self.rings };
        let (custom, is_program) = (self.overlay.protocol(), self.overlay == Selection::Program);
        Setup { layers, store: self.store.as_ref(), custom, is_program }
    }

    /// A program gets the ticks of the 2003 paper, and is held to that protocol's invariants.
    pub(super) fn suit_a_program(&mut self) {
        if let Some(maintenance) =
            self.maintenance.as_mut().filter(|_| self.overlay == Selection::Program)
        {
            (maintenance.protocol, maintenance.fingers) =
                (Protocol::Chord2003, FingerMode::OnePerRound);
        }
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
            self.routing = self.setup().routing_in_force();
        }
        if !sweeps("duration") && !sweeps("lookups.list") {
            self.lookups.count = self.lookups.quota(self.duration).map(Count);
        }
    }
}
