//! Where results go, whether they come from `run` or from `merge`.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::folder::{Folder, Replacement};
use super::{Status, shelf, terminal};
use crate::error::Result;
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
}

impl Output {
    /// Makes sure, before any work is done, that the result can be written.
    pub fn folder_for(&self, plan: &Plan) -> Result<Folder> {
        let folder = Folder::prepare(&self.out, &plan.name)?;
        folder.check_free(&report::file_names(plan))?;
        Ok(folder)
    }

    /// Writes the files and the index, and prints the result with a word on the `work` it took.
    pub fn deliver(&self, results: &Results, files: Replacement<'_>, work: &str) -> Result<Status> {
        let wrote = format!("wrote {} ({work})", files.folder.path().display());
        files.commit(report::files(results))?;
        shelf::write_index(&self.out)?;
        terminal::remark(&wrote);
        terminal::print(match self.json {
            true => format!("{}\n", json::result(results)),
            false => summary::text(results) + "\n",
        })?;
        Ok(if results.passed() { Status::Passed } else { Status::Failed })
    }
}
