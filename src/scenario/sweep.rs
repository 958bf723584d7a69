//! Turns a sweep into its grid of points, and finds the points that an `at` picks.

use std::fmt::{self, Display};

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::assign::{Refusal, assigned};
use super::defaults::Defaults;
use super::document::{Document, UNSWEEPABLE};
use super::source::Source;
use super::syntax::{self, Raw};
use super::variants::{self, VARIANT};
use crate::base::{Entries, Error, Result, Time};
use crate::sim::Distribution;

const MAX_POINTS: usize = 10_000;

/// Picks the points at which these fields have these values.
pub(crate) type At = Entries<String, Raw>;

/// One point of a sweep.
#[derive(Clone, Debug)]
pub(crate) struct PlannedPoint {
    pub settings: Document,
    /// One for each axis.
    pub params: Vec<Param>,
    /// The same as they were written, which picks this point alone.
    pub(super) at: Vec<(String, Raw)>,
    /// The paths that its variant sets.
    pub(super) overridden: Vec<String>,
}

impl PlannedPoint {
    pub(super) fn of(settings: Document) -> Self {
        Self { settings, params: Vec::new(), at: Vec::new(), overridden: Vec::new() }
    }
}

/// The value of one swept field at one point.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Param {
    pub path: String,
    /// A number or a boolean, or else a string: a duration, a choice or other RON.
    pub value: Value,
    /// Which of the axis's values this is.
    pub position: usize,
}

impl Param {
    pub(super) fn new(path: &str, ron: &str, position: usize) -> Self {
        let scalar = serde_json::from_str(ron)
            .ok()
            .filter(|value: &Value| !value.is_array() && !value.is_object());
        let on_one_line = || ron.split_whitespace().collect::<Vec<_>>().join(" ").into();
        Self { path: path.to_owned(), value: scalar.unwrap_or_else(on_one_line), position }
    }

    /// For an axis that only other variants have.
    pub(super) fn absent(path: &str) -> Self {
        Self { path: path.to_owned(), value: Value::Null, position: usize::MAX }
    }

    pub fn is_absent(&self) -> bool {
        self.position == usize::MAX
    }

    /// Its place on an axis, if it has one. A duration's is in seconds.
    pub fn number(&self) -> Option<f64> {
        self.value.as_f64().or_else(|| self.duration().map(Time::secs))
    }

    /// The seconds of a duration, or the mean of a distribution of them.
    pub fn mean_secs(&self) -> Option<f64> {
        let distribution = || syntax::read::<Distribution>(self.value.as_str()?).ok();
        self.duration().map(Time::secs).or_else(|| Some(distribution()?.nominal_mean_secs()))
    }

    /// A duration, plain or as `Constant("30s")`.
    pub fn duration(&self) -> Option<Time> {
        let text = self.value.as_str()?;
        let constant = text.strip_prefix("Constant(\"").and_then(|rest| rest.strip_suffix("\")"));
        constant.unwrap_or(text).parse().ok()
    }
}

/// The value alone, without quotes.
impl Display for Param {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.value {
            Value::String(text) => f.write_str(text),
            Value::Null => Ok(()),
            other => write!(f, "{other}"),
        }
    }
}

pub(super) fn can_vary(path: &str) -> bool {
    !UNSWEEPABLE.contains(&syntax::steps(path)[0])
}

/// The grid, with the last axis varying fastest. No sweep is a grid of one point.
pub(super) fn expand(document: &Document, source: &Source) -> Result<Vec<PlannedPoint>> {
    let mut grid = variants::expand(document, source)?;
    for (axis, (path, values)) in document.sweep.iter().enumerate() {
        let at_path = |message: String| source.at_key(Error::new(message), "sweep", path);
        let overwritten = |(earlier, _): &&(String, _)| earlier.starts_with(&format!("{path}."));
        if !can_vary(path) {
            return Err(at_path(format!("`{path}` cannot be swept")));
        } else if values.is_empty() {
            return Err(at_path(format!("the sweep of `{path}` has no values")));
        } else if path == VARIANT {
            continue;
        } else if let Err(error) = check_size(grid.len() * values.len()) {
            return Err(source.at_key(error, "sweep", path));
        } else if let Some((part, _)) = document.sweep.iter().take(axis).find(overwritten) {
            return Err(at_path(format!("`{path}` would overwrite `{part}`; put it first")));
        }
        let lines = grid.iter().map(|point| along(point, path, values, source));
        grid = lines.collect::<Result<Vec<_>>>()?.concat();
    }
    Ok(grid)
}

