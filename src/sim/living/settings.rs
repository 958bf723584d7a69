//! A scenario's `maintenance` and `churn` sections.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::History;
use crate::error::{Invalid, require};
use crate::node::upkeep::{self, Chore, FingerUpkeep, Protocol, Safeguard};
use crate::sim::{Distribution, Ring};
use crate::time::Time;
use crate::value::{Finite, Fraction};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Maintenance {
    pub protocol: Protocol,
    pub stabilize: Distribution,
    pub fix_fingers: Distribution,
    /// As often as `stabilize`, unless given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub check_predecessor: Option<Distribution>,
    pub fingers: FingerUpkeep,
    pub evict: bool,
    pub without: Vec<Safeguard>,
    /// Whether churn spares r+1 of the starting nodes.
    pub stable_base: bool,
    /// With the timers off, nodes do only what the script tells them.
    pub timers: bool,
    /// Whether the invariants are still judged once a node has taken a live one for dead.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub judge_false_suspicion: bool,
    /// The remedy for a loop.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strong_stabilize: Option<Distribution>,
    /// The remedy for a split.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sample: Option<Distribution>,
}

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
    /// What that file holds, once it has been read.
    #[serde(skip)]
    pub history: Option<Arc<History>>,
    /// The share of departures that are leaves and not crashes.
    pub graceful: Fraction,
}

impl Default for Maintenance {
    fn default() -> Self {
        let half_a_minute = Distribution::Constant(Time::from_secs(30));
        Self {
            protocol: Protocol::Zave2017,
            stabilize: half_a_minute,
            fix_fingers: half_a_minute,
            check_predecessor: None,
            fingers: FingerUpkeep::OnePerRound,
            evict: true,
            without: Vec::new(),
            stable_base: false,
            timers: true,
            judge_false_suspicion: false,
            strong_stabilize: None,
            sample: None,
        }
    }
}

impl Maintenance {
    pub fn rules(&self, ring: &Ring) -> upkeep::Rules {
        upkeep::Rules {
            protocol: self.protocol,
            space: ring.space(),
            list_length: ring.list_length(),
            fingers: self.fingers,
            evict: self.evict,
            without: self.without.clone(),
            remembers: self.sample.is_some(),
        }
    }

    /// Each chore that has a timer, with its period.
    pub fn periods(&self) -> Vec<(Chore, Distribution)> {
        let if_original = (self.protocol == Protocol::Chord2001).then_some(self.stabilize);
        let check = self.check_predecessor.unwrap_or(self.stabilize);
        [
            (Chore::Stabilize, Some(self.stabilize)),
            (Chore::Reconcile, if_original),
            (Chore::Update, if_original),
            (Chore::CheckPredecessor, (self.protocol != Protocol::Zave2017).then_some(check)),
            (Chore::FixFingers, (self.fingers != FingerUpkeep::Off).then_some(self.fix_fingers)),
            (Chore::StrongStabilize, self.strong_stabilize),
            (Chore::Sample, self.sample),
        ]
        .into_iter()
        .filter_map(|(chore, period)| Some((chore, period?)))
        .collect()
    }

    /// The slots of the starting nodes that churn spares, spread evenly round the ring.
    pub fn base_slots(&self, ring: &Ring) -> impl Iterator<Item = usize> + use<> {
        let size = ring.size();
        let count = if self.stable_base { size.min(ring.list_length() + 1) } else { 0 };
        (0..count).map(move |index| index * size / count)
    }

    pub fn validate(&self, ring: &Ring) -> Result<(), Invalid> {
        for (field, period) in [
            ("stabilize", Some(self.stabilize)),
            ("fix_fingers", Some(self.fix_fingers)),
            ("check_predecessor", self.check_predecessor),
            ("strong_stabilize", self.strong_stabilize),
            ("sample", self.sample),
        ] {
            validate_period(period, &format!("maintenance.{field}"))?;
        }
        let (is_zave, needed) = (self.protocol == Protocol::Zave2017, ring.list_length() + 1);
        require!(
            is_zave || self.without.is_empty(),
            "maintenance.without",
            "only `Zave2017` has safeguards to take out"
        );
        require!(
            !(self.stable_base && self.without.contains(&Safeguard::PrincipalGuard)),
            "maintenance.stable_base",
            "a stable base does the work of `PrincipalGuard`, so taking that out would show nothing"
        );
        if is_zave && ring.size() < needed {
            let message = format!(
                "`Zave2017` needs at least {needed} nodes to start from, one more than \
                 `ring.successors`, and this ring has {}",
                ring.size()
            );
            let help = "`Chord2003` can grow a ring from one node".to_owned();
            return Err(Invalid::new("maintenance", message).help(help));
        }
        Ok(())
    }
}

impl Churn {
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
        let ways = [self.per_second.is_some(), self.session.is_some(), self.trace.is_some()];
        require!(
            ways.into_iter().filter(|&is_used| is_used).count() == 1,
            "churn",
            "churn needs exactly one of `per_second`, `session` and `trace`"
        );
        validate_period(self.session, "churn.session")?;
        self.offline.map_or(Ok(()), |offline| offline.validate("churn.offline"))
    }
}

fn validate_period(period: Option<Distribution>, path: &str) -> Result<(), Invalid> {
    let Some(period) = period else { return Ok(()) };
    period.validate(path)?;
    require!(period.mean_secs() > 0.9e-6, path, "a period of zero would stop the clock");
    Ok(())
}
