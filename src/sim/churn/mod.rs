//! A scenario's `churn` section.

mod trace;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use trace::TimeUnit;
pub(crate) use trace::{ChurnTrace, Entry, Event};

use super::Distribution;
use crate::base::delimited::{ColumnName, Sheet, three};
use crate::base::{Finite, Fraction, Invalid, Result, require};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Churn {
    /// The rate of joins, and that of departures.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub per_second: Option<Finite>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<Distribution>,
    /// Without it a machine never returns, and a new one takes its place at once.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offline: Option<Distribution>,
    /// A file of time, node and event.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "three")]
    pub trace_columns: Vec<ColumnName>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace_unit: Option<TimeUnit>,
    /// What that file holds, once it has been read.
    #[serde(skip)]
    pub events: Option<Arc<ChurnTrace>>,
    /// The share of departures that are leaves and not crashes.
    pub graceful: Fraction,
    /// Whether the old pointers to a machine reach it once it has joined again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub same_address: Option<bool>,
}

impl Churn {
    /// Takes what the `sheet` of its trace holds, from one of the `earlier` sections with that file
    /// if it was read in the same way. Returns whether it had to be read.
    pub fn load(&mut self, sheet: &Sheet, earlier: &[Self]) -> Result<bool> {
        let (columns, unit) = (&self.trace_columns, &self.trace_unit);
        let alike =
            earlier.iter().find(|it| (&it.trace_columns, &it.trace_unit) == (columns, unit));
        self.events = match alike {
            Some(other) => other.events.clone(),
            None => Some(ChurnTrace::read(sheet, columns, unit.as_ref())?.into()),
        };
        Ok(alike.is_none())
    }

    /// False for a section that only says how the nodes of a script or of a search return.
    pub fn has_process(&self) -> bool {
        self.same_address.is_none()
            || *self != Self { same_address: self.same_address, ..Self::default() }
    }

    pub fn rate(&self) -> Option<f64> {
        self.per_second.map(|rate| rate.0).filter(|&rate| rate > 0.0)
    }

    /// Joins a second, on average, in a ring of `machines`.
    pub fn joins_per_second(&self, machines: usize) -> f64 {
        let renewals = self.session.map(|session| machines as f64 / session.mean_secs());
        self.rate().or(renewals).unwrap_or(0.0)
    }

    /// How many machines are away, on average, while `present` are in the ring.
    pub fn machines_away(&self, present: usize) -> f64 {
        self.offline.map_or(0.0, |offline| self.joins_per_second(present) * offline.mean_secs())
    }

    pub fn validate(&self) -> Result<(), Invalid> {
        require!(
            self.per_second.is_none_or(|rate| rate.0 >= 0.0),
            "churn.per_second",
            "a rate cannot be negative"
        );
        require!(
            self.offline.is_none() || self.session.is_some(),
            "churn.offline",
            "`offline` needs a `session` to go with it"
        );
        require!(
            self.trace.is_some() || self.trace_columns.is_empty() && self.trace_unit.is_none(),
            "churn",
            "`trace_columns` and `trace_unit` need a `trace`"
        );
        let ways = [self.per_second.is_some(), self.session.is_some(), self.trace.is_some()];
        require!(
            ways.into_iter().filter(|&is_used| is_used).count() == 1,
            "churn",
            "churn needs exactly one of `per_second`, `session` and `trace`"
        );
        self.session.map_or(Ok(()), |session| session.validate_period("churn.session"))?;
        self.offline.map_or(Ok(()), |offline| offline.validate("churn.offline"))
    }
}
