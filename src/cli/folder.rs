//! The folder of one result. Its files are replaced together, and nobody else's are touched.
//!
//! New files are written in full to a hidden folder inside it, and only then renamed into place.
//! A list of checksums, in the form that `sha1sum` reads, records which files are ours.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Component, Path, PathBuf};

use rustc_hash::FxHashSet;
use sha1::{Digest, Sha1};

use super::terminal;
use crate::base::{Error, Result};
use crate::experiment::Saved;
use crate::report::RESULT;
use crate::scenario::Plan;

pub(super) const WRITTEN: &str = ".written.sha1";
const STAGING: &str = ".chordsim-staging";
/// Inside the staging folder. A folder itself cannot be locked on Windows, nor over NFS.
const LOCK: &str = ".lock";

pub(super) struct Folder(PathBuf);

impl Folder {
    /// Creates `out/name`, and makes sure that a result can go there.
    pub fn prepare(out: &Path, name: &str) -> Result<Self> {
        if !name.split('/').all(is_plain_name) {
            let error = Error::new(format!("`{name}` cannot name a folder of results"));
            return Err(error.help("rename the scenario's file".to_owned()));
        }
        let path = out.join(name);
        fs::create_dir_all(&path)
            .and_then(|()| tempfile::tempfile_in(&path)?.write_all(b"room"))
            .map_err(|cause| Error::io("write to", &path, cause))?;
        Ok(Self(path))
    }

    /// One that holds a result already.
    pub fn at(path: &Path) -> Self {
        Self(path.to_owned())
    }

    /// Says so if the result that is here came from other settings than those of `plan`.
    pub fn tell_of_another_scenario(&self, plan: &Plan) {
        let Ok(Saved { scenario: old, .. }) = Saved::read(&self.0.join(RESULT)) else { return };
        let only_in = |one: &str, other: &str| {
            let others = FxHashSet::from_iter(other.lines());
            let line =
                one.lines().find(|line| !line.starts_with("//") && !others.contains(line))?;
            Some(console::truncate_str(line.trim().trim_end_matches(','), 60, "…").into_owned())
        };
        let difference = match (only_in(&old, &plan.resolved), only_in(&plan.resolved, &old)) {
            (Some(line), _) => format!("it had `{line}`"),
            (None, Some(line)) => format!("it did not have `{line}`"),
            (None, None) => return,
        };
        let path = self.0.display();
        terminal::notice(&format!(
            "this replaces the result of a different scenario in {path}: {difference}"
        ));
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Starts on a new set of files. Dropping it leaves the folder as it was.
    pub fn replacement(&self) -> Result<Replacement<'_>> {
        // One that was killed leaves its files here. They go when this one ends.
        let staging = self.0.join(STAGING);
        fs::create_dir_all(&staging).map_err(|cause| Error::io("write to", &self.0, cause))?;
        let lock = Some(open_locked(&staging.join(LOCK), &self.0)?);
        Ok(Replacement { folder: self, staging, names: Vec::new(), lock })
    }

    /// Refuses if a file by one of these `names` is there, and is not part of a result.
    pub fn check_free(&self, names: &[String]) -> Result<()> {
        let written = self.written();
        // Copying a result with `*` leaves its list behind.
        let is_unlisted_result = written.is_empty() && Saved::read(&self.0.join(RESULT)).is_ok();
        let is_in_the_way = |name: &&String| {
            let path = self.0.join(name);
            path.is_dir() || (path.exists() && !written.contains_key(*name) && !is_unlisted_result)
        };
        names.iter().find(is_in_the_way).map_or(Ok(()), |name| {
            Err(Error::io("replace", &self.0.join(name), "chordsim did not write it")
                .help("move it, or choose another folder with `--out`".to_owned()))
        })
    }

    /// The files of the result that is there now, with their checksums.
    fn written(&self) -> BTreeMap<String, String> {
        let list = fs::read_to_string(self.0.join(WRITTEN)).unwrap_or_default();
        let entries = list.lines().filter_map(|line| line.split_once("  "));
        let inside = entries.filter(|(_, name)| is_plain_name(name));
        inside.map(|(sum, name)| (name.to_owned(), sum.to_owned())).collect()
    }
}

/// Opens or creates the file at `path`, and keeps any other chordsim from it until it is closed.
/// An error names `guarded`, which is what the lock is for.
pub(super) fn open_locked(path: &Path, guarded: &Path) -> Result<File> {
    // Not for appending: Windows neither locks nor shortens a file through such a handle.
    let file = File::options().read(true).write(true).create(true).truncate(false).open(path);
    let file = file.map_err(|cause| Error::io("write to", guarded, cause))?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => {
            Err(Error::io("write to", guarded, "another chordsim is writing there"))
        }
        // Some network file systems have no locks, which is no reason to refuse them.
        _ => Ok(file),
    }
}

