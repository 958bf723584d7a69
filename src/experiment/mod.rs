//! From a scenario to its results: runs, pooling, statistics and verdicts.

pub(crate) mod bound;
pub(crate) mod capacity;
pub(crate) mod compare;
mod diagnosis;
mod estimate;
mod parallel;
mod point;
mod pool;
mod runner;
mod runs;
mod saved;
pub(crate) mod search;
mod shard;
mod statistics;
mod stored;
pub(crate) mod tune;
mod verdict;

pub(crate) use point::History;
pub use point::Point;
pub(crate) use runner::{Archive, RunId, Runner};
pub(crate) use runs::record;
pub(crate) use saved::{
    RESULT_FORMAT, Saved, SavedOutcome, SavedSearch, SavedTuning, read_summary,
};
pub(crate) use shard::Shard;
pub(crate) use verdict::Verdict;

use crate::base::{Error, PlainId, Result, Time};
use crate::overlays::chord::inspect::Probe;

use crate::scenario::{Plan, Scenario};
use crate::sim::Trace;

/// What running a scenario gave.
#[derive(Clone, Debug)]
pub struct Results {
    pub(crate) plan: Plan,
    pub(crate) points: Vec<Point>,
    pub(crate) verdicts: Vec<Verdict>,
    /// If a user's program failed: a heading, and then what went wrong.
    pub(crate) diagnosis: Vec<String>,
    /// That of the chordsim which ran it.
    pub(crate) version: String,
}

impl Results {
    /// One for each point of the sweep, the last swept field varying fastest. Without a sweep
    /// there is exactly one.
    pub fn points(&self) -> &[Point] {
        &self.points
    }

    /// Whether every expectation could be judged and held, and no invariant broke unexpectedly.
    pub fn passed(&self) -> bool {
        self.verdicts
            .iter()
            .all(|verdict| verdict.held != Some(false) && verdict.not_judged.is_none())
    }
}

impl Scenario {
    /// Checks every point of the sweep, and then runs them on as many cores as memory allows.
    pub fn run(&self) -> Result<Results, Error> {
        let plan = self.plan()?;
        let jobs = capacity::jobs_for(&plan, None)?;
        Runner { jobs, progress: &|_| {}, tracer: None, archive: &() }.run(plan)
    }

    /// Traces one lookup on the starting ring of the first point's first repeat.
    ///
    /// Ids are written in decimal, as `0x` hexadecimal, or as `sha1:NAME`.
    pub fn lookup(&self, from: &str, key: &str) -> Result<Trace, Error> {
        let (from, key) = (from.parse().map_err(Error::new)?, key.parse().map_err(Error::new)?);
        trace(&self.plan()?, None, from, key)
    }
}

/// The ring of the first point's first repeat: as it starts, or as it stands `at` a time.
pub(crate) fn probe(plan: &Plan, at: Option<Time>) -> Result<Probe> {
    capacity::jobs_for(plan, None)?;
    let mut probe = runs::probe(&plan.points[0].settings, at)?;
    probe.dump = plan.dump.clone().filter(|_| at.is_none() || !plan.is_living());
    Ok(probe)
}

/// One lookup on that ring, whatever its overlay.
pub(crate) fn trace(plan: &Plan, at: Option<Time>, from: PlainId, key: PlainId) -> Result<Trace> {
    capacity::jobs_for(plan, None)?;
    runs::trace(&plan.points[0].settings, at, from, key)
}
