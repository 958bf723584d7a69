//! Where results go, whether they come from `run` or from `merge`.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::folder::{Folder, Replacement};
use super::{Status, shelf, terminal};
use crate::base::{Invalid, Result};
use crate::experiment::Results;
use crate::report::{self, json, summary};
use crate::scenario::Plan;

#[derive(Args)]
pub(super) struct Output {
    /// The folder for results
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, default_value = "results")]
    pub out: PathBuf,
    /// Print each result.json on one line, in place of tables
    #[arg(long)]
    pub json: bool,
    /// The columns of the printed table, as in hops.mean,latency_ms.p99
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = metric)]
    metrics: Vec<String>,
}

impl Output {
    /// Makes sure, before any work is done, that the result can be written.
    pub fn folder_for(&self, plan: &Plan) -> Result<Folder> {
        let folder = Folder::prepare(&self.out, &plan.name)?;
        folder.check_free(&report::file_names(plan))?;
        Ok(folder)
    }

    /// Writes the files, and prints the result with a word on the `work` it took.
    pub fn deliver(&self, results: &Results, files: Replacement<'_>, work: &str) -> Result<Status> {
        let wrote = format!("wrote {} ({work})", files.folder.path().display());
        let (all, complaints) = report::files(results);
        files.folder.tell_of_another_scenario(&results.plan);
        files.commit(all)?;
        complaints.iter().for_each(|it| terminal::warn(&format!("{}: {it}", results.plan.name)));
        terminal::remark(&wrote);
        terminal::print(match self.json {
            true => json::result(results),
            false => summary::text(results, &self.metrics) + "\n",
        })?;
        results
            .warnings()
            .iter()
            .for_each(|it| terminal::warn(&format!("{}: {it}", results.plan.name)));
        Ok(if results.passed() { Status::Passed } else { Status::Failed })
    }

    /// Goes through the `work` until an error, and then writes the index of what is there.
    pub fn with_index(&self, mut work: impl Iterator<Item = Result<Status>>) -> Result<Status> {
        let status = work.try_fold(Status::Passed, |worst, status| Ok(worst.max(status?)));
        let indexed = shelf::write_index(&self.out);
        status.and_then(|status| indexed.map(|()| status))
    }
}

pub(super) fn metric(name: &str) -> Result<String, String> {
    let refusal = |invalid: Invalid| invalid.error.on_one_line();
    Ok(super::protocols().catalog.require(name.trim(), "").map_err(refusal)?.name.clone())
}
