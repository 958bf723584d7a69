//! `chordsim run`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;

use super::folder::Folder;
use super::progress::Progress;
use super::select::Scenarios;
use super::{Status, shelf, terminal};
use crate::error::Result;
use crate::experiment::{Results, Runner, capacity};
use crate::report::number::counted;
use crate::report::{self, json, summary};
use crate::scenario::Plan;

/// Run scenarios, judge their expectations, and write their results
#[derive(Args)]
pub(super) struct Run {
    #[command(flatten)]
    scenarios: Scenarios,
    /// The folder for results
    #[arg(long, value_name = "DIR", default_value = "results")]
    out: PathBuf,
    /// Runs at a time [default: one a core, as far as memory allows]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Print each result.json on one line, in place of tables
    #[arg(long)]
    json: bool,
    /// Also write every lookup to trace.jsonl; runs then go one at a time
    #[arg(long)]
    trace: bool,
}

impl Run {
    pub fn execute(self) -> Result<Status> {
        let plans = self.scenarios.plans()?;
        let jobs = plans.iter().map(|plan| capacity::jobs_for(plan, self.jobs));
        let jobs = jobs.collect::<Result<Vec<_>>>()?;
        let folders = plans.iter().map(|plan| self.folder_for(plan));
        let folders = folders.collect::<Result<Vec<_>>>()?;
        plans.iter().for_each(terminal::warn_about);

        let mut status = Status::Passed;
        for ((plan, jobs), folder) in plans.into_iter().zip(jobs).zip(folders) {
            let results = self.run(plan, jobs, &folder)?;
            shelf::write_index(&self.out)?;
            terminal::print(match self.json {
                true => format!("{}\n", json::result(&results)),
                false => summary::text(&results) + "\n",
            })?;
            if !results.passed() {
                status = Status::Failed;
            }
        }
        Ok(status)
    }

    fn folder_for(&self, plan: &Plan) -> Result<Folder> {
        let mut names = report::file_names(plan);
        names.extend(self.trace.then(|| report::TRACE.to_owned()));
        let folder = Folder::prepare(&self.out, &plan.name)?;
        folder.check_free(&names)?;
        Ok(folder)
    }

    fn run(&self, plan: Plan, jobs: usize, folder: &Folder) -> Result<Results> {
        let mut replacement = folder.replacement()?;
        let mut trace = self.trace.then(|| replacement.create(report::TRACE)).transpose()?;
        let mut tracer = trace
            .as_mut()
            .map(|file| |run, lookup| file.write(json::trace_line(run, &lookup).as_bytes()));
        let runs = plan.runs();
        let progress = Progress::new(&plan.name, runs as usize);
        let tracer = tracer.as_mut().map(|tracer| tracer as _);
        let results =
            Runner { jobs, progress: &|runs| progress.advance(runs), tracer }.run(plan)?;
        let took = progress.finish();
        trace.map(|file| file.close()).transpose()?;
        replacement.commit(report::files(&results))?;
        let (runs, folder) = (counted(runs, "run"), folder.path().display());
        terminal::note(format_args!("wrote {folder} ({runs} in {took:.1?})"));
        Ok(results)
    }
}