/// Writes a lone file, so that a reader finds either the old one or all of the new.
pub(super) fn replace_file(path: &Path, mut bytes: impl Read) -> Result<()> {
    let mut write = || {
        let folder = path.parent().unwrap_or(path);
        // Made like any other file, because a temporary one would be private to its owner.
        let mut new = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        io::copy(&mut bytes, &mut new)?;
        new.as_file().sync_all()?;
        io::Result::Ok(new.persist(path)?)
    };
    write().map(drop).map_err(|cause| Error::io("write", path, cause))
}

/// Whether `name` stays inside whatever folder it is joined to.
fn is_plain_name(name: &str) -> bool {
    Path::new(name).components().eq([Component::Normal(name.as_ref())])
}

pub(super) struct Replacement<'a> {
    pub folder: &'a Folder,
    staging: PathBuf,
    names: Vec<String>,
    lock: Option<File>,
}

impl Replacement<'_> {
    /// A file to stream into. It must be closed before the commit.
    pub fn create(&mut self, name: &str) -> Result<NewFile> {
        let destination = self.folder.0.join(name);
        let file = File::create(self.staging.join(name))
            .map_err(|cause| Error::io("write", &destination, cause))?;
        self.names.push(name.to_owned());
        Ok(NewFile { writer: Ok(BufWriter::with_capacity(1 << 18, file)), destination })
    }

    /// Adds `files`, and puts everything in place in that order.
    pub fn commit(self, files: Vec<(String, Vec<u8>)>) -> Result<()> {
        self.put_in_place(files, false)
    }

    /// The same, but the result's other files stay.
    pub fn commit_beside_the_rest(self, files: Vec<(String, Vec<u8>)>) -> Result<()> {
        self.put_in_place(files, true)
    }

    fn put_in_place(mut self, files: Vec<(String, Vec<u8>)>, keeps_the_rest: bool) -> Result<()> {
        for (name, bytes) in files {
            self.add(&name, &bytes)?;
        }
        let folder = self.folder;
        folder.check_free(&self.names)?;
        let (mut stale, mut list) = (folder.written(), String::new());
        for name in &self.names {
            let path = self.staging.join(name);
            let sum = File::open(&path)
                .and_then(checksum)
                .map_err(|cause| Error::io("read", &path, cause))?;
            list += &format!("{sum}  {name}\n");
            stale.remove(name);
        }
        // A list of only the new files would disown a result that has none.
        if !keeps_the_rest || !folder.written().is_empty() {
            list.extend(
                stale
                    .extract_if(.., |_, _| keeps_the_rest)
                    .map(|(name, sum)| format!("{sum}  {name}\n")),
            );
            self.add(WRITTEN, list.as_bytes())?;
        }
        // A file that has changed since we wrote it is somebody's work.
        stale.retain(|name, sum| {
            File::open(folder.0.join(name)).and_then(checksum).is_ok_and(|now| now == *sum)
        });

        // Nothing from here on needs time or space. The list goes first, to vouch for the rest.
        for path in stale.keys().map(|name| folder.0.join(name)) {
            fs::remove_file(&path).map_err(|cause| Error::io("remove", &path, cause))?;
        }
        self.names.rotate_right(1);
        self.names.iter().try_for_each(|name| {
            let path = folder.0.join(name);
            fs::rename(self.staging.join(name), &path)
                .map_err(|cause| Error::io("replace", &path, cause))
        })
    }

    fn add(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        let mut file = self.create(name)?;
        file.write(bytes);
        file.close()
    }
}

impl Drop for Replacement<'_> {
    fn drop(&mut self) {
        for file in fs::read_dir(&self.staging).into_iter().flatten().flatten() {
            let _ = fs::remove_file(file.path());
        }
        // Over NFS, a file that is open stays in its folder although it has been removed.
        self.lock = None;
        let _ = fs::remove_dir(&self.staging);
    }
}

/// A file being written. The first error is kept until somebody asks.
pub(super) struct NewFile {
    writer: io::Result<BufWriter<File>>,
    destination: PathBuf,
}

impl NewFile {
    pub fn write(&mut self, bytes: &[u8]) {
        if let Ok(Err(cause)) = self.writer.as_mut().map(|writer| writer.write_all(bytes)) {
            self.writer = Err(cause);
        }
    }

    pub fn close(self) -> Result<()> {
        let synced = self.writer.and_then(|writer| writer.into_inner()?.sync_all());
        synced.map_err(|cause| Error::io("write", &self.destination, cause))
    }
}

pub(super) fn checksum(bytes: impl Read) -> io::Result<String> {
    struct Hasher(Sha1);

    impl Write for Hasher {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.update(bytes);
            Ok(bytes.len())
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let mut hasher = Hasher(Sha1::new());
    io::copy(&mut io::BufReader::with_capacity(1 << 18, bytes), &mut hasher)?;
    Ok(hasher.0.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}
