//! What the checkers saw go wrong.

use serde::{Deserialize, Serialize};

use super::measure::Metrics;
use crate::base::Time;

/// A broken invariant, a broken assumption of the protocol, or a fault that a client has seen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Finding {
    /// `None` when the faults are to blame, and not the protocol.
    pub invariant: Option<String>,
    /// The kind of fault, as a headline. Only an expectation makes a fault a failure.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault: Option<String>,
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
    /// The first of each kind.
    pub faults: Vec<Finding>,
}

impl Finding {
    /// The kind of fault that colours every other figure of a run.
    pub const OVERLOAD: &str = "Overloaded";

    pub fn new(invariant: Option<&str>, at: Time, what: impl Into<String>) -> Self {
        let (invariant, at_s) = (invariant.map(str::to_owned), at.secs());
        Self { invariant, fault: None, at_s, what: what.into(), nodes: Vec::new() }
    }

    pub fn of_fault(kind: &str, at: Time, what: String) -> Self {
        Self { fault: Some(kind.to_owned()), ..Self::new(None, at, what) }
    }

    pub fn is_of_an_assumption(&self) -> bool {
        self.invariant.is_none() && self.fault.is_none()
    }
}

impl Findings {
    pub fn add(&mut self, finding: Finding) {
        match &finding.fault {
            Some(kind) if !self.has_fault(kind) => self.faults.push(finding),
            None if !self.has(finding.invariant.as_deref()) => self.found.push(finding),
            _ => {}
        }
    }

    pub fn has_fault(&self, kind: &str) -> bool {
        self.faults.iter().any(|finding| finding.fault.as_deref() == Some(kind))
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
