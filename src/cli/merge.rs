//! `chordsim merge`.

use std::path::PathBuf;

use clap::Args;

use super::output::Output;
use super::progress::Progress;
use super::{Status, failure, shards, terminal};
use crate::base::Result;
use crate::experiment::Runner;
use crate::report::number::counted;

/// Put shards together into the results that one run would have given
#[derive(Args)]
pub(super) struct Merge {
    /// The --out folders of the shards, in any order
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    #[command(flatten)]
    output: Output,
}

impl Merge {
    pub fn execute(self) -> Result<Status> {
        let scenarios = shards::gather(&self.folders)?;
        let folders = scenarios.iter().map(|(plan, _)| self.output.folder_for(plan));
        let folders = folders.collect::<Result<Vec<_>>>()?;
        scenarios.iter().for_each(|(plan, _)| terminal::warn_about(plan));

        self.output.with_index(scenarios.into_iter().zip(folders).map(
            |((plan, shards), folder)| {
                let (replacement, runs) = (folder.replacement()?, plan.runs());
                let bar = Progress::new(&plan.name, runs as usize);
                let progress = &|runs| bar.advance(runs);
                let outcome =
                    Runner { jobs: 1, progress, tracer: None, archive: &shards }.run(plan);
                let results = failure::record(&self.output.out, folder.path(), outcome)?;
                drop(bar);
                let work = format!("{} merged", counted(runs, "run"));
                self.output.deliver(&results, replacement, &work)
            },
        ))
    }
}
