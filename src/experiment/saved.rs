//! What `run`, `search` and `tune` wrote, read back.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Map, Value};

use super::estimate::Noise;
use crate::error::{Error, Result};
use crate::text;

/// The newest format of results that this version reads, and the one that it writes.
pub(crate) const RESULT_FORMAT: u64 = 1;
const MAX_FILE_MIB: u64 = 512;

#[derive(Deserialize)]
pub(crate) struct Saved {
    format: u64,
    pub name: String,
    pub scenario: String,
    pub points: Vec<SavedPoint>,
}

/// As much of a result as an index shows.
#[derive(Deserialize)]
pub(crate) struct SavedOutcome {
    pub name: String,
    #[serde(default)]
    pub about: String,
    pub expectations: Vec<SavedVerdict>,
}

#[derive(Deserialize)]
pub(crate) struct SavedPoint {
    pub params: Map<String, Value>,
    pub repeats: u32,
    pub metrics: BTreeMap<String, f64>,
    pub ci95: BTreeMap<String, [f64; 2]>,
    /// The first release did not store it.
    pub noise: Option<BTreeMap<String, Noise>>,
}

#[derive(Deserialize)]
pub(crate) struct SavedVerdict {
    pub held: Option<bool>,
    #[serde(default)]
    pub skipped: bool,
    pub not_judged: Option<String>,
}

impl Saved {
    pub fn read(path: &Path) -> Result<Self> {
        let refusal = |cause| Error::io("read", path, cause);
        match serde_json::from_str::<Self>(&text::read(path, MAX_FILE_MIB)?) {
            Ok(saved) if saved.format <= RESULT_FORMAT => Ok(saved),
            Ok(Self { format, .. }) => {
                Err(refusal(format!("format {format} is newer than this chordsim reads")))
            }
            Err(cause) => Err(refusal(format!("it is not a result.json of `run`: {cause}"))),
        }
    }
}

#[derive(Deserialize)]
pub(crate) struct SavedSearch {
    pub schedules: u64,
    pub violations: Vec<IgnoredAny>,
}

#[derive(Deserialize)]
pub(crate) struct SavedTuning {
    pub about: String,
    pub points: u64,
    pub feasible: u64,
}

/// `None` unless the file is JSON of this shape.
pub(crate) fn read_summary<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_str(&text::read(path, MAX_FILE_MIB).ok()?).ok()
}
