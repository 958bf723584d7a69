//! A scenario's `rings.inbox` section.

use serde::{Deserialize, Serialize};

use crate::base::{Count, Finite, Fraction, Invalid, PlainId, Time, require};
use crate::layers::rings_network::Setup;
use crate::layers::rings_network::node::inbox::{Rules, Safeguard};
use crate::overlays::chord::settings::Maintenance;

const MAX_REPLICAS: u64 = 256;
const MAX_RECIPIENTS: u64 = 1_000_000;
/// Every copy of every hold is in memory, and so is a record of it.
const MAX_COPIES: f64 = 1e8;
const MAX_TICKS: f64 = 1e12;

const BYTES_PER_NODE: f64 = 1_500.0;
const BYTES_PER_PEER: f64 = 80.0;
const BYTES_PER_HOLD: f64 = 120.0;
const BYTES_PER_COPY: f64 = 70.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Inbox {
    /// r, the length of a chain.
    pub replicas: Count,
    /// The chance that an id has no relay store.
    pub storeless: Fraction,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub storeless_ids: Vec<PlainId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub age_gate: Option<Time>,
    /// The time from one repair pass to the next.
    pub repair: Time,
    pub probe: Time,
    pub suspect_after: Time,
    pub evict_after: Time,
    pub resend_for: Time,
    pub max_unacknowledged: Count,
    pub expiry: Time,
    pub without: Vec<Safeguard>,
    pub mail: Mail,
    /// The last part of the run, in which the recipients are back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub settle: Option<Time>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Mail {
    pub per_second: Finite,
    /// How many peers are offline from the start, besides those that churn takes offline.
    pub recipients: Count,
    pub bytes: Count,
}

impl Default for Inbox {
    fn default() -> Self {
        Self {
            replicas: Count(8),
            storeless: Fraction(0.0),
            storeless_ids: Vec::new(),
            age_gate: None,
            repair: Time::from_secs(15),
            probe: Time::from_millis(2_500),
            suspect_after: Time::from_millis(7_500),
            evict_after: Time::from_secs(45),
            resend_for: Time::from_secs(600),
            max_unacknowledged: Count(64),
            expiry: Time::from_secs(7 * 86_400),
            without: Vec::new(),
            mail: Mail::default(),
            settle: None,
        }
    }
}

impl Default for Mail {
    fn default() -> Self {
        Self { per_second: Finite(1.0), recipients: Count(16), bytes: Count(1_024) }
    }
}

impl Inbox {
    pub(crate) fn rules(&self, maintenance: &Maintenance) -> Rules {
        let four_rounds = Time::rounded(4e6 * maintenance.stabilize.mean_secs());
        Rules {
            replicas: self.replicas.0 as usize,
            age_gate: self.age_gate.unwrap_or(four_rounds.max(Time::from_secs(120))),
            probe: self.probe,
            suspect_after: self.suspect_after,
            evict_after: self.evict_after,
            resend_for: self.resend_for,
            max_unacknowledged: self.max_unacknowledged.0 as usize,
            expiry: self.expiry,
            without: self.without.clone(),
        }
    }

    /// Ample time for the ring and then the chains to take in a change.
    pub(super) fn time_to_settle(&self, maintenance: &Maintenance) -> Time {
        Time::rounded(20e6 * maintenance.stabilize.mean_secs().max(self.repair.secs()))
    }

    /// When the recipients come back. With the timers off, that is up to the script.
    pub(super) fn settling_start(&self, setup: &Setup<'_>) -> Option<Time> {
        Some(setup.end()? - self.settling(setup)?)
    }

    fn settling(&self, setup: &Setup<'_>) -> Option<Time> {
        let maintenance = timed_maintenance(setup)?;
        let settle = self.settle.unwrap_or_else(|| self.time_to_settle(maintenance));
        (settle > Time::ZERO).then_some(settle)
    }

    /// Random messages a second, if there are any.
    pub(super) fn rate(&self, setup: &Setup<'_>) -> Option<f64> {
        Some(self.mail.per_second.0)
            .filter(|&rate| rate > 0.0 && timed_maintenance(setup).is_some())
    }

