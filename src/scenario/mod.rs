//! The scenario file: reading, overrides, sweeps and validation.

mod assign;
pub(crate) mod bundled;
mod counterexample;
mod defaults;
mod describe;
mod document;
mod dump;
mod expect;
mod fit;
mod format;
mod grid;
mod inputs;
mod names;
mod networks;
mod plan;
mod plot;
mod review;
mod script;
mod source;
mod sweep;
mod syntax;
mod twins;
mod variants;

use std::path::Path;

pub(crate) use document::Document;
pub(crate) use expect::{Expectation, Figure, Trend, validate_metric};
pub(crate) use fit::Fitted;
pub(crate) use plan::{Picked, Plan, label_of};
pub(crate) use plot::{AxisChoice, Plot, ScaleChoice};
pub(crate) use sweep::{Param, PlannedPoint};
pub(crate) use variants::VARIANT;

use crate::error::{Error, Invalid, Result};
use crate::overlays::{Program, Selection};
use crate::text;
use source::Source;

const MAX_FILE_MIB: u64 = 64;
/// A resolved scenario lists the paths in this first line, so that it says the same when it is rerun.
const OVERRIDDEN: &str = "// Overridden";

/// An experiment: a ring, a network, a workload, and what to vary and to expect.
#[derive(Clone, Debug)]
pub struct Scenario {
    name: String,
    source: Source,
    document: Document,
    /// The paths that have been overridden, but for the seed and the plots.
    overridden: Vec<String>,
    /// What its text says was fitted, until an override makes it another experiment.
    fitted: Vec<Fitted>,
}

impl Scenario {
    /// Reads a scenario from RON text. Every field has a default, so `()` will do.
    pub fn parse(text: &str) -> Result<Self, Error> {
        Self::from_text("scenario", "scenario", text)
    }

    /// Reads a scenario from a file. Its name is the file's stem.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        Self::from_text(&name, &path.to_string_lossy(), &text::read(path, MAX_FILE_MIB)?)
    }

    /// One of the scenarios that come with chordsim, such as `paper/path-length`.
    pub fn bundled(name: &str) -> Result<Self, Error> {
        Self::from_text(name, name, bundled::named(name)?.text)
    }

    /// Overrides the field at `path` with a RON `value`, as `--set PATH=VALUE` does.
    ///
    /// Setting a swept field replaces that axis. On an error the scenario is left as it was.
    pub fn set(&mut self, path: &str, value: &str) -> Result<(), Error> {
        let (mut changed, path) = (self.clone(), path.trim());
        assign::apply_override(&mut changed.document, path, value)
            .map_err(|error| self.source.at_override(error, path, value))?;
        changed.source.overrides.push((path.to_owned(), value.to_owned()));
        let changes_the_experiment = !["seed", "plots"].iter().any(|it| source::overlaps(path, it));
        changed.fitted.retain(|_| !changes_the_experiment);
        if path == "format" {
            changed.document.migrate(&format!("(format: {value})"));
        }
        if changes_the_experiment && !self.overridden.iter().any(|it| it == path) {
            changed.overridden.push(path.to_owned());
        }
        if source::overlaps(path, "expect") {
            changed.settle_expectations()?;
        }
        *self = changed;
        Ok(())
    }

    /// The name that its results go under.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The scenario whose resolved `text` is kept inside the file at `path`, as a result's is.
    pub(crate) fn embedded(path: &Path, name: &str, text: &str) -> Result<Self> {
        Self::from_text(name, &path.to_string_lossy(), text)
    }

    /// The question that it answers.
    pub(crate) fn about(&self) -> &str {
        &self.document.about
    }

    /// Has a user's program run in Chord's place, unless the scenario already says where it runs.
    pub(crate) fn hand_to_program(&mut self) -> Result<()> {
        let points = sweep::expand(&self.document, &self.source)?;
        let is_run = |overlay| points.iter().any(|point| point.settings.overlay == overlay);
        if !is_run(Selection::Program) {
            if !is_run(Selection::Chord) || self.document.overlay != Selection::Chord {
                let error = Error::new(
                    "a program stands in for Chord, and this scenario has another overlay",
                );
                return Err(self.source.blame(Invalid { path: "overlay".to_owned(), error }));
            }
            self.document.overlay = Selection::Program;
        }
        Ok(())
    }

    /// Puts `group/` in front of the name.
    pub(crate) fn in_group(self, group: &str) -> Self {
        Self { name: format!("{group}/{}", self.name), ..self }
    }

    /// Checks every point of the sweep.
    pub(crate) fn plan(&self) -> Result<Plan> {
        let plan = Plan::new(self, true)?;
        if plan.points.iter().any(|point| point.settings.overlay == Selection::Program) {
            Program::require_appointed().map_err(|invalid| self.source.blame(invalid))?;
        }
        Ok(plan)
    }

    /// The same for a result that is only drawn again, which needs no program, and can do without
    /// its input files.
    pub(crate) fn outline(&self) -> Result<Plan> {
        Plan::new(self, true).or_else(|_| Plan::new(self, false))
    }

    /// Whether it is the bundled scenario called `name`, but for its seed and its plots.
    pub(crate) fn is_bundled_as(&self, name: &str) -> bool {
        let experiment = |scenario: &Self| {
            let mut document: Document = syntax::read(&scenario.outline().ok()?.resolved).ok()?;
            (document.seed, document.plots) = Default::default();
            Some(syntax::write(&document))
        };
        Self::bundled(name).is_ok_and(|bundled| experiment(&bundled) == experiment(self))
    }

    /// The paths that the resolved `text` lists as overridden.
    pub(crate) fn overridden_in(text: &str) -> Vec<String> {
        let listed =
            text.lines().next().and_then(|line| line.strip_prefix(OVERRIDDEN)?.split_once(": "));
        listed.iter().flat_map(|(_, paths)| paths.split(", ")).map(str::to_owned).collect()
    }

    fn from_text(name: &str, origin: &str, text: &str) -> Result<Self> {
        // The resolved text quotes the source, and must not depend on its line endings.
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let source = Source { origin: origin.to_owned(), text, overrides: Vec::new() };
        let (overridden, fitted) =
            (Self::overridden_in(&source.text), Fitted::listed_in(&source.text));
        let mut scenario =
            Self { name: name.to_owned(), document: source.read()?, source, overridden, fitted };
        scenario.settle_expectations()?;
        Ok(scenario)
    }

    fn settle_expectations(&mut self) -> Result<()> {
        let grid = sweep::expand(&self.document, &self.source)?;
        expect::settle(&mut self.document, &grid, &self.source)
    }
}
