//! `chordsim tune`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::folder::Folder;
use super::progress::Progress;
use super::select::{self, Overrides};
use super::{Status, failure, output, shelf, terminal};
use crate::base::Result;
use crate::experiment::tune::{self, Tuning};
use crate::experiment::{Runner, capacity};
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

        let mut runs = plan.runs();
        let bar = Progress::new(&plan.name, runs as usize);
        let runner = |progress| Runner { jobs, progress, tracer: None, archive: &() };
        let progress = &|runs| bar.advance(runs);
        let tuned = runner(progress).run(plan).and_then(|results| {
            let mut tuning = Tuning::new(results, self.minimize);
            while let Some(best) = tuning.next_to_confirm() {
                let repeats = tuning.results.points[best].repeats;
                bar.extend(repeats);
                runs += repeats;
                tuning
                    .confirm(best, runner(progress).run_fresh_repeats(&tuning.results.plan, best)?);
            }
            Ok(tuning)
        });
        let tuning = failure::record(&self.out, folder.path(), tuned)?;
        let work = format!("{} in {:.1?}", counted(runs, "run"), bar.finish());

        replacement.commit(report::tune::files(&tuning))?;
        shelf::write_index(&self.out)?;
        terminal::remark(&format!("wrote {} ({work})", folder.path().display()));
        terminal::print(match self.json {
            true => format!("{}\n", report::tune::json(&tuning)),
            false => report::tune::text(&tuning),
        })?;
        Ok(if tuning.best().is_some() { Status::Passed } else { Status::Failed })
    }
}
