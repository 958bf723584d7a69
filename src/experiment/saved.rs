//! What `run`, `search` and `tune` wrote, read back.

use std::path::Path;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::Verdict;
use super::estimate::Noise;
use crate::base::{Error, Result, text};
use crate::scenario::{Param, Trend};

/// The newest format of results that this version reads, and the one that it writes.
pub(crate) const RESULT_FORMAT: u64 = 2;
pub(super) const MAX_FILE_MIB: u64 = 512;

#[derive(Deserialize)]
pub(crate) struct Saved {
    format: u64,
    pub name: String,
    #[serde(default)]
    pub version: String,
    pub scenario: String,
    #[serde(default)]
    pub diagnosis: Vec<String>,
    pub points: Vec<SavedPoint>,
}

/// As much of a result as an index shows.
#[derive(Deserialize)]
pub(crate) struct SavedOutcome {
    pub name: String,
    #[serde(default)]
    pub about: String,
    #[serde(default)]
    pub scenario: String,
    pub expectations: Vec<SavedVerdict>,
}

#[derive(Deserialize)]
pub(crate) struct SavedPoint {
    pub params: Map<String, Value>,
    pub repeats: u32,
    pub metrics: FxHashMap<String, f64>,
    pub ci95: FxHashMap<String, [f64; 2]>,
    /// The first release did not store it.
    pub noise: Option<FxHashMap<String, Noise>>,
    #[serde(default)]
    pub findings: Vec<SavedFinding>,
}

#[derive(Deserialize)]
pub(crate) struct SavedFinding {
    pub invariant: Option<String>,
    pub fault: Option<String>,
    pub repeat: u64,
    pub at_s: f64,
    pub what: String,
    #[serde(default)]
    pub nodes: Vec<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct SavedVerdict {
    metric: String,
    at: Map<String, Value>,
    value: Option<f64>,
    min: Option<f64>,
    max: Option<f64>,
    near: Option<f64>,
    within: Option<f64>,
    above: Option<f64>,
    below: Option<f64>,
    source: Option<String>,
    note: Option<String>,
    held: Option<bool>,
    skipped: bool,
    not_judged: Option<String>,
}

/// It does not know which point was its own.
impl From<SavedVerdict> for Verdict {
    fn from(saved: SavedVerdict) -> Self {
        let SavedVerdict {
            metric,
            value,
            min,
            max,
            near,
            within,
            source,
            note,
            held,
            not_judged,
            ..
        } = saved;
        let at =
            saved.at.into_iter().map(|(path, value)| Param { path, value, position: 0 }).collect();
        let trend = saved
            .above
            .map(|it| (Trend::Rising, Some(it)))
            .or(saved.below.map(|it| (Trend::Falling, Some(it))));
        let point = (!saved.skipped).then_some(0);
        Self {
            metric,
            point,
            at,
            value,
            min,
            max,
            near,
            within,
            trend,
            source,
            note,
            held,
            not_judged,
        }
    }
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
    pub name: String,
    pub schedules: u64,
    pub assumptions_broken: u64,
    pub violations: Vec<SavedViolation>,
}

#[derive(Deserialize)]
pub(crate) struct SavedViolation {
    pub invariant: String,
}

#[derive(Deserialize)]
pub(crate) struct SavedTuning {
    pub name: String,
    pub about: String,
    pub points: u64,
    pub feasible: u64,
}

/// An error says what is wrong with the file, and not where it is.
pub(crate) fn read_summary<T: DeserializeOwned>(path: &Path) -> Result<T, String> {
    let text = text::read(path, MAX_FILE_MIB).map_err(|_| "it cannot be read as text")?;
    serde_json::from_str(&text).map_err(|cause| cause.to_string())
}
