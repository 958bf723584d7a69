//! When a run's lookups start, when it ends, and whether that is a sane amount of work.

use super::Setup;
use crate::base::{Invalid, Time, require};
use crate::sim::churn::ChurnTrace;
use crate::sim::start::MAX_NODES;
use crate::sim::{Action, ScriptStep};

const MAX_LOOKUPS: f64 = 1e12;
const MAX_TICKS: f64 = 1e12;
const MAX_JOINS: f64 = 1e9;
/// A living ring holds its keys in memory, to count those that move.
const MAX_MOVING_KEYS: u64 = 1_000_000_000;

impl Setup<'_> {
    /// When measuring stops, if the scenario says.
    pub fn end(&self) -> Option<Time> {
        self.duration.map(|duration| self.warmup + duration)
    }

    /// When the ring stops living, unless that is at its last random lookup. With neither a
    /// duration nor such lookups, the last thing scripted gets as long as a lookup may take.
    pub fn fixed_end(&self) -> Option<Time> {
        let has_arrivals = self.lookups.quota(None) != Some(0);
        self.end().or((!has_arrivals).then(|| self.script_end() + self.timeouts.deadline))
    }

    pub fn lookups_start(&self) -> Time {
        let starts = self.script.iter().filter(|step| step.action == Action::StartLookups);
        starts.map(|step| step.at).min().unwrap_or_default()
    }

    /// Just after the last step, traced event or exact lookup, and not before the warm-up is over.
    pub fn script_end(&self) -> Time {
        let exact = self.lookups.list.iter().filter_map(|lookup| lookup.at);
        let times = self
            .script
            .iter()
            .map(ScriptStep::until)
            .chain(self.churn_trace().map(ChurnTrace::end));
        times.chain(exact).fold(self.warmup, Time::max) + Time::from_micros(1)
    }

    /// About how long the run lasts in virtual time.
    pub fn expected_secs(&self) -> f64 {
        self.fixed_end().map(Time::secs).unwrap_or_else(|| {
            let arriving = self.lookups.quota(None).unwrap_or(0) as f64 / self.lookups.per_second.0;
            (self.warmup.max(self.lookups_start()).secs() + arriving).max(self.script_end().secs())
        })
    }

    /// About how many random lookups start, those of the warm-up included.
    pub fn expected_lookups(&self) -> f64 {
        let (rate, start) = (self.lookups.per_second.0, self.lookups_start());
        let unlimited = (self.expected_secs() - start.secs()) * rate;
        match self.lookups.quota(self.duration) {
            Some(0) => 0.0,
            Some(quota) => unlimited.min((self.warmup - start).secs() * rate + quota as f64),
            None => unlimited,
        }
    }

    pub(super) fn validate_length(&self) -> Result<(), Invalid> {
        require!(self.duration != Some(Time::ZERO), "duration", "the duration must be above zero");
        let lookups = self.expected_lookups();
        require!(
            lookups <= MAX_LOOKUPS,
            "lookups",
            "about {lookups:.1e} lookups are over the limit of {MAX_LOOKUPS:e} a run"
        );
        require!(
            self.expected_secs() <= Time::LIMIT.secs(),
            "lookups.per_second",
            "this run would last longer than the limit of 100 simulated years"
        );
        for (position, lookup) in self.lookups.list.iter().enumerate() {
            self.ids.validate_id(lookup.key, || format!("lookups.list.{position}.key"))?;
            if let Some((at, end)) = lookup.at.zip(self.end()) {
                require!(at < end, format!("lookups.list.{position}.at"), "the run ends at {end}");
            }
        }
        if self.is_living() { self.validate_living() } else { Ok(()) }
    }

    fn validate_living(&self) -> Result<(), Invalid> {
        let (seconds, machines) = (self.expected_secs(), self.ids.machines());
        let never_rests = self.churn.is_some()
            || self.has_timers()
            || self.script.iter().any(|step| step.action == Action::StartTimers);
        let has_lookups = self.lookups.quota(None) != Some(0) || !self.lookups.list.is_empty();
        if never_rests && self.duration.is_none() && !has_lookups {
            let message =
                "this run has no end: its timers go on, and there are no lookups to count";
            return Err(
                Invalid::new("lookups.count", message).help("give it a `duration`".to_owned())
            );
        }
        require!(
            self.keys.count.0 <= MAX_MOVING_KEYS,
            "keys.count",
            "a living ring holds at most {MAX_MOVING_KEYS} keys"
        );

        let periods = self.maintenance.iter().flat_map(|maintenance| &maintenance.periods);
        let per_node: f64 = periods.map(|(_, period)| seconds / period.mean_secs()).sum();
        let ticks = per_node * self.ids.size() as f64;
        require!(
            ticks <= MAX_TICKS,
            "maintenance",
            "about {ticks:.1e} rounds of maintenance are over the limit of {MAX_TICKS:e} a run"
        );

        let Some(churn) = self.churn else { return Ok(()) };
        let joins = churn.joins_per_second(machines) * seconds * self.ids.ids_per_machine() as f64;
        require!(
            joins <= MAX_JOINS,
            "churn",
            "about {joins:.1e} joins are over the limit of {MAX_JOINS:e} a run"
        );
        // An id that never returns keeps its slot all the same.
        require!(
            !self.same_address || churn.offline.is_some() || joins <= MAX_NODES as f64 / 4.0,
            "churn.same_address",
            "about {joins:.1e} ids would each keep an address, which is over the limit of {}",
            MAX_NODES / 4
        );
        let away = churn.machines_away(machines);
        require!(
            away <= MAX_NODES as f64,
            "churn.offline",
            "about {away:.1e} machines would be offline, which is over the limit of {MAX_NODES}"
        );
        Ok(())
    }
}
