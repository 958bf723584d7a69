//! The round trips of each latency model of a scenario, sampled once however many points have it.

use rustc_hash::FxHashMap;

use super::{Document, syntax};
use crate::sim::RoundTrips;

/// By how the model is written.
#[derive(Default)]
pub(super) struct Networks(FxHashMap<String, RoundTrips>);

impl Networks {
    /// The network of these `settings` is valid, and its file has been read.
    pub fn of(&mut self, settings: &Document) -> &RoundTrips {
        let model = syntax::write(&settings.network.latency);
        self.0.entry(model).or_insert_with(|| RoundTrips::of(&settings.network))
    }

    /// The same once it has been sampled.
    pub fn known(&self, settings: &Document) -> &RoundTrips {
        &self.0[&syntax::write(&settings.network.latency)]
    }
}
