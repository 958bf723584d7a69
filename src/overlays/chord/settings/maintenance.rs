//! A scenario's `maintenance` section.

use serde::{Deserialize, Serialize};

use super::Ring;
use crate::base::{Invalid, Time, require};
use crate::overlays::chord::node::maintenance::{FingerMode, Protocol, Rules, Safeguard, Task};
use crate::sim::{self, Distribution};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Maintenance {
    pub protocol: Protocol,
    pub stabilize: Distribution,
    pub fix_fingers: Distribution,
    /// As often as `stabilize`, unless given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub check_predecessor: Option<Distribution>,
    pub fingers: FingerMode,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub learn: bool,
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

impl Default for Maintenance {
    fn default() -> Self {
        let half_a_minute = Distribution::Constant(Time::from_secs(30));
        Self {
            protocol: Protocol::Zave2017,
            stabilize: half_a_minute,
            fix_fingers: half_a_minute,
            check_predecessor: None,
            fingers: FingerMode::OnePerRound,
            learn: false,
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
    pub fn rules(&self, ring: &Ring) -> Rules {
        Rules {
            protocol: self.protocol,
            space: ring.ids().space(),
            list_length: ring.list_length(),
            fingers: self.fingers,
            evict: self.evict,
            without: self.without.clone(),
            remembers: self.sample.is_some(),
        }
    }

    /// Each task that has a timer, with its period.
    pub fn periods(&self) -> Vec<(Task, Distribution)> {
        let if_original = (self.protocol == Protocol::Chord2001).then_some(self.stabilize);
        let is_refreshed =
            !matches!(self.fingers, FingerMode::Off | FingerMode::OnJoin | FingerMode::OnFailure);
        let check = self.check_predecessor.unwrap_or(self.stabilize);
        [
            (Task::Stabilize, Some(self.stabilize)),
            (Task::Reconcile, if_original),
            (Task::Update, if_original),
            (Task::CheckPredecessor, (self.protocol != Protocol::Zave2017).then_some(check)),
            (Task::FixFingers, is_refreshed.then_some(self.fix_fingers)),
            (Task::StrongStabilize, self.strong_stabilize),
            (Task::Sample, self.sample),
        ]
        .into_iter()
        .filter_map(|(task, period)| Some((task, period?)))
        .collect()
    }

    /// What the engine needs to know of it.
    pub fn timing(&self, ring: &Ring) -> sim::Maintenance {
        sim::Maintenance {
            periods: self.periods().into_iter().map(|(task, period)| (task.id(), period)).collect(),
            after_join: vec![Task::Stabilize.id(), Task::FillFingers.id()],
            timers: self.timers,
            reads_headers: self.learn,
            skips_missed_rounds: false,
            stable_base: if self.stable_base { ring.list_length() + 1 } else { 0 },
        }
    }

    pub fn validate(&self, ring: &Ring) -> Result<(), Invalid> {
        for (field, period) in [
            ("stabilize", Some(self.stabilize)),
            ("fix_fingers", Some(self.fix_fingers)),
            ("check_predecessor", self.check_predecessor),
            ("strong_stabilize", self.strong_stabilize),
            ("sample", self.sample),
        ] {
            period.map_or(Ok(()), |it| it.validate_period(&format!("maintenance.{field}")))?;
        }
        require!(
            self.evict || self.fingers != FingerMode::OnFailure,
            "maintenance.evict",
            "`OnFailure` replaces the fingers that are evicted, and so would do nothing without this"
        );
        let candidates = ring.nearest_among.0;
        require!(
            candidates <= ring.successors.0 + 1,
            "ring.nearest_among",
            "under maintenance the candidates are a node and its list, so there are at most {}, \
             one more than `ring.successors`",
            ring.successors.0 + 1
        );
        let (is_zave, needed) = (self.protocol == Protocol::Zave2017, ring.list_length() + 1);
        for (position, safeguard) in self.without.iter().enumerate() {
            require!(
                safeguard.protocol() == self.protocol,
                format!("maintenance.without.{position}"),
                "only `{:?}` has `{safeguard:?}` to take out",
                safeguard.protocol()
            );
        }
        require!(
            !(self.stable_base && self.without.contains(&Safeguard::PrincipalGuard)),
            "maintenance.stable_base",
            "a stable base does the work of `PrincipalGuard`, so taking that out would show nothing"
        );
        if is_zave && ring.ids().size() < needed {
            let message = format!(
                "`Zave2017` needs at least {needed} nodes to start from, one more than \
                 `ring.successors`, and this ring has {}",
                ring.ids().size()
            );
            let help = "`Chord2003` can grow a ring from one node".to_owned();
            return Err(Invalid::new("maintenance", message).help(help));
        }
        Ok(())
    }
}
