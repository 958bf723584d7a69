//! The settings of one run: Chord's, and those of whatever wraps it.

use std::ops::Deref;

use super::rings_network;
use super::store::Store;

/// It dereferences to the Rings Network's sections, and through those to Chord's.
#[derive(Clone, Copy)]
pub(crate) struct Setup<'a> {
    pub layers: rings_network::Setup<'a>,
    pub store: Option<&'a Store>,
}

impl<'a> Deref for Setup<'a> {
    type Target = rings_network::Setup<'a>;

    fn deref(&self) -> &Self::Target {
        &self.layers
    }
}

impl<'a> Setup<'a> {
    /// The same with other settings for Chord.
    pub(super) fn with(self, chord: super::chord::Setup<'a>) -> Self {
        Self { layers: rings_network::Setup { chord, ..self.layers }, ..self }
    }
}
