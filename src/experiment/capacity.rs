//! How many runs this machine can hold at once.

use std::num::NonZeroUsize;
use std::thread;

use indicatif::DecimalBytes;
use sysinfo::System;

use crate::error::{Error, Result};
use crate::scenario::Plan;

pub(crate) fn cores() -> usize {
    thread::available_parallelism().map_or(1, NonZeroUsize::get)
}

/// The number of threads for `plan`: those asked for, or else as many as fit. An error if even
/// one run would not.
pub(crate) fn jobs_for(plan: &Plan, asked: Option<NonZeroUsize>) -> Result<usize> {
    let available = available_memory().unwrap_or(u64::MAX);
    let fitting = usize::try_from(available / plan.memory).unwrap_or(usize::MAX);
    let jobs =
        asked.map_or(cores().min(fitting).max(1), NonZeroUsize::get).min(plan.runs() as usize);
    if jobs <= fitting {
        return Ok(jobs);
    }
    let (name, each, available) = (&plan.name, DecimalBytes(plan.memory), DecimalBytes(available));
    let error = Error::new(format!(
        "`{name}` needs about {each} of memory a run, and {available} is available"
    ));
    Err(error.help(match fitting {
        0 => "lower `ring.nodes`, `ring.successors` or `ring.bits`".to_owned(),
        _ => format!("{jobs} runs at once will not fit; use `--jobs {fitting}`"),
    }))
}

/// `None` where the platform does not say.
fn available_memory() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let container = system.cgroup_limits().map(|limits| limits.total_memory);
    container.into_iter().chain([system.available_memory()]).filter(|&bytes| bytes > 0).min()
}
