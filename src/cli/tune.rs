//! `chordsim tune`.

use std::cell::Cell;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::folder::Folder;
use super::progress::Progress;
use super::select::{self, Overrides};
use super::{Status, failure, output, shelf, terminal};
use crate::base::Result;
use crate::experiment::capacity;
use crate::experiment::tune::{self, Race};
use crate::report;
use crate::report::number::counted;

/// Find the cheapest point of a sweep that meets the scenario's expectations
///
/// The whole 95% interval of each target must be inside its limits. The winner is then confirmed on
/// fresh repeats. The exit status is 1 if no candidate is feasible.
#[derive(Args)]
pub(super) struct Tune {
    /// A scenario whose `sweep` has the candidates, and whose `expect` has the targets
    scenario: PathBuf,
    /// The cost, such as maintenance.bytes_per_node_s
    #[arg(long, value_name = "METRIC", value_parser = output::metric)]
    minimize: String,
    /// Give every candidate all its repeats, even one that clearly misses a target or costs more
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    overrides: Overrides,
    /// The folder for results; the report goes to NAME/tune inside it
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, default_value = "results")]
    out: PathBuf,
    /// Runs at a time [default: one a core, as far as memory allows]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Print one line of JSON, in place of the table
    #[arg(long)]
    json: bool,
}

impl Tune {
    pub fn execute(self) -> Result<Status> {
        let mut scenario = select::one_scenario(&self.scenario)?;
        self.overrides.apply(&mut scenario)?;
        let plan = scenario.plan()?;
        let warnings = tune::validate(&plan)?;
        let jobs = capacity::jobs_for(&plan, self.jobs)?;
        let folder = Folder::prepare(&self.out, &format!("{}/tune", plan.name))?;
        folder.check_free(&report::tune::file_names())?;
        let replacement = folder.replacement()?;
        terminal::warn_about(&plan);
        warnings.iter().for_each(|warning| terminal::warn(warning));

        let (bar, runs) = (Progress::new(&plan.name, 0), Cell::new(0));
        let announce = &|more| {
            bar.extend(more);
            runs.set(runs.get() + more);
        };
        let race =
            Race { jobs, is_exhaustive: self.all, announce, progress: &|it| bar.advance(it) };
        let tuned = race.run(plan, self.minimize);
        let tuning = failure::record(&self.out, folder.path(), tuned)?;
        let work = format!("{} in {:.1?}", counted(runs.get(), "run"), bar.finish());

        replacement.commit(report::tune::files(&tuning, &warnings))?;
        shelf::write_index(&self.out)?;
        terminal::remark(&format!("wrote {} ({work})", folder.path().display()));
        terminal::print(match self.json {
            true => format!("{}\n", report::tune::json(&tuning)),
            false => report::tune::text(&tuning),
        })?;
        Ok(if tuning.best().is_some() { Status::Passed } else { Status::Failed })
    }
}
