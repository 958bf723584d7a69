//! `chordsim run`.

use std::fs;
use std::num::NonZeroUsize;

use clap::Args;
use serde_json::json;

use super::folder::{self, Folder};
use super::journal::{Heading, Journal};
use super::output::Output;
use super::progress::Progress;
use super::select::Scenarios;
use super::{Status, failure, program, shards, terminal};
use crate::base::Result;
use crate::experiment::{Results, Runner, Shard, capacity};
use crate::overlays::program::Program;
use crate::report::number::counted;
use crate::report::{TRACE, json};
use crate::scenario::Plan;

/// The journal of a command that has yet to end, in each of its results' folders.
const UNFINISHED: &str = ".unfinished.jsonl";

/// Run scenarios, judge their expectations, and write their results
#[derive(Args)]
pub(super) struct Run {
    #[command(flatten)]
    scenarios: Scenarios,
    #[command(flatten)]
    output: Output,
    /// Runs at a time [default: one a core, as far as memory allows]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Also write every lookup to trace.jsonl; runs then go one at a time
    #[arg(long)]
    trace: bool,
    /// Do only part I of N of the runs, counting from 1, for `chordsim merge` to put together
    #[arg(long, value_name = "I/N", conflicts_with_all = ["trace", "program"])]
    shard: Option<Shard>,
    #[command(flatten)]
    program: program::Choice,
}

impl Run {
    pub fn execute(self) -> Result<Status> {
        let plans = self.scenarios.plans_after(|scenario| self.program.apply(scenario))?;
        plans.iter().try_for_each(Plan::require_distinct_tests)?;
        let jobs = plans.iter().map(|plan| capacity::jobs_for(plan, self.jobs));
        let jobs = jobs.collect::<Result<Vec<_>>>()?;
        let folders = plans.iter().map(|plan| self.folder_for(plan)).collect::<Result<Vec<_>>>()?;
        plans.iter().for_each(terminal::warn_about);

        let mut later = plans.len();
        let mut work = plans.into_iter().zip(jobs).zip(&folders);
        if let Some(shard) = self.shard {
            work.try_for_each(|((plan, jobs), folder)| self.run_shard(&plan, shard, jobs, folder))?;
            return Ok(Status::Passed);
        }
        let status = self.output.with_index(work.map(|((plan, jobs), folder)| {
            later -= 1;
            self.run(plan, jobs, folder).map_err(|error| match later {
                0 => error,
                _ => error.note(format!("that leaves {} not run", counted(later, "scenario"))),
            })
        }))?;
        // Only now, so that an interruption in one scenario does not cost those before it.
        folders.iter().for_each(|folder| drop(fs::remove_file(folder.path().join(UNFINISHED))));
        Ok(status)
    }

    fn folder_for(&self, plan: &Plan) -> Result<Folder> {
        if self.shard.is_some() {
            return Folder::prepare(&self.output.out, &plan.name);
        }
        let folder = self.output.folder_for(plan)?;
        folder.check_free(self.trace.then(|| TRACE.to_owned()).as_slice())?;
        Ok(folder)
    }

    fn run(&self, plan: Plan, jobs: usize, folder: &Folder) -> Result<Status> {
        let mut replacement = folder.replacement()?;
        let mut trace = self.trace.then(|| replacement.create(TRACE)).transpose()?;
        let mut tracer = trace.as_mut().map(|file| {
            let mut line = Vec::new();
            move |run, lookup| {
                json::trace_line(run, &lookup, &mut line);
                file.write(&line);
            }
        });
        let tracer = tracer.as_mut().map(|tracer| tracer as _);
        // A trace is not kept with the finished runs, and a program may have changed, so neither resumes.
        let open =
            || Journal::open(&folder.path().join(UNFINISHED), Heading::new(&plan, Shard::WHOLE));
        let journal = (!self.trace && !self.program.is_given()).then(open).transpose()?;
        let archive = journal.as_ref().map_or(&() as _, |journal| journal as _);

        let runs = plan.runs();
        let bar = Progress::new(&plan.name, runs as usize);
        let watched = self.program.watch(&plan, folder.path());
        let runner = Runner { jobs, progress: &|runs| bar.advance(runs), tracer, archive };
        let outcome = watched(
            runner.run(plan).inspect(|_| Program::stop_sharing()).and_then(Results::diagnosed),
        );
        let results = failure::record(&self.output.out, folder.path(), outcome)?;
        let work = format!("{} in {:.1?}", counted(runs, "run"), bar.finish());
        trace.map(|file| file.close()).transpose()?;
        self.program.leave_inputs(folder.path(), !results.diagnosis.is_empty())?;
        self.output.deliver(&results, replacement, &work)
    }

    fn run_shard(&self, plan: &Plan, shard: Shard, jobs: usize, folder: &Folder) -> Result<()> {
        let path = folder.path().join(shards::place(shard));
        let journal = Journal::open(&path, Heading::new(plan, shard))?;
        for (name, bytes) in &plan.inputs {
            folder::replace_file(&path.with_file_name(name), &bytes[..])?;
        }
        let runs = shard.runs(plan.runs()).len();
        let bar = Progress::new(&plan.name, runs);
        let progress = &|runs| bar.advance(runs);
        Runner { jobs, progress, tracer: None, archive: &journal }.run_shard(plan, shard)?;
        let work = format!("{} in {:.1?}", counted(runs, "run"), bar.finish());
        journal.close()?;
        terminal::remark(&format!("wrote {} ({work})", path.display()));
        let summary = json!({"name": plan.name, "shard": shard, "runs": runs});
        terminal::print_each(self.output.json.then(|| format!("{summary}\n")))
    }
}