pub(super) fn check_size(points: usize) -> Result<()> {
    let error = || Error::new(format!("this sweep has more than the limit of {MAX_POINTS} points"));
    if points > MAX_POINTS { Err(error()) } else { Ok(()) }
}

pub(super) fn along(
    start: &PlannedPoint,
    path: &str,
    values: &[Raw],
    source: &Source,
) -> Result<Vec<PlannedPoint>> {
    let mut seen = FxHashMap::default();
    let point = |(position, value): (usize, &Raw)| {
        let settings = assigned(&start.settings, path, value).map_err(|refusal| match refusal {
            Refusal::Path(error) => source.at_key(error, "sweep", path),
            Refusal::Value(error) => source.at_swept_value(error, path, position),
        })?;
        let (spelt, written) = (spelling(&settings, path), value.text());
        // A struct, spelt out with all its defaults, would make a poor label.
        let fields = |text: &str| text.matches(':').count();
        let is_brief = |spelt: &&str| !spelt.starts_with('(') && fields(spelt) <= fields(written);
        let label = spelt.as_deref().filter(is_brief).unwrap_or(written);
        let param = Param::new(path, label, position);
        if seen.insert(spelt, position).is_some() {
            let error = Error::new(format!("the sweep of `{path}` repeats the value {param}"));
            return Err(source.at_swept_value(error, path, position));
        }
        let mut point = PlannedPoint { settings, ..start.clone() };
        point.params.push(param);
        point.at.push((path.to_owned(), value.clone()));
        Ok(point)
    };
    values.iter().enumerate().map(point).collect()
}

/// The one way in which the value at `path` is written back, however it was typed. `None` for a
/// default that is not written.
fn spelling(settings: &Document, path: &str) -> Option<String> {
    syntax::value_at(&syntax::write(settings), path).map(str::to_owned)
}

/// The same, where a setting that is left out has its default.
fn spelling_in_force(settings: &Document, path: &str) -> Option<String> {
    let mut filled = settings.clone();
    filled.fill(settings.defaults);
    filled.fill(Defaults::usual());
    spelling(&filled, path)
}

/// Finds points by the values of their fields.
pub(super) struct Picker<'a> {
    grid: &'a [PlannedPoint],
    source: &'a Source,
    /// For each path asked about, its spelling at every point.
    spellings: FxHashMap<String, Vec<Option<String>>>,
}

impl<'a> Picker<'a> {
    pub fn new(grid: &'a [PlannedPoint], source: &'a Source) -> Self {
        Self { grid, source, spellings: FxHashMap::default() }
    }

    /// The positions of the points that `at` picks. `place` is the path of `at` itself.
    pub fn pick(&mut self, at: &At, place: &str) -> Result<Vec<usize>> {
        let mut picked: Vec<usize> = (0..self.grid.len()).collect();
        for (path, value) in at.iter() {
            // A field of one overlay's is none of another's.
            let mut tries =
                picked.iter().map(|&point| assigned(&self.grid[point].settings, path, value));
            let Some(first) = tries.next() else { break };
            let wanted = first.or_else(|refusal| tries.find_map(Result::ok).ok_or(refusal));
            let wanted =
                wanted.map_err(|refusal| self.source.at_key(refusal.into(), place, path))?;
            let wanted = spelling_in_force(&wanted, path);
            let spell_all =
                || self.grid.iter().map(|point| spelling_in_force(&point.settings, path)).collect();
            let spellings = self.spellings.entry(path.clone()).or_insert_with(spell_all);
            picked.retain(|&point| spellings[point] == wanted);
        }
        Ok(picked)
    }
}
