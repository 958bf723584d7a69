//! A folder of results as a whole: finding what it holds, and its index.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::{failure, folder, terminal};
use crate::base::{Error, Result};
use crate::experiment::{SavedOutcome, read_summary};
use crate::report::index::{self, Entry};
use crate::report::search::SUMMARY;
use crate::report::{INDEX, REPORT, RESULT, page, tune};

/// A result is at most two folders down, and a folder of such folders adds one or two.
const DEEPEST_FILE: usize = 5;

pub(super) struct Found {
    /// The way from the top to its folder, with `/` on every platform.
    pub place: String,
    pub path: PathBuf,
}

/// The files under `top` that have a wanted name, in order. Hidden folders are passed over.
pub(super) fn find(top: &Path, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<Found>> {
    fs::read_dir(top).map_err(|cause| Error::io("read", top, cause))?;
    let name = |entry: &DirEntry| entry.file_name().to_string_lossy().into_owned();
    let found = |entry: DirEntry| {
        let steps = entry.path().parent()?.strip_prefix(top).ok()?.iter();
        let place = steps.map(|step| step.to_string_lossy()).collect::<Vec<_>>().join("/");
        Some(Found { place, path: entry.into_path() })
    };
    let walk = WalkDir::new(top).follow_links(true).max_depth(DEEPEST_FILE).sort_by_file_name();
    let visible = walk
        .into_iter()
        .filter_entry(|it| it.depth() == 0 || !name(it).starts_with('.') || is_wanted(&name(it)));
    let files = visible.flatten().filter(|it| it.file_type().is_file() && is_wanted(&name(it)));
    Ok(files.filter_map(found).collect())
}

/// Lists all that `out` holds now, whichever command put it there.
pub(super) fn write_index(out: &Path) -> Result<()> {
    // Without a lock, of two commands that end together the later might list less.
    let _lock = File::open(out).and_then(|folder| folder.lock().map(|()| folder));
    let path = out.join(INDEX);
    let is_ours = |text: String| text.contains(page::SIGNATURE);
    if path.exists() && !fs::read_to_string(&path).is_ok_and(is_ours) {
        terminal::notice(&format!(
            "`{}` is left as it is: chordsim did not write it",
            path.display()
        ));
        return Ok(());
    }
    let found = find(out, |name| [RESULT, SUMMARY, tune::SUMMARY, failure::MARK].contains(&name))?;
    let entries: Vec<_> = found.into_iter().filter_map(entry).collect();
    folder::replace_file(&path, index::page(&entries).as_bytes())
}

/// `None` for an earlier result where a later run went wrong, and for a stranger's file that only has
/// the name of one of ours.
fn entry(Found { place, path }: Found) -> Option<Entry> {
    let link =
        |file: &str| if place.is_empty() { file.to_owned() } else { format!("{place}/{file}") };
    let file = path.file_name()?.to_string_lossy();
    if let Some(cause) = failure::beside(&path) {
        let entry =
            || Entry::of_failure(place.clone(), link(&file), "the last run went wrong", cause);
        return (file == failure::MARK).then(entry);
    }
    let page = link(if path.with_file_name(REPORT).exists() { REPORT } else { &file });
    let entry = match &*file {
        SUMMARY => read_summary(&path).map(|it| Entry::of_search(place.clone(), page, &it)),
        tune::SUMMARY => read_summary(&path).map(|it| Entry::of_tuning(place.clone(), page, it)),
        _ => read_summary(&path).map(|it: SavedOutcome| {
            Entry::of_run(
                if place.is_empty() { it.name.clone() } else { place.clone() },
                page,
                it,
                &path,
            )
        }),
    };
    let is_ours = [folder::WRITTEN, REPORT].iter().any(|name| path.with_file_name(name).exists());
    let unreadable = |cause| {
        Entry::of_failure(place.clone(), link(&file), "unreadable", format!("{file}: {cause}"))
    };
    entry.map_or_else(|cause| is_ours.then(|| unreadable(cause)), Some)
}
