//! The settings of one run: Chord's, those of whatever wraps it, or another overlay's.

use std::ops::Deref;
use std::sync::Arc;

use super::custom::Erased;
use super::store::Store;
use super::{chord, rings_network};
use crate::error::{Error, Result};
use crate::sim;
use crate::value::is_default;

/// It dereferences to the Rings Network's sections, and through those to Chord's.
#[derive(Clone, Copy)]
pub(crate) struct Setup<'a> {
    pub layers: rings_network::Setup<'a>,
    pub store: Option<&'a Store>,
    /// The scenario's `overlay`, unless that is Chord.
    pub custom: Option<&'a Arc<dyn Erased>>,
    /// Whether a user's program stands in for Chord's node.
    pub is_program: bool,
}

impl<'a> Deref for Setup<'a> {
    type Target = rings_network::Setup<'a>;

    fn deref(&self) -> &Self::Target {
        &self.layers
    }
}

impl<'a> Setup<'a> {
    /// The part that is about no overlay.
    pub fn engine(&self) -> sim::Setup<'a> {
        let mut engine = self.in_force().engine();
        engine.has_workload = self.store.is_some() || self.custom.is_some_and(|it| it.has_checks());
        if let Some((custom, maintenance)) = self.custom.zip(engine.maintenance.as_mut()) {
            if !custom.is_over_chord() {
                (maintenance.periods, maintenance.after_join) = Default::default();
            }
            maintenance.periods.extend(custom.periods());
        }
        engine
    }

    /// Whether its nodes run Chord, alone or under something else.
    pub fn runs_chord(&self) -> bool {
        self.custom.is_none_or(|custom| custom.is_over_chord())
    }

    pub fn do_hops_reach_the_owner(&self) -> bool {
        self.custom.is_some_and(|custom| custom.do_hops_reach_the_owner())
    }

    /// Refuses a `command` that shows Chord's tables, or else if it `shows_lookups` Chord's rule.
    pub fn require_chord(&self, command: &str, shows_lookups: bool) -> Result<()> {
        match self.custom.filter(|_| shows_lookups || !self.runs_chord()) {
            None => Ok(()),
            Some(custom) => Err(Error::new(format!(
                "`{command}` is for Chord alone, and this scenario's overlay is `{}`",
                custom.name()
            ))
            .help("`lookup` and `run --trace` show the lookups of any overlay".to_owned())),
        }
    }

    /// The names of the sections that put a layer on Chord.
    pub(super) fn layer_sections(&self) -> impl Iterator<Item = &'static str> + use<> {
        let has_rings = self.has_layers() || !is_default(self.rings);
        [self.store.map(|_| "store"), has_rings.then_some("rings")].into_iter().flatten()
    }

    /// The same with other settings for Chord.
    pub(super) fn with(self, chord: chord::Setup<'a>) -> Self {
        Self { layers: rings_network::Setup { chord, ..self.layers }, ..self }
    }
}
