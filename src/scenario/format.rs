//! The formats of a scenario. An older one is migrated as it is read, and no other code knows of it.

use super::defaults::Defaults;
use super::document::Document;
use super::syntax;
use crate::base::{Count, Invalid, Time};
use crate::overlays::chord::node::lookup::OnTimeout;

/// The newest that this version reads, and the one that it writes.
pub(super) const FORMAT: u64 = 2;

/// Format 1 fitted nothing: these stood for whatever was left out.
const DEFAULTS_OF_FORMAT_1: Defaults = Defaults {
    queue_bytes: None,
    nodes: Some(Count(1_024)),
    successors: Some(Count(1)),
    timeout: Some(Time::from_millis(500)),
    retries: Some(Count(0)),
    on_timeout: Some(OnTimeout::GiveUp),
    deadline: Some(Time::from_secs(300)),
    via_successors: Some(true),
};

pub(super) fn check(format: u64) -> Result<(), Invalid> {
    match format {
        1..=FORMAT => Ok(()),
        0 => Err(Invalid::new("format", "formats count from 1")),
        _ => Err(Invalid::new(
            "format",
            format!("format {format} is newer than this chordsim reads"),
        )
        .help(format!("this version reads up to format {FORMAT}; upgrade chordsim"))),
    }
}

impl Document {
    /// Brings a document that was read from `text` up to the current format, with its meaning kept.
    pub(super) fn migrate(&mut self, text: &str) {
        if self.format.0 == 1 || self.is_unmarked_counterexample(text) {
            (self.format, self.defaults) = (Count(FORMAT), DEFAULTS_OF_FORMAT_1);
        }
    }

    /// A search of format 1 left `format` out of what it saved, so that is known by its form.
    fn is_unmarked_counterexample(&self, text: &str) -> bool {
        let names_a_breach = self.about.split_once(" breaks ").is_some_and(|(_, rest)| {
            rest.split_once(": ").is_some_and(|(invariant, _)| !invariant.contains(' '))
        });
        names_a_breach
            && self.maintenance.as_ref().is_some_and(|maintenance| !maintenance.timers)
            && self.lookups.count == Some(Count(0))
            && syntax::value_at(text, "format").is_none()
    }
}
