//! The scenario file: reading, overrides, sweeps and validation.

mod assign;
pub(crate) mod bundled;
pub(crate) mod catalog;
mod counterexample;
mod defaults;
mod describe;
mod document;
mod dump;
mod expect;
mod faults;
mod fit;
mod format;
mod grid;
mod inputs;
mod names;
mod networks;
mod plan;
mod plot;
mod protocols;
mod review;
mod script;
mod search;
mod selection;
mod simulation;
mod source;
mod sweep;
mod syntax;
mod twins;
mod usage;
mod validate;
mod variants;

use std::path::Path;

pub(crate) use catalog::Catalog;
pub(crate) use document::Document;
pub(crate) use expect::{Expectation, Figure, Trend};
pub(crate) use fit::Fitted;
pub(crate) use plan::{Picked, Plan, label_of};
pub(crate) use plot::{AxisChoice, Plot, ScaleChoice};
pub use protocols::Protocols;
pub(crate) use search::SearchSubject;
pub(crate) use simulation::Simulation;
pub(crate) use sweep::{Param, PlannedPoint};
pub(crate) use variants::VARIANT;

use crate::base::{Error, Result};

use source::Source;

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
        Protocols::default().parse(text)
    }

    /// Reads a scenario from a file. Its name is the file's stem.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Protocols::default().load(path)
    }

    /// One of the scenarios that come with chordsim, such as `paper/path-length`.
    pub fn bundled(name: &str) -> Result<Self, Error> {
        Protocols::default().bundled(name)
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

    /// The question that it answers.
    pub(crate) fn about(&self) -> &str {
        &self.document.about
    }

    /// Puts `group/` in front of the name.
    pub(crate) fn in_group(self, group: &str) -> Self {
        Self { name: format!("{group}/{}", self.name), ..self }
    }

    /// Checks every point of the sweep.
    pub(crate) fn plan(&self) -> Result<Plan> {
        let plan = Plan::new(self, true)?;
        for point in &plan.points {
            point
                .settings
                .build_overlay()
                .check_at_hand()
                .map_err(|invalid| self.source.blame(invalid))?;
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

    fn from_text(protocols: &Protocols, name: &str, origin: &str, text: &str) -> Result<Self> {
        // The resolved text quotes the source, and must not depend on its line endings.
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let source = Source { origin: origin.to_owned(), text, overrides: Vec::new() };
        let (overridden, fitted) =
            (Self::overridden_in(&source.text), Fitted::listed_in(&source.text));
        let mut scenario = Self {
            name: name.to_owned(),
            document: source.read(protocols)?,
            source,
            overridden,
            fitted,
        };
        scenario.settle_expectations()?;
        Ok(scenario)
    }

    fn settle_expectations(&mut self) -> Result<()> {
        let grid = sweep::expand(&self.document, &self.source)?;
        expect::settle(&mut self.document, &grid, &self.source)
    }
}
