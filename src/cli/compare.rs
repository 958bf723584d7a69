//! `chordsim compare`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::Args;

use super::shelf::{self, Found};
use super::{Status, failure, terminal};
use crate::base::{Error, Result};
use crate::experiment::Saved;
use crate::experiment::compare::{Comparison, Side};
use crate::report::{RESULT, comparison};

/// Compare two results, or two folders of them; exit 1 if NEW differs beyond noise, or lacks a point
#[derive(Args)]
pub(super) struct Compare {
    /// A result.json, its folder, or a folder of results
    old: PathBuf,
    /// The same, after the change
    new: PathBuf,
    /// Print JSON in place of tables
    #[arg(long)]
    json: bool,
}

impl Compare {
    pub fn execute(self) -> Result<Status> {
        let (mut old, mut new) = (read(&self.old)?, read(&self.new)?);
        // A lone result on each side leaves no doubt, whatever they are called.
        if (old.len(), new.len()) == (1, 1) {
            let names = [&old, &new].map(|side| side.keys().cloned().collect::<String>());
            if names[0] != names[1] {
                let renamed = |(_, result)| (names.join(" -> "), result);
                [old, new] = [old, new].map(|side| side.into_iter().map(renamed).collect());
            }
        }
        let comparison = Comparison::new(&old, &new, &super::protocols().catalog);
        terminal::print(match self.json {
            true => format!("{}\n", comparison::json(&comparison)),
            false => comparison::text(&comparison),
        })?;
        comparison::warnings(&comparison).iter().for_each(|warning| terminal::warn(warning));
        if comparison.differences() + comparison.only_in(Side::Old) > 0 {
            return Ok(Status::Failed);
        }
        comparison::require_a_judgement(&comparison).map(|()| Status::Passed)
    }
}

/// Results go by their place in a folder. One that is named directly goes by its own name.
fn read(path: &Path) -> Result<BTreeMap<String, Saved>> {
    let found = match path.is_dir() {
        true => shelf::find(path, |name| name == RESULT)?,
        false => vec![Found { place: String::new(), path: path.to_owned() }],
    };
    if found.is_empty() {
        return Err(Error::new(format!("the folder `{}` holds no {RESULT}", path.display())));
    }
    let named = |Found { place, path }: Found| {
        if let Some(cause) = failure::beside(&path) {
            let why =
                format!("it is an earlier result, and the last run there went wrong: {cause}");
            return Err(Error::io("compare", &path, why));
        }
        let result = Saved::read(&path)?;
        Ok((if place.is_empty() { result.name.clone() } else { place }, result))
    };
    found.into_iter().map(named).collect()
}
