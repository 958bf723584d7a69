//! A file of finished runs: how far an interrupted `run` got, or all that a shard gave.
//!
//! Its first line says whose runs they are. Each later line is one run, added as it ends.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use rustc_hash::FxHashMap;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use super::{folder, terminal};
use crate::base::{Error, Result};
use crate::experiment::{Archive, Shard};
use crate::report::number::counted;
use crate::scenario::Plan;
use crate::sim::Outputs;

/// The checksum of a program that has a user's protocol in it.
static PROGRAM: OnceLock<String> = OnceLock::new();

/// Runs from changed code must not be mixed with these, even under the same version number.
pub(super) fn build() -> String {
    let own = PROGRAM.get().map_or(env!("SOURCE_HASH"), |checksum| &checksum[..8]);
    format!("{}+{own}", crate::VERSION)
}

/// The hash of chordsim's source says nothing of a user's.
pub(super) fn cover_this_program() -> Result<()> {
    let checksum = std::env::current_exe().and_then(File::open).and_then(folder::checksum);
    let checksum = checksum.map_err(|cause| Error::io("read", "this program".as_ref(), cause))?;
    PROGRAM.get_or_init(|| checksum);
    Ok(())
}

/// Everything that the runs depend on.
#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Heading {
    pub version: String,
    pub name: String,
    pub shard: Shard,
    pub scenario: String,
    /// The checksum of each input file.
    pub inputs: BTreeMap<String, String>,
}

impl Heading {
    pub fn new(plan: &Plan, shard: Shard) -> Self {
        let checksum = |bytes: &[u8]| folder::checksum(bytes).expect("memory gives every read");
        let inputs = plan.inputs.iter().map(|(name, bytes)| (name.clone(), checksum(bytes)));
        let (version, name) = (build(), plan.name.clone());
        Self { version, name, shard, scenario: plan.resolved.clone(), inputs: inputs.collect() }
    }
}

/// What a journal held when it was opened. The runs stay on disk until they are wanted.
pub(super) struct Contents {
    pub path: PathBuf,
    pub heading: Heading,
    /// Where each run's line starts.
    offsets: FxHashMap<usize, u64>,
    /// Where the last whole line ends. A run that was killed may leave part of another.
    length: u64,
}

impl Contents {
    pub fn read(path: &Path) -> Result<Self> {
        Self::read_open(&File::open(path).map_err(|cause| Error::io("read", path, cause))?, path)
    }

    fn read_open(file: &File, path: &Path) -> Result<Self> {
        let unreadable = |cause| Error::io("read", path, cause);
        let mut lines = BufReader::new(file);
        let Some((heading, mut length)) = next_line(&mut lines).map_err(unreadable)? else {
            return Err(Error::io("read", path, "it does not start as a file of runs does"));
        };
        let mut offsets = FxHashMap::default();
        while let Some(((run, IgnoredAny), size)) = next_line(&mut lines).map_err(unreadable)? {
            offsets.insert(run, length);
            length += size;
        }
        Ok(Self { path: path.to_owned(), heading, offsets, length })
    }

    pub fn holds(&self, run: usize) -> bool {
        self.offsets.contains_key(&run)
    }

    /// `None` if the run is not there, or is damaged.
    pub fn outputs(&self, run: usize) -> Option<Outputs> {
        self.outputs_in(&File::open(&self.path).ok()?, run)
    }

    fn outputs_in(&self, mut file: &File, run: usize) -> Option<Outputs> {
        file.seek(SeekFrom::Start(*self.offsets.get(&run)?)).ok()?;
        let ((found, outputs), _) =
            next_line::<(usize, Outputs)>(&mut BufReader::new(file)).ok()??;
        let is_whole =
            outputs.metrics.names().all(|name| super::protocols().catalog.metric(name).is_some());
        (found == run && is_whole).then_some(outputs)
    }
}

/// The value on the next line, and the line's length. `None` unless it is whole.
fn next_line<T: DeserializeOwned>(lines: &mut impl BufRead) -> io::Result<Option<(T, u64)>> {
    let mut line = Vec::new();
    let length = lines.read_until(b'\n', &mut line)?;
    let value = line.strip_suffix(b"\n").and_then(|json| serde_json::from_slice(json).ok());
    Ok(value.map(|value| (value, length as u64)))
}

fn line(value: &impl Serialize) -> Vec<u8> {
    let mut line = serde_json::to_vec(value).expect("a run's outputs are plain data");
    line.push(b'\n');
    line
}

fn append(mut file: &File, line: &[u8]) -> io::Result<()> {
    file.seek(SeekFrom::End(0))?;
    file.write_all(line)
}

/// A journal that is being added to.
pub(super) struct Journal {
    earlier: Contents,
    /// All reading goes through this too: on Windows, its lock keeps every other handle out.
    file: Mutex<File>,
}

impl Journal {
    /// Carries on with the journal at `path` if it has this `heading`, and else starts afresh.
    pub fn open(path: &Path, heading: Heading) -> Result<Self> {
        let unwritable = |cause| Error::io("write", path, cause);
        fs::create_dir_all(path.parent().unwrap_or(path)).map_err(unwritable)?;
        let file = folder::open_locked(path, path)?;
        let name = &heading.name;
        let earlier = match Contents::read_open(&file, path) {
            Ok(earlier) if earlier.heading == heading => {
                let runs = counted(earlier.offsets.len(), "finished run");
                terminal::remark(&format!("{name}: resuming from {runs}"));
                earlier
            }
            other => {
                if other.is_ok() {
                    terminal::notice(&format!(
                        "{name}: starting afresh, as the runs in `{}` are from other settings or \
                         another version",
                        path.display()
                    ));
                }
                Contents {
                    path: path.to_owned(),
                    heading,
                    offsets: FxHashMap::default(),
                    length: 0,
                }
            }
        };
        file.set_len(earlier.length).map_err(unwritable)?;
        if earlier.length == 0 {
            append(&file, &line(&earlier.heading)).map_err(unwritable)?;
        }
        Ok(Self { earlier, file: file.into() })
    }

    /// Waits until the disk has it all.
    pub fn close(self) -> Result<()> {
        self.with_file(File::sync_all)
    }

    fn with_file<T>(&self, act: impl FnOnce(&File) -> io::Result<T>) -> Result<T> {
        let file = self.file.lock().expect("nothing that holds the file panics");
        act(&file).map_err(|cause| Error::io("write", &self.earlier.path, cause))
    }
}

impl Archive for Journal {
    fn recall(&self, run: usize) -> Result<Option<Outputs>> {
        self.with_file(|file| Ok(self.earlier.outputs_in(file, run)))
    }

    fn keep(&self, run: usize, outputs: &Outputs) -> Result<()> {
        let line = line(&(run, outputs));
        self.with_file(|file| append(file, &line))
    }
}
