//! `chordsim search`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;

use super::folder::Folder;
use super::progress::Progress;
use super::select::{self, Overrides};
use super::{Status, failure, program, shelf, terminal};
use crate::base::Result;
use crate::experiment::{capacity, search};
use crate::report;
use crate::report::number::counted;

/// Search random schedules for a broken invariant, and shrink each to a scenario that replays it
#[derive(Args)]
pub(super) struct Search {
    /// A scenario with a `search` section: its file or bundled name
    scenario: PathBuf,
    /// How many schedules to try, in place of the scenario's `search.schedules`
    #[arg(long, value_name = "N")]
    schedules: Option<String>,
    #[command(flatten)]
    overrides: Overrides,
    /// The folder for results; counterexamples go to NAME/search inside it
    #[arg(long, value_name = "DIR", default_value = "results")]
    out: PathBuf,
    /// Schedules at a time [default: one a core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Print one line of JSON, in place of the stories
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    program: program::Choice,
}

impl Search {
    pub fn execute(self) -> Result<Status> {
        let mut scenario = select::one_scenario(&self.scenario)?;
        self.overrides.apply(&mut scenario)?;
        self.program.apply(&mut scenario)?;
        let mut plan = scenario.plan()?;
        search::settings(&plan)?;
        if let Some(schedules) = &self.schedules {
            scenario.set("search.schedules", schedules)?;
            plan = scenario.plan()?;
        }
        // A folder of its own, so that `run` and `search` leave each other's files alone.
        let folder = Folder::prepare(&self.out, &format!("{}/search", plan.name))?;
        folder.check_free(&[report::search::SUMMARY, report::REPORT].map(str::to_owned))?;
        let replacement = folder.replacement()?;

        terminal::warn_about(&plan);
        let progress = Progress::new(&plan.name, 1);
        let jobs = self.jobs.map_or_else(capacity::cores, NonZeroUsize::get);
        let watched = self.program.watch(&plan, folder.path());
        let outcome = watched(search::search(&plan, jobs, |share| progress.advance(share)));
        let searched = failure::record(&self.out, folder.path(), outcome)?;
        self.program.leave_inputs(folder.path(), false)?;
        let took = progress.finish();
        let arguments = plan.first().overlay.abilities().arguments;
        replacement.commit(report::search::files(&searched, arguments))?;
        shelf::write_index(&self.out)?;
        let (schedules, path) = (counted(searched.coverage.schedules(), "schedule"), folder.path());
        terminal::note(format_args!("wrote {} ({schedules} in {took:.1?})", path.display()));

        let locate = |name: &str| path.join(name).display().to_string();
        terminal::print(match self.json {
            true => format!("{}\n", report::search::json(&searched, locate)),
            false => report::search::text(&searched, locate),
        })?;
        report::search::warnings(&searched).iter().for_each(|warning| terminal::warn(warning));
        Ok(if searched.has_passed() { Status::Passed } else { Status::Failed })
    }
}
