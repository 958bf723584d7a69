//! `chordsim run`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;

use super::Status;
use super::select::{self, Overrides};
use crate::error::Result;
use crate::experiment::{Runner, capacity};
use crate::report;

/// Run scenarios, judge their expectations, and write their results
#[derive(Args)]
pub(super) struct Run {
    /// A file, a folder of files, a bundled scenario or a bundled group
    #[arg(required = true, value_name = "SCENARIO")]
    scenarios: Vec<PathBuf>,
    /// The folder for results
    #[arg(long, value_name = "DIR", default_value = "results")]
    out: PathBuf,
    #[command(flatten)]
    overrides: Overrides,
    /// Runs at a time [default: one a core, as far as memory allows]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Print each result.json on one line, in place of tables
    #[arg(long)]
    json: bool,
}

impl Run {
    pub fn execute(self) -> Result<Status> {
        let mut planned = Vec::new();
        for word in &self.scenarios {
            for mut scenario in select::scenarios(word)? {
                self.overrides.apply(&mut scenario)?;
                let plan = scenario.plan()?;
                planned.push((capacity::jobs_for(&plan, self.jobs)?, plan));
            }
        }
        let mut status = Status::Passed;
        for (jobs, plan) in planned {
            let results = Runner { jobs, progress: &|_| {}, tracer: None }.run(plan)?;
            println!("{}", report::json::result(&results));
            if !results.passed() {
                status = Status::Failed;
            }
        }
        Ok(status)
    }
}
