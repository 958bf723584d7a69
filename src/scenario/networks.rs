//! The round trips of each latency model of a scenario, sampled once however many points have it.

use rustc_hash::FxHashMap;

use super::{Document, syntax};
use crate::sim::{Network, RoundTrips};

/// By how the model is written.
#[derive(Default)]
pub(super) struct Networks(FxHashMap<String, RoundTrips>);

impl Networks {
    /// The network of these `settings` is valid, and its file has been read.
    pub fn of(&mut self, settings: &Document) -> &RoundTrips {
        let of = || RoundTrips::of(&settings.network, payload(settings));
        self.0.entry(model(settings)).or_insert_with(of)
    }

    /// The same once it has been sampled.
    pub fn known(&self, settings: &Document) -> &RoundTrips {
        &self.0[&model(settings)]
    }
}

/// All that the round trips depend on.
fn model(settings: &Document) -> String {
    let Network { latency, uplink, processing, header_bytes, id_bytes, .. } = &settings.network;
    let sending = uplink.map(|rate| (rate, header_bytes, id_bytes, payload(settings)));
    syntax::write(&(latency, sending, processing))
}

/// A write's value is sent to each holder in turn.
fn payload(settings: &Document) -> u64 {
    settings
        .store
        .as_ref()
        .map_or(0, |it| it.value_bytes.0.saturating_mul(it.replicas.0))
        .min(u32::MAX.into())
}
