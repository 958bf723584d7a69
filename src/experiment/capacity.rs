//! How much memory a command needs, and how many runs this machine can hold at once.

use std::num::NonZeroUsize;
use std::thread;

use indicatif::DecimalBytes;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use super::pool::MOST_BATCHES;
use crate::base::{Error, Result};
use crate::scenario::{Plan, PlannedPoint};

/// The program itself, with its threads and the making of its reports.
const BYTES_OF_THE_PROCESS: u64 = 40_000_000;
/// A run's row of `runs.csv`, as numbers and as text.
const BYTES_PER_FINISHED_RUN: u64 = 6_000;
/// A point's figures, as numbers and as the text of each file.
const BYTES_PER_POINT: u64 = 40_000;
const BYTES_PER_TIMELINE: u64 = 40_000;
/// For each lookup, as long as it may open a bucket in one of the histograms of times.
const BYTES_PER_BUCKET: u64 = 250;
const MOST_BUCKETS: u64 = 8_000;

pub(crate) fn cores() -> usize {
    thread::available_parallelism().map_or(1, NonZeroUsize::get)
}

/// The peak bytes of a command that does `plan` with so many runs at a time.
pub(crate) fn memory_for(plan: &Plan, jobs: usize) -> u64 {
    let of_point = |point: &PlannedPoint| {
        let (setup, repeats) = (point.settings.simulation().setup, point.settings.repeats.0);
        let lookups = setup.expected_lookups() as u64 + setup.lookups.list.len() as u64;
        let buckets = |lookups: u64| lookups.min(MOST_BUCKETS) * BYTES_PER_BUCKET;
        let timeline = u64::from(setup.is_living());
        let finished =
            BYTES_PER_POINT + timeline * BYTES_PER_TIMELINE + repeats * BYTES_PER_FINISHED_RUN;
        let pooled = lookups.saturating_mul(repeats);
        let batches = repeats.min(MOST_BATCHES as u64) * (BYTES_PER_POINT + buckets(lookups));
        let rows = timeline * (jobs as u64 + 1) * 100 * buckets(pooled / 100) / 3;
        (finished + buckets(pooled), batches + rows)
    };
    // Every point is kept, and one at a time is being pooled.
    let (kept, pooling) = (plan.points.iter().map(of_point))
        .fold((0, 0), |(kept, most), (finished, pooling)| (kept + finished, pooling.max(most)));
    let inputs: usize = plan.inputs.iter().map(|(_, bytes)| 8 * bytes.len()).sum();
    let running = plan.memory.saturating_mul(jobs as u64);
    running.saturating_add(BYTES_OF_THE_PROCESS + kept + pooling + inputs as u64)
}

/// The number of threads for `plan`: those asked for, or else as many as fit. An error if even
/// one run would not.
pub(crate) fn jobs_for(plan: &Plan, asked: Option<NonZeroUsize>) -> Result<usize> {
    let available = available_memory().unwrap_or(u64::MAX);
    let most = asked.map_or(cores(), NonZeroUsize::get).min(plan.runs() as usize);
    let fitting = (1..=most).rev().find(|&jobs| memory_for(plan, jobs) <= available);
    let (jobs, help) = match fitting {
        Some(fitting) if fitting == most || asked.is_none() => return Ok(fitting),
        Some(fitting) => {
            (most, format!("{most} runs at once will not fit; use `--jobs {fitting}`"))
        }
        None if plan.memory < available / 2 => (1, "use fewer points or `repeats`".to_owned()),
        None => (1, "lower `ring.nodes`, `ring.successors` or `ring.bits`".to_owned()),
    };
    let (name, needed, available) =
        (&plan.name, DecimalBytes(memory_for(plan, jobs)), DecimalBytes(available));
    Err(Error::new(format!(
        "`{name}` needs about {needed} of memory, and {available} is available"
    ))
    .help(help))
}

/// The least of the machine's free memory and this process's limits. `None` where none is known.
fn available_memory() -> Option<u64> {
    let (mut system, own) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory();
    let only_own = ProcessesToUpdate::Some(&[own]);
    system.refresh_processes_specifics(only_own, false, ProcessRefreshKind::nothing());
    let cgroups = [system.cgroup_limits(), system.process(own).and_then(|it| it.cgroup_limits())];
    let limits = cgroups.into_iter().flatten().map(|limits| limits.total_memory);
    #[cfg(unix)]
    let limits = {
        use rustix::process::{Resource, getrlimit};
        limits
            .chain([Resource::As, Resource::Data].into_iter().flat_map(|it| getrlimit(it).current))
    };
    limits.chain([system.available_memory()]).filter(|&bytes| bytes > 0).min()
}
