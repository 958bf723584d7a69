//! `chordsim check`.

use clap::Args;
use indicatif::DecimalBytes;

use super::select::Scenarios;
use super::{Status, terminal};
use crate::base::Result;
use crate::experiment::capacity;
use crate::report::number::counted;
use crate::report::table::Tone;
use crate::scenario::Plan;

/// Validate scenarios, and print them resolved, with their runs and memory
#[derive(Args)]
pub(super) struct Check {
    #[command(flatten)]
    scenarios: Scenarios,
}

impl Check {
    pub fn execute(self) -> Result<Status> {
        let plans = self.scenarios.plans()?;
        let described = plans.iter().map(described).collect::<Result<Vec<_>>>()?;
        plans.iter().for_each(terminal::warn_about);
        terminal::print(described.join("\n"))?;
        Ok(Status::Passed)
    }
}

/// The facts are comments, so that the whole is a scenario.
fn described(plan: &Plan) -> Result<String> {
    let (points, runs) = (counted(plan.points.len(), "point"), counted(plan.runs(), "run"));
    let jobs = capacity::jobs_for(plan, None)?;
    let [all, each] = [capacity::memory_for(plan, jobs), plan.memory].map(DecimalBytes);
    let memory = format!("about {all} of memory with --jobs {jobs}, of which {each} a run");
    let facts = [format!("{}: {points}, {runs}, {memory}", plan.name)];
    let comments = facts
        .iter()
        .chain(&plan.facts)
        .map(|fact| Tone::Strong.paint(&format!("// {fact}")) + "\n");
    Ok(comments.chain([plan.resolved.clone()]).collect())
}
