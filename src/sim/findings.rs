//! What the checkers saw go wrong.

use serde::{Deserialize, Serialize};

use super::measure::Metrics;
use crate::base::Time;

/// A broken invariant, or a broken assumption of the protocol.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Finding {
    /// `None` when the faults are to blame, and not the protocol.
    pub invariant: Option<String>,
    pub at_s: f64,
    pub what: String,
    /// The state of the nodes that show it, in the overlay's own form.
    pub nodes: Vec<serde_json::Value>,
}

/// The first breach of each invariant in one run, and the first broken assumption.
#[derive(Default)]
pub(crate) struct Findings {
    /// The invariants that are judged.
    pub watched: Vec<&'static str>,
    pub found: Vec<Finding>,
}

impl Finding {
    pub fn new(invariant: Option<&str>, at: Time, what: impl Into<String>) -> Self {
        let (invariant, at_s) = (invariant.map(str::to_owned), at.secs());
        Self { invariant, at_s, what: what.into(), nodes: Vec::new() }
    }
}

impl Findings {
    pub fn add(&mut self, finding: Finding) {
        if !self.has(finding.invariant.as_deref()) {
            self.found.push(finding);
        }
    }

    /// Whether the faults have gone beyond what the protocol assumes.
    pub fn has_broken_assumption(&self) -> bool {
        self.has(None)
    }

    pub(super) fn add_to(&self, metrics: &mut Metrics) {
        if self.watched.is_empty() {
            return;
        }
        let mut count = |name: &str, happened: bool| metrics.count(name, happened.into());
        for invariant in &self.watched {
            count(&format!("violations.{invariant}"), self.has(Some(invariant)));
        }
        count("violations.total", self.found.iter().any(|found| found.invariant.is_some()));
        count("assumptions_broken", self.has_broken_assumption());
    }

    fn has(&self, invariant: Option<&str>) -> bool {
        self.found.iter().any(|finding| finding.invariant.as_deref() == invariant)
    }
}
