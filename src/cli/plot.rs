//! `chordsim plot`.

use std::fs;
use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};

use super::folder::Folder;
use super::{Status, select, shelf, terminal};
use crate::base::{Error, Result};
use crate::experiment::{Results, Saved};
use crate::report::{self, HISTOGRAMS, RESULT, TIMELINE};

/// Draw a stored result again, with other plots, and simulate nothing
#[derive(Args)]
pub(super) struct Plot {
    /// A result.json, or its folder
    result: PathBuf,
    /// The plots, as in --set 'plots=[(metrics: ["hops.p99"])]', or a part, as in --set plots.0.y.scale=Log
    #[arg(long, value_name = "PATH=VALUE", value_parser = select::assignment)]
    set: Vec<(String, String)>,
    /// Copy the result to DIR/NAME, and draw there [default: draw beside the result]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    out: Option<PathBuf>,
}

impl Plot {
    pub fn execute(self) -> Result<Status> {
        let path =
            if self.result.is_dir() { self.result.join(RESULT) } else { self.result.clone() };
        let results = self.read(&path)?;
        let mut data = Vec::new();
        for name in report::data_names(&results.plan) {
            let source = if name == RESULT { path.clone() } else { path.with_file_name(&name) };
            if source.exists() {
                data.push((
                    name,
                    fs::read(&source).map_err(|cause| Error::io("read", &source, cause))?,
                ));
            }
        }
        let (drawn, complaints) =
            report::drawings(&results, &Vec::from_iter(data.iter().map(|it| it.0.clone())));
        if let Some(complaint) = complaints.first().filter(|_| !self.set.is_empty()) {
            return Err(Error::new(complaint).help(format!(
                "`chordsim run {}` makes all that its scenario can give",
                path.display()
            )));
        }
        complaints.iter().for_each(|complaint| terminal::warn(complaint));

        let home =
            Folder::at(path.parent().filter(|it| *it != Path::new("")).unwrap_or(".".as_ref()));
        let other =
            self.out.as_ref().map(|out| Folder::prepare(out, &results.plan.name)).transpose()?;
        let other =
            other.filter(|it| it.path().canonicalize().ok() != home.path().canonicalize().ok());
        let folder = other.as_ref().unwrap_or(&home);
        let listed = String::from_iter(
            drawn.iter().map(|(name, _)| format!("{}\n", folder.path().join(name).display())),
        );
        if let Some((folder, out)) = other.as_ref().zip(self.out.as_ref()) {
            folder.tell_of_another_scenario(&results.plan);
            folder.replacement()?.commit([data, drawn].concat())?;
            shelf::write_index(out)?;
        } else {
            home.replacement()?.commit_beside_the_rest(drawn)?;
        }
        terminal::print(listed)?;
        Ok(Status::Passed)
    }

    fn read(&self, path: &Path) -> Result<Results> {
        let saved = Saved::read(path)?;
        let mut scenario = super::protocols().embedded(path, &saved.name, &saved.scenario)?;
        for (field, value) in &self.set {
            if field.trim().split('.').next() != Some("plots") {
                let error =
                    Error::new(format!("`plot` simulates nothing, so it cannot change `{field}`"));
                return Err(error.help("`chordsim run` takes a result too".to_owned()));
            }
            scenario.set(field, value)?;
        }
        let beside = [HISTOGRAMS, TIMELINE].map(|name| path.with_file_name(name));
        Results::from_files(scenario.outline()?, saved, [&beside[0], &beside[1]])
    }
}
