//! `chordsim compare`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::Args;

use super::shelf::{self, Found};
use super::{Status, terminal};
use crate::error::{Error, Result};
use crate::experiment::Saved;
use crate::experiment::compare::Comparison;
use crate::report::{RESULT, comparison};

/// Compare two results, or two folders of them; exit 1 for a difference beyond noise
#[derive(Args)]
pub(super) struct Compare {
    /// A result.json, its folder, or a folder of results
    old: PathBuf,
    /// The same, after the change
    new: PathBuf,
    /// Print JSON in place of tables
    #[arg(long)]
    json: bool,
    /// Also exit 1 for a point with no partner, or with fewer than five repeats
    #[arg(long)]
    strict: bool,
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
        let comparison = Comparison::new(&old, &new);
        terminal::print(match self.json {
            true => format!("{}\n", comparison::json(&comparison)),
            false => comparison::text(&comparison),
        })?;
        let is_too_weak = self.strict && !comparison.is_thorough();
        if is_too_weak {
            terminal::remark("--strict: a point has no partner, or too few repeats");
        } else {
            comparison::require_a_judgement(&comparison)?;
        }
        comparison::caveat(&comparison).inspect(|caveat| terminal::warn(caveat));
        Ok(if comparison.differences() > 0 || is_too_weak {
            Status::Failed
        } else {
            Status::Passed
        })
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
    let named = |Found { place, path }| {
        let result = Saved::read(&path)?;
        Ok((if place.is_empty() { result.name.clone() } else { place }, result))
    };
    found.into_iter().map(named).collect()
}
