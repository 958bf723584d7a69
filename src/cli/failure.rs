//! The mark that a command leaves in its result's folder when its runs go wrong. Any earlier result
//! stays there, and the mark keeps it from passing for the latest.

use std::fs;
use std::path::Path;

use super::{folder, shelf};
use crate::base::Result;

pub(super) const MARK: &str = ".failed.txt";

/// Passes on the `outcome` of the runs for `folder`, having marked or cleared that. `out` has the index.
pub(super) fn record<T>(out: &Path, folder: &Path, outcome: Result<T>) -> Result<T> {
    let path = folder.join(MARK);
    // The runs' own error matters more than one of these.
    match &outcome {
        Ok(_) => _ = fs::remove_file(path),
        Err(error) => {
            _ = folder::replace_file(&path, error.message().as_bytes())
                .and_then(|()| shelf::write_index(out));
        }
    }
    outcome
}

/// What went wrong in the folder of this `file`, if anything did.
pub(super) fn beside(file: &Path) -> Option<String> {
    fs::read_to_string(file.with_file_name(MARK)).ok()
}