    /// In bytes, at the end of a run.
    pub(crate) fn memory(&self, setup: &Setup<'_>) -> f64 {
        let (replicas, copies) = (self.replicas.0 as f64, self.expected_copies(setup));
        let peers = replicas + setup.ring.list_length() as f64;
        setup.ids.size() as f64 * (BYTES_PER_NODE + peers * BYTES_PER_PEER)
            + copies * (BYTES_PER_COPY + BYTES_PER_HOLD / replicas)
    }

    /// About how many copies of holds a run makes.
    fn expected_copies(&self, setup: &Setup<'_>) -> f64 {
        let seconds = setup.duration.unwrap_or_default().secs();
        self.rate(setup).unwrap_or(0.0) * seconds * self.replicas.0 as f64
    }

    pub(crate) fn validate(&self, setup: &Setup<'_>) -> Result<(), Invalid> {
        require!(
            setup.ids.ids_per_machine() == 1,
            "ring.virtual_nodes",
            "the relay inbox needs one id a machine: its replicas would crash together"
        );
        for (field, Count(count), range) in [
            ("replicas", self.replicas, 1..=MAX_REPLICAS),
            ("max_unacknowledged", self.max_unacknowledged, 1..=u32::MAX.into()),
            ("mail.recipients", self.mail.recipients, 0..=MAX_RECIPIENTS),
            ("mail.bytes", self.mail.bytes, 0..=u32::MAX.into()),
        ] {
            let (least, most) = (range.start(), range.end());
            require!(range.contains(&count), path(field), "this is from {least} to {most}");
        }
        for (position, &id) in self.storeless_ids.iter().enumerate() {
            setup.ids.validate_id(id, || path(&format!("storeless_ids.{position}")))?;
        }
        self.validate_times(setup)?;
        self.validate_mail(setup)
    }

    fn validate_times(&self, setup: &Setup<'_>) -> Result<(), Invalid> {
        for (field, time) in [
            ("repair", self.repair),
            ("probe", self.probe),
            ("suspect_after", self.suspect_after),
            ("resend_for", self.resend_for),
            ("expiry", self.expiry),
        ] {
            require!(time > Time::ZERO, path(field), "this must be above zero");
        }
        require!(
            self.evict_after >= self.suspect_after,
            path("evict_after"),
            "eviction cannot come before suspicion, which is at {}",
            self.suspect_after
        );
        for (field, period) in [("repair", self.repair), ("probe", self.probe)] {
            let ticks = setup.expected_secs() / period.secs() * setup.ids.size() as f64;
            require!(
                ticks <= MAX_TICKS,
                path(field),
                "about {ticks:.1e} rounds are over the limit of {MAX_TICKS:e} a run"
            );
        }
        if let Some((duration, settle)) = setup.duration.zip(self.settling(setup))
            && duration <= settle
        {
            let message = format!(
                "the last {settle} of the run are for the inbox's recipients to fetch their mail, \
                 and that leaves no time to write any"
            );
            let help = "lengthen `duration`, or shorten `rings.inbox.settle`".to_owned();
            return Err(Invalid::new("duration", message).help(help));
        }
        Ok(())
    }

    fn validate_mail(&self, setup: &Setup<'_>) -> Result<(), Invalid> {
        let rate = path("mail.per_second");
        require!(self.mail.per_second.0 >= 0.0, rate, "a rate cannot be negative");
        if self.rate(setup).is_none() {
            return Ok(());
        }
        require!(
            setup.duration.is_some(),
            "rings.inbox",
            "random mail needs a `duration`; for none, write `mail: (per_second: 0)`"
        );
        require!(
            self.mail.recipients.0 > 0 || has_returns(setup),
            path("mail.recipients"),
            "mail needs someone to be offline: give it recipients, or set `churn.offline`"
        );
        let copies = self.expected_copies(setup);
        require!(
            copies <= MAX_COPIES,
            rate,
            "about {copies:.1e} copies of holds are over the limit of {MAX_COPIES:e} a run"
        );
        Ok(())
    }
}

/// Whether churn brings back the machines that it takes, so that they can be written to.
pub(super) fn has_returns(setup: &Setup<'_>) -> bool {
    setup.churn.is_some_and(|churn| churn.offline.is_some() || churn.events.is_some())
}

/// The ring's maintenance, unless a script or a search says when things happen.
fn timed_maintenance<'a>(setup: &Setup<'a>) -> Option<&'a Maintenance> {
    setup.maintenance.filter(|maintenance| maintenance.timers && setup.search.is_none())
}

fn path(field: &str) -> String {
    format!("rings.inbox.{field}")
}
