//! `chordsim check`.

use clap::Args;
use indicatif::DecimalBytes;

use super::select::Scenarios;
use super::{Status, terminal};
use crate::error::Result;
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
        plans.iter().try_for_each(|plan| capacity::jobs_for(plan, None).map(drop))?;
        plans.iter().for_each(terminal::warn_about);
        terminal::print(plans.iter().map(described).collect::<Vec<_>>().join("\n"))?;
        Ok(Status::Passed)
    }
}

/// The facts are comments, so that the whole is a scenario.
fn described(plan: &Plan) -> String {
    let (points, runs) = (counted(plan.points.len(), "point"), counted(plan.runs(), "run"));
    let memory = DecimalBytes(plan.memory);
    let facts = [format!("{}: {points}, {runs}, about {memory} of memory a run", plan.name)];
    let comments = facts
        .iter()
        .chain(&plan.facts)
        .map(|fact| Tone::Strong.paint(&format!("// {fact}")) + "\n");
    comments.chain([plan.resolved.clone()]).collect()
}
